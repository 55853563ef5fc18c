#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "support/device.h"
#include "support/estimates.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::Each;
using testing::ElementsAre;

int any_below(int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); }

// The repeat form, lane by lane. Operands may overlap: a repeat reads all of its lanes before it writes any.
template <typename T>
void check_repeat_form() {
  constexpr int kBlockLanes = 32 / sizeof(T);
  const int starts[] = {any_below(3) * kBlockLanes, any_below(3) * 64 * kBlockLanes, any_below(130) * kBlockLanes};
  const BinaryRepeatParams strides(1 + any_below(2), any_below(3), any_below(3), any_below(18), any_below(18),
                                   any_below(18));
  const int repeats = any_below(5);
  const int prefix = 1 + any_below(8 * kBlockLanes);
  const bool by_bits = any_below(2) == 0;
  uint64_t bits[2] = {*rc::gen::arbitrary<uint64_t>(), *rc::gen::arbitrary<uint64_t>()};

  const std::vector<T> before = small_integers<T>(256 * kBlockLanes, prefix);
  std::vector<T> expected = before;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const std::vector<T> read = expected;
    for (int lane = 0; lane < 8 * kBlockLanes; ++lane) {
      const auto at = [&](int start, int block_stride, int repeat_stride) {
        return start + (repeat * repeat_stride + lane / kBlockLanes * block_stride) * kBlockLanes + lane % kBlockLanes;
      };
      if (by_bits ? (bits[lane / 64] >> lane % 64 & 1) == 0 : lane >= prefix) continue;
      expected[at(starts[0], strides.dstBlkStride, strides.dstRepStride)] =
          read[at(starts[1], strides.src0BlkStride, strides.src0RepStride)] -
          read[at(starts[2], strides.src1BlkStride, strides.src1RepStride)];
    }
  }
  std::vector<float> actual;
  const Rules rules = Device().run([&] {
    Ub ub;
    const LocalTensor<T> memory = ub.with(before);
    Sub(memory[starts[0]], memory[starts[1]], memory[starts[2]], by_bits ? kernel::Mask(bits) : kernel::Mask(prefix),
        repeats, strides);
    actual = floats_of(memory);
  });
  EXPECT_THAT(rules, Each("vector-overlap?"));
  RC_ASSERT(actual == std::vector<float>(expected.begin(), expected.end()));
}

RC_GTEST_PROP(RepeatForm, FloatFollowsMasksAndStrides, ()) { check_repeat_form<float>(); }
RC_GTEST_PROP(RepeatForm, HalfFollowsMasksAndStrides, ()) { check_repeat_form<half>(); }
RC_GTEST_PROP(RepeatForm, Int16FollowsMasksAndStrides, ()) { check_repeat_form<int16_t>(); }

