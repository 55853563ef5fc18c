"""Times a program's checked launch on one thread and on all. Argument: the belay program."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from scale_add import show

ROUNDS = 7
PROGRAM = r"""
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"

constexpr uint32_t kCores = 32, kTile = 4096, kLength = 16 << 20;

__global__ __vector__ void swish(__gm__ float* x, __gm__ float* y) {
  using namespace AscendC;
  GlobalTensor<float> input, output;
  input.SetGlobalBuffer(x);
  output.SetGlobalBuffer(y);
  TPipe pipe;
  TBuf<> first, second;
  pipe.InitBuffer(first, kTile * sizeof(float));
  pipe.InitBuffer(second, kTile * sizeof(float));
  const LocalTensor<float> a = first.Get<float>(), b = second.Get<float>();
  for (uint32_t at = GetBlockIdx() * kTile; at < kLength; at += kCores * kTile) {
    DataCopy(a, input[at], kTile);
    PipeBarrier<PIPE_ALL>();
    Muls(b, a, -1.0f, kTile);
    Exp(b, b, kTile);
    Adds(b, b, 1.0f, kTile);
    Div(b, a, b, kTile);
    PipeBarrier<PIPE_ALL>();
    DataCopy(output[at], b, kTile);
  }
}

int main() {
  std::vector<float> values(kLength, 1);
  const size_t bytes = kLength * sizeof(float);
  void *x, *y;
  aclrtSetDevice(0);
  aclrtMalloc(&x, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&y, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtMemset(y, bytes, 0, bytes);  // so that page faults do not count
  const auto start = std::chrono::steady_clock::now();
  swish<<<kCores, 0, nullptr>>>(static_cast<float*>(x), static_cast<float*>(y));
  if (aclrtSynchronizeStream(nullptr) != 0) return 1;
  std::printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  aclrtMemcpy(values.data(), bytes, y, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
  for (const float value : values) {
    if (!(std::fabs(value - 0.7310586f) < 1e-6f)) return 1;
  }
}
"""


def launch_seconds(program: Path, jobs: int) -> float:
    return float(subprocess.check_output([program], env={**os.environ, "BELAY_JOBS": str(jobs)}))


def main() -> None:
    processors = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "swish.asc"), Path(folder, "swish")
        source.write_text(PROGRAM)
        subprocess.run([sys.argv[1], "c++", "-O2", source, "-o", program], check=True)
        rounds = [(launch_seconds(program, 1), launch_seconds(program, processors)) for _ in range(ROUNDS)]
    show("a program's swish of 16M floats, one thread", 1000 * statistics.median(one for one, _ in rounds), " ms")
    show(f"its speed-up with {processors} threads", statistics.median(one / many for one, many in rounds), "x")


if __name__ == "__main__":
    main()
