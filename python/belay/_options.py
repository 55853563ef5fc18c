"""How an operator is built and run, and how the command line spells that."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from ._errors import InputError

PathLike = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Each is the command line's option of that name. None stands for the default."""

    op: str | Sequence[str] | None
    soc: str | None
    strict: bool
    check: bool
    ignore: str | Sequence[str]
    allow_unwritten: str | Sequence[str]
    auto_sync: bool | None
    sink: bool
    include_dirs: PathLike | Sequence[PathLike]
    defines: Mapping[str, object]
    formats: Mapping[str, str]
    ranges: Mapping[str, tuple[float, float]]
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


def spans_of(flag: str, spans: Mapping[str, Any]) -> list[str]:
    for name, values in spans.items():
        # Taken for two values where a range was meant, it would pass with nearly nothing tried.
        if isinstance(values, tuple) and len(values) == 2:
            low, high = values
            raise InputError(f'{name} is a pair; write "{low}..{high}" for a range, or [{low}, {high}] for the two')
    return repeated(flag, (f"{name}={span_of(values)}" for name, values in spans.items()))


def settled(options: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that means the same in any folder."""
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"unknown option {unknown[0]!r}; choose from: {', '.join(Options.__annotations__)}")
    copy = {name: value for name, value in options.items() if value is not None}
    if "include_dirs" in copy:
        copy["include_dirs"] = [os.path.realpath(folder) for folder in as_list(copy["include_dirs"])]
    return copy


def arguments_of(options: Mapping[str, Any]) -> list[str]:
    words: list[str] = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name in ("strict", "sink"):
            words += [flag] if value else []
        elif name == "check":
            words += [] if value else ["--no-check"]
        elif name == "auto_sync":
            words += [flag, "on" if value else "off"]
        elif name == "include_dirs":
            words += [f"-I{folder}" for folder in value]
        elif name == "defines":
            words += [f"-D{macro}" + ("" if text is None else f"={text_of(text)}") for macro, text in value.items()]
        elif name in ("formats", "fields") or (name in ("rtol", "atol", "standard") and isinstance(value, Mapping)):
            flag = {"formats": "--format", "fields": "--set"}.get(name, flag)
            words += repeated(flag, (f"{key}={text_of(each)}" for key, each in value.items()))
        elif name == "ranges":
            words += repeated("--range", (f"{tensor}={low}..{high}" for tensor, (low, high) in value.items()))
        else:
            words += repeated(flag, map(text_of, as_list(value)))
    return words


def repeated(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def given(**options: Any) -> list[str]:
    return [word for name, value in options.items() if value is not None for word in (f"--{name}", str(value))]