template <typename T>
void check_count_forms() {
  on_core([](Ub& ub) {
    constexpr int kCount = 1301;
    const auto a = small_integers<T>(kCount, 1);
    const auto b = counting<T>(kCount, 1);
    const auto before = small_integers<T>(kCount + 1, 2);
    const LocalTensor<T> x = ub.with(a);
    const LocalTensor<T> y = ub.with(b);
    const LocalTensor<T> z = ub.with(before);
    const T scalar = 3;
    // Checks z, which then gets its old values back.
    const auto expect = [&](const char* name, const std::function<double(double, double, double)>& reference) {
      const auto result = values_of(z);
      for (int i = 0; i < kCount; ++i) {
        const float exact = static_cast<T>(reference(a[i], b[i], before[i]));
        ASSERT_NEAR(result[i], exact, std::abs(exact) * 2e-7) << name << " at " << i;
      }
      EXPECT_EQ(result[kCount], before[kCount]) << name;
      std::memcpy(reinterpret_cast<void*>(z.GetPhyAddr()), before.data(), before.size() * sizeof(T));
    };
#define BELAY_CASE(call, formula) \
  call;                           \
  expect(#call,                   \
         []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double old) { return formula; })
    BELAY_CASE(Add(z, x, y, kCount), a + b);
    BELAY_CASE(Mul(z, x, y, kCount), a * b);
    BELAY_CASE(Div(z, x, y, kCount), a / b);
    BELAY_CASE(Max(z, x, y, kCount), std::max(a, b));
    BELAY_CASE(Min(z, x, y, kCount), std::min(a, b));
    BELAY_CASE(AddRelu(z, x, z, kCount), std::max(a + old, 0.0));
    BELAY_CASE(SubRelu(z, x, y, kCount), std::max(a - b, 0.0));
    BELAY_CASE(MulAddDst(z, x, y, kCount), static_cast<T>(a * b) + old);
    BELAY_CASE(FusedMulAdd(z, x, y, kCount), a * old + b);
    BELAY_CASE(MulAddRelu(z, x, y, kCount), std::max(a * old + b, 0.0));
    BELAY_CASE(Axpy(z, x, scalar, kCount), a * 3 + old);
    BELAY_CASE(Adds(z, x, scalar, kCount), a + 3);
    BELAY_CASE(Muls(z, z, scalar, kCount), old * 3);
    BELAY_CASE(Maxs(z, x, scalar, kCount), std::max(a, 3.0));
    BELAY_CASE(Mins(z, x, scalar, kCount), std::min(a, 3.0));
    BELAY_CASE(LeakyRelu(z, x, scalar, kCount), a < 0 ? a * 3 : a);
    BELAY_CASE(Abs(z, x, kCount), std::abs(a));
    BELAY_CASE(Relu(z, x, kCount), std::max(a, 0.0));
    BELAY_CASE(Exp(z, x, kCount), std::exp(a));
    BELAY_CASE(Ln(z, y, kCount), std::log(b));
    BELAY_CASE(Sqrt(z, y, kCount), std::sqrt(b));
    BELAY_CASE(Rsqrt(z, y, kCount), estimated_rsqrt(b));
    BELAY_CASE(Reciprocal(z, y, kCount), estimated_reciprocal(b));
    BELAY_CASE(Duplicate(z, scalar, kCount), 3.0);
    BELAY_CASE(CreateVecIndex(z, scalar, kCount), b + 2);
#undef BELAY_CASE
  });
}

TEST(CountForm, FloatOperations) { check_count_forms<float>(); }
TEST(CountForm, HalfOperations) { check_count_forms<half>(); }

TEST(CountForm, BitOperationsAndShifts) {
  on_core([](Ub& ub) {
    const auto x = ub.with<int16_t>({static_cast<int16_t>(0xAAAA), 17});
    const auto y = ub.with<int16_t>({0x0FF0, 3});
    const auto z = ub.filled<int16_t>(2);
    And(z, x, y, 2);
    EXPECT_THAT(values_of(z), ElementsAre(0x0AA0, 1));
    Or(z, x, y, 2);
    Not(z, z, 2);
    EXPECT_THAT(values_of(z), ElementsAre(0x5005, ~19));
    ShiftLeft(z, x, 1, 2);
    EXPECT_THAT(values_of(z), ElementsAre(static_cast<int16_t>(0xD554), 34));
    ShiftRight(z, x, 5, 2, 1, {}, true);
    EXPECT_THAT(values_of(z), ElementsAre(-683, 1));

    const auto wide = ub.filled<int32_t>(4, -1);
    And(wide, wide, ub.filled<int32_t>(4, 5), 4);
    EXPECT_THAT(values_of(wide), ElementsAre(5, 5, -1, -1)) << "the count is of 16-bit lanes";
  });
}

TEST(CountForm, OperatorsCoverTheWholeTensor) {
  on_core([](Ub& ub) {
    LocalTensor<float> z = ub.filled<float>(64);
    LocalTensor<uint8_t> bits = ub.filled<uint8_t>(8);
    const auto x = ub.with(counting<float>(64));
    z = x * x;
    EXPECT_EQ(z.GetValue(63), 63 * 63);
    bits = x < z;
    EXPECT_THAT(values_of(bits, 2), ElementsAre(0xFC, 0xFF));
  });
}

