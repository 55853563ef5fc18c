// Where the chips' arithmetic is not plain IEEE 754, and where they differ from each other.
#include <cmath>

#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

constexpr const char* k950 = "Ascend950PR_9599";

TEST(Estimates, HaveEightBitsOnA2AndAreExactOnThe950) {
  for (const bool is_exact : {false, true}) {
    on_core(
        [&](Ub& ub) {
          const auto x = ub.with<float>({1, 3, 4});
          const auto z = ub.filled<float>(3);
          Reciprocal(z, x, 3);
          EXPECT_EQ(values_of(z), (is_exact ? std::vector{1.0F, 1 / 3.0F, 0.25F}
                                            : std::vector{511 / 512.0F, 341 / 1024.0F, 511 / 2048.0F}));
          Rsqrt(z, x, 3, 1, {});
          EXPECT_EQ(z.GetValue(2), is_exact ? 0.5F : 511 / 1024.0F);
        },
        is_exact ? k950 : "Ascend910B1");
  }
}

constexpr ExpConfig kExpOfSubnormals{ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr DivConfig kDivOfSubnormals{DivAlgo::PRECISION_0ULP_FTZ_FALSE};
constexpr SqrtConfig kFastRoot{SqrtAlgo::FAST_INVERSE};

TEST(Subnormals, BecomeZeroOnThe950UnlessTheConfigKeepsThem) {
  on_core(
      [](Ub& ub) {
        const auto x = ub.with<float>({-90, 0x1p-140F});
        const auto z = ub.filled<float>(2);
        Exp(z, x, 1);
        EXPECT_EQ(z.GetValue(0), 0);
        Exp<float, kExpOfSubnormals>(z, x, 1);
        EXPECT_NEAR(z.GetValue(0), 8.194e-40, 1e-43);
        Ln(z, x, 2);
        EXPECT_EQ(z.GetValue(1), -INFINITY);
        Div(z, x, x, 2);
        EXPECT_TRUE(std::isnan(z.GetValue(1)));
        Div<float, true, kDivOfSubnormals>(z, x, x, 2, 1, {});
        EXPECT_EQ(z.GetValue(1), 1);
        Sqrt<float, kFastRoot>(z, ub.with<float>({0x1p-140F, 0x1p127F}), 2);
        EXPECT_THAT(values_of(z), ElementsAre(0x1p-70F, 0));
      },
      k950);
  on_core([](Ub& ub) {
    const auto z = ub.filled<float>(1, -90);
    Exp(z, z, 1);
    EXPECT_GT(z.GetValue(0), 0);
  });
}

TEST(CompoundCalls, RoundTheirProductOnA2AndOnlyTheirResultOnThe950) {
  for (const bool fuses : {false, true}) {
    on_core(
        [&](Ub& ub) {
          const auto x = ub.with<half>({3, 300});
          const auto y = ub.with<half>({683, 300});
          const auto z = ub.with<half>({-2048, -60000});
          MulAddDst(z, x, y, 2);
          EXPECT_THAT(floats_of(z), ElementsAre(fuses ? 1 : 0, fuses ? 30000 : INFINITY));
          const auto wide = ub.filled<float>(1, -2048);
          MulAddDst(wide, x, y, 1);
          EXPECT_EQ(wide.GetValue(0), 1);
          const auto total = ub.filled<float>(1, -1);
          Axpy(total, ub.filled<float>(1, 1 + 0x1p-13F), 1 - 0x1p-13F, 1);
          EXPECT_EQ(total.GetValue(0), fuses ? -0x1p-26F : 0);
        },
        fuses ? k950 : "Ascend910B1");
  }
}

TEST(CompoundCalls, DoNotWrapASumThatTheyNarrow) {
  on_core([](Ub& ub) {
    const auto x = ub.with<int16_t>({INT16_MAX, INT16_MIN + 1});
    const auto z = ub.filled<int8_t>(2);
    AddReluCast(z, x, x, 2);
    EXPECT_THAT(values_of(z), ElementsAre(127, 0));
  });
}

TEST(CompoundCalls, ThatNarrowAFloatMakeZeroOfNan) {
  on_core([](Ub& ub) {
    const auto x = ub.with<float>({NAN, INFINITY, 1});
    const auto z = ub.filled<half>(3);
    AddReluCast(z, x, x, 3);
    EXPECT_THAT(floats_of(z), ElementsAre(0, INFINITY, 2));
  });
}

TEST(SpecialValues, NanIsUnequalOnlyOnThe950) {
  for (const bool is_unequal : {false, true}) {
    on_core(
        [&](Ub& ub) {
          std::vector<float> values{NAN, 1, 2, 0};
          values.resize(64, 1);
          const auto bits = ub.filled<uint8_t>(8);
          Compares(bits, ub.with(values), 1.0F, CMPMODE::NE, 64);
          EXPECT_EQ(bits.GetValue(0), is_unequal ? 0b1101 : 0b1100);
        },
        is_unequal ? k950 : "Ascend910B1");
  }
}

TEST(SpecialValues, NegativeZeroLosesItsSignInACastAndIsNegativeInLeakyRelu) {
  on_core([](Ub& ub) {
    const auto x = ub.with<float>({-0.0F, 0.0F});
    const auto z = ub.filled<float>(2);
    Cast(z, x, RoundMode::CAST_RINT, 1);
    EXPECT_FALSE(std::signbit(z.GetValue(0)));
    LeakyRelu(z, x, INFINITY, 2);
    EXPECT_THAT(values_of(z), ElementsAre(testing::IsNan(), 0));
  });
}

// 2^24 and then three repeats that each add 1 to it, in lane 0 of a first repeat and lane 1 of the others.
float sum_of_four_repeats(const char* soc, bool by_count, int repeats = 4) {
  std::vector<float> values(64 * repeats);
  values[0] = 0x1p24F;
  for (int repeat = 1; repeat < 4; ++repeat) values[64 * repeat + 1] = 1;
  float sum = 0;
  on_core(
      [&](Ub& ub) {
        const auto x = ub.with(values);
        const auto z = ub.filled<float>(8);
        by_count ? ReduceSum(z, x, ub.filled<float>(64), 64 * repeats)
                 : ReduceSum(z, x, ub.filled<float>(64), 64, repeats, 8);
        sum = z.GetValue(0) - 0x1p24F;
      },
      soc);
  return sum;
}

TEST(ChipSums, AddRepeatsInTheOrderOfTheFormAndTheChip) {
  constexpr float kInSequence = 0;
  constexpr float kAsTree = 2;
  constexpr float kByLanes = 4;
  EXPECT_EQ(sum_of_four_repeats("Ascend910B1", true), kInSequence);
  EXPECT_EQ(sum_of_four_repeats("Ascend910B1", false), kAsTree);
  EXPECT_EQ(sum_of_four_repeats("Ascend310P3", true), kAsTree);
  EXPECT_EQ(sum_of_four_repeats("Ascend310B1", true), kAsTree);
  EXPECT_EQ(sum_of_four_repeats(k950, true), kByLanes);
  EXPECT_EQ(sum_of_four_repeats(k950, true, 5), kAsTree);
  EXPECT_EQ(sum_of_four_repeats(k950, false), kAsTree);
}

TEST(ChipSums, OfNoLanesAreWhatTheChipsPageSays) {
  for (const bool is_finite : {false, true}) {
    on_core(
        [&](Ub& ub) {
          const auto x = ub.filled<half>(128, 1);
          const auto z = ub.filled<half>(16, 7);
          BlockReduceSum(z, x, 1, 16, 1, 1, 8);
          EXPECT_EQ(floats_of(z, 2), (std::vector<float>{16, 0}));
          EXPECT_FALSE(std::signbit(floats_of(z)[1]));
          BlockReduceMin(z, x, 1, 16, 1, 1, 8);
          EXPECT_THAT(floats_of(z, 2), ElementsAre(1, is_finite ? 65504 : INFINITY));
        },
        is_finite ? "Ascend310B1" : k950);
  }
}

TEST(Saturation, StopsHalvesAtTheirLargestValueAndLeavesFloatsAndCopies) {
  on_core([](Ub& ub) {
    std::vector<float> values{60000, -60000, NAN, 1};
    values.resize(16);
    const auto halves = ub.with(std::vector<half>(values.begin(), values.end()));
    const auto sums = ub.filled<half>(16, INFINITY);
    const auto wide = ub.filled<float>(16, 3e38F);
    EXPECT_FALSE(GetSaturationFlag<SaturationMode::FLOAT>());

    AscendCUtils::SetOverflow(0);
    EXPECT_EQ((GetCtrlSpr<48, 48>()), 0);
    Add(sums, halves, halves, 4);
    EXPECT_THAT(floats_of(sums, 5), ElementsAre(65504, -65504, 0, 2, INFINITY));
    Add(wide, wide, wide, 1);
    EXPECT_EQ(floats_of(wide)[0], INFINITY);
    Cast(sums, wide, RoundMode::CAST_NONE, 2);
    EXPECT_THAT(floats_of(sums, 2), ElementsAre(65504, 65504));
    Duplicate(sums, half(INFINITY), 1);
    EXPECT_EQ(floats_of(sums)[0], INFINITY);

    SetSaturationFlag<SaturationMode::FLOAT>(false);
    Add(sums, halves, halves, 2);
    EXPECT_THAT(floats_of(sums, 2), ElementsAre(INFINITY, -INFINITY));
  });
}

TEST(Saturation, HoldsInsideCompoundCallsSumsAndHighLevelCalls) {
  on_core([](Ub& ub) {
    SetSaturationFlag<SaturationMode::FLOAT>(true);
    const auto x = ub.filled<half>(16, 300);
    const auto z = ub.filled<half>(16, -65504);
    MulAddDst(z, x, x, 1);
    EXPECT_EQ(z.GetValue(0), 0);
    WholeReduceSum(z, ub.with<half>({60000, 60000, -30000, 112}), 4, 1, 1, 1, 8);
    EXPECT_EQ(z.GetValue(0), half(65504.0F - 29888));
    std::vector<half> ones(256, 1);
    ones.back() = NAN;
    ReduceMax(z, ub.with(ones), ub.filled<half>(64), 256);
    EXPECT_EQ(z.GetValue(0), 1) << "the repeat with the NaN gives 0";
    Sigmoid(z, ub.filled<half>(16, -20), 16);
    EXPECT_EQ(z.GetValue(0), half(1 / 65504.0F));
    SetSaturationFlag<SaturationMode::FLOAT>(false);
  });
}

TEST(Saturation, OfIntegersHasItsOwnBitOnThe950) {
  for (const bool has_bit : {false, true}) {
    on_core(
        [&](Ub& ub) {
          const auto x = ub.with<int16_t>({30000, -30000, 2});
          const auto z = ub.filled<int16_t>(3);
          SetCtrlSpr<48, 48>(0);
          Add(z, x, x, 3);
          EXPECT_EQ(z.GetValue(0), has_bit ? -5536 : INT16_MAX);
          if (has_bit) SetCtrlSpr<53, 53>(1);
          Muls(z, x, int16_t{-3}, 3);
          EXPECT_THAT(values_of(z), ElementsAre(INT16_MIN, INT16_MAX, -6));
          if (has_bit) ResetCtrlSpr<53, 53>();
          SetCtrlSpr<48, 48>(1);
          Add(z, x, x, 3);
          EXPECT_EQ(z.GetValue(0), -5536);
        },
        has_bit ? k950 : "Ascend910B1");
  }
}

TEST(Saturation, OfCastsCanBeTurnedOff) {
  on_core([](Ub& ub) {
    const auto x = ub.with<half>({300, -129, -INFINITY});
    const auto z = ub.filled<int8_t>(3);
    SetSaturationFlag<SaturationMode::CAST>(false);
    Cast(z, x, RoundMode::CAST_RINT, 3);
    EXPECT_THAT(values_of(z), ElementsAre(44, 127, -128));
    SetSaturationFlag<SaturationMode::CAST>(true);
    Cast(z, x, RoundMode::CAST_RINT, 2);
    EXPECT_THAT(values_of(z), ElementsAre(127, -128, -128));
  });
}

TEST(Saturation, HoldsForAtomicStores) {
  for (const bool saturates : {false, true}) {
    Device device;
    const auto total = device.global(std::vector<half>(16, 60000), isa::Role::kOutput);
    device.run([&] {
      Ub ub;
      SetSaturationFlag<SaturationMode::FLOAT>(saturates);
      SetAtomicAdd<half>();
      DataCopy(total, ub.filled<half>(16, 60000), 16);
    });
    EXPECT_EQ(floats_of(total)[15], saturates ? 65504 : INFINITY);
  }
}

TEST(Saturation, RefusesTheControlsThatAreNotModelled) {
  EXPECT_EQ(Device().run([] { SetCtrlSpr<53, 53>(1); }), Rules{"unsupported-api"});
  EXPECT_EQ(Device(k950).run([] { SetCtrlSpr<45, 45>(1); }), Rules{"unsupported-api"});
  EXPECT_EQ(Device(k950).run([] { SetCtrlSpr<59, 60>(0); }), Rules{"unsupported-api"});
}

// ---- Values outside a call's range
using Floats = LocalTensor<float>;

// `call` works on 64 lanes, of which one holds `value`. The first `stored` results are the output.
Rules rules_for(const std::function<void(Floats z, Floats x)>& call, float value, int place = 3, int stored = 64,
                const char* soc = "Ascend910B1") {
  Device device(soc);
  const auto output = device.fresh<float>(stored);
  return device.run([&] {
    Ub ub;
    std::vector<float> values(64, 0.5F);
    values[place] = value;
    const auto z = ub.fresh<float>(64);
    call(z, ub.with(values));
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, z, stored);
  });
}

