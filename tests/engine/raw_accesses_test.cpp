// Raw pointers and references in an operator that Belay has compiled, with the hooks.
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The length of x, less 64, chooses the fault. Each is on the line that has its number.
constexpr const char* kKernel = R"(#include <cstring>
struct Pair { float first, second, third; };
static const float kTable[] = {0, 1, 2, 3};
__aicore__ inline void Order() { PipeBarrier<PIPE_ALL>(); }
extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  const uint32_t n = *reinterpret_cast<__gm__ uint32_t*>(tiling);
  const auto is = [&](uint32_t fault) { return n == 64 + fault ? 1 : 0; };
  auto* in = reinterpret_cast<__gm__ float*>(x);
  auto* out = reinterpret_cast<__gm__ float*>(y);
  GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer(in);
  yGm.SetGlobalBuffer(out);
  TPipe pipe;
  TBuf<> a, b, c;
  pipe.InitBuffer(a, 128 * sizeof(float));
  pipe.InitBuffer(b, 128 * sizeof(float));
  pipe.InitBuffer(c, 128 * sizeof(half));
  const LocalTensor<float> first = a.Get<float>(), second = b.Get<float>();
  auto* raw = reinterpret_cast<__ubuf__ float*>(first.GetPhyAddr());
  auto* halves = reinterpret_cast<__ubuf__ half*>(c.Get<half>().GetPhyAddr());
  Duplicate(second, 0.0f, 128);
  for (uint32_t i = 0; i < n - is(1); ++i) raw[i] = in[i] + kTable[i % 4] - kTable[n % 1 + i % 4];
  for (uint32_t i = n; i < 128 + is(2); ++i) raw[i] = 0;  // 2
  raw[127 + (is(3) << 16)] = 0;  // 3
  out[is(4) * 200] = 0;  // 4
  raw[127] = in[is(5) * 2000];  // 5
  (is(6) ? in : out)[1] = 0;  // 6
  (is(7) ? static_cast<float*>(__builtin_malloc(64)) : out)[2] = 0;  // 7
  first(127 + is(8)) = 0;  // 8
  halves[127 + is(9)] = 1;  // 9
  std::memset(raw + 120, 0, 32 + 4 * is(10));  // 10
  *reinterpret_cast<__gm__ Pair*>(out + 4 + is(11) * 100) = *reinterpret_cast<__gm__ Pair*>(in);  // 11
  // belay: ignore device-compiler
  std::swap(raw[126], raw[127 + is(12)]);  // 12
  Adds(second, first, 0.0f, n);
  Order();
  DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(yGm);
  DataCopy(yGm, second, 48);
  for (uint32_t i = 48; i < n - 1 - is(13); ++i) yGm(i) = second(i);  // 13
  DataCopyPad(yGm[n - 1], first[is(1) * 64], DataCopyExtParams{1, 4 * is(1), 0, 0, 0});  // 1
  if (!is(1)) out[n - 1] = raw[n - 1];
})";

TEST(RawAccesses, EachFaultIsFoundAtItsLine) {
  const Project project;
  Probe{.kernel = kKernel}.write_to(project);
  const Answer clean = project.run("--input x=float32:64 --expect y=x --strict");
  EXPECT_THAT(clean.rules(), ElementsAre()) << clean.json;
  EXPECT_EQ(clean.status, 0) << clean.json;
  const char* const rules[] = {"uninitialized-use", "ub-out-of-bounds", "ub-out-of-bounds", "gm-out-of-bounds",
                               "gm-out-of-bounds",  "input-written",    "gm-out-of-bounds", "ub-out-of-bounds",
                               "ub-out-of-bounds",  "ub-out-of-bounds", "gm-out-of-bounds", "ub-out-of-bounds",
                               "output-unwritten"};
  for (size_t fault = 1; fault <= std::size(rules); ++fault) {
    const Answer answer = project.run(fmt::format("--input x=float32:{}", 64 + fault));
    const auto found = std::ranges::find(answer.findings, rules[fault - 1], &Answer::Found::rule);
    ASSERT_NE(found, answer.findings.end()) << fault << answer.json;
    // These land in bytes that are written again before anything reads them.
    const bool is_harmless = found->rule == "ub-out-of-bounds" && fault != 3 && fault != 8;
    EXPECT_EQ(found->severity, is_harmless ? "warning" : "error") << fault;
    EXPECT_EQ(found->file, "op_kernel/probe.cpp") << fault;
    EXPECT_EQ(found->line, project.line_of(found->file, fmt::format("// {}\n", fault))) << fault << answer.json;
  }
}

TEST(RawAccesses, ALoopThatStoresOnIntoAnotherPointersBufferIsAWarning) {
  const Project project;
  Probe{.kernel = R"(
extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  TPipe pipe;
  TBuf<> a, b;
  pipe.InitBuffer(a, 64 * sizeof(float));
  pipe.InitBuffer(b, 64 * sizeof(float));
  auto* first = (__ubuf__ float*)a.Get<float>().GetPhyAddr();
  auto* second = (__ubuf__ float*)b.Get<float>().GetPhyAddr();
  for (uint32_t i = 0; i < data.count; ++i) first[i] = 1;
  for (uint32_t i = 0; i < 64; ++i) second[i] = 2;
  for (uint32_t i = 0; i < data.count; ++i) ((__gm__ float*)y)[i] = first[i % 64] + second[i % 64];
})"}
      .write_to(project);
  EXPECT_THAT(project.run("--input x=float32:64").rules(), ElementsAre());
  for (const char* path : {"", " --no-fast-path"})
    EXPECT_THAT(project.run(std::string("--input x=float32:65") + path).rules(), ElementsAre("ub-out-of-bounds?"));
}

TEST(RawAccesses, AWildStoreIsStoppedEvenWithChecksOff) {
  const Project project;
  Probe{.kernel = kKernel}.write_to(project);
  for (const int fault : {3, 4, 7}) {
    const Answer answer = project.run(fmt::format("--input x=float32:{} --no-check", 64 + fault));
    ASSERT_EQ(answer.status, 1) << answer.json;
    EXPECT_THAT(answer.findings[0].message, HasSubstr("raw pointer writes"));
  }
}

TEST(RawAccesses, TheProfilePricesThemAsGetValueAndSetValue) {
  const Project project;
  Probe{.kernel = R"(
extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer((__gm__ float*)x);
  yGm.SetGlobalBuffer((__gm__ float*)y);
  for (uint32_t i = 0; i < data.count; ++i) {
    if (data.count % 2 == 0) {
      yGm.SetValue(i, xGm.GetValue(i));
    } else {
      ((__gm__ float*)y)[i] = ((__gm__ float*)x)[i];
    }
  }
})"}
      .write_to(project);
  const auto microseconds = [&](int length) {
    return std::stod(project.profile(fmt::format("--input x=float32:{}", length)).at("/estimate/total_us"));
  };
  EXPECT_NEAR(microseconds(40001) / microseconds(40000), 1, 0.01);
}

}  // namespace
}  // namespace belay::test
