"""One sweep's report from those of its shards."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ._results import Json


def _identity(finding: Json) -> Any:
    if finding["rule"] in ("hang", "output-mismatch"):  # their lines differ from shape to shape
        return finding["rule"], finding.get("tensor")
    return tuple(finding.get(key) for key in ("rule", "severity", "file", "line", "tensor"))


def _size(finding: Json) -> Any:
    lengths = [*finding["shape"].values()]
    return finding["severity"] != "error", math.prod(length + 1 for length in lengths), lengths


def merge(shards: Sequence[Json]) -> Json:
    """Every shard tiles the same shapes and makes the same plan, and then runs its own part."""
    refusals = [shard for shard in shards if "shapes_run" not in shard]
    reports = [shard for shard in shards if "shapes_run" in shard]
    if not reports:
        return refusals[0]
    merged = dict(reports[0])
    for key in ("shapes_run", "shapes_compared", "shapes_too_slow", "shapes_left", "run_seconds"):
        merged[key] = sum(report[key] for report in reports)
    for key in ("shapes_tiled", "shapes_past_memory", "seconds"):
        merged[key] = max(report[key] for report in reports)
    merged["complete"] = not refusals and all(report["complete"] for report in reports)
    merged["errors"] = [error for report in reports for error in report["errors"]]

    runs: Counter[int] = Counter()
    for report in reports:
        runs.update({each["key"]: each["shapes_run"] for each in report["keys_reached"]})
    merged["keys_reached"] = [{"key": key, "shapes_run": count} for key, count in sorted(runs.items())]
    merged["keys_never_reached"] = sorted({key for each in reports for key in each["keys_never_reached"]} - runs.keys())

    smallest: dict[Any, Json] = {}
    for finding in sorted((finding for report in reports for finding in report["findings"]), key=_size):
        kept = smallest.setdefault(_identity(finding), {**finding, "shape_count": 0})
        kept["shape_count"] += finding["shape_count"]
    merged["findings"] = [*smallest.values()]

    # One shard's few shapes may all be too slow, or all give NaN, where another's do not.
    merged["outputs_compared"] = sorted({name for report in reports for name in report["outputs_compared"]})
    merged["shortfalls"] = [
        each
        for report in reports
        for each in report["shortfalls"]
        if each.get("output") not in merged["outputs_compared"]
        and not (each["cause"] == "nothing-run" and merged["shapes_run"])
    ]
    reasons = [shard["error"] for shard in refusals]
    reasons += [each["reason"] for each in (*merged["errors"], *merged["shortfalls"])]
    has_failed = any(shard["status"] == "failed" for shard in shards)
    merged["status"] = "failed" if has_failed else "error" if reasons else "passed"
    merged.pop("error", None)
    merged.pop("command", None)
    return merged | ({"error": reasons[0]} if merged["status"] == "error" else {})
