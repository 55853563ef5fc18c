"""Measures each style of bench/row_styles against its plain NumPy expression, on one thread, with every check on."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from typing import NamedTuple

import numpy as np

PROJECT = Path(__file__).resolve().parent / "row_styles"
SHAPE = (8192, 512)
DTYPES = ("float32", "float16")


class Style(NamedTuple):
    name: str
    # The last statement gives y.
    statements: str


STYLES = {
    1: Style("calls of 64 lanes", "y = 3 * x + 1"),
    2: Style("swish", "y = x / (1 + np.exp(-x))"),
    3: Style("RMS norm by rows", "y = x / np.sqrt(np.mean(x * x, axis=1, keepdims=True))"),
    4: Style("Tanh", "y = np.tanh(x)"),
    5: Style("SoftMax", "e = np.exp(x - x.max(axis=1, keepdims=True)); y = e / e.sum(axis=1, keepdims=True)"),
    6: Style("GetValue and SetValue", "y = 3 * x + 1"),
    7: Style("a pointer loop", "y = 3 * x + 1"),
    8: Style("copies of rows of 16", "y = x.reshape(-1, 2, 16)[:, ::-1].reshape(x.shape)"),
    9: Style("padded copies of rows of 4", "y = x.copy()"),
}
# The mean is over the styles that compute.
IN_THE_MEAN = range(1, 8)


def kernel_seconds(command: list[str]) -> float:
    done = subprocess.run([*command, "--json"], stdout=subprocess.PIPE, check=False)
    report = json.loads(done.stdout)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{json.dumps(report, indent=2)}")
    return float(report["kernel_seconds"])


def measure(belay: str, number: int, dtype: str, rounds: int, folder: Path) -> float:
    """Prints the row of one style, and returns its median ratio."""
    style = STYLES[number]
    x = np.random.default_rng(0).uniform(-1, 1, SHAPE).astype(dtype)
    exact = {"np": np, "x": x.astype(np.float64)}
    exec(style.statements, exact)
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", np.asarray(exact["y"], dtype))
    command = [belay, "run", str(PROJECT), f"--input=x={folder / 'x.npy'}", f"--attr=style={number}", "--jobs=1"]
    kernel_seconds([*command, f"--expect=y={folder / 'y.npy'}"])

    # The two sides take turns, so that a busy machine slows both. NumPy's first call would find cold caches.
    numpy = timeit.Timer(style.statements, globals={"np": np, "x": x})
    pairs = [(kernel_seconds(command), min(numpy.repeat(3, 1))) for _ in range(rounds)]
    ratios = [kernel / baseline for kernel, baseline in pairs]
    kernel_ms, numpy_ms = (1000 * statistics.median(side) for side in zip(*pairs))
    ratio = statistics.median(ratios)
    print(f"{number} {style.name:28}{dtype:8}{kernel_ms:10.1f}{numpy_ms:10.1f}{ratio:8.2f}{max(ratios):8.2f}")
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("belay", help="the belay program")
    parser.add_argument("--styles", type=int, nargs="+", choices=STYLES, default=list(STYLES))
    parser.add_argument("--dtypes", nargs="+", choices=DTYPES, default=DTYPES)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()

    print(f"The kernel's time over that of NumPy {np.__version__}, on {SHAPE[0]} x {SHAPE[1]} elements")
    print(f"{'':38}{'kernel ms':>10}{'NumPy ms':>10}{'median':>8}{'worst':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for dtype in options.dtypes:
            ratios = {n: measure(options.belay, n, dtype, options.rounds, Path(folder)) for n in options.styles}
            if all(n in ratios for n in IN_THE_MEAN):
                mean = statistics.geometric_mean(ratios[n] for n in IN_THE_MEAN)
                print(f"{'Geometric mean of 1 to 7':30}{dtype:28}{mean:8.2f}")


if __name__ == "__main__":
    main()
