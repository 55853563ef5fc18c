from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._results import Finding, Outcome


class Error(Exception):
    """Whatever Belay raises of its own."""


class InputError(Error, ValueError):
    """Bad usage, bad input or code that does not compile."""


class FindingError(Error):
    """The operator is at fault."""

    def __init__(self, report: Outcome) -> None:
        super().__init__(report)
        self.report: Any = report
        self.findings: tuple[Finding, ...] = report.findings


class FindingWarning(UserWarning):
    """A finding that is only a warning."""


_SPELLINGS = [
    (r"^cannot evaluate 'np\.load\(.*?allow_pickle=True\)\(.*?\)\[\d+\]'", "the reference function fails"),
    (r"--input (\w+)=DTYPE:SHAPE or \w+=FILE\.npy", r"its input \1"),
    (r"--output (\w+)=([\w:,]*[\w:])", r'\1="\2"'),
    (r"--attr ", ""),
    (r"^--(input|output|expect): ", ""),
    (r"--range, or with value_range in a case file", "ranges=, or give other arrays"),
    (r"--dim\b", "over="),
    (r"--(op|soc|timeout|budget|memory|shapes|expect|vary|ignore|seed|jobs|rtol|atol|standard)\b(?!=)", r"\1="),
    (r"`belay tile`", "tiling()"),
]


def in_python_terms(message: str) -> str:
    """Respells the command line's options in a message's first line; a compiler's messages may follow it."""
    first, newline, rest = message.partition("\n")
    for option, keyword in _SPELLINGS:
        first = re.sub(option, keyword, first)
    return first + newline + rest
