"""Works out expected values for Belay, one question after another.

Standard input is a socket of the messages of process/link.h. An array is two parts: DTYPE:SHAPE, and its bytes.
An answer's first part is empty, or says what went wrong. Arrays follow it.
"""

import builtins
import functools
import importlib
import inspect
import json
import keyword
import math
import os
import pickle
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
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import kit_cases
import numpy as np

LENGTH = struct.Struct("=Q")
MADE = "the shape to make"


class Complaint(Exception):
    """Its text is the whole answer."""


class Question:
    """Its parts, which are taken in order."""

    def __init__(self, message: memoryview) -> None:
        self.rest = message

    def part(self) -> memoryview:
        end = LENGTH.size + LENGTH.unpack_from(self.rest)[0]
        part, self.rest = self.rest[LENGTH.size : end], self.rest[end:]
        return part

    def word(self) -> str:
        return os.fsdecode(bytes(self.part()))

    def array(self) -> Any:
        dtype, _, shape = self.word().partition(":")
        return np.frombuffer(self.part(), dtype).reshape(json.loads(f"[{shape}]")).copy()


def read_names(question: Question) -> dict[str, Any]:
    """Each input and attribute is its name, its kind and then its value."""
    names: dict[str, Any] = {}
    while question.rest:
        name, kind = question.word(), question.word()
        key = name + "_" if keyword.iskeyword(name) else name
        if kind == "array":
            names[key] = question.array()
        elif kind == "member":
            names.setdefault(key, []).append(question.array())
        elif kind == "text":
            names[key] = question.word()
        elif kind == "made":
            dtype, _, shape = question.word().partition(":")
            np.random.seed(seed := zlib.crc32(name.encode()))
            names[MADE] = tuple(json.loads(f"[{shape}]"))
            names |= {"shape": names[MADE], "dtype": np.dtype(dtype), "rng": np.random.default_rng(seed)}
        elif kind == "unused":
            names[key] = None
        else:
            items = [float.fromhex(item) if isinstance(item, str) else item for item in json.loads(question.word())]
            names[key] = items if kind == "list" else next(iter(items), 0)
    return names


def parts_of(values: Any) -> Iterator[bytes]:
    if hasattr(values, "detach"):  # PyTorch gives NumPy no tensor that has a gradient, nor one of bfloat16
        is_narrow = str(values.dtype).removeprefix("torch.") in kit_cases.LARGEST
        values = values.detach().float() if is_narrow else values.detach()
    result = np.asarray(values)
    if result.dtype.name in kit_cases.LARGEST:
        result = result.astype(np.float32)
    if result.dtype.kind not in "biufc":
        raise Complaint(f"it gives {result.dtype} values, not numbers")
    yield f"{result.dtype.name}:{','.join(map(str, result.shape))}".encode()
    yield result.astype(result.dtype.name, copy=False).tobytes()


def spread_over(shape: tuple[int, ...] | None, values: Any) -> Any:
    """An input's values may be fewer than its elements, as one row is."""
    return values if shape is None or np.size(values) == math.prod(shape) else np.broadcast_to(values, shape)


def evaluate(question: Question) -> list[Any]:
    pickled, expression, names = question.part(), question.word(), read_names(question)
    library = {name: value for name, value in vars(np).items() if not hasattr(builtins, name)}
    if pickled:
        library["_function"], expression = pickle.loads(pickled), "_function" + expression
    shape = names.pop(MADE, None)
    try:
        return [spread_over(shape, eval(expression, {**library, "np": np, "numpy": np, "math": math, **names}))]
    except NameError as failure:
        raise Complaint(f"{failure}; besides NumPy's names there are: {', '.join(names) or 'none'}") from None


@functools.cache
def load_script(path: str) -> dict[str, Any]:
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    return runpy.run_path(path)


def function_in(question: Question) -> Any:
    script, name = load_script(question.word()), question.word()
    if name not in script:
        raise Complaint("the file has no such function")
    return script[name]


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


def call(question: Question) -> list[Any]:
    """Calls an msopst reference function. The inputs' values come last."""
    function, described, attributes = function_in(question), json.loads(question.word()), json.loads(question.word())
    arguments = [(argument["name"], argument.get("tensor")) for argument in described]
    outputs = [argument["tensor"] for argument in described if "tensor" in argument and not argument["is_input"]]
    for tensor in (argument["tensor"] for argument in described if "tensor" in argument and argument["is_input"]):
        tensor["value"] = with_dtype(question.array(), tensor["dtype"])
    for tensor in outputs:
        tensor["value"] = np.zeros(tensor["shape"], np.sctypeDict.get(tensor["dtype"], np.float32))

    try:
        results = apply(function, [*arguments, *attributes.items()])
    except TypeError:  # real functions take an attribute either as it is, or as they take a tensor
        results = apply(function, [*arguments, *((key, {"value": value}) for key, value in attributes.items())])
    if not isinstance(results, (list, tuple)):
        results = [results]
    if len(results) < len(outputs):
        raise Complaint(f"it gives {len(results)} results for {len(outputs)} outputs")
    return [*results[: len(outputs)]]


