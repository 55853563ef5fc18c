// Every SIMD target that this processor has, against plain scalar C++.
#include "numeric/numeric.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>

#include "numeric/fused.h"
#include "numeric/plain.h"
#include "numeric/replace.h"
#include "support/estimates.h"

namespace belay::numeric {
namespace {

using enum DataType;
using enum Operation;

constexpr size_t kCount = 4099;  // leaves a tail on every target

class OnTarget : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(All, OnTarget, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

// Every pair of the special values, then any bits, ordinary numbers and ties in turn.
std::vector<float> floats(bool second) {
  const float special[] = {0.0F, -0.0F, 1,     -1,      0.5F,     -2.5F,  INFINITY, -INFINITY,
                           NAN,  65504, 65520, 0x1p31F, -0x1p31F, 1e-40F, 3e38F,    0x1p-25F};
  std::mt19937 random(second ? 2 : 1);
  std::vector<float> values;
  for (size_t i = 0; i < kCount; ++i) {
    const auto bits = static_cast<uint32_t>(random());
    const auto whole = static_cast<float>(static_cast<int32_t>(bits) >> 12);
    values.push_back(i < 256      ? special[second ? i / 16 : i % 16]
                     : i % 3 == 0 ? std::bit_cast<float>(bits)
                     : i % 3 == 1 ? whole / 5000
                                  : whole / 2);
  }
  return values;
}

template <typename T>
std::vector<T> integers(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<T> values(kCount);
  for (T& value : values) value = static_cast<T>(random() % 4 == 0 ? random() % 3 : random());
  return values;
}

uint32_t canonical_bits(float value) { return std::isnan(value) ? 0x7FC00000 : std::bit_cast<uint32_t>(value); }

float greatest(float a, float b) {
  return std::isnan(a) || std::isnan(b) ? NAN : a == b ? (std::signbit(a) ? b : a) : std::max(a, b);
}

TEST_P(OnTarget, TheFusedTanhHasTheBitsOfItsSteps) {
  const auto x = floats(false);
  std::vector<float> grown(kCount);
  for (size_t i = 0; i < kCount; ++i) grown[i] = 2 * std::min(x[i], 44.0F);
  apply(kExp, kFloat32, grown.data(), grown.data(), grown.data(), kCount);
  std::vector<float> y(kCount);
  tanh_quotient(kFloat32, y.data(), x.data(), kCount);
  for (size_t i = 0; i < kCount; ++i)
    ASSERT_EQ(std::bit_cast<uint32_t>(y[i]), canonical_bits((grown[i] - 1) / (grown[i] + 1))) << x[i];

  std::vector<uint16_t> halves(kCount);
  std::vector<uint16_t> wanted(kCount);
  convert(kFloat16, halves.data(), kFloat32, x.data(), kCount);
  convert(kFloat32, y.data(), kFloat16, halves.data(), kCount);
  tanh_quotient(kFloat32, y.data(), y.data(), kCount);
  convert(kFloat16, wanted.data(), kFloat32, y.data(), kCount);
  tanh_quotient(kFloat16, halves.data(), halves.data(), kCount);
  EXPECT_EQ(halves, wanted);
}

TEST_P(OnTarget, FloatArithmeticIsBitExact) {
  const std::pair<Operation, std::function<float(float, float)>> cases[] = {
      {kAdd, std::plus<>()},
      {kSub, std::minus<>()},
      {kMul, std::multiplies<>()},
      {kDiv, std::divides<>()},
      {kMax, greatest},
      {kMin, [](float a, float b) { return -greatest(-a, -b); }},
      {kAbs, [](float a, float) { return std::fabs(a); }},
      {kRelu, [](float a, float) { return greatest(a, 0); }},
      {kLeakyRelu, [](float a, float b) { return std::signbit(a) ? a * b : a; }},
      {kSqrt, [](float a, float) { return std::sqrt(a); }},
      {kRsqrt, [](float a, float) { return 1 / std::sqrt(a); }},
      {kReciprocal, [](float a, float) { return 1 / a; }},
      {kRsqrtEstimate, [](float a, float) { return test::estimated_rsqrt(a); }},
      {kReciprocalEstimate, [](float a, float) { return test::estimated_reciprocal(a); }},
  };
  const auto a = floats(false);
  const auto b = floats(true);
  for (const auto& [operation, reference] : cases) {
    std::vector<float> result(kCount + 1, 7);
    apply(operation, kFloat32, result.data(), a.data(), b.data(), kCount);
    for (size_t i = 0; i < kCount; ++i) {
      ASSERT_EQ(std::bit_cast<uint32_t>(result[i]), canonical_bits(reference(a[i], b[i])))
          << static_cast<int>(operation) << ": " << a[i] << ", " << b[i];
    }
    EXPECT_EQ(result.back(), 7);
  }
}

TEST_P(OnTarget, HalvesAndScalarsGiveWhatArraysOfFloatsGive) {
  const std::vector<uint16_t> a = integers<uint16_t>(1);
  const std::vector<uint16_t> b = integers<uint16_t>(2);
  std::vector<float> wide_a(kCount);
  std::vector<float> wide_b(kCount);
  convert_exact(kFloat32, wide_a.data(), kFloat16, a.data(), kCount, Rounding::kNearestEven);
  convert_exact(kFloat32, wide_b.data(), kFloat16, b.data(), kCount, Rounding::kNearestEven);
  for (const Operation operation : {kAdd, kSub, kMul, kDiv, kMax, kMin, kAbs, kRelu, kLeakyRelu, kSqrt, kRsqrt,
                                    kReciprocal, kRsqrtEstimate, kReciprocalEstimate, kExp, kLn}) {
    std::vector<float> wide(kCount);
    std::vector<uint16_t> expected(kCount);
    std::vector<uint16_t> result(kCount);
    apply(operation, kFloat32, wide.data(), wide_a.data(), wide_b.data(), kCount);
    convert_exact(kFloat16, expected.data(), kFloat32, wide.data(), kCount, Rounding::kNearestEven);
    apply(operation, kFloat16, result.data(), a.data(), b.data(), kCount);
    ASSERT_EQ(result, expected) << static_cast<int>(operation);
  }
  constexpr uint64_t kScalar = 0x40123C45;
  for (const DataType type : {kFloat16, kFloat32, kInt16, kUint32}) {
    const size_t count = kCount / 2 - 4;
    std::vector<uint16_t> repeated(kCount);
    std::vector<uint16_t> expected(kCount);
    std::vector<uint16_t> result(kCount);
    fill(size_bytes(type), repeated.data(), kScalar, count);
    apply(kSub, type, expected.data(), a.data(), repeated.data(), count);
    apply_scalar(kSub, type, result.data(), a.data(), kScalar, count);
    ASSERT_EQ(result, expected) << name_of(type);
  }
}

TEST_P(OnTarget, EstimatesAreArmsAtBothEndsOfEachEntry) {
  std::vector<float> x;
  for (const uint32_t exponent : {0, 1, 2, 125, 126, 127, 128, 252, 253, 254}) {
    for (uint32_t entry = 0; entry < 256; ++entry) {
      for (const uint32_t rest : {0, 0x7FFF}) x.push_back(std::bit_cast<float>(exponent << 23 | entry << 15 | rest));
    }
  }
  std::vector<float> inverses(x.size());
  std::vector<float> roots(x.size());
  apply(kReciprocalEstimate, kFloat32, inverses.data(), x.data(), x.data(), x.size());
  apply(kRsqrtEstimate, kFloat32, roots.data(), x.data(), x.data(), x.size());
  for (size_t i = 0; i < x.size(); ++i) {
    ASSERT_EQ(inverses[i], test::estimated_reciprocal(x[i])) << x[i];
    ASSERT_EQ(roots[i], test::estimated_rsqrt(x[i])) << x[i];
  }
}

TEST_P(OnTarget, SaturatesFlushesAndFindsValuesOutsideADomain) {
  const std::vector<float> x = floats(false);
  std::vector<float> held = x;
  std::vector<float> flushed(kCount);
  saturate(kFloat16, kFloat32, held.data(), kCount);
  apply_scalar(kFlush, kFloat32, flushed.data(), x.data(), std::bit_cast<uint32_t>(0x1p-126F), kCount);
  const isa::Domain domain{"", -100, 65504, 0.75F};
  size_t next_outside = 0;
  for (size_t i = 0; i < kCount; ++i) {
    ASSERT_EQ(canonical_bits(held[i]), canonical_bits(std::isnan(x[i]) ? 0 : std::clamp(x[i], -65504.0F, 65504.0F)));
    ASSERT_EQ(canonical_bits(flushed[i]), canonical_bits(std::fabs(x[i]) < 0x1p-126F ? x[i] * 0 : x[i]));
    if (x[i] >= -100 && x[i] <= 65504 && std::fabs(x[i]) >= 0.75F) continue;
    ASSERT_EQ(next_outside + find_outside(domain, kFloat32, &x[next_outside], kCount - next_outside), i);
    next_outside = i + 1;
  }
  const std::vector<float> ones(19, 1);
  EXPECT_EQ(find_outside(domain, kFloat32, ones.data(), ones.size()), ones.size());
}

TEST_P(OnTarget, MultipliesAndAddsWithOneRounding) {
  const auto a = floats(false);
  const auto b = floats(true);
  std::vector<float> result(a.rbegin(), a.rend());
  multiply_add(kFloat32, result.data(), a.data(), b.data(), result.data(), kCount);
  for (size_t i = 0; i < kCount; ++i)
    ASSERT_EQ(std::bit_cast<uint32_t>(result[i]), canonical_bits(std::fma(a[i], b[i], a[kCount - 1 - i]))) << i;

  std::vector<float> halves[3];
  for (int side = 0; side < 3; ++side) {
    halves[side].resize(kCount);
    convert(kFloat32, halves[side].data(), kFloat16, integers<uint16_t>(side).data(), kCount);
  }
  // The product is a tie between two halves, and the addend is too small for a float to keep.
  std::tie(halves[0][0], halves[1][0], halves[2][0]) = std::tuple(3.0F, 683.0F, 0x1p-24F);
  multiply_add(kFloat16, result.data(), halves[0].data(), halves[1].data(), halves[2].data(), kCount);
  EXPECT_EQ(as_stored(kFloat16, result[0]), 2050);
  for (size_t i = 0; i < kCount; ++i) {
    const double exact = double{halves[0][i]} * halves[1][i] + halves[2][i];
    ASSERT_EQ(fp::HalfFormat::encode(result[i], Rounding::kNearestEven),
              fp::HalfFormat::encode(exact, Rounding::kNearestEven))
        << i;
  }
}

TEST_P(OnTarget, AddsGroupsAsTrees) {
  const std::vector<float> values = floats(false);
  for (const DataType type : {kFloat32, kFloat16}) {
    std::vector<float> expected(values.begin(), values.begin() + 31 * 128);
    for (size_t group = 2; group <= 128; group *= 2) {
      std::vector<float> pairs = expected;
      add_pairs(type, pairs.data(), pairs.data(), pairs.size() / 2);
      for (size_t i = 0; i < expected.size() / 2; ++i)
        expected[i] = static_cast<float>(as_stored(type, expected[2 * i] + expected[2 * i + 1]));
      expected.resize(expected.size() / 2);
      std::vector<float> sums = values;
      add_in_groups(type, sums.data(), sums.data(), expected.size() * group, group);
      for (size_t i = 0; i < expected.size(); ++i) {
        ASSERT_EQ(std::bit_cast<uint32_t>(sums[i]), canonical_bits(expected[i])) << group << ": " << i;
        ASSERT_EQ(std::bit_cast<uint32_t>(pairs[i]), canonical_bits(expected[i])) << group << ": " << i;
      }
    }
  }
}

TEST_P(OnTarget, FindsTheFirstNanOrTheFirstExtreme) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const float choices[] = {0.0F, -0.0F, 1, -1, -INFINITY, INFINITY};
    const size_t kinds = 1 + random() % std::size(choices);
    std::vector<float> values(1 + random() % 70);
    for (float& value : values) value = random() % 200 == 0 ? NAN : choices[random() % kinds];
    const auto nan = std::ranges::find_if(values, [](float value) { return std::isnan(value); });
    for (const bool greatest : {true, false}) {
      const auto best = greatest ? std::ranges::max_element(values) : std::ranges::min_element(values);
      ASSERT_EQ(find_extreme(greatest, values.data(), values.size()),
                (nan != values.end() ? nan : best) - values.begin());
    }
  }
}

TEST_P(OnTarget, NarrowsInEveryModeAroundEachTie) {
  for (const DataType to : {kFloat16, kBfloat16}) {
    std::vector<float> values;
    const auto add_around = [&](uint16_t bits) {
      const uint16_t neighbours[] = {bits, static_cast<uint16_t>(bits + 1)};
      const auto low = static_cast<float>(load_value(to, neighbours, 0));
      const auto tie = static_cast<float>((low + load_value(to, neighbours, 1)) / 2);
      for (const float value : {low, tie})
        values.insert(values.end(), {value, -value, std::nextafter(value, 0.0F), -std::nextafter(value, INFINITY)});
    };
    for (uint16_t bits = 0; bits < 0x7FFF; bits += bits % 128 == 2 ? 124 : 1) add_around(bits);
    values.insert(values.end(), {65519, 65520, -65521, 0x1.FEFFFEp127F, 0x1.FFp127F, -0x1.FF0002p127F});
    for (const Rounding rounding : {Rounding::kNearestEven, Rounding::kDown, Rounding::kUp, Rounding::kNearestAway,
                                    Rounding::kTowardZero, Rounding::kOdd}) {
      std::vector<uint16_t> fast(values.size());
      std::vector<uint16_t> exact(values.size());
      convert(to, fast.data(), kFloat32, values.data(), values.size(), rounding);
      convert_exact(to, exact.data(), kFloat32, values.data(), values.size(), rounding);
      for (size_t i = 0; i < values.size(); ++i)
        ASSERT_EQ(fast[i], exact[i]) << values[i] << " in mode " << static_cast<int>(rounding);
    }
  }
}

TEST_P(OnTarget, ExpAndLnAreWithinOneUnitAndTheSameOnEveryTarget) {
  std::vector<float> x;
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 20011)
    x.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  x.insert(x.end(), {INFINITY, -INFINITY, -0.0F, 1, 88.72283F, 88.72284F, -103.9F});
  for (const Operation operation : {kExp, kLn}) {
    std::vector<float> result(x.size());
    hwy::SetSupportedTargetsForTest(GetParam());
    apply(operation, kFloat32, result.data(), x.data(), x.data(), x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      const auto exact = static_cast<float>(operation == kExp ? std::exp(double{x[i]}) : std::log(double{x[i]}));
      ASSERT_LE(std::abs(int64_t{canonical_bits(result[i])} - canonical_bits(exact)), std::isfinite(exact) ? 1 : 0)
          << x[i];
    }
    std::vector<float> best(x.size());
    hwy::SetSupportedTargetsForTest(0);
    apply(operation, kFloat32, best.data(), x.data(), x.data(), x.size());
    EXPECT_EQ(std::memcmp(best.data(), result.data(), x.size() * sizeof(float)), 0);
  }
}

