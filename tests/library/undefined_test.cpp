// Which results of the high-level API are undefined when a part of an input is.
#include "library/bounds.h"

namespace belay::test {
namespace {

using namespace AscendC;
using Tensor = LocalTensor<float>;

constexpr uint32_t kRows = 8;
constexpr uint32_t kPitch = 24;
constexpr uint32_t kColumns = 16;
constexpr SoftMaxShapeInfo kShape{kRows, kPitch, kRows, kColumns};

// `call` gets a source of which only the first columns of the first `rows` rows were written. It returns a block of its
// results, which goes to the kernel's output.
bool is_defined(uint32_t rows, Tensor (*call)(Ub&, const Tensor& z, const Tensor& x)) {
  Device device;
  const auto output = device.fresh<float>(8);
  const Rules rules = device.run([&] {
    Ub ub;
    const Tensor x = ub.fresh<float>(size_t{kRows} * kPitch);
    const Tensor z = ub.fresh<float>(size_t{kRows} * kPitch);
    for (uint32_t row = 0; row < rows; ++row) Duplicate(x[row * kPitch], 1.0F, kColumns);
    PipeBarrier<PIPE_ALL>();
    const Tensor result = call(ub, z, x);
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, result, 8);
  });
  EXPECT_LE(rules.size(), 1U);
  for (const Finding& finding : device.findings) EXPECT_EQ(finding.rule, rule::kUninitializedUse) << finding.message;
  return rules.empty();
}

#define CALL(result, ...)                                         \
  []([[maybe_unused]] Ub& ub, const Tensor& z, const Tensor& x) { \
    __VA_ARGS__;                                                  \
    return result;                                                \
  }

TEST(LibraryUndefined, ElementsStayApart) {
  EXPECT_TRUE(is_defined(1, CALL(z[8], Tanh(z, x, kPitch))));
  EXPECT_FALSE(is_defined(1, CALL(z[kColumns], Tanh(z, x, kPitch))));
}

TEST(LibraryUndefined, PaddingAndOtherRowsDoNotReachARow) {
  EXPECT_TRUE(is_defined(1, CALL(z, SoftMax(z, x, {}, kShape))));
  EXPECT_FALSE(is_defined(1, CALL(z[kPitch], SoftMax(z, x, {}, kShape))));
  EXPECT_TRUE(is_defined(1, CALL(z, RmsNorm(z, x, x, 0, {1, kRows, kPitch, kColumns}))));
  EXPECT_TRUE(is_defined(kRows, CALL(z, Duplicate(z, 0.0F, 8), Sum(z, x, {1, kPitch, kColumns}))));
  EXPECT_FALSE(is_defined(kRows, CALL(z, Sum(z, x, {kRows, kPitch, kColumns + 1}))));
}

// By an instruction: the checker takes a buffer that a raw pointer can reach as defined.
Tensor written(Ub& ub) {
  const Tensor tensor = ub.fresh<float>(256);
  Duplicate(tensor, 1.0F, 256);
  PipeBarrier<PIPE_V>();
  return tensor;
}

TEST(LibraryUndefined, ScratchIsUndefinedAfterwards) {
  EXPECT_TRUE(is_defined(1, CALL(tmp, const Tensor tmp = written(ub); Tanh(z, x, 8))));
  EXPECT_FALSE(is_defined(1, CALL(tmp, const Tensor tmp = written(ub); Tanh(z, x, tmp.ReinterpretCast<uint8_t>(), 8))));
}

}  // namespace
}  // namespace belay::test
