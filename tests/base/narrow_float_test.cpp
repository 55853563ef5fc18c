#include "base/narrow_float.h"

#include <gtest/gtest.h>

#include <cmath>

namespace belay::fp {
namespace {

using enum DataType;

constexpr DataType kTypes[] = {kFloat8E4M3, kFloat8E5M2, kHifloat8, kFloat4E2M1, kFloat4E1M2};

TEST(NarrowFloat, HasTheValuesThatItsFieldsSpell) {
  for (const auto& [type, exponent_bits, mantissa_bits, bias] :
       {std::tuple(kFloat8E4M3, 4, 3, 7), {kFloat8E5M2, 5, 2, 15}, {kFloat4E2M1, 2, 1, 1}, {kFloat4E1M2, 1, 2, 1}}) {
    for (int bits = 0; bits < 1 << (exponent_bits + mantissa_bits); ++bits) {
      const int exponent = bits >> mantissa_bits;
      const int mantissa = bits % (1 << mantissa_bits) + (exponent == 0 ? 0 : 1 << mantissa_bits);
      const auto value = static_cast<float>(std::ldexp(mantissa, std::max(exponent, 1) - bias - mantissa_bits));
      if (value > largest_narrow(type)) continue;
      EXPECT_EQ(decode_narrow(type, bits), value) << name_of(type) << " " << bits;
      EXPECT_EQ(decode_narrow(type, bits | 1 << (exponent_bits + mantissa_bits)), -value);
    }
  }
  EXPECT_EQ(largest_narrow(kFloat8E4M3), 448);
  EXPECT_EQ(largest_narrow(kFloat8E5M2), 57344);
  EXPECT_EQ(largest_narrow(kHifloat8), 32768);
  EXPECT_EQ(decode_narrow(kFloat8E8M0, 130), 8);
}

TEST(NarrowFloat, RoundsToTheNearestValueAndKeepsItsOwn) {
  for (const DataType type : kTypes) {
    std::vector<float> values;
    for (int bits = 0; bits < 1 << size_bits(type); ++bits) {
      if (std::isfinite(decode_narrow(type, bits))) values.push_back(decode_narrow(type, bits));
    }
    std::ranges::sort(values);
    for (size_t i = 1; i < values.size(); ++i) {
      const double step = values[i] - values[i - 1];
      EXPECT_EQ(decode_narrow(type, encode_narrow(type, values[i])), values[i]);
      EXPECT_EQ(decode_narrow(type, encode_narrow(type, values[i] - 0.2 * step)), values[i]) << name_of(type);
      EXPECT_EQ(decode_narrow(type, encode_narrow(type, values[i] - 0.8 * step)), values[i - 1]) << name_of(type);
    }
  }
}

TEST(NarrowFloat, OverflowsAsItsTypeCan) {
  EXPECT_TRUE(std::isnan(decode_narrow(kFloat8E4M3, encode_narrow(kFloat8E4M3, 500))));
  EXPECT_EQ(decode_narrow(kFloat8E5M2, encode_narrow(kFloat8E5M2, -1e6)), -INFINITY);
  EXPECT_EQ(decode_narrow(kFloat4E2M1, encode_narrow(kFloat4E2M1, 100)), 6);
}

}  // namespace
}  // namespace belay::fp
