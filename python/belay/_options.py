"""How an operator is built and run."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypedDict

from ._errors import InputError
from ._reference import Reference

PathLike = str | os.PathLike[str]
_SWITCHES = {"strict", "check", "fast_path", "auto_sync", "sink", "deterministic", "judge"}


class Options(TypedDict, total=False):
    """Each is the command line's option of that name. None stands for the default."""

    op: str | Sequence[str] | None
    soc: str | None
    strict: bool
    check: bool
    judge: bool
    fast_path: bool
    ignore: str | Sequence[str]
    warn: str | Sequence[str]
    error: str | Sequence[str]
    suppressions: PathLike | Sequence[PathLike] | bool
    write_suppressions: PathLike | None
    reason: str
    allow_unwritten: str | Sequence[str]
    auto_sync: bool | None
    ranks: int | None
    sink: bool
    deterministic: bool
    include_dirs: PathLike | Sequence[PathLike]
    third_party: PathLike | None
    defines: Mapping[str, object]
    formats: Mapping[str, str]
    ranges: Mapping[str, tuple[float | str, float | str] | str]
    values: Mapping[str, str | Callable[..., Any]]
    seed: int
    rtol: float | Mapping[str, float] | None
    atol: float | Mapping[str, float] | None
    standard: str | Mapping[str, str] | None
    timeout: float
    jobs: int | None
    fields: Mapping[str, float]
    block_dim: int | None
    tiling_key: int | None
    workspace_bytes: int | None


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def text_of(value: Any) -> str:
    """A number, a truth value, text or a nested list, as an option takes it."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (list, tuple, range)):
        return "[" + ",".join(map(text_of, value)) + "]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def span_of(values: Any) -> str:
    """A range, some numbers, or text such as "1..4e6:16"."""
    if isinstance(values, range) and values.step > 0 and values:
        return f"{values[0]}..{values[-1]}" + (f":{values.step}" if values.step > 1 else "")
    return ",".join(map(text_of, as_list(values)))


def spans_of(spans: Mapping[str, Any]) -> dict[str, str]:
    for name, values in spans.items():
        # Taken for two values where a range was meant, it would pass with nearly nothing tried.
        if isinstance(values, tuple) and len(values) == 2:
            low, high = values
            raise InputError(f'{name} is a pair; write "{low}..{high}" for a range, or [{low}, {high}] for the two')
    return {name: span_of(values) for name, values in spans.items()}


def settled(options: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that means the same in any folder."""
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"unknown option {unknown[0]!r}; choose from: {', '.join(Options.__annotations__)}")
    copy = {name: value for name, value in options.items() if value is not None}
    copy |= {name: bool(copy[name]) for name in copy.keys() & _SWITCHES}
    if "values" in copy:
        copy["values"] = {name: Reference(how) if callable(how) else how for name, how in copy["values"].items()}
    if "include_dirs" in copy:
        copy["include_dirs"] = [os.path.realpath(folder) for folder in as_list(copy["include_dirs"])]
    if not isinstance(copy.get("suppressions", True), bool):
        copy["suppressions"] = [_whole_path(file) for file in as_list(copy["suppressions"])]
    copy |= {name: _whole_path(copy[name]) for name in copy.keys() & {"write_suppressions", "third_party"}}
    return copy


def _whole_path(file: PathLike) -> str:
    """A link to a suppression file stays, since the file's paths begin at the link's folder."""
    folder, name = os.path.split(file)
    return os.path.join(os.path.realpath(folder), name)


def refuse_to_write_elsewhere(options: Mapping[str, Any]) -> None:
    if "write_suppressions" in options:
        raise InputError("write_suppressions= changes a file on this machine, so it cannot go with an executor")


def as_part(text: PathLike) -> bytes:
    """For a path, or text that may hold one. JSON could carry only UTF-8."""
    if b"\0" in (encoded := os.fsencode(text)):
        raise ValueError("embedded null byte")
    return encoded


def question_about(project: str, options: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """`prefix` goes before each path."""
    folders = [as_part(prefix + folder) for folder in options.get("include_dirs", ())]
    question = {**options, "project": as_part(prefix + project), "include_dirs": folders, "values": []}
    if "third_party" in options:
        question["third_party"] = as_part(prefix + options["third_party"])
    if isinstance(options.get("suppressions"), list):
        question["suppressions"] = [as_part(prefix + file) for file in options["suppressions"]]
    if prefix:
        refuse_to_write_elsewhere(options)
    if "write_suppressions" in options:
        question["write_suppressions"] = as_part(options["write_suppressions"])
    return question