TEST(MaskRegister, IsReadWhenTheCallDoesNotSetIt) {
  on_core([](Ub& ub) {
    const auto z = ub.filled<float>(200);
    SetVectorMask<float>(0, 0b101);
    Adds<float, false>(z, z, 1, MASK_PLACEHOLDER, 2, {});
    EXPECT_THAT(values_of(z[64], 4), ElementsAre(1, 0, 1, 0));

    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(130);
    Duplicate<float, false>(z, 7, MASK_PLACEHOLDER, 1, 1, 8);
    EXPECT_THAT(values_of(z[128], 3), ElementsAre(7, 7, 0));

    Adds(z, z, 1, 1);  // a count form leaves the normal mode and a full mask
    Duplicate<float, false>(z, 2, MASK_PLACEHOLDER, 1, 1, 8);
    EXPECT_THAT(values_of(z[63], 2), ElementsAre(2, 7));
  });
}

TEST(MaskRegister, CopyTakesACountForEachRepeat) {
  on_core([](Ub& ub) {
    const auto z = ub.filled<float>(160, -1);
    SetMaskCount();
    Copy(z, ub.with(counting<float>(200)), 70, 2, {1, 1, 10, 12});
    SetMaskNorm();
    EXPECT_THAT(values_of(z[69], 2), ElementsAre(69, -1));
    EXPECT_THAT(values_of(z[149], 2), ElementsAre(96 + 69, -1));
  });
}

TEST(Cast, RoundsByItsMode) {
  on_core([](Ub& ub) {
    const auto rounded = [&](RoundMode mode) {
      const auto result = ub.filled<int32_t>(6);
      const auto whole = ub.filled<float>(4);
      const auto x = ub.with<float>({1.5F, 2.5F, -1.5F, -0.25F, 1e20F, NAN});
      Cast(result, x, mode, 6);
      Cast(whole, x, mode, 4);
      EXPECT_EQ(floats_of(result, 4), floats_of(whole));
      return values_of(result);
    };
    EXPECT_THAT(rounded(RoundMode::CAST_RINT), ElementsAre(2, 2, -2, 0, INT32_MAX, 0));
    EXPECT_THAT(rounded(RoundMode::CAST_FLOOR), ElementsAre(1, 2, -2, -1, INT32_MAX, 0));
    EXPECT_THAT(rounded(RoundMode::CAST_CEIL), ElementsAre(2, 3, -1, 0, INT32_MAX, 0));
    EXPECT_THAT(rounded(RoundMode::CAST_ROUND), ElementsAre(2, 3, -2, 0, INT32_MAX, 0));
    EXPECT_THAT(rounded(RoundMode::CAST_TRUNC), ElementsAre(1, 2, -1, 0, INT32_MAX, 0));

    const auto narrow = ub.filled<half>(1);
    Cast(narrow, ub.with<float>({0.5F + 0x1p-13F}), RoundMode::CAST_ODD, 1);
    EXPECT_EQ(narrow.GetValue(0), 0.5F + 0x1p-11F);
    EXPECT_EQ((Cast<float, int32_t, RoundMode::CAST_FLOOR>(-0.5F)), -1);
  });
}

TEST(Cast, TakesItsLanesFromTheWiderType) {
  on_core([](Ub& ub) {
    const auto wide = ub.filled<float>(128, -1);
    Cast(wide, ub.with(counting<half>(128)), RoundMode::CAST_NONE, 32, 2, {1, 1, 8, 4});
    EXPECT_THAT(values_of(wide[63], 3), ElementsAre(-1, 64, 65));
  });
}

TEST(Cast, PacksInt4AndScalesInt32) {
  on_core([](Ub& ub) {
    const auto packed = ub.filled<uint8_t>(2);
    const auto x = ub.with<half>({1, -2, 100, -100});
    Cast(packed.ReinterpretCast<int4b_t>(), x, RoundMode::CAST_RINT, 4);
    EXPECT_THAT(values_of(packed), ElementsAre(0xE1, 0x87));
    Cast(x, packed.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 4);
    EXPECT_THAT(floats_of(x), ElementsAre(1, -2, 7, -8));

    const auto sums = ub.with<int32_t>({100000, -8});
    SetDeqScale(0.25);
    Cast(x, sums, RoundMode::CAST_NONE, 2);
    EXPECT_THAT(floats_of(x, 2), ElementsAre(24992, -2));
    AddDeqRelu(x, sums, sums, 2);
    EXPECT_THAT(floats_of(x, 2), ElementsAre(49984, 0));
  });
}