template <typename T>
void check_integers(DataType type) {
  constexpr int kBits = 8 * sizeof(T);
  const auto a = integers<T>(1);
  const auto check = [&](Operation operation, const std::vector<T>& b,
                         const std::function<int64_t(int64_t, int64_t)>& reference) {
    std::vector<T> result(kCount);
    apply(operation, type, result.data(), a.data(), b.data(), kCount);
    for (size_t i = 0; i < kCount; ++i)
      ASSERT_EQ(result[i], static_cast<T>(reference(a[i], b[i])))
          << static_cast<int>(operation) << ": " << a[i] << ", " << b[i];
  };
  const auto b = integers<T>(2);
  check(kAdd, b, std::plus<>());
  check(kSub, b, std::minus<>());
  check(kMul, b, [](uint64_t x, uint64_t y) { return x * y; });
  check(kMax, b, [](int64_t x, int64_t y) { return std::max(x, y); });
  check(kMin, b, [](int64_t x, int64_t y) { return std::min(x, y); });
  check(kRelu, b, [](int64_t x, int64_t) { return std::max<int64_t>(x, 0); });
  check(kAnd, b, std::bit_and<>());
  check(kOr, b, std::bit_or<>());
  check(kXor, b, std::bit_xor<>());
  check(kNot, b, [](int64_t x, int64_t) { return ~x; });
  if (std::is_signed_v<T>) check(kAbs, b, [](int64_t x, int64_t) { return std::abs(x); });
  for (const int distance : {0, 1, 5, kBits - 1, kBits}) {
    const std::vector<T> by(kCount, static_cast<T>(distance));
    const int64_t sign = std::numeric_limits<T>::min();
    check(kShiftLeft, by, [&](int64_t x, int64_t n) { return (x << n & ~sign) | (x & sign); });
    check(kShiftRight, by, [](int64_t x, int64_t n) { return x >> n; });
    check(kShiftRightRounded, by,
          [](int64_t x, int64_t n) { return (x + (std::is_signed_v<T> ? int64_t{1} << n >> 1 : 0)) >> n; });
  }
}

