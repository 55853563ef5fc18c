"""Arrays of any kind and layout, to and from the files that Belay reads and writes."""

from __future__ import annotations

import os
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ._core import data_types, view_dlpack
from ._errors import InputError

# NumPy has no complex32, so pairs of float16 stand for one.
_COMPLEX32 = np.dtype([("real", np.float16), ("imag", np.float16)])
# Belay's dtypes that NumPy lacks, and what a .npy file holds for each. A code with V is the dtype's own bytes.
_EXTRA_DTYPES: dict[str, Any] = {
    name: _COMPLEX32 if name == "complex32" else getattr(ml_dtypes, name)
    for name in data_types()
    if not hasattr(np, name) and name != "bool"
}
_STORED_DTYPES: dict[str, Any] = {
    name: _EXTRA_DTYPES[name] if code.startswith("V") else code for name, code in data_types().items()
}


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__") or hasattr(value, "__array__")


def as_array(value: Any, name: str) -> NDArray[Any]:
    """A view, where that can be."""
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return np.asarray(value)
    # PyTorch exports no tensor that has a gradient or a pending conjugation.
    for step in ("detach", "resolve_conj", "resolve_neg"):
        value = getattr(value, step)() if hasattr(value, step) else value
    try:
        octets, dtype = view_dlpack(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} is not a CPU tensor of a dtype that Belay has; copy it to one") from None
    return np.asarray(octets.view(_EXTRA_DTYPES.get(dtype, dtype))[..., 0])


def dtype_name(dtype: Any) -> str:
    if isinstance(dtype, str):
        return dtype
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return "complex32" if np.dtype(dtype) == _COMPLEX32 else np.dtype(dtype).name


def spec_of(dtype: Any, shape: Any) -> str:
    return f"{dtype_name(dtype)}:{','.join(map(str, [shape] if isinstance(shape, int) else shape))}"


def write_raw(array: NDArray[Any], path: str) -> None:
    flat = np.ascontiguousarray(array, None if array.dtype.isnative else array.dtype.newbyteorder()).reshape(-1)
    octets = flat.view(np.uint8)
    if array.dtype == ml_dtypes.int4:
        nibbles = np.append(octets & 0xF, np.zeros(octets.size % 2, np.uint8))
        octets = nibbles[::2] | nibbles[1::2] << 4
    with open(path, "wb") as file:
        file.write(octets.data)


def write_expected(array: NDArray[Any], path: str) -> None:
    if array.dtype == _COMPLEX32:
        array = array["real"].astype(np.complex64) + array["imag"].astype(np.complex64) * 1j
    np.save(path, array.astype(np.float32) if array.dtype in _EXTRA_DTYPES.values() else array, allow_pickle=False)


def read_output(path: str, dtype: str, shape: list[int]) -> NDArray[Any]:
    """The values are the end of the .npy file. Its header is known already, and slow to parse."""
    array = np.empty(shape, _STORED_DTYPES[dtype])
    with open(path, "rb") as file:
        file.seek(-array.nbytes, os.SEEK_END)
        file.readinto(array.reshape(-1).view(np.uint8).data)
    return array.astype(ml_dtypes.int4) if dtype == "int4" else array


def cast_numbers(numbers: Any, dtype: str, name: str) -> NDArray[Any]:
    exact = np.asarray(numbers)
    array: NDArray[Any] = exact.astype(_EXTRA_DTYPES.get(dtype, dtype))
    if "float" not in dtype and "complex" not in dtype and not np.array_equal(array, exact):
        raise InputError(f"{name} is {dtype}, which cannot hold {numbers}")
    return array
