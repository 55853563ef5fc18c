"""Carries out a call, wherever it has arrived."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _process
from ._arguments import Arguments
from ._errors import InputError
from ._options import arguments_of
from ._reference import Reference
from ._results import Json, Report
from ._signature import Signature
from ._sources import Sources

# What a wrong InferShape leads to.
_SIZE_RULES = ("infer-shape-mismatch", "output-unwritten", "gm-out-of-bounds")


class Target(NamedTuple):
    project: str
    options: dict[str, Any]
    sources: Sources | None = None
    prefix: str = ""  # before its paths, where a copy of the sources stands in

    def carried(self, with_cases: bool = False) -> Target:
        if self.sources is not None:
            return self
        sources = Sources.gather(self.project, self.options, with_cases)
        return Target(sources.root, self.options, sources)

    def for_a_worker(self, with_cases: bool = False) -> Target:
        """The executor has chosen how many tasks share a machine, so each takes one processor."""
        return self._replace(options={"jobs": 1, **self.options}).carried(with_cases)

    def placed(self) -> Target:
        return self if self.sources is None else Target(self.project, self.options, None, self.sources.place())

    def words(self) -> list[str]:
        moved = [self.prefix + folder for folder in self.options.get("include_dirs", ())]
        return [self.prefix + self.project, *arguments_of({**self.options, "include_dirs": moved})]

    def restore_paths(self, value: Any) -> Any:
        """So that a report names the files as the caller knows them."""
        if not self.prefix:
            return value
        if isinstance(value, dict):
            return {key: self.restore_paths(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.restore_paths(each) for each in value]
        return value.replace(self.prefix, "") if isinstance(value, str) else value


@dataclass(frozen=True)
class Call:
    inputs: Sequence[Any]
    named: Mapping[str, Any]
    expect: Any = None

    @classmethod
    def of(cls, inputs: Sequence[Any], named: Mapping[str, Any], expect: Any) -> Call:
        return cls(inputs, named, _with_references(expect))


def _with_references(expect: Any) -> Any:
    if isinstance(expect, Mapping):
        return {name: _with_references(value) for name, value in expect.items()}
    if isinstance(expect, tuple):
        return tuple(map(_with_references, expect))
    return Reference(expect) if callable(expect) else expect


def describe(target: Target) -> Signature:
    __tracebackhide__ = True  # for pytest
    answer = _process.ask("describe", target.words())
    if "operators" not in answer.json:
        text = answer.words[0].decode(errors="replace")
        Report.from_json(target.restore_paths(answer.json), text=target.restore_paths(text)).check()
    return Signature.from_json(answer.json)


def run(verb: str, target: Target, call: Call, words: Sequence[str] = ()) -> tuple[Report, Signature]:
    __tracebackhide__ = True
    target = target.placed()
    signature = describe(target)
    with Arguments(signature, call.inputs, call.named) as arguments:
        arguments.add_case()
        arguments.add_expectations(call.expect)
        words = [*target.words(), *arguments.words, *words]
        answer = _process.ask(verb, words if "--timing-only" in words else [*words, "--save", arguments.folder])
        outputs = arguments.read_outputs(answer.json)
        command = arguments.lasting(["belay", verb, *words], keep_values=bool(answer.json["findings"]))
    for output in answer.json.get("outputs", ()):
        output.pop("saved_as", None)
    details = target.restore_paths({**answer.json, "command": command})
    text = answer.words[0].decode(errors="replace").replace("\x01", command)
    text += _shape_advice(arguments, answer.json)
    report = Report.from_json(details, outputs=outputs, text=target.restore_paths(text), printed=answer.printed)
    return report, signature


def _shape_advice(arguments: Arguments, answer: Json) -> str:
    inferred = [
        each.name for each in arguments.signature.outputs if each.name not in arguments.outputs | arguments.inputs
    ]
    findings = [each for each in answer["findings"] if each["rule"] in _SIZE_RULES]
    for name in inferred:
        if any(f"output {name}" in each["message"] or each.get("tensor", "").endswith(name) for each in findings):
            return f'the shape of {name} is InferShape\'s, often a leftover; {name}="DTYPE:SHAPE" overrides it\n'
    return ""


def run_command(verb: str, target: Target, call: Call, dimensions: Sequence[str], words: Sequence[str]) -> Json:
    target = target.placed()
    with Arguments(describe(target), call.inputs, call.named) as arguments:
        arguments.add_case()
        arguments.add_expectations(call.expect, dimensions)
        answer = _process.run_command(verb, [*target.words(), *arguments.words, *words])
        for each in (answer, *answer["findings"], *answer.get("candidates", ())):
            if "command" in each:
                each["command"] = arguments.lasting(shlex.split(each["command"]), keep_values=bool(answer["findings"]))
    restored: Json = target.restore_paths(answer)
    return restored


def run_case_files(target: Target) -> Report:
    if "op" in target.options:
        raise InputError("case files name their own operators, so they go without op=")
    target = target.placed()
    return Report.from_json(target.restore_paths(_process.run_command("test", target.words())))
