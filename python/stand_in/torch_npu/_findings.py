"""Turns the runtime's findings into exceptions and warnings."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import torch

try:
    from belay import _errors, _results
except ImportError:
    if not TYPE_CHECKING:
        from ._belay import _errors, _results

FindingWarning = _errors.FindingWarning
_LIBRARIES = tuple(os.path.dirname(file) + os.sep for file in (torch.__file__, __file__))


class FindingError(_errors.FindingError, RuntimeError):
    """A kernel, or its binding, is at fault. It is a RuntimeError too, like a device's own errors."""


# In the running test, for belay_pytest.
raised: list[FindingError] = []


def _parsed(fields: Iterable[tuple[str, bytes]]) -> list[tuple[_results.Finding, str]]:
    """Each finding, with its text."""
    findings: list[dict[str, Any]] = []
    record: dict[str, Any] = {}
    for key, value in fields:
        if key in ("finding", "note"):
            (findings if key == "finding" else findings[-1]["notes"]).append(record := {"notes": []})
        record[key] = int(value) if key in ("line", "core_count") else value.decode(errors="replace")
    return [(_results.Finding.from_json(each), each["finding"]) for each in findings]


def _users_level() -> int:
    level, frame = 1, sys._getframe(1)
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_LIBRARIES):
        level, frame = level + 1, frame.f_back
    return level


def deliver(fields: Iterable[tuple[str, bytes]]) -> None:
    __tracebackhide__ = True  # for pytest
    parsed = _parsed(fields)
    if any(finding.severity == "error" for finding, _ in parsed):
        findings, texts = zip(*sorted(parsed, key=lambda each: each[0].severity != "error"))
        error = FindingError(_results.Report(status="failed", findings=findings, text="\n".join(texts)))
        if "PYTEST_CURRENT_TEST" in os.environ and "belay_pytest" in sys.modules:
            raised.append(error)
        raise error
    for _, text in parsed:
        warnings.warn(text, FindingWarning, stacklevel=_users_level())
