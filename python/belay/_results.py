"""What comes back: plain values, which can be compared, copied and pickled."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from ._errors import FindingError, InputError

Json = dict[str, Any]
Status = Literal["passed", "failed", "error"]
_CANDIDATES_SHOWN = 10
_Outcome = TypeVar("_Outcome", bound="Outcome")
_Report = TypeVar("_Report", bound="Report")
_Finding = TypeVar("_Finding", bound="Finding")


def _known(kind: Any, values: Json) -> Json:
    return {each.name: values[each.name] for each in fields(kind) if each.name in values}


def _place(file: str, line: int) -> str:
    return f"{file}:{line}: " if file else ""


@dataclass(frozen=True)
class Note:
    message: str
    file: str = ""
    line: int = 0
    core: str = ""
    rule: str = ""  # if it is a finding that was folded under its cause


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Literal["error", "warning"]
    message: str
    file: str = ""  # relative to the project
    line: int = 0
    core: str = ""  # the first that met it
    core_count: int = 0
    tensor: str = ""
    hint: str = ""
    notes: tuple[Note, ...] = ()

    @classmethod
    def from_json(cls: type[_Finding], values: Json) -> _Finding:
        notes = tuple(Note(**_known(Note, note)) for note in values.get("notes", ()))
        return cls(**{**_known(cls, values), "notes": notes})

    def __str__(self) -> str:
        lines = [f"{_place(self.file, self.line)}{self.severity}: {self.message} [{self.rule}]"]
        lines += [f"  {_place(note.file, note.line)}note: {note.message}" for note in self.notes]
        return "\n".join(lines + ([f"  hint: {self.hint}"] if self.hint else []))


@dataclass(frozen=True)
class Failure(Finding):
    """All that a sweep found of one rule on one line, at the smallest shape."""

    shape: dict[str, Any] = field(default_factory=dict)
    soc: str = ""
    dtypes: dict[str, str] = field(default_factory=dict)
    shape_count: int = 0
    values: str = ""  # the simplest that fail, unless plain ones do
    command: str = ""

    def __str__(self) -> str:
        shape = ", ".join(f"{name}={value}" for name, value in self.shape.items())
        values = f"\n  simplest values: {self.values}" if self.values else ""
        return f"{super().__str__()}\n  smallest found: {shape}{values}\n  to reproduce: {self.command}"


@dataclass(frozen=True)
class Suppression:
    """What turned a finding off."""

    kind: Literal["comment", "entry", "level"]
    origin: str  # a file or an option
    line: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class Suppressed(Finding):
    suppression: Suppression

    @classmethod
    def from_json(cls, values: Json) -> Suppressed:
        return super().from_json({**values, "suppression": Suppression(**values["suppression"])})


@dataclass(frozen=True)
class UnusedSuppression:
    file: str  # the suppression file
    line: int
    rule: str
    cause: str
    stale: bool  # its file or its source is gone, so no other run can need it either

    def __str__(self) -> str:
        return f"{_place(self.file, self.line)}note: this entry for {self.rule} is unused: {self.cause}"


@dataclass(frozen=True)
class Tiling:
    key: int
    block_dim: int
    workspace_bytes: int
    struct: str
    fields: Json  # a nested struct is a nested dict
    data: bytes = field(repr=False)

    @classmethod
    def from_json(cls, values: Json) -> Tiling:
        return cls(**{**_known(cls, values), "data": bytes.fromhex(values["data"])})


@dataclass(frozen=True, kw_only=True)
class Outcome:
    status: Status
    findings: tuple[Finding, ...] = ()
    suppressed: tuple[Suppressed, ...] = field(default=(), repr=False)
    unused_suppressions: tuple[UnusedSuppression, ...] = field(default=(), repr=False)
    error: str = ""  # why it could not be run
    text: str = field(default="", repr=False)
    details: Json = field(default_factory=dict, repr=False)  # all that `--json` prints

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __bool__(self) -> bool:
        """So that `assert op.run(...)` cannot pass by mistake."""
        return self.passed

    def __str__(self) -> str:
        return self.text.rstrip() or "\n".join(
            filter(None, [*map(str, self.findings), self.error, *self._accepted_lines(), self.status.upper()])
        )

    def _accepted_lines(self) -> list[str]:
        count = [f"findings turned off: {len(self.suppressed)}"] if self.suppressed else []
        return [*map(str, self.unused_suppressions), *count]

    def check(self: _Outcome) -> _Outcome:
        """Raises unless it passed."""
        __tracebackhide__ = True  # for pytest
        if self.status == "error":
            raise InputError(self.error)
        if self.status == "failed":
            raise FindingError(self)
        return self


def outcome_fields(answer: Json, kind: type[Finding] = Finding) -> Json:
    return {
        "status": answer["status"],
        "findings": tuple(kind.from_json(each) for each in answer.get("findings", ())),
        "suppressed": tuple(map(Suppressed.from_json, answer.get("suppressed", ()))),
        "unused_suppressions": tuple(UnusedSuppression(**each) for each in answer.get("unused_suppressions", ())),
        "error": answer.get("error", ""),
        "details": answer,
    }


@dataclass(frozen=True, kw_only=True)
class Report(Outcome):
    op: str = ""
    soc: str = ""
    tiling: Tiling | None = None
    outputs: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)  # a dynamic one is a list
    inputs: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)  # random ones too
    expected: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    estimate: Json = field(default_factory=dict, repr=False)  # of a profile; nothing here was timed on a chip
    printed: str = field(default="", repr=False)  # by the operator
    command: str = field(default="", repr=False)
    # Under judge=True: who is to blame unless it passed, and the seed of the random values.
    fault: Literal["candidate", "harness"] | None = None
    seed: int | None = None

    @classmethod
    def from_json(cls: type[_Report], answer: Json, **more: Any) -> _Report:
        tiling = Tiling.from_json(answer["tiling"]) if "tiling" in answer else None
        plain = {key: answer[key] for key in ("op", "soc", "estimate", "command", "fault", "seed") if key in answer}
        return cls(**outcome_fields(answer), **plain, tiling=tiling, **more)


@dataclass(frozen=True)
class Candidate:
    values: dict[str, int | str]
    total_us: float  # an estimate
    bottleneck: str
    command: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class TuneReport(Report):
    """As a Report, it is of the tiling function's own tiling."""

    candidates: tuple[Candidate, ...] = ()  # those that pass, quickest first
    rejected: tuple[tuple[dict[str, int], Finding], ...] = field(default=(), repr=False)

    @classmethod
    def from_json(cls, answer: Json, **more: Any) -> TuneReport:
        kept = [Candidate(**_known(Candidate, each | each["estimate"])) for each in answer.get("candidates", ())]
        rejected = [(each["values"], Finding.from_json(each["finding"])) for each in answer.get("rejected", ())]
        lines = [f"{each.values}: an estimated {each.total_us:.1f} us" for each in kept[:_CANDIDATES_SHOWN]]
        lines += [f"{values} is rejected: {finding}" for values, finding in rejected[:_CANDIDATES_SHOWN]]
        return super().from_json(answer, candidates=tuple(kept), rejected=tuple(rejected), text="\n".join(lines))

    def __str__(self) -> str:
        return "\n".join([self.text, *self._accepted_lines()]) if self.text else super().__str__()


