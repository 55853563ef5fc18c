// Elementary and special functions of a float32's value, in double precision. They are built from the operations that
// IEEE 754 fixes, because the C library's own differ between hosts. Their errors, below 1e-11, vanish in the rounding
// to float32; Lgamma's and Digamma's are absolute near their roots. numeric/exact.h has the more common functions.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>

namespace belay::library::elementary {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// 2^(i/32)
constexpr auto kPowersOfTwo = [] {
  std::array<double, 32> powers{};
  for (std::size_t i = 0; i < powers.size(); ++i) {
    for (int term = 24; term >= 1; --term)
      powers[i] = 1 + powers[i] * (std::numbers::ln2 * static_cast<double>(i) / 32) / term;
  }
  return powers;
}();

inline double exp(double x) {
  constexpr double kLimit = 700;
  if (!(x > -kLimit && x < kLimit)) return x > 0 ? kInfinity : x < 0 ? 0 : kNan;
  constexpr double kRounder = 0x1.8p52;
  const double shifted = x * (32 / std::numbers::ln2) + kRounder;
  const auto steps = static_cast<int32_t>(std::bit_cast<uint64_t>(shifted));
  const double r = x - (shifted - kRounder) * (std::numbers::ln2 / 32);
  const double square = r * r;
  const double near_one = (1 + r) + square * ((0.5 + r * (1.0 / 6)) + square * (1.0 / 24 + r * (1.0 / 120)));
  return near_one *
         std::bit_cast<double>(std::bit_cast<int64_t>(kPowersOfTwo[steps & 31]) + (steps >> 5) * (int64_t{1} << 52));
}

double expm1(double x);
double log(double x);
double log1p(double x);
double pow(double base, double exponent);
double lgamma(double x);
double digamma(double x);

}  // namespace belay::library::elementary
