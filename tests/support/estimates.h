// FRECPE and FRSQRTE in the integer arithmetic of Arm's manual, as a reference.
#pragma once

#include <cmath>

namespace belay::test {

inline float estimated_reciprocal(float x) {
  if (x == 0 || !std::isfinite(x)) return 1 / x;
  int exponent = 0;
  const int entry = static_cast<int>(std::frexp(std::fabs(x), &exponent) * 512);
  const int estimate = ((1 << 19) / (2 * entry + 1) + 1) / 2;
  return std::copysign(std::ldexp(static_cast<float>(estimate), -exponent - 8), x);
}

inline float estimated_rsqrt(float x) {
  if (!(x > 0 && std::isfinite(x))) return 1 / std::sqrt(x);
  int exponent = 0;
  float fraction = std::frexp(x, &exponent);
  if (exponent % 2 != 0) {
    fraction /= 2;
    ++exponent;
  }
  const int entry = static_cast<int>(fraction * 512);
  const int middle = entry < 256 ? 2 * entry + 1 : 2 * (entry | 1);
  int root = 512;
  while (middle * (root + 1) * (root + 1) < 1 << 28) ++root;
  const int estimate = (root + 1) / 2;
  return std::ldexp(static_cast<float>(estimate), -exponent / 2 - 8);
}

}  // namespace belay::test