@dataclass(frozen=True, kw_only=True)
class SweepReport(Outcome):
    findings: tuple[Failure, ...] = ()
    op: str = ""
    shapes_tiled: int = 0
    shapes_run: int = 0
    shapes_compared: int = 0
    complete: bool = False  # something ran, and the budget cut nothing short
    keys_reached: dict[int, int] = field(default_factory=dict)  # how many shapes ran under each
    keys_never_reached: tuple[int, ...] = ()
    lines_never_reached: dict[str, list[int]] = field(default_factory=dict, repr=False)  # by file
    lcov: str = field(default="", repr=False)

    @classmethod
    def from_json(cls, answer: Json) -> SweepReport:
        counts = ("op", "shapes_tiled", "shapes_run", "shapes_compared", "complete")
        return cls(
            lcov=answer.pop("lcov", ""),
            lines_never_reached={each["file"]: each["lines_never_reached"] for each in answer.get("coverage", ())},
            **outcome_fields(answer, Failure),
            **{key: answer[key] for key in counts if key in answer},
            keys_reached={each["key"]: each["shapes_run"] for each in answer.get("keys_reached", ())},
            keys_never_reached=tuple(answer.get("keys_never_reached", ())),
        )

    def __str__(self) -> str:
        cut = "" if self.complete else "; it was cut short"
        cut += "" if self.shapes_compared else "; no output was compared"
        return f"{self.op}: {self.shapes_tiled} shapes tiled, {self.shapes_run} run{cut}\n{super().__str__()}"


@dataclass(frozen=True)
class Plan:
    """The choice of one of Belay's own tilers."""

    soc: str
    struct: str
    fields: dict[str, int]
    block_dim: int
    split: dict[str, int]  # how many shares each axis is cut into
    buffers: dict[str, dict[str, int]] = field(repr=False)
    estimate: Json = field(repr=False)
    runners_up: list[Json] = field(repr=False)
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text.rstrip()
