"""Compiles the device against this Python's PyTorch, once, and loads it.

An allocator and a device guard are outside PyTorch's stable ABI, so no binary could serve two releases.
"""

from __future__ import annotations

import ctypes
import fcntl
import hashlib
import importlib.util
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

import torch

_OLDEST_TORCH = "2.6"
_PACKAGE = Path(__file__).parent
_PREFIX = _PACKAGE.parents[3]
_SOURCES = sorted(_PACKAGE.glob("csrc/*.cpp"))


def compile_flags() -> list[str]:
    from torch.utils.cpp_extension import include_paths

    return [
        "-std=c++20",
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        f"-I{_PACKAGE / 'include'}",
        f"-I{_PREFIX / 'include'}",
        *(f"-isystem{folder}" for folder in (*include_paths(), sysconfig.get_path("include"))),
        f"-idirafter{sys.prefix}/include",  # where some of conda's builds keep pybind11
    ]


def _compile(library: Path) -> None:
    partial = library.with_name(f"{library.name}.partial")
    # The files are compiled as one, since parsing PyTorch's headers takes most of the time.
    command = [*shlex.split(os.environ.get("CXX") or "c++"), *compile_flags(), "-O1", "-w", "-fPIC", "-shared"]
    command += ["-fvisibility=hidden", *(f"-include{source}" for source in _SOURCES), "-x", "c++", os.devnull]
    command += ["-o", str(partial), f"-L{Path(torch.__file__).parent / 'lib'}", f"-L{_PREFIX / 'lib'}"]
    command += ["-Wl,--no-as-needed", "-lc10", "-ltorch_cpu", "-ltorch_python", "-lbelay"]
    print(f"belay: compiling the npu device for PyTorch {torch.__version__}; this is done once", file=sys.stderr)
    built = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if built.returncode != 0:
        raise ImportError(
            f"Belay cannot compile its npu device for PyTorch {torch.__version__}:\n{built.stderr[:4000]}"
        )
    partial.replace(library)


def _cached_library(cache: Path) -> Path:
    key = hashlib.blake2b(digest_size=16)
    key.update(repr((torch.__version__, torch.version.git_version, torch.__file__, sys.version)).encode())
    for file in sorted([*_PACKAGE.glob("csrc/*"), *_PACKAGE.glob("include/torch_npu/csrc/core/**/*.h")]):
        key.update(file.read_bytes())
    key.update((_PREFIX / "include/belay/abi/program/tensors.h").read_bytes())
    library = cache / f"{key.hexdigest()}.belay.so"
    if not library.exists():
        cache.mkdir(parents=True, exist_ok=True)
        # A test runner's workers all start at once.
        with open(cache / "torch_npu.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not library.exists():
                _compile(library)
    # The cache drops what has not been used for longest.
    os.utime(library)
    return library


def _load() -> Any:
    if torch.__version__ < _OLDEST_TORCH:
        raise ImportError(f"Belay needs PyTorch {_OLDEST_TORCH} or later, and this is {torch.__version__}")
    if not os.environ.get("BELAY_CACHE_DIR"):
        raise ImportError("this is Belay's torch_npu, which needs the variables of `belay exec`")
    library = _cached_library(Path(os.environ["BELAY_CACHE_DIR"]))
    # Extensions count on libtorch_npu to bring PyTorch's symbols with it.
    ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
    spec = importlib.util.spec_from_file_location("torch_npu._C", library)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


device = _load()
