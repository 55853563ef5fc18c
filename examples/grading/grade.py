"""Grades each operator project in a folder as z = x * alpha + y, on Dask.

python grade.py CANDIDATES [SCHEDULER_ADDRESS]
"""

import sys
from pathlib import Path

import belay
from distributed import Client

SHAPES = ["1", "3,1001", "200000"]


def main(folder: str, address: str | None = None) -> None:
    projects = sorted(path for path in Path(folder).iterdir() if path.is_dir())
    cases = [
        belay.Operator(project, soc="Ascend910B1", timeout=20).case(
            x=f"float32:{shape}", y=f"float32:{shape}", alpha=0.5, expect=lambda x, y, alpha: x * alpha + y
        )
        for project in projects
        for shape in SHAPES
    ]
    with Client(address) as client:
        reports = belay.run_batch(cases, client.get_executor(pure=False), judge=True)

    for index, project in enumerate(projects):
        failed = [report for report in reports[index * len(SHAPES) : (index + 1) * len(SHAPES)] if not report.passed]
        if not failed:
            print(f"{project.name}: right")
        elif wrong := [report for report in failed if report.fault == "candidate"]:
            rule = next(finding.rule for finding in wrong[0].findings if finding.severity == "error")
            print(f"{project.name}: wrong ({rule}, seed {wrong[0].seed})")
        else:
            print(f"{project.name}: not graded, since the harness is at fault:\n{failed[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
