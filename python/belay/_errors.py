from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._results import Finding, Outcome


class Error(Exception):
    """Whatever Belay raises of its own."""


class InputError(Error, ValueError):
    """Bad usage, bad input or code that does not compile."""


class MisfitError(InputError):
    """The call does not fit the operator's parameters. A judge blames the operator for that."""


class FindingError(Error):
    """The operator is at fault."""

    def __init__(self, report: Outcome) -> None:
        super().__init__(report)
        self.report: Any = report
        self.findings: tuple[Finding, ...] = report.findings


class FindingWarning(UserWarning):
    """A finding that is only a warning."""
