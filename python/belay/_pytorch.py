"""An operator as one of PyTorch's."""

from __future__ import annotations

import importlib
import keyword
from collections.abc import Callable
from typing import Any

from . import _calls
from ._calls import Call, Target
from ._errors import InputError
from ._results import Json
from ._signature import Parameter, Signature
from ._tensors import fill, spec_of

_SCHEMA_TYPES = {"int": "int", "float": "float", "bool": "bool", "string": "str"}


def _changed_inputs(signature: Signature) -> list[str]:
    """An operator without outputs can only be meant to change its inputs."""
    outputs = {each.name for each in signature.outputs or signature.inputs}
    return [each.name for each in signature.inputs if each.name in outputs]


def _new_outputs(signature: Signature) -> list[Parameter]:
    return [each for each in signature.outputs if not each.optional and each.name not in _changed_inputs(signature)]


def _in_schema(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _schema_of(signature: Signature) -> str:
    """Inputs and then attributes. What is optional defaults to None, which leaves it to the OpDef."""
    declared = []
    for index, each in enumerate(signature.inputs):
        mark = f"(a{index}!)" if each.name in _changed_inputs(signature) else ""
        declared.append((f"Tensor{mark}{'[]' if each.dynamic else ''}", each.name, each.optional))
    for attribute in signature.attributes:
        element = attribute.type.replace("list_", "")
        declared.append(
            (_SCHEMA_TYPES[element] + "[]" * attribute.type.count("list_"), attribute.name, attribute.optional)
        )
    # A parameter with a default cannot come before one without.
    last_required = max((index for index, (_, _, optional) in enumerate(declared) if not optional), default=-1)
    parameters = [
        f"{kind}{'?' * optional} {_in_schema(name)}{'=None' * (index > last_required)}"
        for index, (kind, name, optional) in enumerate(declared)
    ]
    results = ["Tensor[]" if each.dynamic else "Tensor" for each in _new_outputs(signature)]
    return f"({', '.join(parameters)}) -> {results[0] if len(results) == 1 else '(' + ', '.join(results) + ')'}"


def register(name: str, target: Target, run: Callable[[Call], Json]) -> Any:
    torch = importlib.import_module("torch")
    namespace, _, short_name = name.partition("::")
    if not (namespace.isidentifier() and short_name.isidentifier()):
        raise InputError(f"{name!r} is not of the form NAMESPACE::NAME, such as my_ops::add")
    signature = _calls.describe(target.placed())[0]
    names = [each.name for each in signature.inputs] + [each.name for each in signature.attributes]

    def returned(outputs: Json) -> Any:
        results = tuple(outputs[each.name] for each in _new_outputs(signature))
        return results[0] if len(results) == 1 else results or None

    def compute(*values: Any) -> Any:
        __tracebackhide__ = True  # for pytest
        given = dict(zip(names, values))
        outputs = run(Call((), given))
        for changed in (each for each in _changed_inputs(signature) if given.get(each) is not None):
            is_list = isinstance(given[changed], list)
            for pair in zip(given[changed], outputs[changed]) if is_list else [(given[changed], outputs[changed])]:
                fill(*pair, changed)
        return returned(outputs)

    def without_values(value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [*map(without_values, value)]
        # InferShape takes numbers, so a symbolic size is fixed here.
        return spec_of(value.dtype, [*map(int, value.shape)]) if isinstance(value, torch.Tensor) else value

    def trace(*values: Any) -> Any:
        tensors = [each for value in values for each in (value if isinstance(value, list) else [value])]
        device = next((each.device for each in tensors if isinstance(each, torch.Tensor)), "cpu")
        outputs: Json = {}
        for output in _calls.infer(target, Call((), dict(zip(names, map(without_values, values))))):
            tensor = torch.empty(output["shape"], dtype=getattr(torch, output["dtype"]), device=device)
            parameter, is_member, _ = output["name"].partition("[")
            outputs[parameter] = [*outputs.get(parameter, ()), tensor] if is_member else tensor
        return returned(outputs)

    changed = [*map(_in_schema, _changed_inputs(signature))]
    torch.library.custom_op(name, compute, mutates_args=changed, schema=_schema_of(signature)).register_fake(trace)
    return getattr(getattr(torch.ops, namespace), short_name)
