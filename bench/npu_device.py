"""Times what the npu device adds to an import, a launch and a built-in operator. Run it under `belay exec`."""

import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch

KERNEL = Path(__file__).resolve().parent.parent / "examples/pytorch_extension/square.asc"
LENGTH = 8192
LAUNCHES = f"""
#include "acl/acl.h"
#include "{KERNEL}"
extern "C" void launch(void* stream, float* x, float* y) {{ launch_square(stream, x, y, {LENGTH}); }}
extern "C" void launch_without_tensors() {{
  static void *x, *y;
  if (x == nullptr) {{
    aclrtMalloc(&x, 4 * {LENGTH}, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&y, 4 * {LENGTH}, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(x, 4 * {LENGTH}, 0, 4 * {LENGTH});
  }}
  launch(nullptr, static_cast<float*>(x), static_cast<float*>(y));
  aclrtSynchronizeStream(nullptr);
}}
"""
IMPORT = "import time, torch; start = time.perf_counter(); import torch_npu; print(time.perf_counter() - start)"
BUILT_INS: dict[str, Callable[[torch.Tensor], object]] = {
    "x + x": lambda x: x + x,
    "x.mul_(1)": lambda x: x.mul_(1),
    "x.exp()": lambda x: x.exp(),
    "x.sum()": lambda x: x.sum(),
    "x.softmax(1)": lambda x: x.softmax(1),
    "x @ x": lambda x: x @ x,
}


def medians_ms(*calls: Callable[[], object], seconds: float = 2) -> list[float]:
    """The calls take turns, so that a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in calls]
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        for call, taken in zip(calls, times):
            for _ in range(5):
                start = time.perf_counter()
                call()
                taken.append(1e3 * (time.perf_counter() - start))
    return [statistics.median(taken) for taken in times]


def time_imports(folder: str) -> None:
    variables = {**os.environ, "BELAY_CACHE_DIR": folder, "TORCH_DEVICE_BACKEND_AUTOLOAD": "0"}
    first, *later = (float(subprocess.check_output([sys.executable, "-c", IMPORT], env=variables)) for _ in range(6))
    print(f"the import: first {first:.1f} s; later, median {statistics.median(later):.3f} s, worst {max(later):.3f} s")


def time_launches(folder: str) -> None:
    Path(folder, "launches.asc").write_text(LAUNCHES)
    subprocess.run(["bisheng", "-O2", "-shared", "-fPIC", "launches.asc", "-o", "launches.so"], cwd=folder, check=True)
    library = ctypes.CDLL(f"{folder}/launches.so")
    library.launch.argtypes = [ctypes.c_void_p] * 3
    x = torch.randn(LENGTH).npu()

    def launch_on_tensors() -> None:
        y = torch.empty_like(x)
        library.launch(torch.npu.current_stream().npu_stream, x.data_ptr(), y.data_ptr())

    plain, on_tensors = medians_ms(library.launch_without_tensors, launch_on_tensors)
    print(f"a launch: {plain:.3f} ms; on tensors, with a new output, {on_tensors:.3f} ms: {on_tensors - plain:+.3f} ms")


def time_built_in(name: str, call: Callable[[torch.Tensor], object]) -> None:
    host = torch.rand(1024, 1024)
    device = host.npu()
    on_cpu, on_npu = medians_ms(lambda: call(host), lambda: call(device))
    print(f"{name:<13} on 1M floats: cpu {on_cpu:.3f} ms, npu {on_npu:.3f} ms: {on_npu / on_cpu - 1:+.0%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_imports(scratch)
        time_launches(scratch)
    for built_in in BUILT_INS.items():
        time_built_in(*built_in)
