// The vector unit's types on the 310P and the 950.
#include "library/bounds.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

template <typename T>
void check_integers() {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> a{Limits::max(), Limits::min(), 7, static_cast<T>(-9), 0, 1, 100, 3};
  const std::vector<T> b{1, 2, 7, 4, 5, static_cast<T>(-1), 7, 3};
  on_core(
      [&](Ub& ub) {
        const auto x = ub.with(a);
        const auto y = ub.with(b);
        const auto z = ub.filled<T>(8);
        const auto expect = [&](auto function) {
          for (size_t i = 0; i < a.size(); ++i) EXPECT_EQ(values_of(z)[i], static_cast<T>(function(a[i], b[i]))) << i;
        };
        Add(z, x, y, 8);
        expect([](uint64_t p, uint64_t q) { return p + q; });
        Max(z, x, y, 8);
        expect([](T p, T q) { return std::max(p, q); });
        And(z, x, y, 8);
        expect(std::bit_and());
        ShiftRight(z, x, 2, 8);
        expect([](T p, T /*q*/) { return p >> 2; });
        if (sizeof(T) == 1) return;
        Mul(z, x, y, 8);
        expect([](uint64_t p, uint64_t q) { return p * q; });
        Div(z, x, y, 8);
        expect(std::divides());
      },
      k950);
}

TEST(Arch3510, ComputesInEveryIntegerType) {
  check_integers<int8_t>();
  check_integers<uint8_t>();
  check_integers<int32_t>();
  check_integers<int64_t>();
  check_integers<uint64_t>();
}

TEST(Arch3510, NegatesEverySignedType) {
  on_core(
      [](Ub& ub) {
        const auto halves = ub.with(counting<half>(16, -1));
        Neg(halves, halves, 3);
        EXPECT_THAT(floats_of(halves, 4), ElementsAre(1, 0, -1, 2));
        EXPECT_TRUE(std::signbit(floats_of(halves)[1]));
        const auto longs = ub.with(std::vector<int64_t>{INT64_MIN, INT64_MAX, -5, 0});
        Neg(longs, longs, 4);
        EXPECT_THAT(values_of(longs), ElementsAre(INT64_MIN, -INT64_MAX, 5, 0));
        const auto bytes = ub.with(counting<int8_t>(32, -128));
        Neg(bytes, bytes, 2);
        EXPECT_THAT(values_of(bytes, 3), ElementsAre(-128, 127, -126));
      },
      k950);
}

constexpr BinaryConfig kScalarFirst{0};

TEST(Arch3510, MulsCastRoundsTiesAwayFromZero) {
  on_core(
      [](Ub& ub) {
        // Halves are 2 apart from 2048 up.
        const auto x = ub.with(std::vector<float>{1024.5F, -1024.5F, 1024.25F, 3, 2, 0, 0, 0});
        const auto z = ub.filled<half>(16);
        MulsCast(z, x, 2.0F, 4);
        EXPECT_THAT(floats_of(z, 5), ElementsAre(2050, -2050, 2048, 6, 0));
        MulsCast<BinaryDefaultType, BinaryDefaultType, kScalarFirst>(z, x[3], x, 5);
        EXPECT_THAT(floats_of(z[3], 2), ElementsAre(9, 6));
      },
      k950);
}

TEST(Complex128, IsCopiedWhole) {
  using Complex = kernel::Complex<double>;
  on_core([](Ub& ub) {
    const auto copy = ub.with(std::vector<Complex>(4, {0, 0}));
    DataCopy(copy, ub.with(std::vector<Complex>(4, {1, 2})), 4);
    EXPECT_EQ(values_of(copy)[3].imag, 2);
  });
}

TEST(Arch3510, ComparesSelectsAndWidensLongIntegers) {
  on_core(
      [](Ub& ub) {
        const auto narrow = ub.filled<int32_t>(32);
        Cast(narrow, ub.with(counting<int8_t>(32, -2)), RoundMode::CAST_NONE, 32);
        const auto x = ub.filled<int64_t>(32);
        Cast(x, narrow, RoundMode::CAST_NONE, 32);
        const auto bits = ub.filled<uint8_t>(32);
        Compares(bits, x, 0, CMPMODE::GE, 32);
        Select(x, bits, x, NumericLimits<int64_t>::Lowest(), SELMODE::VSEL_TENSOR_SCALAR_MODE, 32);
        EXPECT_THAT(values_of(x, 4), ElementsAre(INT64_MIN, INT64_MIN, 0, 1));
      },
      k950);
  EXPECT_EQ(NumericLimits<half>::Max(), 65504.0F);
  EXPECT_EQ(NumericLimits<float>::Min(), std::numeric_limits<float>::min());
  EXPECT_EQ(NumericLimits<uint8_t>::Max(), 255);
}

std::string complaint(const char* soc, const std::function<void(Ub&)>& kernel) {
  Device device(soc);
  device.run([&] {
    Ub ub;
    kernel(ub);
  });
  return device.findings.empty() ? "" : device.findings[0].message;
}

TEST(Architectures, EachHasItsOwnTypes) {
  using testing::HasSubstr;
  const auto add_brains = [](Ub& ub) {
    Add(ub.filled<bfloat16_t>(16), ub.filled<bfloat16_t>(16), ub.filled<bfloat16_t>(16), 16);
  };
  EXPECT_EQ(complaint(k950, add_brains), "");
  EXPECT_THAT(complaint("Ascend910B1", add_brains), HasSubstr("has no Add for bfloat16"));
  const auto shift = [](Ub& ub) { ShiftLeft(ub.filled<int32_t>(8), ub.filled<int32_t>(8), 1, 8); };
  EXPECT_EQ(complaint("Ascend910B1", shift), "");
  EXPECT_THAT(complaint("Ascend310P3", shift), HasSubstr("has no ShiftLeft"));
  EXPECT_THAT(
      complaint("Ascend310P3", [](Ub& ub) { Cast(ub.filled<half>(16), ub.filled<float>(8), RoundMode::CAST_RINT, 8); }),
      HasSubstr("it takes CAST_NONE, CAST_ODD"));
  EXPECT_THAT(complaint(k950, [](Ub& ub) { Reciprocal(ub.filled<int64_t>(8), ub.filled<int64_t>(8, 1), 8); }),
              HasSubstr("in Belay, although the chip has it"));
}

}  // namespace
}  // namespace belay::test
