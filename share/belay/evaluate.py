"""Works out expected values for Belay, one question after another, and saves them as .npy files.

Standard input is a socket. A message is its length in 8 bytes, then its bytes; a question's words are parted by zero bytes.
The answer is empty, or says what went wrong.
"""

import builtins
import json
import keyword
import math
import os
import socket
import struct
from typing import Any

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
    result = np.asarray(values)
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


def answer(kind: str, *words: str) -> str:
    try:
        with np.errstate(all="ignore"):
            return {"expression": evaluate}[kind](*words)
    except Exception as failure:
        return f"{type(failure).__name__}: {failure}"


def main() -> None:
    link = socket.socket(fileno=0).makefile("rwb")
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