const Rules kOutOfRange{"value-out-of-range?"};

TEST(Ranges, AValueJustOutsideWarnsAndOneJustInsideDoesNot) {
  struct Case {
    std::function<void(Floats, Floats)> call;
    float inside;
    float outside;
    const char* soc = "Ascend910B1";
  };
  const Case cases[] = {
      {[](Floats z, Floats x) { Sqrt(z, x, 64); }, -0.0F, -1e-30F},
      {[](Floats z, Floats x) { Rsqrt(z, x, 64, 1, {}); }, 1e-44F, 0},
      {[](Floats z, Floats x) { Reciprocal(z, x, 64); }, NAN, -0.0F},
      {[](Floats z, Floats x) { Sin(z, x, 64); }, -65504, -65505},
      {[](Floats z, Floats x) { Tan(z, x, 64); }, 65503.996F, 65504},
      {[](Floats z, Floats x) { Asin(z, x, 64); }, 1, 1.0000001F},
      {[](Floats z, Floats x) { Atanh(z, x, 64); }, -0.0011F, 0.001F},
      {[](Floats z, Floats x) { Erfc(z, x, 64); }, INFINITY, NAN},
      {[](Floats z, Floats x) { Floor(z, x, 64); }, 2e9F, 3e9F, "Ascend310P3"},
  };
  for (const auto& [call, inside, outside, soc] : cases) {
    EXPECT_EQ(rules_for(call, inside, 3, 64, soc), Rules{}) << inside;
    EXPECT_EQ(rules_for(call, outside, 3, 64, soc), kOutOfRange) << outside;
  }
  EXPECT_EQ(rules_for([](Floats z, Floats x) { Floor(z, x, 64); }, 3e9F), Rules{});
}

