"""Under judge=True, whose fault it is when a case fails before `belay serve` can say."""

from __future__ import annotations

import dataclasses
import re

from ._calls import Target
from ._results import Finding, Report

# From a reference function, when the operator has more or fewer outputs than it gives.
_OTHER_OUTPUTS = re.compile(r"it gives \d+ tensors, and \d+ are needed")


def report_of(target: Target, failure: Exception | str, is_candidates: bool) -> Report:
    if not target.options.get("judge"):
        return Report(status="error", error=str(failure))
    if not is_candidates:
        return Report(status="error", error=str(failure), fault="harness")
    return Report(status="failed", findings=(Finding("candidate-rejected", "error", str(failure)),), fault="candidate")


def completed(target: Target, report: Report) -> Report:
    if not target.options.get("judge") or report.status != "error":
        return report
    if _OTHER_OUTPUTS.search(report.error):
        return dataclasses.replace(report_of(target, report.error, is_candidates=True), seed=report.seed)
    return dataclasses.replace(report, fault="harness")
