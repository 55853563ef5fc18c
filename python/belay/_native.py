"""The calls of belay._core, which takes and gives JSON."""

from __future__ import annotations

import json
import types
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core


def _ask(function: Callable[[bytes], str], *arguments: Any) -> Any:
    return json.loads(function(json.dumps(arguments).encode()))


def solve(tiler: str, soc: str, options: dict[str, str], pins: list[str]) -> tuple[dict[str, Any], str]:
    answer, text = _ask(_core.solve, tiler, soc, options, pins)
    return answer, text


def data_types() -> dict[str, str]:
    return dict(_ask(_core.data_types))


def narrow_values(dtype: str) -> list[float]:
    return [*map(float, _ask(_core.narrow_values, dtype))]


def view_dlpack(tensor: Any) -> tuple[NDArray[Any], str]:
    """Its bytes, with one more axis for an element's; and its dtype."""
    try:
        capsule = tensor.__dlpack__(max_version=(1, 1))
    except TypeError:  # the protocol's older form
        capsule = tensor.__dlpack__()
    dtype, address, is_read_only, shape, strides = json.loads(_core.dlpack_layout(capsule))
    layout = {
        "version": 3,
        "typestr": "|u1",
        "data": (address, is_read_only),
        "shape": (*shape,),
        "strides": (*strides,),
    }
    # The array keeps the capsule, which keeps the memory.
    return np.asarray(types.SimpleNamespace(__array_interface__=layout, capsule=capsule)), dtype
