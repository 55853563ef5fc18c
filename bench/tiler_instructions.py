"""Counts the instructions of one whole tiler call with callgrind, beside the vendor's recorded counts.

Arguments: the folder of the benchmark programs, and that of the vendor's recorded answers.
"""

import csv
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = {
    "matmul_single": ("matmul_tiler", "matmul.csv"),
    "matmul_multi": ("matmul_tiler", "matmul.csv"),
    "conv3d_bp_input": ("conv_tiler", "conv3d_bp_input.csv"),
}


def instructions(program: Path, table: Path, ids: list[str]) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        tool = ["valgrind", "--tool=callgrind", "--toggle-collect=measured_call", "--dump-after=measured_call"]
        command = [*tool, f"--callgrind-out-file={folder}/out", str(program), "call", str(table), *ids]
        subprocess.run(command, check=True, capture_output=True)
        dumps = [Path(folder, f"out.{index + 1}").read_text() for index in range(len(ids))]
    return [int(re.findall(r"^totals: (\d+)", dump, re.MULTILINE)[0]) for dump in dumps]


def main() -> None:
    programs, reference = map(Path, sys.argv[1:])
    with (reference / "latency.csv").open() as file:
        counted = [row for row in csv.DictReader(file) if row["instructions"]]
    for api, (program, table) in PROGRAMS.items():
        vendor = {row["id"]: int(row["instructions"]) for row in counted if row["api"] == api}
        ours = instructions(programs / program, reference / table, list(vendor))
        shares = [count / theirs for count, theirs in zip(ours, vendor.values())]
        print(
            f"{api:16} median {statistics.median(ours):6.0f} instructions, most {max(ours):6}; "
            f"of the vendor's: median {statistics.median(shares):.2f}, most {max(shares):.2f}"
        )


if __name__ == "__main__":
    main()
