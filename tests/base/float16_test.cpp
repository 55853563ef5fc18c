#include "belay/abi/float16.h"

#include <gtest/gtest.h>

#include <cmath>

namespace belay::fp {
namespace {

static_assert(std::is_trivial_v<Half> && sizeof(Half) == 2);
static_assert(Half(1.5).bits() == 0x3E00 && static_cast<float>(Bfloat16(-2)) == -2);
static_assert(std::is_same_v<decltype(Half() + Half()), Half> && std::is_same_v<decltype(Half() * 2), float>);

TEST(Float16, DecodesEveryHalfAsTheStandardDefinesIt) {
  for (uint32_t bits = 0; bits < 0x7C00; ++bits) {
    const int exponent = static_cast<int>(bits >> 10);
    const double value = exponent == 0 ? std::ldexp(bits, -24) : std::ldexp(1024 + (bits & 1023), exponent - 25);
    ASSERT_EQ(HalfFormat::decode(bits), value);
    ASSERT_EQ(HalfFormat::decode(bits | 0x8000), -value);
  }
  EXPECT_TRUE(std::isinf(HalfFormat::decode(0x7C00)));
  EXPECT_TRUE(std::isnan(HalfFormat::decode(0x7C01)));
}

// Between each value and the next, every mode must pick the neighbour that its name says.
template <typename F>
void check_rounding_between_all_neighbours() {
  using enum Rounding;
  for (uint32_t low = 0; low + 1 < F::kInfinity; ++low) {
    const double below = F::decode(low);
    const double gap = F::decode(low + 1) - below;
    ASSERT_EQ(F::encode(below, kUp), low);
    ASSERT_EQ(F::encode(below + gap / 4, kNearestEven), low);
    ASSERT_EQ(F::encode(below + gap / 2, kNearestEven), low + (low & 1));
    ASSERT_EQ(F::encode(below + gap / 2, kNearestAway), low + 1);
    ASSERT_EQ(F::encode(below + gap * 0.75, kTowardZero), low);
    ASSERT_EQ(F::encode(below + gap / 4, kUp), low + 1);
    ASSERT_EQ(F::encode(-below - gap / 4, kUp), low | F::kSign);
    ASSERT_EQ(F::encode(-below - gap / 4, kDown), (low + 1) | F::kSign);
    ASSERT_EQ(F::encode(below + gap / 4, kOdd), low | 1);
    for (const double part : {0.0, 0.25, 0.5, 0.75, 1.5, -1e9})
      ASSERT_EQ(F::nearest(below + part * gap), F::encode(below + part * gap));
  }
}

TEST(Float16, RoundsHalfInEveryMode) { check_rounding_between_all_neighbours<HalfFormat>(); }
TEST(Float16, RoundsBfloat16InEveryMode) { check_rounding_between_all_neighbours<BrainFormat>(); }

TEST(Float16, OverflowsAndUnderflowsByTheMode) {
  EXPECT_EQ(HalfFormat::encode(65519.0), 0x7BFFU);
  EXPECT_EQ(HalfFormat::encode(65520.0), 0x7C00U);
  EXPECT_EQ(HalfFormat::encode(1e300, Rounding::kTowardZero), 0x7BFFU);
  EXPECT_EQ(HalfFormat::encode(-1e9, Rounding::kUp), 0xFBFFU);
  for (const double value : {65519.0, 65520.0, -65536.0, 1e300, -0.0, std::nan("")})
    EXPECT_EQ(HalfFormat::nearest(value), HalfFormat::encode(value));
  EXPECT_EQ(HalfFormat::encode(1e-300), 0U);
  EXPECT_EQ(HalfFormat::encode(1e-300, Rounding::kUp), 1U);
}

}  // namespace
}  // namespace belay::fp
