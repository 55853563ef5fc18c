"""Arrays of any kind and layout, to and from the bytes of a tensor."""

from __future__ import annotations

import functools
import math
import sys
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._native import data_types, narrow_values, view_dlpack

# NumPy has no complex32, so pairs of float16 stand for one.
_COMPLEX32 = np.dtype([("real", np.float16), ("imag", np.float16)])
# ml_dtypes lacks these too, so their results become float32.
_WIDENED = ("hifloat8", "float4_e1m2")
_NIBBLES = ("int4", "float4_e2m1fn", "float4_e2m1", "float4_e1m2")
# Belay's dtypes that NumPy lacks.
_EXTRA_DTYPES: dict[str, Any] = {
    name: _COMPLEX32 if name == "complex32" else getattr(ml_dtypes, name)
    for name in data_types()
    if not hasattr(np, name) and name not in ("bool", *_WIDENED)
}


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__") or hasattr(value, "__array__")


def is_pytorchs(value: object) -> bool:
    """Belay never imports PyTorch for this."""
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def for_pytorch(array: NDArray[Any], device: Any) -> Any:
    """PyTorch has no single values of 4 bits, so those become int8 or float32."""
    torch = sys.modules["torch"]
    name = array.dtype.name
    if name in _NIBBLES:
        array = array.astype(np.int8 if name == "int4" else np.float32)
    elif name in _EXTRA_DTYPES:
        return torch.from_numpy(array.view(f"i{array.itemsize}")).view(getattr(torch, name)).to(device)
    return torch.from_numpy(array).to(device)


def fill(target: Any, values: Any, name: str) -> None:
    if is_pytorchs(target):
        target.detach().copy_(values if is_pytorchs(values) else for_pytorch(values, "cpu"))
    else:
        as_array(target, name)[...] = as_array(values, name)


def as_array(value: Any, name: str) -> NDArray[Any]:
    """A view, where that can be."""
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return np.asarray(value)
    # PyTorch exports no tensor that has a gradient or a pending conjugation.
    for step in ("detach", "resolve_conj", "resolve_neg"):
        value = getattr(value, step)() if hasattr(value, step) else value
    value = value.cpu() if getattr(value, "is_npu", False) else value
    try:
        octets, dtype = view_dlpack(value)
    except (BufferError, RuntimeError, TypeError, ValueError):
        raise InputError(f"{name} is not a CPU tensor of a dtype that Belay has; copy it to one") from None
    return np.asarray(octets.view(_EXTRA_DTYPES.get(dtype, dtype))[..., 0])


@functools.lru_cache
def dtype_name(dtype: Any) -> str:
    if isinstance(dtype, str):
        return dtype
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return "complex32" if np.dtype(dtype) == _COMPLEX32 else np.dtype(dtype).name


def spec_of(dtype: Any, shape: Any) -> str:
    return f"{dtype_name(dtype)}:{','.join(map(str, [shape] if isinstance(shape, int) else shape))}"


def bytes_of(array: NDArray[Any]) -> memoryview:
    flat = np.ascontiguousarray(array, None if array.dtype.isnative else array.dtype.newbyteorder()).reshape(-1)
    octets = flat.view(np.uint8)
    if array.dtype.name in _NIBBLES:
        nibbles = np.append(octets & 0xF, np.zeros(octets.size % 2, np.uint8))
        octets = nibbles[::2] | nibbles[1::2] << 4
    return octets.data


def array_of(octets: memoryview, dtype: str, shape: list[int]) -> NDArray[Any]:
    """A complex32 result becomes complex64, which NumPy can compute with."""
    if dtype in _NIBBLES or dtype in _WIDENED:
        codes = np.frombuffer(octets, np.uint8)
        if dtype in _NIBBLES:
            codes = np.stack([codes & 0xF, codes >> 4], 1).ravel()[: math.prod(shape)]
        values: NDArray[Any] = np.array(narrow_values(dtype), np.float32)[codes].reshape(shape)
        return values.astype(_EXTRA_DTYPES.get(dtype, np.float32))
    if dtype == "complex32":
        return np.frombuffer(octets, np.float16).astype(np.float32).view(np.complex64).reshape(shape)
    return np.frombuffer(octets, _EXTRA_DTYPES.get(dtype, dtype)).reshape(shape).copy()


def cast_numbers(numbers: Any, dtype: str, name: str) -> NDArray[Any]:
    exact = np.asarray(numbers)
    array: NDArray[Any] = exact.astype(np.float32 if dtype in _WIDENED else _EXTRA_DTYPES.get(dtype, dtype))
    if "float" not in dtype and "complex" not in dtype and not np.array_equal(array, exact):
        raise InputError(f"{name} is {dtype}, which cannot hold {numbers}")
    return array
