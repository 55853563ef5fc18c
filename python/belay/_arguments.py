"""One call's arguments, as the command line spells them, with its arrays in files."""

from __future__ import annotations

import os
import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _cache, _tensors
from ._errors import InputError
from ._options import text_of
from ._reference import Reference
from ._results import Json
from ._signature import Parameter, Signature

_MAX_KEPT_BYTES = 16 << 20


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


def _spec(value: Any) -> str | None:
    return value if isinstance(value, str) else _tensors.spec_of(*value) if _is_pair(value) else None


class Arguments:
    """Its files last until the end of its `with` block."""

    def __init__(self, signature: Signature, positional: Sequence[Any], named: Mapping[str, Any]) -> None:
        self.signature = signature
        self.inputs, self.outputs, self.attributes = signature.bind(positional, named)
        self.words: list[str] = []
        self._scratch = tempfile.TemporaryDirectory(prefix="belay-")
        self.folder = self._scratch.name
        self._files: list[str] = []

    def __enter__(self) -> Arguments:
        return self

    def __exit__(self, *exception: object) -> None:
        self._scratch.cleanup()

    def add_case(self) -> None:
        for parameter, value in self._each(self.signature.inputs, self.inputs):
            self.words += ["--input", f"{parameter.name}={_spec(value) or self._input_file(parameter, value)}"]
        for parameter, value in self._each(self.signature.outputs, self.outputs):
            self.words += ["--output", f"{parameter.name}={_spec(value) or self._output_like(parameter, value)}"]
        for name, value in self.attributes.items():
            self.words += ["--attr", f"{name}={text_of(value)}"]

    def add_expectations(self, expect: Any, dimensions: Sequence[str] = ()) -> None:
        for name, value in self._by_tensor(expect):
            is_list = any(each.dynamic for each in self.signature.outputs if each.name == name)
            if isinstance(value, Reference):
                call = self._call_of(value, dimensions, [name])
                texts = [f"{call}[{index}]" for index in range(self._count_of(name))]
            else:
                texts = [
                    self._expected(name, each) for each in (value if is_list and isinstance(value, list) else [value])
                ]
            self.words += [word for text in texts for word in ("--expect", f"{name}={text}")]
        if isinstance(expect, Reference):
            call = self._call_of(expect, dimensions, [each.name for each in self.signature.outputs])
            names = [each.name for each in self.signature.outputs for _ in range(self._count_of(each.name))]
            self.words += [word for index, name in enumerate(names) for word in ("--expect", f"{name}={call}[{index}]")]

    def read_outputs(self, answer: Json) -> Json:
        """Also fills the arrays that were given for outputs."""
        arrays: Json = {}
        for output in (each for each in answer.get("outputs", ()) if "saved_as" in each):
            name, is_member, _ = output["name"].partition("[")
            # The JSON has only UTF-8, which the folder's name need not be.
            array = _tensors.read_output(
                f"{self.folder}/{os.path.basename(output['saved_as'])}", output["dtype"], output["shape"]
            )
            arrays[name] = [*arrays.get(name, ()), array] if is_member else array
        for parameter in self.signature.outputs:
            if parameter.name in arrays and parameter.name in self.outputs:
                results = _members(parameter, arrays[parameter.name])
                for target, result in zip(_members(parameter, self.outputs[parameter.name]), results):
                    if _spec(target) is None:
                        _tensors.as_array(target, parameter.name)[...] = result
        return arrays

    def lasting(self, words: Sequence[str], keep_values: bool) -> str:
        """A command that names no file that is about to go. Random values take the place of those that are not kept."""
        keep_values = keep_values and sum(map(os.path.getsize, self._files)) <= _MAX_KEPT_BYTES
        result: list[str] = []
        for word in words:
            file = next((file for file in self._files if word.endswith(file)), None)
            if file is None:
                result.append(word)
            elif keep_values:
                result.append(word.removesuffix(file) + _cache.keep(Path(file).read_bytes(), file.rpartition(".")[2]))
            elif word.endswith(":" + file):
                result.append(word.removesuffix(":" + file))
            else:
                result.pop()  # its --expect
        return shlex.join(result)

    def _each(self, parameters: Sequence[Parameter], values: Json) -> Iterator[tuple[Parameter, Any]]:
        for parameter in parameters:
            if parameter.name in values:
                yield from ((parameter, member) for member in _members(parameter, values[parameter.name]))

    def _new_file(self, extension: str) -> str:
        self._files.append(f"{self.folder}/given-{len(self._files)}.{extension}")
        return self._files[-1]

    def _input_file(self, parameter: Parameter, value: Any) -> str:
        array = _tensors.as_array(value, parameter.name)
        if array.dtype.kind in "OSUMm":
            raise InputError(f"{parameter.name} is a {type(value).__name__} of {array.dtype}, not of numbers")
        # Plain numbers have no dtype of their own, so they take the parameter's, if it has only one.
        if not _tensors.is_tensor(value) and len(set(parameter.dtypes)) == 1:
            array = _tensors.cast_numbers(value, parameter.dtypes[0], parameter.name)
        file = self._new_file("bin")
        _tensors.write_raw(array, file)
        return f"{_tensors.spec_of(array.dtype, array.shape)}:{file}"

    def _output_like(self, parameter: Parameter, value: Any) -> str:
        array = _tensors.as_array(value, parameter.name) if _tensors.is_tensor(value) else None
        if array is None or not array.flags.writeable:
            raise InputError(f'the output {parameter.name} takes "DTYPE:SHAPE", (dtype, shape) or an array to fill')
        return _tensors.spec_of(array.dtype, array.shape)

    def _by_tensor(self, expect: Any) -> list[tuple[str, Any]]:
        if expect is None or isinstance(expect, Reference):
            return []
        if isinstance(expect, Mapping):
            return list(expect.items())
        values = expect if isinstance(expect, tuple) else (expect,)
        if len(values) > len(self.signature.outputs) or len(values) < sum(
            not each.optional for each in self.signature.outputs
        ):
            raise InputError(f"expect has {len(values)} values for {self.signature}; give a dict to compare only some")
        return [(each.name, value) for each, value in zip(self.signature.outputs, values) if value is not None]

    def _expected(self, name: str, value: Any) -> str:
        if isinstance(value, str):
            return value
        file = self._new_file("npy")
        _tensors.write_expected(_tensors.as_array(value, f"the expected {name}"), file)
        return file

    def _call_of(self, reference: Reference, dimensions: Sequence[str], outputs: Sequence[str]) -> str:
        # A sweep that is given no input makes up the required ones.
        makes_up = bool(dimensions) and not self.inputs
        present = {
            each.name: each.name in self.inputs or (makes_up and not each.optional) for each in self.signature.inputs
        }
        others = [*(each.name for each in self.signature.attributes), *dimensions]
        return reference.call(present, others, {name: self._count_of(name) for name in outputs})

    def _count_of(self, name: str) -> int:
        """A dynamic output is as long as it is given, or else as the first dynamic input."""
        output = next((each for each in self.signature.outputs if each.name == name and each.dynamic), None)
        if output is not None and name in self.outputs:
            return len(_members(output, self.outputs[name]))
        first = next((each for each in self.signature.inputs if each.dynamic), None)
        return len(_members(first, self.inputs.get(first.name))) if output and first else 1
