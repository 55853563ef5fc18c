// What the high-level API asks of its caller and what it shows the checker.
#include "library/bounds.h"
#include "tiling/tiling_api.h"

namespace belay::test {
namespace {

using namespace AscendC;

Rules rules_of(const std::function<void(Ub&)>& kernel, const char* soc = "Ascend910B1") {
  return Device(soc).run([&] {
    Ub ub;
    kernel(ub);
  });
}

const Rules kContract{"library-contract"};
constexpr SoftMaxShapeInfo kShape{8, 64, 8, 64};

// The call passes with the host's minimum, and overwrites it; it fails with a block less.
void expect_minimum(uint32_t bytes, void (*call)(Ub&, const LocalTensor<uint8_t>&)) {
  ASSERT_GT(bytes, 32U);
  on_core([&](Ub& ub) {
    const auto scratch = ub.filled<uint8_t>(bytes, 1);
    call(ub, scratch);
    EXPECT_EQ(std::ranges::count(values_of(scratch), 1), 0);
  });
  EXPECT_EQ(rules_of([&](Ub& ub) { call(ub, ub.filled<uint8_t>(bytes - 32)); }), kContract);
}

TEST(LibraryScratch, TheHostsMinimumIsTheKernels) {
  host::set_default_soc("Ascend910B1");
  const ge::Shape shape({8, 64});
  uint32_t most = 0;
  uint32_t least = 0;
#define CALL(...)                                            \
  [](Ub& ub, const LocalTensor<uint8_t>& tmp) {              \
    const auto x = ub.filled<float>(1024, 1);                \
    const auto z = ub.filled<float>(1024);                   \
    [[maybe_unused]] const uint32_t dims[] = {8, 128, 8, 1}; \
    __VA_ARGS__;                                             \
  }
  GetSinMaxMinTmpSize(shape, 4, false, most, least);
  expect_minimum(least, CALL(Sin(z, x, tmp, 512)));
  GetPowerMaxMinTmpSize(shape, ge::Shape({1}), false, 4, false, most, least);
  expect_minimum(least, CALL(Power(z, x, 2, tmp)));
  expect_minimum(GetGeluMinTmpSize(shape, 4), CALL(FasterGelu(z, x, tmp, 512)));
  expect_minimum(GetSoftMaxMinTmpSize(shape, 4, false), CALL(SoftMax(z, x, tmp, {}, kShape)));
  expect_minimum(GetSoftMaxGradMinTmpSize(shape, 4, false, false), CALL(SoftmaxGrad(z, x, x, tmp, {}, false, kShape)));
  GetRmsNormMaxMinTmpSize(shape, 4, most, least);
  expect_minimum(least, CALL(RmsNorm(z, x, x, tmp, 0, {1, 8, 64, 64})));
  GetReduceSumMaxMinTmpSize(ge::Shape({8, 128}), ge::DT_FLOAT, ReducePattern::AR, true, false, most, least);
  expect_minimum(least, CALL(ReduceSum<float, Pattern::Reduce::AR>(z, x, tmp, dims, true)));
  GetBroadCastMaxMinTmpSize(*platform_ascendc::PlatformAscendCManager::GetInstance(), ge::Shape({8, 1}),
                            ge::Shape({8, 128}), 4, false, most, least);
  expect_minimum(least, CALL(Broadcast<float, 2, 1>(z, x, dims, dims + 2, tmp)));
}

TEST(LibraryScratch, MayNotHoldAnOperandWhereItIsUsed) {
  const auto with_source_at = [](uint32_t offset) {
    return rules_of([&](Ub& ub) {
      const auto all = ub.filled<float>(1024);
      Tanh(ub.filled<float>(64), all[offset], all.ReinterpretCast<uint8_t>(), 64);
    });
  };
  EXPECT_EQ(with_source_at(56), kContract);
  EXPECT_EQ(with_source_at(64), Rules{});
}

TEST(LibraryScratch, ComesFromFreeUbWhenNoneIsPassed) {
  const auto leaving = [](uint32_t free_bytes) {
    return rules_of([&](Ub& ub) {
      const auto x = ub.filled<float>((192 * 1024 - free_bytes) / 4);
      Erf(x, x[64], 64);
    });
  };
  EXPECT_EQ(leaving(768), Rules{});
  EXPECT_EQ(leaving(736), Rules{"ub-capacity"});
}

TEST(LibraryScratch, AReusedSourceIsOverwritten) {
  on_core([](Ub& ub) {
    const auto x = ub.filled<float>(64, 1);
    Sin<float, false>(ub.filled<float>(64), x);
    EXPECT_EQ(values_of(x)[63], 1);
    Sin<float, true>(ub.filled<float>(64), x);
    EXPECT_NE(values_of(x)[63], 1);
  });
}

TEST(LibraryContract, FindingsNameTheAuthorsLine) {
  Device device;
  int line = 0;
  const Rules rules = device.run([&] {
    Ub ub;
    line = __LINE__ + 1;
    Sigmoid(ub.filled<float>(8), ub.filled<float>(16), 16);
  });
  ASSERT_EQ(rules, Rules{"ub-out-of-bounds?"});
  EXPECT_EQ(device.findings[0].line, line);
  EXPECT_THAT(device.findings[0].message, testing::HasSubstr("Sigmoid"));
}

TEST(LibraryContract, ShapesTypesChipsAndOverlapAreHeldToThePages) {
#define RULES(soc, ...)                                         \
  rules_of(                                                     \
      [](Ub& ub) {                                              \
        const auto x = ub.filled<float>(1024);                  \
        [[maybe_unused]] const auto z = ub.filled<float>(1024); \
        [[maybe_unused]] const uint32_t dims[] = {4, 5, 1, 5};  \
        __VA_ARGS__;                                            \
      },                                                        \
      soc)
  constexpr const char* kA2 = "Ascend910B1";
  EXPECT_EQ(RULES(kA2, SoftMax(z, x, {}, SoftMaxShapeInfo{8, 60, 8, 60})), kContract);
  EXPECT_EQ(RULES(kA2, SoftMax(z, x, {})), kContract);
  EXPECT_EQ(RULES(kA2, Sum(z, x, {1, 8, 9})), kContract);
  EXPECT_EQ(RULES(kA2, Broadcast<float, 2, 0>(z, x, dims, dims + 2)), kContract);
  EXPECT_EQ(RULES(k950, Broadcast<float, 2, 0>(z, x, dims, dims + 2)), Rules{});
  EXPECT_EQ(RULES(kA2, Transpose(z, x, TransposeType::TRANSPOSE_ND2ND_ONLY, {})), kContract);
  EXPECT_EQ(RULES(kA2, Sin(z.ReinterpretCast<int32_t>(), x.ReinterpretCast<int32_t>())), Rules{"unsupported-dtype"});
  EXPECT_EQ(RULES(kA2, Sin(z, x.ReinterpretCast<half>(), 8)), Rules{"unsupported-dtype"});
  EXPECT_EQ(RULES(kA2, Sin(z, x, -1)), (Rules{"param-range", "vector-overlap?", "ub-out-of-bounds"}));
  EXPECT_EQ(RULES(kA2, Sin(x, x)), Rules{"vector-overlap?"});
  EXPECT_EQ(RULES(kA2, Gelu(x, x, 8)), Rules{});
  EXPECT_EQ(RULES(kA2, Rint(z, x, 8)), Rules{"unsupported-api"});
  EXPECT_EQ(RULES("Ascend310B1", Sin(z, x)), Rules{"beyond-cann?"});
  EXPECT_EQ(RULES("Ascend310P3", Extract(z, z.ReinterpretCast<uint32_t>(), x, 1)), Rules{"unsupported-api"});
}

}  // namespace
}  // namespace belay::test
