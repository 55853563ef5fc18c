"""The arguments of a kernel that is launched directly, under the names that `belay serve` has for them."""

from __future__ import annotations

import ctypes
import dataclasses
import inspect
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from . import _process, _tensors
from ._arguments import spec_given
from ._errors import InputError, MisfitError
from ._options import spans_of, text_of
from ._reference import Reference
from ._results import Json
from ._signature import Signature

_CORE_COUNTS = ("vector_cores", "cube_cores")


def attribute_for(name: str) -> str:
    return "block_dim" if name == "blocks" else name


def is_workspace(name: str, value: Any) -> bool:
    """A number gives the size of a workspace, and a tensor its contents."""
    return "workspace" in name.lower().replace("_", "") and (
        _tensors.is_tensor(value) or ":" in (spec_given(value) or "")
    )


def _fields_of(value: Any) -> Mapping[str, Any] | None:
    if isinstance(value, (np.void, np.ndarray)) and value.dtype.names and value.size == 1:
        return {name: value.reshape(())[name] for name in value.dtype.names}
    if isinstance(value, ctypes.Structure):
        return {field[0]: getattr(value, field[0]) for field in value._fields_}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value._asdict() if hasattr(value, "_asdict") else value if isinstance(value, Mapping) else None


def _numbers_in(path: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    fields = _fields_of(value)
    if fields is None:
        yield path, [*value] if isinstance(value, ctypes.Array) else value
    for name, field in (fields or {}).items():
        yield from _numbers_in((*path, name), field)


def flattened(signature: Signature, arguments: Sequence[Any], named: Mapping[str, Any]) -> Json:
    parameters = signature.kernel_parameters
    if len(arguments) > len(parameters):
        raise MisfitError(f"{signature.op}({', '.join(parameters)}) is given {len(arguments)} arguments; name blocks=")
    if twice := named.keys() & {*parameters[: len(arguments)]}:
        raise MisfitError(f"{signature.op} is given {min(twice)} twice")
    attributes = {each.name for each in signature.attributes}
    values = {}
    for name, value in [*zip(parameters, arguments), *named.items()]:
        for path, number in _numbers_in((name if name in parameters else attribute_for(name),), value):
            values["_".join(path) if "_".join(path) in attributes else path[-1]] = number
    return values


def first_sizes(over: Mapping[str, Any]) -> dict[str, int]:
    """The least of each dimension, but not 0."""
    firsts = {name: re.split(r"\.\.|,", text)[0].partition("^") for name, text in spans_of(over).items()}
    try:
        return {name: max(int(float(base) ** int(power or 1)), 1) for name, (base, _, power) in firsts.items()}
    except ValueError:
        raise InputError(f"{dict(over)} are not dimensions such as '1..4e6'") from None


def _called(launch: Callable[..., Any], signature: Signature, sizes: Mapping[str, Any]) -> Json | None:
    parameters = inspect.signature(launch).parameters
    given = launch(**{name: size for name, size in sizes.items() if name in parameters or name not in _CORE_COUNTS})
    if given is None or isinstance(given, Mapping):
        return None if given is None else flattened(signature, (), given)
    return flattened(signature, given[:-1], {"blocks": given[-1]})


def arguments_from(launch: Callable[..., Any], signature: Signature, sizes: Mapping[str, Any], is_sample: bool) -> Json:
    """A sample only shows the names, so larger sizes will do for it."""
    cores = _process.ask("cores", {"soc": signature.soc}).json["cores"]
    for factor in (1, 64, 1024, 4096, 65536) if is_sample else (1,):
        own = {name: max(size, factor) for name, size in sizes.items()} if is_sample else sizes
        if (values := _called(launch, signature, {**cores, **own})) is not None:
            return values
    raise InputError(f"the function gives no arguments for {dict(sizes)}")


def for_each_shape(launch: Callable[..., Any], signature: Signature, dimensions: Sequence[str], roles: Json) -> Json:
    """A function for a sweep's own Python. It gives the case as JSON, and then the arrays among its inputs."""

    def describe(**sizes: int) -> list[Any]:
        values = _called(launch, signature, sizes)
        case: Json = {"inputs": [], "outputs": [], "attributes": {}}
        arrays: list[Any] = []
        for name, value in (values or {}).items():
            side = "inputs" if name in roles["input_names"] else "outputs" if name in roles["output_names"] else None
            if side is None:
                case["attributes"][name] = text_of(value)
                continue
            case[side].append({"name": name, "text": spec_given(value) or _tensors.spec_of(value.dtype, value.shape)})
            if side == "inputs" and spec_given(value) is None:
                arrays.append(value)
                case[side][-1]["position"] = len(arrays)
        return [np.frombuffer(json.dumps(values and case).encode(), np.uint8), *arrays]

    names = [*dimensions, *(name for name in _CORE_COUNTS if name not in dimensions)]
    function = Reference(describe, launch).pickled(None)
    return {"function": function, "text": "(" + ", ".join(f"{name}={name}" for name in names) + ")"}
