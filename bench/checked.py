"""Measures how a checked run grows at ten times the size, dense and strided. Argument: the belay program."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from scale_add import PROJECT, command_for, peak_bytes, run, show

SMALL_ELEMENTS = 48 * 2**15
FACTOR = 10
ROUNDS = 5

# The same sum, as eight passes that each take every eighth block, in global memory and in UB alike.
STRIDED_KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void scale_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  constexpr uint32_t kTile = 4096;
  constexpr uint16_t kRows = kTile / 64;
  GlobalTensor<float> xs, ys, zs;
  xs.SetGlobalBuffer((__gm__ float*)x + GetBlockIdx() * data.coreLength, data.coreLength);
  ys.SetGlobalBuffer((__gm__ float*)y + GetBlockIdx() * data.coreLength, data.coreLength);
  zs.SetGlobalBuffer((__gm__ float*)z + GetBlockIdx() * data.coreLength, data.coreLength);
  TPipe pipe;
  TBuf<> first, second;
  pipe.InitBuffer(first, kTile * sizeof(float));
  pipe.InitBuffer(second, kTile * sizeof(float));
  const LocalTensor<float> a = first.Get<float>(), b = second.Get<float>();
  const DataCopyParams column{kRows, 1, 7, 7};
  for (uint64_t tile = 0; tile < data.coreLength; tile += kTile) {
    for (uint32_t at = 0; at < 64; at += 8) {
      DataCopy(a[at], xs[tile + at], column);
      DataCopy(b[at], ys[tile + at], column);
      SetFlag<HardEvent::MTE2_V>(0);
      WaitFlag<HardEvent::MTE2_V>(0);
      Axpy(b[at], a[at], data.alpha, 8, kRows, {1, 1, 8, 8});
      SetFlag<HardEvent::V_MTE3>(0);
      WaitFlag<HardEvent::V_MTE3>(0);
      DataCopy(zs[tile + at], b[at], column);
    }
    PipeBarrier<PIPE_ALL>();
  }
}
"""


def measure(belay: str, name: str, project: Path, cache: str) -> None:
    def command(elements: int, *options: str) -> list[str]:
        return [str(project) if word == str(PROJECT) else word for word in command_for(belay, elements, *options)]

    small, large = command(SMALL_ELEMENTS), command(FACTOR * SMALL_ELEMENTS)
    variants = (small, large, [*large, "--no-check"])
    run(command(SMALL_ELEMENTS, "--expect", "z=x*alpha+y"), cache)
    rounds = [[run(words, cache).kernel_seconds for words in variants] for _ in range(ROUNDS)]
    show(f"{name}: checked / unchecked", statistics.median(each[1] / each[2] for each in rounds), "x")
    growth = statistics.median(each[1] / each[0] for each in rounds)
    show(f"{name}: time at {FACTOR} times the size", growth, "x")
    growth = peak_bytes(large, cache) / peak_bytes(small, cache)
    show(f"{name}: memory at {FACTOR} times the size", growth, "x")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        strided = Path(shutil.copytree(PROJECT, Path(folder) / "strided"))
        (strided / "op_kernel" / "scale_add.cpp").write_text(STRIDED_KERNEL)
        for name, project in (("dense", PROJECT), ("strided", strided)):
            measure(sys.argv[1], name, project, str(Path(folder) / "cache"))


if __name__ == "__main__":
    main()
