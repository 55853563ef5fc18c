"""Times a warm aclnn call of examples/scale_add on 1,000 floats, with both its phases. Argument: the belay program."""

import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent / "examples" / "scale_add"
PROGRAM = r"""
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>
#include "acl/acl.h"
#include "aclnn_scale_add.h"

int main() {
  const int64_t length = 1000;
  const std::vector<float> ones(length, 1);
  void *x, *z, *workspace;
  aclrtSetDevice(0);
  aclrtMalloc(&x, 4 * length, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&z, 4 * length, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&workspace, 32 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, 4 * length, ones.data(), 4 * length, ACL_MEMCPY_HOST_TO_DEVICE);
  aclTensor* in = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, x);
  aclTensor* out = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, z);
  std::vector<double> ms;
  for (int call = 0; call <= 500; ++call) {
    const auto start = std::chrono::steady_clock::now();
    uint64_t bytes;
    aclOpExecutor* executor;
    if (aclnnScaleAddGetWorkspaceSize(in, in, 0.5, out, &bytes, &executor) != 0) return 1;
    if (aclnnScaleAdd(workspace, bytes, executor, nullptr) != 0 || aclrtSynchronizeStream(nullptr) != 0) return 1;
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    if (call > 0) ms.push_back(taken.count());
  }
  std::sort(ms.begin(), ms.end());
  std::printf("a warm aclnn call: median %.2f ms, worst %.2f ms\n", ms[ms.size() / 2], ms.back());
}
"""
SCRIPT = """
"$0" aclnn "$1" -o home >/dev/null && . home/set_env.sh && package=home/opp/vendors/customize/op_api &&
c++ main.cpp -Ihome/include -I$package/include -Lhome/lib64 -L$package/lib -lcust_opapi -lnnopbase -lascendcl && ./a.out
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.cpp").write_text(PROGRAM)
        subprocess.run(["bash", "-c", SCRIPT, Path(sys.argv[1]).resolve(), PROJECT], cwd=folder, check=True)
