"""Times a warm call from Python beside the same case on the command line, from a small interpreter and a large one."""

import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable

import belay
import numpy as np

CALLS = 500


def times_ms(call: Callable[[], object], count: int) -> str:
    call()
    seconds = []
    for _ in range(count):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return f"median {1e3 * statistics.median(seconds):5.2f} ms, worst {1e3 * max(seconds):5.2f} ms"


def main() -> None:
    project = sys.argv[1]
    x = np.ones(1000, np.float32)
    op = belay.load(project)
    command = [str(belay.PREFIX / "bin/belay"), "run", project, "--input=x=float32:1000", "--input=y=float32:1000"]
    print(f"belay run:            {times_ms(lambda: subprocess.check_output(command), 30)}")
    print(f"op.tiling(x, y):      {times_ms(lambda: op.tiling(x, x), CALLS)}")
    print(f"op(x, y):             {times_ms(lambda: op(x, x), CALLS)}")
    ballast = [np.ones(1 << 13) for _ in range(1 << 15)]
    for _ in range(16):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    gib = sum(each.nbytes for each in ballast) >> 30
    print(f"with {gib} GiB, 16 threads: {times_ms(lambda: op(x, x), CALLS)}")


if __name__ == "__main__":
    main()
