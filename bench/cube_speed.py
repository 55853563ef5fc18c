"""Measures the cube path against NumPy's sgemm, on the same threads in one run. Argument: the belay program."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
from row_styles import kernel_seconds
from scale_add import show

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
SIDE = 2048
ROUNDS = 7
MATMUL_FLOPS = 2 * SIDE**3
# Of the three taps along each side, two miss the padding at the edges.
CONV_FLOPS = 2 * 9 * 3 * (3 * 128 - 2) ** 2 * 128 * 256

MATMUL = [
    str(EXAMPLES / "matmul"),
    *(f"--input={name}=float16:{SIDE},{SIDE}" for name in "ab"),
    f"--input=bias=float32:{SIDE}",
]
CONV = [
    str(EXAMPLES / "conv3d_backprop_input"),
    "--input=grad_output=float16:1,9,16,128,128,16",
    "--input=weight=float16:3,8,3,3,16,16,16",
    "--output=grad_input=float16:1,11,8,128,128,16",
    "--attr=pads=0,0,1,1,1,1",
]
FORWARD = [
    str(EXAMPLES / "conv3d"),
    "--input=input=float16:1,11,8,128,128,16",
    "--input=weight=float16:3,8,3,3,16,16,16",
    "--input=bias=float16:256",
    "--attr=pads=0,0,1,1,1,1",
]
FILTER = [
    str(EXAMPLES / "conv3d_backprop_filter"),
    "--input=input=float16:1,11,8,128,128,16",
    "--input=grad_output=float16:1,9,16,128,128,16",
    "--output=grad_weight=float32:3,8,3,3,16,16,16",
    "--attr=pads=0,0,1,1,1,1",
]
CASES = {
    "examples/matmul, checked": (MATMUL_FLOPS, MATMUL),
    "examples/matmul, unchecked": (MATMUL_FLOPS, [*MATMUL, "--no-check"]),
    "examples/conv3d, checked": (CONV_FLOPS, FORWARD),
    "examples/conv3d_backprop_input, checked": (CONV_FLOPS, CONV),
    "examples/conv3d_backprop_input, unchecked": (CONV_FLOPS, [*CONV, "--no-check"]),
    "examples/conv3d_backprop_filter, checked": (CONV_FLOPS, FILTER),
}

SGEMM = f"""
import timeit, numpy as np
a, b, c = (np.full(({SIDE}, {SIDE}), 0.5, np.float32) for _ in range(3))
print(min(timeit.repeat(lambda: np.matmul(a, b, out=c), number=1, repeat=3)))
"""


def sgemm_flops_per_second() -> float:
    """OpenBLAS falls back on AVX2 for a processor that it does not know, so its AVX-512 kernels are tried by name."""
    choices: list[dict[str, str]] = [{}]
    if "avx512vl" in Path("/proc/cpuinfo").read_text():
        choices.append({"OPENBLAS_CORETYPE": "SkylakeX"})
    times = [subprocess.check_output([sys.executable, "-c", SGEMM], env={**os.environ, **each}) for each in choices]
    return MATMUL_FLOPS / min(map(float, times))


def main() -> None:
    run = [sys.argv[1], "run"]
    kernel_seconds([*run, *MATMUL, "--expect=c=a.astype(np.float32)@b.astype(np.float32)+bias"])
    print(f"Medians, with {len(os.sched_getaffinity(0))} processors and NumPy {np.__version__}")

    # The two sides take turns, so that a busy machine slows both.
    rounds = [
        {
            "sgemm": sgemm_flops_per_second(),
            **{name: flops / kernel_seconds([*run, *words]) for name, (flops, words) in CASES.items()},
        }
        for _ in range(ROUNDS)
    ]
    show(f"sgemm of {SIDE} cubed", statistics.median(each["sgemm"] for each in rounds) / 1e9, " GFLOP/s")
    for name in CASES:
        ratios = [each[name] / each["sgemm"] for each in rounds]
        show(name, statistics.median(ratios), f" of sgemm's rate, and {min(ratios):.3g} at worst")


if __name__ == "__main__":
    main()
