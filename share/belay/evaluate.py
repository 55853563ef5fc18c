"""Works out expected values for Belay, one question after another, and saves them as .npy files.

Standard input is a socket. A message is its length in 8 bytes, then its bytes. Zero bytes part a question's words.
The answer is empty, or says what went wrong.
"""

import builtins
import functools
import importlib
import inspect
import json
import keyword
import math
import os
import random
import re
import runpy
import select
import signal
import socket
import struct
import sys
import threading
import traceback
import zlib
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

LENGTH = struct.Struct("=Q")


def load_array(path: str) -> Any:
    array = np.load(path)
    if array.dtype.kind == "V":  # bfloat16, which is the high half of a float32
        return (array.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)
    return array


def read_names(words: list[str]) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for name, kind, value in zip(words[::3], words[1::3], words[2::3]):
        key = name + "_" if keyword.iskeyword(name) else name
        if kind == "array":
            names[key] = load_array(value)
        elif kind == "member":
            names.setdefault(key, []).append(load_array(value))
        elif kind == "text":
            names[key] = value
        elif kind == "unused":
            names[key] = None
        else:
            items = [float.fromhex(item) if isinstance(item, str) else item for item in json.loads(value)]
            names[key] = items if kind == "list" else next(iter(items), 0)
    return names


def save(path: str, values: Any) -> str:
    if hasattr(values, "detach"):  # PyTorch gives NumPy no tensor that has a gradient, nor one of bfloat16
        values = values.detach().float() if str(values.dtype).endswith("bfloat16") else values.detach()
    result = np.asarray(values)
    if result.dtype.name == "bfloat16":
        result = result.astype(np.float32)
    if result.dtype.kind not in "biufc":
        return f"it gives {result.dtype} values, not numbers"
    np.save(path, result)
    return ""


def evaluate(expression: str, result_file: str, *words: str) -> str:
    """`words` are NAME KIND VALUE for each input and attribute."""
    names = read_names(list(words))
    library = {name: value for name, value in vars(np).items() if not hasattr(builtins, name)}
    try:
        return save(result_file, eval(expression, {**library, "np": np, "numpy": np, "math": math, **names}))
    except NameError as failure:
        return f"{failure}; besides NumPy's names there are: {', '.join(names) or 'none'}"


@functools.cache
def load_script(path: str) -> dict[str, Any]:
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    return runpy.run_path(path)


def with_dtype(array: Any, dtype: str) -> Any:
    """NumPy has no bfloat16. Without the package that adds it, float32 stands in."""
    try:
        return array.astype(importlib.import_module("ml_dtypes").bfloat16) if dtype == "bfloat16" else array
    except ImportError:
        return array


def apply(function: Any, arguments: list[tuple[str, Any]]) -> Any:
    """Passes those arguments that the function takes: by name, or else by position."""
    named = dict(reversed(arguments))  # an in-place output has its input's name, and no values
    signature = inspect.signature(function)
    required = {key for key, each in signature.parameters.items() if each.default is each.empty}
    named = {key: value for key, value in named.items() if value is not None or key in required}  # None is absent
    takes_any = any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in signature.parameters.values())
    try:
        bound = signature.bind(**{key: named[key] for key in named if takes_any or key in signature.parameters})
    except TypeError:
        bound = signature.bind(*[value for _, value in arguments][: None if takes_any else len(signature.parameters)])
    return function(*bound.args, **bound.kwargs)


def call(script: str, name: str, folder: str, arguments_json: str, attributes_json: str) -> str:
    """Calls an msopst reference function. The tensor of argument N is in the folder's N.npy, or goes there."""
    if name not in load_script(script):
        return "the file has no such function"
    function = load_script(script)[name]
    arguments: list[tuple[str, Any]] = []
    result_files = []
    for index, argument in enumerate(json.loads(arguments_json)):
        tensor, path = argument.get("tensor"), os.path.join(folder, f"{index}.npy")
        if tensor and argument["is_input"]:
            tensor["value"] = with_dtype(load_array(path), tensor["dtype"])
        elif tensor:
            tensor["value"] = np.zeros(tensor["shape"], np.sctypeDict.get(tensor["dtype"], np.float32))
            result_files.append(path)
        arguments.append((argument["name"], tensor))
    attributes = json.loads(attributes_json)

    try:
        results = apply(function, [*arguments, *attributes.items()])
    except TypeError:  # real functions take an attribute either as it is, or as they take a tensor
        results = apply(function, [*arguments, *((key, {"value": value}) for key, value in attributes.items())])
    if not isinstance(results, (list, tuple)):
        results = [results]
    if len(results) < len(result_files):
        return f"it gives {len(results)} results for {len(result_files)} outputs"
    return "".join(save(path, result) for path, result in zip(result_files, results))


