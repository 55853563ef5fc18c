// SIMT threads. Only a kernel that Belay has built shows their loads and stores, so these run a project.
#include <cmath>

#include "machine/warp_traffic.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;

// The length of x chooses a function. Each has 64 threads, on 2 cores, and fills y.
constexpr const char* kKernel = R"(#include "simt_api/asc_simt.h"
#include "simt_api/asc_fp16.h"
#define THREADS(name) __simt_vf__ __launch_bounds__(64) inline void name(__gm__ float* y, __gm__ float* x)
#define OWN y[blockIdx.x * 64 + threadIdx.x]
THREADS(Indices) { y[blockIdx.x * 64 + (threadIdx.z * 4 + threadIdx.y) * 8 + threadIdx.x] = threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z; }
THREADS(Warps) {
  int value = threadIdx.x;
  for (int step = 16; step != 0; step /= 2) value += asc_shfl_xor(value, step);
  OWN = value + 10000 * __popc(asc_ballot(threadIdx.x % 4 == 0)) + asc_reduce_max(int(threadIdx.x)) / 64.0f;
}
THREADS(Shared) {
  __ubuf__ int counts[4];
  if (threadIdx.x < 4) counts[threadIdx.x] = 0;
  asc_syncthreads();
  asc_atomic_add(&counts[threadIdx.x % 4], int(threadIdx.x));
  asc_syncthreads();
  OWN = counts[threadIdx.x % 4];
}
THREADS(Numbers) {
  const float2 pair = make_float2(threadIdx.x, 0.5f);
  OWN = sqrtf(pair.x * pair.x) + __half2float(__hmax(__float2half(pair.y), half(0.25f))) + __float2int_rd(-0.5f);
}
THREADS(Stray) { OWN = x[threadIdx.x]; }
THREADS(AcrossBlocks) { OWN = 1; y[threadIdx.x] = blockIdx.x; }
THREADS(Unset) { __ubuf__ float tile[64]; if (threadIdx.x < 32) tile[threadIdx.x] = 1; asc_syncthreads(); OWN = tile[threadIdx.x]; }
THREADS(SameFlag) { __ubuf__ int flag[1]; flag[0] = 1; asc_syncthreads(); OWN = flag[0]; }
THREADS(Neighbours) { OWN = 1; y[blockIdx.x * 64 + threadIdx.x / 2] = threadIdx.x; }
extern "C" __global__ __aicore__ void probe(GM_ADDR in, GM_ADDR out, GM_ADDR, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY)
  GET_TILING_DATA(data, tiling);
  TPipe pipe;
  auto *y = (__gm__ float*)out, *x = (__gm__ float*)in;
  switch (data.count) {
    case 1: return asc_vf_call<Indices>(dim3(8, 4, 2), y, x);
    case 2: return Simt::VF_CALL<Warps>(Simt::Dim3(64), y, x);
    case 3: return asc_vf_call<Shared>(dim3(64), y, x);
    case 4: return asc_vf_call<Numbers>(dim3(64), y, x);
    case 5: return asc_vf_call<Stray>(dim3(64), y, x);
    case 6: return asc_vf_call<AcrossBlocks>(dim3(64), y, x);
    case 7: return asc_vf_call<Unset>(dim3(64), y, x);
    case 8: return asc_vf_call<SameFlag>(dim3(64), y, x);
    case 9: return asc_vf_call<Neighbours>(dim3(64), y, x);
  }
})";

