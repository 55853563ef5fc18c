#include "library/kernel/elementary.h"

#include <cmath>
#include <numbers>

#include "numeric/series.h"

namespace belay::library::elementary {
namespace {

using std::numbers::pi;

// The even and the odd terms are summed side by side, which halves the latency.
template <size_t Terms>
double evaluate(const std::array<double, Terms>& coefficients, double x) {
  static_assert(Terms % 2 == 0);
  const double square = x * x;
  double even = 0;
  double odd = 0;
  for (size_t n = Terms; n > 0; n -= 2) {
    even = even * square + coefficients[n - 2];
    odd = odd * square + coefficients[n - 1];
  }
  return even + x * odd;
}

// For |x| up to pi/2.
double small_sine(double x) { return x * evaluate(numeric::kSineSeries, x * x); }

// Where the asymptotic series of the gamma functions are good to the last place.
constexpr double kAsymptotic = 15;

}  // namespace

double expm1(double x) { return std::abs(x) < 1e-3 ? x * (1 + x * (0.5 + x * (1.0 / 6 + x / 24))) : exp(x) - 1; }

double log(double x) {
  if (!(x > 0 && x < kInfinity)) return x == 0 ? -kInfinity : x > 0 ? x : kNan;
  const auto bits = std::bit_cast<int64_t>(x);
  const int64_t exponent = (bits - std::bit_cast<int64_t>(std::numbers::sqrt2 / 2)) >> 52;
  const auto near_one = std::bit_cast<double>(bits - exponent * (int64_t{1} << 52));
  const double ratio = (near_one - 1) / (near_one + 1);
  return static_cast<double>(exponent) * std::numbers::ln2 + 2 * ratio * evaluate(numeric::kOddInverses, ratio * ratio);
}

double log1p(double x) { return std::abs(x) < 1e-3 ? x * (1 - x * (0.5 - x * (1.0 / 3 - x / 4))) : log(1 + x); }

double pow(double base, double exponent) {
  if (exponent == 0 || base == 1 || (base == -1 && std::isinf(exponent))) return 1;
  const bool is_whole = std::floor(exponent) == exponent;
  if (base < 0 && std::isfinite(base) && !is_whole) return kNan;
  if (exponent == 2) return base * base;
  const bool is_odd = is_whole && std::floor(exponent / 2) != exponent / 2;
  const double size = exp(exponent * log(std::abs(base)));
  return is_odd && std::signbit(base) ? -size : size;
}

double lgamma(double x) {
  if (!std::isfinite(x)) return std::abs(x);
  if (x == 1 || x == 2) return 0;
  if (x <= 0) return log(pi / std::abs(small_sine(pi * (x - std::nearbyint(x))))) - lgamma(1 - x);
  double product = 1;
  while (x < kAsymptotic) product *= x++;
  constexpr std::array kStirling{1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360};
  return (x - 0.5) * log(x) - x + 0.9189385332046728 + evaluate(kStirling, 1 / (x * x)) / x - log(product);
}

double digamma(double x) {
  if (x == 0) return std::copysign(kInfinity, -x);
  if (x < 0) {
    const double rest = x - std::nearbyint(x);
    if (!(rest > 0 || rest < 0)) return kNan;
    return digamma(1 - x) - pi * small_sine(pi * (0.5 - std::abs(rest))) / small_sine(pi * rest);
  }
  double steps = 0;
  while (x < kAsymptotic) steps += 1 / x++;
  constexpr std::array kBernoulli{1.0 / 12, -1.0 / 120, 1.0 / 252, -1.0 / 240, 1.0 / 132, -691.0 / 32760};
  return log(x) - 0.5 / x - evaluate(kBernoulli, 1 / (x * x)) / (x * x) - steps;
}

}  // namespace belay::library::elementary
