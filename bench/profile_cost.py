"""Measures a profile against a checked run of the same case, as whole commands. Argument: the belay program."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from scale_add import show

EXAMPLES = Path(__file__).parent.parent / "examples"
ROUNDS = 7


def sum_of(elements: int, *more: str) -> list[str]:
    return [str(EXAMPLES / "scale_add"), f"--input=x=float32:{elements}", f"--input=y=float32:{elements}", *more]


def product_of(side: int) -> list[str]:
    matrices = [f"--input={name}=float16:{side},{side}" for name in "ab"]
    return [str(EXAMPLES / "matmul"), *matrices, f"--input=bias=float32:{side}"]


CASES = {
    "sum of 16M floats": sum_of(2**24),
    "sum of 4M floats, 64 at a time": sum_of(2**22, "--set=tileLength=64"),
    "matmul, 2048 cubed": product_of(2048),
}


def seconds_of(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    belay = sys.argv[1]
    for name, case in CASES.items():
        seconds_of(belay, "run", *case)
        ratios = [seconds_of(belay, "profile", *case) / seconds_of(belay, "run", *case) for _ in range(ROUNDS)]
        show(f"{name}: profile / run", statistics.median(ratios), "x")
    show("matmul, 8192 cubed, timing only", seconds_of(belay, "profile", "--timing-only", *product_of(8192)), " s")


if __name__ == "__main__":
    main()
