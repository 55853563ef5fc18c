// The coefficients of power series.
#pragma once

#include <array>
#include <cstddef>

namespace belay::numeric {

// The first is 1, and the n-th is the one before it times ratio(n).
template <size_t Terms, typename Ratio>
constexpr std::array<double, Terms> series(Ratio ratio) {
  std::array<double, Terms> coefficients{1};
  for (size_t n = 1; n < Terms; ++n) coefficients[n] = coefficients[n - 1] * ratio(static_cast<double>(n));
  return coefficients;
}

// Each of these is a series in x * x.
constexpr auto kOddInverses = series<12>([](double n) { return (2 * n - 1) / (2 * n + 1); });  // atanh(x) / x
constexpr auto kSineSeries = series<12>([](double n) { return -1 / (2 * n * (2 * n + 1)); });  // sin(x) / x

}  // namespace belay::numeric
