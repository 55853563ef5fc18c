"""An operator's parameters, and which of a call's arguments each one takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ._errors import MisfitError
from ._results import Json


@dataclass(frozen=True)
class Parameter:
    name: str
    optional: bool
    dynamic: bool  # takes a list of tensors
    dtypes: tuple[str, ...]


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str
    optional: bool


@dataclass(frozen=True)
class Signature:
    op: str
    soc: str
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attributes: tuple[Attribute, ...]
    ranks: int = 0
    kernel_parameters: tuple[str, ...] = ()  # of a kernel that is launched directly, in order

    @classmethod
    def from_json(cls, answer: Json) -> Signature:
        """Of several operators in a row, the inputs are those that no earlier one writes."""
        inputs: dict[str, Parameter] = {}
        outputs: dict[str, Parameter] = {}
        attributes: dict[str, Attribute] = {}
        for op in answer["operators"]:
            inputs |= {each["name"]: _parameter(each) for each in op["inputs"] if each["name"] not in outputs}
            outputs |= {each["name"]: _parameter(each) for each in op["outputs"]}
            attributes |= {each["name"]: Attribute(**each) for each in op["attributes"]}
        last = answer["operators"][-1]
        sides = (*inputs.values(),), (*outputs.values(),), (*attributes.values(),)
        return cls(last["op"], answer["soc"], *sides, kernel_parameters=tuple(last["kernel_parameters"]))

    def on_ranks(self, ranks: int | None) -> Signature:
        """Each parameter then takes a list, with a tensor for each rank."""
        if not ranks:
            return self
        inputs, outputs = ((*(replace(each, dynamic=True) for each in side),) for side in (self.inputs, self.outputs))
        return replace(self, inputs=inputs, outputs=outputs, ranks=ranks)

    def __str__(self) -> str:
        names = [*(each.name for each in self.inputs), "*", *(each.name for each in self.attributes)]
        return f"{self.op}({', '.join(names).removesuffix(', *')}) -> {', '.join(each.name for each in self.outputs)}"

    def bind(self, positional: Sequence[Any], named: Mapping[str, Any]) -> tuple[Json, Json, Json]:
        """The inputs, outputs and attributes that are given, by their declared names."""
        if len(positional) > len(self.inputs):
            raise MisfitError(f"{self} takes {len(self.inputs)} inputs, and is given {len(positional)}")
        inputs = {parameter.name: value for parameter, value in zip(self.inputs, positional)}
        outputs: Json = {}
        attributes: Json = {}
        # An in-place tensor's name stands for the input.
        places = {each.name: outputs for each in self.outputs}
        places |= {each.name: attributes for each in self.attributes} | {each.name: inputs for each in self.inputs}
        for key, value in named.items():
            name = key if key in places else key.removesuffix("_")
            if name not in places:
                raise MisfitError(f"{self} has no input, output or attribute {key!r}")
            if name in places[name]:
                raise MisfitError(f"{self} is given {name} twice")
            places[name][name] = value
        return _present(inputs), _present(outputs), _present(attributes)


def _parameter(values: Json) -> Parameter:
    return Parameter(**{**values, "dtypes": tuple(values["dtypes"])})


def _present(values: Json) -> Json:
    return {name: value for name, value in values.items() if value is not None}