@functools.lru_cache(8)
def script_as_of(path: str, _change_time: int, _imports: int) -> dict[str, Any]:
    return runpy.run_path(path)


def call_script(question: Question) -> list[Any]:
    """Calls FILE.py:function, and picks one output's values from what it gives."""
    path, name, more = question.word(), question.word(), question.word()
    inputs, output, position, member = json.loads(question.word())
    names = read_names(question)
    shape = names.pop(MADE, None)
    IMPORTS.use([os.path.dirname(path)])
    script = script_as_of(path, change_time(path), IMPORTS.generation)
    if name not in script:
        raise Complaint("the file has no such function")
    in_order = dict.fromkeys(key + "_" if keyword.iskeyword(key) else key for key in inputs)
    results = apply(script[name], [*(in_order | names | eval(f"dict({more})", dict(names))).items()])
    if shape is not None or not isinstance(results, (dict, tuple, list)):
        return [spread_over(shape, results)]
    if isinstance(results, dict) and output in results:
        return [results[output][member] if isinstance(results[output], list) else results[output]]
    tensors = [each for result in results for each in (result if isinstance(result, list) else [result])]
    if isinstance(results, dict) or position >= len(tensors):
        raise Complaint(f"it gives no result for {output}")
    return [tensors[position]]


def fuzz(question: Question) -> list[Any]:
    """Gives an msopst fuzz function's result as JSON. The seed alone decides its numbers, so a case can be repeated."""
    function, number = function_in(question), zlib.crc32(question.part())
    random.seed(number)
    np.random.seed(number)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(number)
    return [np.frombuffer(json.dumps(function(), default=lambda array: array.tolist()).encode(), np.uint8)]


def kit(question: Question) -> list[Any]:
    question.word()  # the operator's folder
    return kit_cases.answer(json.loads(bytes(question.part())), load_script)


QUESTIONS = {"expression": evaluate, "script": call_script, "function": call, "fuzz": fuzz, "kit": kit}


def is_authors(file: str) -> bool:
    return not file.startswith((f"{sys.base_prefix}/lib", __file__, kit_cases.__file__)) and not re.search(
        "-packages/|/belay/_", file
    )


def change_time(file: str) -> int:
    return os.stat(file).st_mtime_ns if os.path.exists(file) else 0


class Imports:
    """This Python serves many calls of the package, so it may hold another folder's helper.py, or an edited one."""

    def __init__(self) -> None:
        self.first_path = [*sys.path]
        self.search_path: list[str] = []
        self.seen = {*sys.modules}
        self.own: dict[str, tuple[str, int]] = {}
        self.generation = 0

    def note_new(self) -> None:
        for name in sys.modules.keys() - self.seen if len(sys.modules) != len(self.seen) else ():
            self.seen.add(name)
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if isinstance(file, str) and file.endswith(".py") and is_authors(file):
                self.own[name] = file, change_time(file)

    def use(self, search_path: list[str]) -> None:
        """Called before each reference that is not msopst's."""
        if search_path == self.search_path and all(change_time(file) == time for file, time in self.own.values()):
            return
        for name in self.own:
            sys.modules.pop(name, None)
        self.seen -= self.own.keys()
        self.own = {}
        self.generation += 1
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


def answer(question: Question) -> list[bytes]:
    try:
        with np.errstate(all="ignore"):
            return [b"", *(part for values in QUESTIONS[question.word()](question) for part in parts_of(values))]
    except Complaint as complaint:
        return [str(complaint).encode(errors="replace")]
    except Exception as failure:
        return [f"{type(failure).__name__}: {failure}{place_of(failure)}".encode(errors="replace")]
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
    reply = [b""]
    while True:
        link.write(LENGTH.pack(sum(LENGTH.size + len(part) for part in reply)))
        link.writelines(piece for part in reply for piece in (LENGTH.pack(len(part)), part))
        link.flush()
        header = link.read(LENGTH.size)
        if not header:
            return
        reply = answer(Question(memoryview(link.read(LENGTH.unpack(header)[0]))))


if __name__ == "__main__":
    main()
