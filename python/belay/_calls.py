"""Carries out a call, wherever it has arrived."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _process
from ._arguments import Arguments
from ._errors import InputError
from ._options import question_about, refuse_to_write_elsewhere
from ._reference import Reference
from ._results import Json, Report
from ._signature import Signature
from ._sources import Sources

# No parameter can have this name.
LAUNCH = "launch function"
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
        refuse_to_write_elsewhere(self.options)
        return self._replace(options={"jobs": 1, **self.options}).carried(with_cases)

    def placed(self) -> Target:
        return self if self.sources is None else Target(self.project, self.options, None, self.sources.place())

    def question(self) -> Json:
        return question_about(self.project, self.options, self.prefix)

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
    launch: Json | None = None  # a function that gives the rest from the dimensions

    @classmethod
    def of(cls, inputs: Sequence[Any], named: Mapping[str, Any], expect: Any) -> Call:
        named = dict(named)
        return cls(inputs, named, _with_references(expect), named.pop(LAUNCH, None))


def _with_references(expect: Any) -> Any:
    if isinstance(expect, Mapping):
        return {name: _with_references(value) for name, value in expect.items()}
    if isinstance(expect, tuple):
        return tuple(map(_with_references, expect))
    return Reference(expect) if callable(expect) else expect


# The last that was seen, by project and operator. The server says if one is out of date.
_signatures: dict[tuple[str, str], tuple[Signature, int]] = {}


def describe(target: Target) -> tuple[Signature, int]:
    """Also gives its revision."""
    __tracebackhide__ = True  # for pytest
    answer = _process.ask("describe", {key: value for key, value in target.question().items() if key != "ranges"})
    if "operators" not in answer.json:
        text = str(answer.parts[0], "utf-8", "replace")
        Report.from_json(target.restore_paths(answer.json), text=target.restore_paths(text)).check()
    return Signature.from_json(answer.json), answer.json["revision"]


def _question(target: Target, arguments: Arguments, call: Call, more: Json) -> Json:
    values = target.options.get("values", {})
    question = {**target.question(), **arguments.question(call.expect, values, [*more.get("over", ())]), **more}
    return question if call.launch is None else {**question, "launch": call.launch}


def _ask_about_case(verb: str, target: Target, call: Call, more: Json) -> tuple[_process.Answer, Arguments]:
    __tracebackhide__ = True
    key = (target.project, str([target.options.get(name) for name in ("op", "source", "input_names", "output_names")]))
    while True:
        is_known = (known := _signatures.pop(key, None)) is not None
        signature, revision = known or describe(target)
        with contextlib.suppress(*[InputError] if is_known else []):
            taken = signature.on_ranks(target.options.get("ranks"))
            arguments = Arguments(taken, call.inputs, call.named, bool(target.options.get("judge")))
            question = {**_question(target, arguments, call, more), "revision": revision}
            _signatures[key] = signature, revision
            answer = _process.ask(verb, question)
            if answer.json["status"] != "stale":
                return answer, arguments
            _signatures.pop(key, None)


def run(verb: str, target: Target, call: Call, **more: Any) -> tuple[Report, Signature]:
    __tracebackhide__ = True
    target = target.placed()
    answer, arguments = _ask_about_case(verb, target, call, more)
    parts = iter(answer.parts[1:])
    arrays = {"outputs": arguments.read_outputs(answer.json.get("outputs", ()), parts)}
    if more.get("keeps_values"):
        arrays["inputs"] = arguments.inputs | arguments.read_arrays(answer.json.pop("inputs", ()), parts)
        arrays["expected"] = arguments.read_arrays(answer.json.pop("expected", ()), parts)
    text = target.restore_paths(str(answer.parts[0], "utf-8", "replace") + _shape_advice(arguments, answer.json))
    report = Report.from_json(target.restore_paths(answer.json), **arrays, text=text, printed=answer.printed)
    return report, arguments.signature


def infer(target: Target, call: Call) -> list[Json]:
    """The name, dtype and shape of each output."""
    __tracebackhide__ = True
    answer = _ask_about_case("infer", target.placed(), call, {})[0]
    return list(Report.from_json(answer.json, text=str(answer.parts[0], "utf-8", "replace")).check().details["outputs"])


def _shape_advice(arguments: Arguments, answer: Json) -> str:
    inferred = [
        each.name for each in arguments.signature.outputs if each.name not in arguments.outputs | arguments.inputs
    ]
    findings = [each for each in answer["findings"] if each["rule"] in _SIZE_RULES]
    for name in inferred:
        if any(f"output {name}" in each["message"] or each.get("tensor", "").endswith(name) for each in findings):
            return f'the shape of {name} is InferShape\'s, often a leftover; {name}="DTYPE:SHAPE" overrides it\n'
    return ""


def _search(verb: str, target: Target, call: Call, more: Json) -> _process.Answer:
    arguments = Arguments(describe(target)[0].on_ranks(target.options.get("ranks")), call.inputs, call.named)
    return _process.ask(verb, _question(target, arguments, call, more), alone=True)


def tune(target: Target, call: Call, **more: Any) -> Any:
    target = target.placed()
    return target.restore_paths(_search("tune", target, call, more).json)


def sweep_shard(target: Target, call: Call, **more: Any) -> tuple[bytes, Target]:
    """Its report, for `merge_shards`; and a target that knows where the sources were."""
    target = target.placed()
    return bytes(_search("sweep", target, call, more).parts[0]), Target("", {}, None, target.prefix)


def merge_shards(shards: Sequence[tuple[bytes, Target]]) -> Json:
    merged = _process.ask("merge", {"shards": [report for report, _ in shards]}).json
    for _, target in shards:
        merged = target.restore_paths(merged)
    return merged


def compare(before: Report, after: Report) -> Report:
    """`after`, with the comparison in its details and its text."""
    answer = _process.ask("compare", {"before": before.details, "after": after.details})
    if answer.json.pop("status") == "error":
        raise InputError(answer.json["error"])
    text = str(answer.parts[0], "utf-8") + after.text
    return dataclasses.replace(after, details={**after.details, "against": answer.json}, text=text)


def run_case_files(target: Target) -> Report:
    if "op" in target.options:
        raise InputError("case files name their own operators, so they go without op=")
    target = target.placed()
    return Report.from_json(target.restore_paths(_process.ask("test", target.question(), alone=True).json))
