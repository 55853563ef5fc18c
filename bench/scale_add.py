"""Measures the time and the memory of `belay run` on examples/scale_add. Argument: the belay program."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

PROJECT = Path(__file__).resolve().parent.parent / "examples" / "scale_add"
LARGE_ELEMENTS = 16 * 2**20
SMALL_ELEMENTS = 100_011
ROUNDS = 9
MEGABYTE = 10**6


class Run(NamedTuple):
    wall_seconds: float
    kernel_seconds: float


def command_for(belay: str, elements: int, *options: str) -> list[str]:
    inputs = ["--input", f"x=float32:{elements}", "--input", f"y=float32:{elements}", "--attr", "alpha=0.5"]
    return [belay, "run", str(PROJECT), "--json", *inputs, *options]


def run(command: list[str], cache: str) -> Run:
    start = time.perf_counter()
    done = subprocess.run(command, env={**os.environ, "BELAY_CACHE_DIR": cache}, stdout=subprocess.PIPE, check=True)
    return Run(time.perf_counter() - start, json.loads(done.stdout)["kernel_seconds"])


def first_run_seconds(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as empty_cache:
        return run(command, empty_cache).wall_seconds


def edited_run_seconds(command: list[str], cache: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(PROJECT, f"{folder}/scale_add"))
        command = [str(copy) if word == str(PROJECT) else word for word in command]
        seconds = []
        for edit in range(ROUNDS + 1):
            with open(copy / "op_kernel/scale_add.cpp", "a") as kernel:
                kernel.write(f"constexpr int kEdit{edit} = 0;\n")
            seconds.append(run(command, cache).wall_seconds)
        return seconds[1:]


def numpy_seconds() -> float:
    x, y, z = (np.full(LARGE_ELEMENTS, 1, np.float32) for _ in range(3))
    start = time.perf_counter()
    np.multiply(x, np.float32(0.5), out=z)
    np.add(z, y, out=z)
    return time.perf_counter() - start


def peak_bytes(command: list[str], cache: str) -> int:
    """The largest resident set of Belay and its children, which share the tensors."""
    environment = {**os.environ, "BELAY_CACHE_DIR": cache}
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], env=environment, capture_output=True, check=True)
    return int(done.stderr.split()[-1]) * 1024


def show(what: str, figure: float, unit: str) -> None:
    print(f"{what:52}{figure:8.4g}{unit}")


def show_times(what: str, seconds: list[float]) -> None:
    show(what, statistics.median(seconds), f" s, and {max(seconds):.3g} s at worst")


def main() -> None:
    belay = sys.argv[1]
    small = command_for(belay, SMALL_ELEMENTS, "--expect", "z=x*alpha+y")
    large = command_for(belay, LARGE_ELEMENTS)
    variants = {
        "unchecked": [*large, "--no-check"],
        "unchecked, one thread": [*large, "--no-check", "--jobs", "1"],
        "checked": large,
    }
    print(f"Medians, with {len(os.sched_getaffinity(0))} processors and NumPy {np.__version__}")
    show_times("first run, compilation included", [first_run_seconds(small) for _ in range(5)])
    with tempfile.TemporaryDirectory() as cache:
        run(small, cache)
        show_times("cached run of a small case", [run(small, cache).wall_seconds for _ in range(ROUNDS)])
        show_times("run after an edit of the kernel", edited_run_seconds(small, cache))

        # The two sides take turns, so that a busy machine slows both.
        rounds = [
            {"NumPy": numpy_seconds(), **{name: run(words, cache).kernel_seconds for name, words in variants.items()}}
            for _ in range(ROUNDS)
        ]
        show("16M floats: NumPy", 1000 * statistics.median(each["NumPy"] for each in rounds), " ms")
        for name in variants:
            ratio = statistics.median(each[name] / each["NumPy"] for each in rounds)
            show(f"16M floats: kernel / NumPy, {name}", ratio, "x")

        peak = peak_bytes([*large, "--expect", "z=x*alpha+y"], cache)
        show("16M floats: peak memory, with --expect", peak / MEGABYTE, " MB")


if __name__ == "__main__":
    main()
