// The error bounds that docs/reference/high-level-api.md states, against references in long double.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "support/device.h"

namespace belay::test {

using Real = long double;
using Reals = std::vector<Real>;

constexpr const char* k950 = "Ascend950PR_9599";

// Whether `value` is within one unit in the last place of T, plus `slack`, of `exact`.
template <typename T>
bool is_within_bound(T value, Real exact, Real slack = 0) {
  const Real got = static_cast<float>(value);
  const Real nearest = static_cast<float>(static_cast<T>(static_cast<double>(exact)));
  if (std::isnan(exact) || std::isinf(nearest)) return std::isnan(exact) ? std::isnan(got) : got == nearest;
  constexpr bool kIsHalf = std::is_same_v<T, half>;
  const int exponent = std::max(exact == 0 ? INT_MIN : std::ilogb(exact), kIsHalf ? -14 : -126);
  return std::abs(got - exact) <= std::ldexp(1.0L, exponent - (kIsHalf ? 10 : 23)) + slack;
}

// Beside the rounding of the result, a tree and the steps around it round at most 16 times in float. Each time is off
// by at most 2^-24 of the result, or of `terms`: the size of the terms that may cancel.
//
// Compares rows of `columns` results that lie `pitch` apart.
template <typename T>
void expect_within_bound(const AscendC::LocalTensor<T>& tensor, const Reals& exact, Real terms = 0, size_t columns = 1,
                         size_t pitch = 1) {
  const auto values = values_of(tensor);
  for (size_t i = 0; i < exact.size(); ++i) {
    const T value = values.at(i / columns * pitch + i % columns);
    ASSERT_TRUE(is_within_bound(value, exact[i], 16 * 0x1p-24L * (std::abs(exact[i]) + terms)))
        << "element " << i << " is " << static_cast<float>(value) << ", not " << exact[i];
  }
}

template <typename T>
std::vector<T> uniform(size_t count, unsigned seed, float low = -4, float high = 4) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> distribution(low, high);
  std::vector<T> values(count);
  for (T& value : values) value = distribution(random);
  return values;
}

// `count` values, `step` apart.
template <typename T>
Reals reals_of(const std::vector<T>& values, size_t first, size_t count, size_t step = 1) {
  Reals reals(count);
  for (size_t i = 0; i < count; ++i) reals[i] = static_cast<float>(values.at(first + i * step));
  return reals;
}

}  // namespace belay::test
