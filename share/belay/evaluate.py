"""Evaluates one --expect expression for `belay run`, and saves the result as a .npy file.

Arguments: EXPRESSION RESULT_FILE, then NAME KIND VALUE for each input and attribute.
"""

import builtins
import json
import keyword
import math
import sys
from typing import Any

NO_NUMPY_STATUS = 3

try:
    import numpy as np
except ImportError:
    sys.exit(NO_NUMPY_STATUS)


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


def main() -> None:
    expression, result_file, *words = sys.argv[1:]
    names = read_names(words)
    library = {name: value for name, value in vars(np).items() if not hasattr(builtins, name)}
    try:
        with np.errstate(all="ignore"):
            result = np.asarray(eval(expression, {**library, "np": np, "numpy": np, "math": math, **names}))
    except NameError as failure:
        sys.exit(f"{failure}; besides NumPy's names there are: {', '.join(names) or 'none'}")
    except Exception as failure:
        sys.exit(f"{type(failure).__name__}: {failure}")
    if result.dtype.kind not in "biufc":
        sys.exit(f"it gives {result.dtype} values, not numbers")
    np.save(result_file, result)


if __name__ == "__main__":
    main()