TEST(Simt, ThreadsComputeAndAreChecked) {
  const Project project;
  Probe probe{.kernel = kKernel};
  probe.tiling += "context->SetBlockDim(2);";
  probe.write_to(project);
  project.replace("op_host/probe.cpp", "ascend910b", "ascend950");
  const auto run = [&](int choice, const std::string& option = "") {
    return project.run(fmt::format("--input x=float32:{} --output y=float32:128{}", choice, option),
                       {"--save", project.scratch("out")});
  };
  const auto expect = [&](int choice, auto value_of) {
    const Answer answer = run(choice);
    ASSERT_THAT(answer.rules(), ElementsAre()) << answer.json;
    const std::vector<float> y = load<float>(project.scratch("out/y.npy"));
    for (int i = 0; i < 128; ++i) ASSERT_EQ(y.at(i), static_cast<float>(value_of(i % 64))) << choice << " " << i;
  };
  expect(1, [](int thread) { return thread % 8 + thread / 8 % 4 * 10 + thread / 32 * 100; });
  expect(2, [](int thread) { return thread < 32 ? 80496 + 31 / 64.0 : 81520 + 63 / 64.0; });
  expect(3, [](int thread) { return 480 + thread % 4 * 16; });
  expect(4, [](int thread) { return thread - 0.5; });
  expect(8, [](int) { return 1; });
  EXPECT_THAT(run(5).rules(), testing::Contains("gm-out-of-bounds"));
  EXPECT_THAT(run(6).rules(), ElementsAre("gm-core-race"));
  EXPECT_THAT(run(7).rules(), testing::Contains("uninitialized-use"));
  EXPECT_THAT(run(9).rules(), testing::Contains("thread-race"));
  for (int choice = 1; choice <= 9; ++choice) {
    const auto outcome = [&](const std::string& option) {
      const std::string findings = run(choice, option).at("/findings");
      return std::pair(findings, *read_file(project.scratch("out/y.npy")));
    };
    EXPECT_EQ(outcome(""), outcome(" --no-fast-path")) << choice;
  }
}

TEST(Simt, AKernelOfThreadsHasAGridAndDynamicMemory) {
  const Project folder;
  folder.write("main.asc", R"(#include <cstdio>
    #include "acl/acl.h"
    #include "simt_api/asc_simt.h"
    __global__ void total(int* sum) {
      extern __ubuf__ int parts[];
      parts[threadIdx.x] = blockIdx.y * 100 + blockIdx.x;
      asc_syncthreads();
      asc_atomic_add(sum, parts[blockDim.x - 1 - threadIdx.x]);
    }
    int main() {
      int* sum = nullptr;
      int result = 0;
      aclrtSetDevice(0);
      aclrtMalloc((void**)&sum, 4, ACL_MEM_MALLOC_HUGE_FIRST);
      aclrtMemset(sum, 4, 0, 4);
      total<<<dim3(3, 2), dim3(40), 160, nullptr>>>(sum);
      aclrtSynchronizeDevice();
      aclrtMemcpy(&result, 4, sum, 4, ACL_MEMCPY_DEVICE_TO_HOST);
      std::printf("%d", result);
    })");
  const std::string program = folder.scratch("program");
  ASSERT_EQ(belay({"c++", "--npu-arch=dav-3510", "--enable-simt", folder.root() / "main.asc", "-o", program}).output,
            "");
  EXPECT_EQ(process::run_program({program})->output, "12240");
}

// A half is a class here, which the compiler would pass to a call without a hook.
TEST(Simt, AccessesThatFeedACallAreSeen) {
  const Project folder;
  folder.write("main.asc", R"(#include "acl/acl.h"
    #include "simt_api/asc_fp16.h"
    __aicore__ half twice(half x) { return hexp(x) + hexp(x); }
    __global__ void shift(half* x) { x[threadIdx.x] = twice(x[threadIdx.x + 1]); }
    int main() {
      half* x = nullptr;
      aclrtSetDevice(0);
      aclrtMalloc((void**)&x, 256, ACL_MEM_MALLOC_HUGE_FIRST);
      aclrtMemset(x, 256, 0, 256);
      shift<<<1, 64, 0, nullptr>>>(x);
      aclrtSynchronizeDevice();
    })");
  const std::string program = folder.scratch("program");
  ASSERT_EQ(belay({"c++", "--npu-arch=dav-3510", "--enable-simt", folder.root() / "main.asc", "-o", program}).output,
            "");
  EXPECT_THAT(process::run_program({program})->output, testing::HasSubstr("[thread-race]"));
}

TEST(Simt, AWarpsAccessCostsMoreForEachLine) {
  const auto traffic_of = [](uint64_t lane_stride_bytes, bool is_global) {
    machine::WarpTraffic traffic;
    for (uint32_t thread = 0; thread < 64; ++thread) {
      traffic.select(thread);
      for (uint64_t row = 0; row < 3; ++row) traffic.count(1, row * 65536 + thread * lane_stride_bytes, is_global);
    }
    return std::pair(traffic.instructions, traffic.further_lines);
  };
  EXPECT_THAT(traffic_of(4, true), testing::Pair(6, 0));
  EXPECT_THAT(traffic_of(8, true), testing::Pair(6, 6));
  EXPECT_THAT(traffic_of(128, true), testing::Pair(6, 6 * 31));
  EXPECT_THAT(traffic_of(128, false), testing::Pair(6, 0));
}

}  // namespace
}  // namespace belay::test