TEST(Ranges, OnlyAResultThatIsUsedCounts) {
  const auto invert = [](Floats z, Floats x) { Reciprocal(z, x, 64); };
  EXPECT_EQ(rules_for(invert, 0, 8, 8), Rules{});
  EXPECT_EQ(rules_for(invert, 0, 7, 8), kOutOfRange);
  const auto sum_of_inverses = [](Floats z, Floats x) {
    Reciprocal(x, x, 64);
    Duplicate(z, 0.0F, 8);
    WholeReduceSum(z, x, 32, 1, 1, 1, 8);
  };
  EXPECT_EQ(rules_for(sum_of_inverses, 0, 32, 8), Rules{});
  EXPECT_EQ(rules_for(sum_of_inverses, 0, 31, 8), kOutOfRange);
}

TEST(Ranges, ManyUnusedResultsDoNotHideALaterUsedOne) {
  const auto after_many = [](Floats z, Floats x) {
    for (int lane = 8; lane < 64; lane += 2) z.SetValue(lane, -1), z.SetValue(lane + 1, 1);
    for (int round = 0; round < 200; ++round) Sqrt(x[8], z[8], 56);
    Sqrt(z, x, 8);
  };
  EXPECT_EQ(rules_for(after_many, 1, 3, 8), Rules{});
  EXPECT_EQ(rules_for(after_many, -1, 3, 8), kOutOfRange);
}

TEST(Ranges, AnUndefinedSourceStaysAnError) {
  const auto sine_of_nothing = [](Floats z, Floats x) {
    Sin(x, z, 64);
    Adds(z, x, 1.0F, 64);
  };
  EXPECT_EQ(rules_for(sine_of_nothing, 0), Rules{"uninitialized-use"});
}

}  // namespace
}  // namespace belay::test