TEST_P(OnTarget, IntegerArithmeticWraps) {
  check_integers<int16_t>(kInt16);
  check_integers<uint16_t>(kUint16);
  check_integers<int32_t>(kInt32);
  check_integers<uint32_t>(kUint32);
}

template <typename T>
T shifted_left(DataType type, T value, T distance) {
  apply(kShiftLeft, type, &value, &value, &distance, 1);
  return value;
}

TEST(Shifts, KeepTheSignOfTheNarrowestAndWidestIntegers) {
  EXPECT_EQ(shifted_left<int8_t>(kInt8, 0x41, 1), 2);
  EXPECT_EQ(shifted_left<int8_t>(kInt8, -127, 1), -126);
  EXPECT_EQ(shifted_left<uint8_t>(kUint8, 0x41, 1), 0x82);
  EXPECT_EQ(shifted_left<int64_t>(kInt64, 3, 62), int64_t{1} << 62);
  EXPECT_EQ(shifted_left<int64_t>(kInt64, INT64_MIN + 1, 1), INT64_MIN + 2);
  EXPECT_EQ(shifted_left<uint64_t>(kUint64, 3, 62), uint64_t{3} << 62);
}

TEST_P(OnTarget, ConversionsEqualTheScalarPath) {
  const std::vector<float> singles = floats(false);
  std::vector<uint16_t> patterns(1 << 16);
  for (size_t i = 0; i < patterns.size(); ++i) patterns[i] = static_cast<uint16_t>(i * 40503);  // each once
  for (const DataType from : {kFloat32, kFloat16, kBfloat16, kInt8, kUint8, kInt16, kInt32}) {
    for (const DataType to : {kFloat32, kFloat16, kBfloat16, kInt8, kUint8, kInt16, kInt32}) {
      for (const Rounding rounding :
           {Rounding::kNearestEven, Rounding::kDown, Rounding::kUp, Rounding::kNearestAway, Rounding::kTowardZero}) {
        const void* src = from == kFloat32 ? static_cast<const void*>(singles.data()) : patterns.data();
        const size_t count = size_bits(from) == 16 && rounding == Rounding::kNearestEven ? patterns.size() : kCount;
        std::vector<uint8_t> fast(size_bytes(to, count));
        std::vector<uint8_t> exact(fast.size());
        convert(to, fast.data(), from, src, count, rounding);
        convert_exact(to, exact.data(), from, src, count, rounding);
        ASSERT_TRUE(fast == exact) << name_of(from) << " to " << name_of(to) << " in mode "
                                   << static_cast<int>(rounding);
      }
    }
  }
}