def fuzz(script: str, name: str, seed: str, result_file: str) -> str:
    """Calls an msopst fuzz function. The seed alone decides its random numbers, so one case can be repeated."""
    if name not in load_script(script):
        return "the file has no such function"
    number = zlib.crc32(seed.encode())
    random.seed(number)
    np.random.seed(number)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(number)
    with open(result_file, "w", encoding="utf-8") as file:
        json.dump(load_script(script)[name](), file, default=lambda array: array.tolist())
    return ""


QUESTIONS: dict[str, Callable[..., str]] = {"expression": evaluate, "function": call, "fuzz": fuzz}


def is_authors(file: str) -> bool:
    return not file.startswith((f"{sys.base_prefix}/lib", __file__)) and not re.search("-packages/|/belay/_", file)


def change_time(file: str) -> int:
    return os.stat(file).st_mtime_ns if os.path.exists(file) else 0


class Imports:
    """This Python serves many calls of the package, so it may hold another folder's helper.py, or an edited one."""

    def __init__(self) -> None:
        self.first_path = [*sys.path]
        self.search_path: list[str] = []
        self.seen = {*sys.modules}
        self.own: dict[str, tuple[str, int]] = {}

    def note_new(self) -> None:
        for name in sys.modules.keys() - self.seen if len(sys.modules) != len(self.seen) else ():
            self.seen.add(name)
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if isinstance(file, str) and file.endswith(".py") and is_authors(file):
                self.own[name] = file, change_time(file)

    def use(self, search_path: list[str]) -> None:
        """Called by the package's references."""
        if search_path == self.search_path and all(change_time(file) == time for file, time in self.own.values()):
            return
        for name in self.own:
            sys.modules.pop(name, None)
        self.seen -= self.own.keys()
        self.own = {}
        self.search_path = search_path
        sys.path[:] = [*search_path, *self.first_path]
        importlib.invalidate_caches()


IMPORTS = Imports()


def place_of(failure: Exception) -> str:
    """The innermost line that is the author's own, if there is one."""
    for frame, line in reversed([*traceback.walk_tb(failure.__traceback__)]):
        file = frame.f_globals.get("__file__")  # pickled code has no file name of its own
        if file and is_authors(file):
            return f" (at {file}:{line})"
    return ""


def answer(kind: str, *words: str) -> str:
    try:
        with np.errstate(all="ignore"):
            return QUESTIONS[kind](*words)
    except Exception as failure:
        return f"{type(failure).__name__}: {failure}{place_of(failure)}"
    finally:
        IMPORTS.note_new()


def watch(child: int) -> NoReturn:
    """Kills the whole group once Belay or the child has gone. A reference that never returns cannot hold this up."""

    def end_after(wait: Callable[[], object]) -> NoReturn:
        wait()
        os.killpg(os.getpid(), signal.SIGKILL)
        raise SystemExit

    threading.Thread(target=end_after, args=[lambda: os.waitpid(child, 0)], daemon=True).start()
    hang_up = select.poll()
    hang_up.register(0, select.POLLRDHUP)
    end_after(hang_up.poll)


def main() -> None:
    os.setpgid(0, 0)
    if child := os.fork():
        watch(child)
    link = socket.socket(fileno=os.dup(0)).makefile("rwb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a reference may ask for input
    reply = b""
    while True:
        link.write(LENGTH.pack(len(reply)) + reply)
        link.flush()
        header = link.read(LENGTH.size)
        if not header:
            return
        words = link.read(LENGTH.unpack(header)[0]).split(b"\0")
        reply = answer(*map(os.fsdecode, words)).encode(errors="replace")


if __name__ == "__main__":
    main()
