"""Measures the 950's two examples against NumPy, on one thread with every check on, and from an edit to its verdict."""

import shutil
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from row_styles import SHAPE, kernel_seconds

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
ROUNDS = 7


def show(label: str, values: list[float]) -> None:
    print(f"{label:52}{statistics.median(values):8.2f}{max(values):8.2f}")


def measure(belay: str, example: str, inputs: Mapping[str, ArrayLike], statements: str, folder: Path) -> None:
    """The last of the statements gives y."""
    project = Path(shutil.copytree(EXAMPLES / example, folder / example))

    def command_for(arrays: Mapping[str, ArrayLike]) -> list[str]:
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)
        return [belay, "run", str(project), *(f"--input={name}={folder / name}.npy" for name in arrays)]

    names = {"np": np, **inputs}
    exec(statements, names)
    np.save(folder / "y.npy", np.asarray(names["y"]))
    command = [*command_for(inputs), "--jobs=1"]
    kernel_seconds([*command, f"--expect=y={folder / 'y.npy'}"])
    numpy = timeit.Timer(statements, globals=names)
    show(f"{example}: kernel / NumPy", [kernel_seconds(command) / min(numpy.repeat(3, 1)) for _ in range(ROUNDS)])

    small = command_for({name: np.zeros((4, 100), np.asarray(array).dtype) for name, array in inputs.items()})
    seconds = []
    for _ in range(ROUNDS):
        with open(next(project.glob("op_kernel/*.cpp")), "a") as kernel:
            kernel.write(f"constexpr int kEdit{time.time_ns()} = 0;\n")
        start = time.perf_counter()
        kernel_seconds(small)
        seconds.append(time.perf_counter() - start)
    show(f"{example}: seconds from an edit to the verdict", seconds)


def main() -> None:
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, SHAPE).astype(np.float32)
    index = random.integers(0, x.size, x.size, np.int32)
    softmax = "e = np.exp(x - x.max(axis=1, keepdims=True)); y = e / e.sum(axis=1, keepdims=True)"
    print(f"{f'{x.size} elements, NumPy {np.__version__}':52}{'median':>8}{'worst':>8}")
    with tempfile.TemporaryDirectory() as folder:
        measure(sys.argv[1], "reg_softmax", {"x": x}, softmax, Path(folder))
        measure(sys.argv[1], "simt_gather", {"x": x.ravel(), "index": index}, "y = x[index]", Path(folder))


if __name__ == "__main__":
    main()
