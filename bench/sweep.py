"""Measures `belay sweep`, with every check on.

Arguments: the belay program; then any folders of faulty ScaleAdd projects, with `id` and `rule` in an index.tsv.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from scale_add import PROJECT, show

SMALL_SHAPES = 2000
WIDE_RANGE = "n=1..4000000"
ROUNDS = 3


def sweep(belay: str, project: Path, cache: str, *options: str) -> tuple[float, Any]:
    command = [belay, "sweep", str(project), "--json", "--input", "x=float32:n", "--input", "y=float32:n", *options]
    start = time.perf_counter()
    done = subprocess.run(command, env={**os.environ, "BELAY_CACHE_DIR": cache}, stdout=subprocess.PIPE, check=False)
    report = json.loads(done.stdout)
    if report["status"] == "error":
        sys.exit(report["error"])
    return time.perf_counter() - start, report


def show_rate(belay: str, cache: str, what: str, *options: str) -> None:
    small = ["--dim", f"n=1..{SMALL_SHAPES}", "--shapes", str(SMALL_SHAPES), *options]
    rounds = [sweep(belay, PROJECT, cache, *small) for _ in range(ROUNDS)]
    rate = statistics.median(report["shapes_run"] / seconds for seconds, report in rounds)
    show(what, rate, "/s")


def show_wide_sweep(belay: str, project: Path, rule: str | None) -> None:
    with tempfile.TemporaryDirectory() as empty_cache:
        seconds, report = sweep(belay, project, empty_cache, "--dim", WIDE_RANGE)
    found = [finding for finding in report["findings"] if rule in (None, finding["rule"])]
    outcome = f"{found[0]['rule']} at n={found[0]['shape']['n']}" if found else "nothing"
    show(f"{project.name}: {outcome}{'' if bool(found) == bool(rule) else ', WRONG'}", seconds, " s")


def main() -> None:
    belay = sys.argv[1]
    print(f"Small shapes, compiled beforehand: medians, with {len(os.sched_getaffinity(0))} processors")
    with tempfile.TemporaryDirectory() as cache:
        sweep(belay, PROJECT, cache, "--dim", "n=1")
        show_rate(belay, cache, "with --expect", "--expect", "z=x*alpha+y")
        show_rate(belay, cache, "the same on one processor", "--expect", "z=x*alpha+y", "--jobs", "1")
        show_rate(belay, cache, "with an --expect that needs NumPy", "--expect", "z=np.add(x*alpha,y)")

    print(f"--dim {WIDE_RANGE}, compilation and shrinking included")
    show_wide_sweep(belay, PROJECT, None)
    for folder in map(Path, sys.argv[2:]):
        with (folder / "index.tsv").open(encoding="utf-8") as index:
            for row in csv.DictReader(index, delimiter="\t"):
                show_wide_sweep(belay, folder / row["id"], row["rule"])


if __name__ == "__main__":
    main()