TEST_P(OnTarget, RoundsToWholeNumbers) {
  const std::pair<Rounding, float (*)(float)> cases[] = {{Rounding::kNearestEven, nearbyintf},
                                                         {Rounding::kDown, floorf},
                                                         {Rounding::kUp, ceilf},
                                                         {Rounding::kNearestAway, roundf},
                                                         {Rounding::kTowardZero, truncf}};
  const auto x = floats(false);
  for (const auto& [rounding, reference] : cases) {
    std::vector<float> result(kCount);
    round_to_whole(result.data(), x.data(), kCount, rounding);
    for (size_t i = 0; i < kCount; ++i)
      ASSERT_EQ(std::bit_cast<uint32_t>(result[i]), canonical_bits(x[i] == 0 ? 0 : reference(x[i]))) << x[i];
  }
}

template <typename T>
void check_compare_and_select(DataType type, const std::vector<T>& a, const std::vector<T>& b) {
  const std::function<bool(T, T)> references[] = {std::less<>(),       std::greater<>(),       std::equal_to<>(),
                                                  std::less_equal<>(), std::greater_equal<>(), std::not_equal_to<>()};
  for (size_t mode = 0; mode < std::size(references); ++mode) {
    std::vector<uint8_t> bits((kCount + 7) / 8);
    std::vector<T> chosen(kCount);
    compare(static_cast<isa::Comparison>(mode), type, bits.data(), a.data(), b.data(), kCount);
    select(sizeof(T), chosen.data(), bits.data(), a.data(), b.data(), kCount);
    for (size_t i = 0; i < kCount; ++i) {
      ASSERT_EQ((bits[i / 8] >> i % 8 & 1) != 0, references[mode](a[i], b[i])) << mode << ": " << a[i] << ", " << b[i];
      using Bytes = std::array<uint8_t, sizeof(T)>;
      ASSERT_EQ(std::bit_cast<Bytes>(chosen[i]), std::bit_cast<Bytes>(references[mode](a[i], b[i]) ? a[i] : b[i]));
    }
  }
}

