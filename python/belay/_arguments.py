"""One call's tensors, attributes and expected values, as `belay serve` takes them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _tensors
from ._errors import InputError, MisfitError
from ._options import as_part
from ._reference import Reference
from ._results import Json
from ._signature import Parameter, Signature


def _members(parameter: Parameter, value: Any) -> list[Any]:
    return list(value) if parameter.dynamic and isinstance(value, (list, tuple)) and not _is_pair(value) else [value]


def _is_pair(value: Any) -> bool:
    """Whether it is (dtype, shape)."""
    return (
        isinstance(value, tuple)
        and len(value) == 2
        and isinstance(value[1], (tuple, list, int))
        and (isinstance(value[0], (str, type, np.dtype)) or type(value[0]).__name__ == "dtype")
    )


def spec_given(value: Any) -> str | None:
    return value if isinstance(value, str) else _tensors.spec_of(*value) if _is_pair(value) else None


def _with_values(name: str, value: Any, array: NDArray[Any]) -> Json:
    if array.dtype.kind in "OSUMm":
        raise InputError(f"{name} is a {type(value).__name__} of {array.dtype}, not of numbers")
    return {"text": _tensors.spec_of(array.dtype, array.shape), "values": _tensors.bytes_of(array)}


class Arguments:
    def __init__(
        self, signature: Signature, positional: Sequence[Any], named: Mapping[str, Any], is_judged: bool = False
    ) -> None:
        self.signature = signature
        self.is_judged = is_judged
        self._positional_count = len(positional)
        self.inputs, self.outputs, self.attributes = signature.bind(positional, named)

    def question(self, expect: Any, values: Mapping[str, Any], dimensions: Sequence[str]) -> Json:
        return {
            "inputs": self._described(self.signature.inputs, self.inputs, self._input),
            "outputs": self._described(self.signature.outputs, self.outputs, self._output),
            "attributes": self.attributes,
            "values": [self._maker(name, values, dimensions) for name in values],
            "expect": [*self._expectations(expect, dimensions)],
        }

    def read_arrays(self, described: Sequence[Json], parts: Iterator[memoryview]) -> Json:
        given = [
            each for value in self.inputs.values() for each in (value if isinstance(value, (list, tuple)) else [value])
        ]
        device = next((each.device for each in given if _tensors.is_pytorchs(each)), None)
        arrays: Json = {}
        for output, octets in zip(described, parts):
            name, is_member, _ = output["name"].partition("[")
            array = _tensors.array_of(octets, output["dtype"], output["shape"])
            array = array if device is None else _tensors.for_pytorch(array, device)
            arrays[name] = [*arrays.get(name, ()), array] if is_member else array
        return arrays

    def read_outputs(self, described: Sequence[Json], parts: Iterator[memoryview]) -> Json:
        """Also fills the arrays that were given for outputs."""
        arrays = self.read_arrays(described, parts)
        for parameter in self.signature.outputs:
            if parameter.name in arrays and parameter.name in self.outputs:
                results = _members(parameter, arrays[parameter.name])
                for target, result in zip(_members(parameter, self.outputs[parameter.name]), results):
                    if spec_given(target) is None:
                        _tensors.fill(target, result, parameter.name)
        return arrays

    def _maker(self, name: str, values: Mapping[str, Any], dimensions: Sequence[str]) -> Json:
        how = values[name]
        if not isinstance(how, Reference):
            return {"name": name, "text": as_part(str(how))}
        later = [each for each in [*values][[*values].index(name) :] if isinstance(values[each], Reference)]
        names = [*(each for each in self.inputs if each not in later), *self.attributes, *dimensions]
        arguments = how.arguments({}, [*names, "shape", "dtype", "rng"])
        return {"name": name, "function": how.pickled({name: 1}), "text": f"({arguments})[0]"}

    def _described(self, parameters: Sequence[Parameter], values: Json, of_array: Callable[..., Json]) -> list[Json]:
        return [
            {"name": each.name, **({"text": as_part(spec)} if (spec := spec_given(member)) else of_array(each, member))}
            for each in parameters
            if each.name in values
            for member in _members(each, values[each.name])
        ]

    def _input(self, parameter: Parameter, value: Any) -> Json:
        array = _tensors.as_array(value, parameter.name)
        # Plain numbers have no dtype of their own, so they take the parameter's, if it has only one.
        if not _tensors.is_tensor(value) and array.dtype.kind in "biufc" and len(set(parameter.dtypes)) == 1:
            array = _tensors.cast_numbers(value, parameter.dtypes[0], parameter.name)
        return _with_values(parameter.name, value, array)

    def _output(self, parameter: Parameter, value: Any) -> Json:
        if _tensors.is_pytorchs(value):
            return {"text": _tensors.spec_of(value.dtype, value.shape)}
        array = _tensors.as_array(value, parameter.name) if _tensors.is_tensor(value) else None
        if array is None or not array.flags.writeable:
            raise InputError(f'the output {parameter.name} takes "DTYPE:SHAPE", (dtype, shape) or an array to fill')
        return {"text": _tensors.spec_of(array.dtype, array.shape)}

    def _expectations(self, expect: Any, dimensions: Sequence[str]) -> Iterator[Json]:
        if isinstance(expect, str) and re.search(r"\.py:\w+$", expect, re.IGNORECASE):
            yield {"name": "", "text": as_part(expect)}
            return
        if isinstance(expect, Reference):
            yield from self._calls_of(expect, dimensions, [each.name for each in self.signature.outputs])
        for name, value in self._by_tensor(expect):
            if isinstance(value, Reference):
                yield from self._calls_of(value, dimensions, [name])
                continue
            is_list = any(each.dynamic for each in self.signature.outputs if each.name == name)
            for each in value if is_list and isinstance(value, list) else [value]:
                if isinstance(each, str):
                    yield {"name": name, "text": as_part(each)}
                else:
                    label = f"the expected {name}"
                    yield {"name": name, **_with_values(label, each, _tensors.as_array(each, label))}

    def _by_tensor(self, expect: Any) -> list[tuple[str, Any]]:
        if expect is None or isinstance(expect, Reference):
            return []
        if isinstance(expect, Mapping):
            return list(expect.items())
        values = expect if isinstance(expect, tuple) else (expect,)
        if len(values) > len(self.signature.outputs) or len(values) < sum(
            not each.optional for each in self.signature.outputs
        ):
            raise MisfitError(f"expect has {len(values)} values for {self.signature}; give a dict to compare only some")
        return [(each.name, value) for each, value in zip(self.signature.outputs, values) if value is not None]

    def _calls_of(self, reference: Reference, dimensions: Sequence[str], outputs: Sequence[str]) -> Iterator[Json]:
        # A sweep that is given no input makes up the required ones.
        makes_up = bool(dimensions) and not self.inputs
        present = {
            each.name: each.name in self.inputs or (makes_up and not each.optional) for each in self.signature.inputs
        }
        others = [*(each.name for each in self.signature.attributes), *dimensions]
        others += [each.name for each in self.signature.outputs if each.name not in {*outputs, *present}]
        # A candidate must not steer its reference by its names, or by the defaults of its attributes.
        by_position = self._positional_count if self.is_judged else 0
        arguments = reference.arguments(present, [*self.attributes] if self.is_judged else others, by_position)
        function = reference.pickled({name: self._count_of(name) for name in outputs})
        for index, name in enumerate(each for each in outputs for _ in range(self._count_of(each))):
            yield {"name": name, "function": function, "text": f"({arguments})[{index}]"}

    def _count_of(self, name: str) -> int:
        """A dynamic output is as long as it is given, or else as the first dynamic input."""
        if self.signature.ranks:
            return self.signature.ranks
        output = next((each for each in self.signature.outputs if each.name == name and each.dynamic), None)
        if output is not None and name in self.outputs:
            return len(_members(output, self.outputs[name]))
        first = next((each for each in self.signature.inputs if each.dynamic), None)
        return len(_members(first, self.inputs.get(first.name))) if output and first else 1