TEST(Cast, FollowsFusedArithmetic) {
  on_core([](Ub& ub) {
    const auto x = ub.with<half>({100, -3});
    const auto bytes = ub.filled<int8_t>(2);
    AddReluCast(bytes, x, x, 2);
    EXPECT_THAT(values_of(bytes), ElementsAre(127, 0));
    MulCast(bytes, x, x, 2);
    EXPECT_THAT(values_of(bytes), ElementsAre(127, 9));
    const auto sums = ub.filled<float>(2, 0.125F);
    MulAddDst(sums, x, x, 2);
    EXPECT_THAT(values_of(sums), ElementsAre(10000.125, 9.125));
  });
}

TEST(Select, ConsumesBitsByItsMode) {
  on_core([](Ub& ub) {
    const auto x = ub.with(counting<float>(128));
    const auto y = ub.filled<float>(128, -1);
    const auto z = ub.filled<float>(128);
    const auto bits = ub.filled<uint8_t>(32);
    CompareScalar(bits, x, 62, CMPMODE::GE, 128);
    Select(z, bits, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, 128);
    EXPECT_THAT(values_of(z[61], 5), ElementsAre(-1, 62, 63, 64, 65));
    Select(z, bits, x, y, SELMODE::VSEL_CMPMASK_SPR, 128);
    EXPECT_THAT(values_of(z[61], 5), ElementsAre(-1, 62, 63, -1, -1));
    Select(z, bits, x, 9, SELMODE::VSEL_TENSOR_SCALAR_MODE, 63, 2, {});
    EXPECT_THAT(values_of(z[61], 5), ElementsAre(9, 62, 63, 64, 65));
  });
}

TEST(Select, WorksThroughTheCompareRegister) {
  on_core([](Ub& ub) {
    const auto x = ub.with(counting<float>(64));
    const auto y = ub.filled<float>(64, 2);
    const auto z = ub.filled<float>(64);
    const auto bits = ub.filled<uint8_t>(128);
    Compare(x, y, CMPMODE::LT, 64, {});
    GetCmpMask(bits);
    EXPECT_THAT(values_of(bits, 2), ElementsAre(0b11, 0));
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(z, x, y, 1, {});
    EXPECT_THAT(values_of(z, 4), ElementsAre(0, 1, 2, 2));

    SetCmpMask(ub.filled<float>(8, 5));
    Select(z, bits, x, 1, {});
    EXPECT_THAT(values_of(z, 3), ElementsAre(0, 1, 5));
    SetCmpMask(ub.with<uint64_t>({bits.GetPhyAddr(), 0}));
    Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(z, y, x, 1, {});
    EXPECT_THAT(values_of(z, 4), ElementsAre(2, 2, 2, 3));
  });
}

TEST(Compare, ObeysTheMaskOnlyOnArch3002) {
  for (const char* soc : {"Ascend910B1", "Ascend310B1"}) {
    on_core(
        [&](Ub& ub) {
          const auto x = ub.filled<half>(128);
          const auto bits = ub.filled<uint8_t>(16);
          Compare(bits, x, x, CMPMODE::EQ, 3, 1, {});
          EXPECT_THAT(values_of(bits[1]), Each(soc[6] == '9' ? 0xFF : 0));
          EXPECT_EQ(bits.GetValue(0), soc[6] == '9' ? 0xFF : 0b111);
        },
        soc);
  }
}

TEST(Scalar, CountsBitsAndRoundsSizes) {
  EXPECT_EQ(CountLeadingZero(0x0100000000000020), 7);
  EXPECT_EQ(CountBitsCntSameAsSignBit(0x0100000000000020), 6);
  EXPECT_EQ(GetSFFValue<1>(0x100), 8);
  EXPECT_EQ(GetSFFValue<0>(UINT64_MAX), -1);
  EXPECT_EQ(GetBitCount<0>(0b111), 61);
  EXPECT_EQ(AlignUp(33, 32), 64U);
}

}  // namespace
}  // namespace belay::test