TEST_P(OnTarget, ComparesAndSelects) {
  check_compare_and_select(kFloat32, floats(false), floats(true));
  check_compare_and_select(kInt16, integers<int16_t>(1), integers<int16_t>(2));
  check_compare_and_select(kUint16, integers<uint16_t>(1), integers<uint16_t>(2));
  check_compare_and_select(kInt32, integers<int32_t>(1), integers<int32_t>(2));
  check_compare_and_select(kUint32, integers<uint32_t>(1), integers<uint32_t>(2));
}

TEST_P(OnTarget, ReplacesOneValue) {
  std::vector<uint16_t> values = integers<uint16_t>(1);
  values.back() = values[kCount - 2] = 1;
  std::vector<uint16_t> expected = values;
  std::replace(expected.begin() + 1, expected.end() - 1, 1, 7);
  replace(std::span(values).subspan(1, kCount - 2), 1, 7);
  EXPECT_EQ(values, expected);
}

TEST_P(OnTarget, FillsExactlyItsLanes) {
  for (const size_t lane_bytes : {1, 2, 4, 8}) {
    std::vector<uint8_t> bytes(37 * lane_bytes + 1);
    fill(lane_bytes, bytes.data(), 0x0807060504030201, 37);
    for (size_t i = 0; i + 1 < bytes.size(); ++i) ASSERT_EQ(bytes[i], i % lane_bytes + 1);
    EXPECT_EQ(bytes.back(), 0);
  }
}

TEST(ConvertExact, RoundsA64BitIntegerOnce) {
  const int64_t just_above_a_tie = (int64_t{1} << 60) + (int64_t{1} << 36) + 1;
  float result = 0;
  convert(kFloat32, &result, kInt64, &just_above_a_tie, 1);
  EXPECT_EQ(result, 0x1.000002p60F);
}

}  // namespace
}  // namespace belay::numeric
