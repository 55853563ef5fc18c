#include "library/kernel/elementary.h"

#include <cmath>
#include <numbers>

namespace belay::library::elementary {
namespace {

using std::numbers::pi;

__extension__ using Wide = unsigned __int128;

// A series whose first coefficient is 1, and whose n-th is the one before it times ratio(n).
template <size_t Terms, typename Ratio>
constexpr std::array<double, Terms> series(Ratio ratio) {
  std::array<double, Terms> coefficients{1};
  for (size_t n = 1; n < Terms; ++n) coefficients[n] = coefficients[n - 1] * ratio(static_cast<double>(n));
  return coefficients;
}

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

constexpr auto kOddInverses = series<12>([](double n) { return (2 * n - 1) / (2 * n + 1); });
constexpr auto kSine = series<12>([](double n) { return -1 / (2 * n * (2 * n + 1)); });
constexpr auto kCosine = series<10>([](double n) { return -1 / (2 * n * (2 * n - 1)); });
constexpr auto kErf = series<40>([](double n) { return 2 / (2 * n + 1); });

// For |x| up to pi/2.
double small_sine(double x) { return x * evaluate(kSine, x * x); }

// sin(x + quarter_turns * pi/2) for x >= 0. A float is m * 2^e, so 128 bits of 2/pi give its place in the turn exactly
// enough, however large it is.
double turned_sine(double x, unsigned quarter_turns) {
  constexpr uint64_t kTwoOverPi[] = {0, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561};
  if (!(x <= std::numeric_limits<float>::max())) return kNan;
  if (x > pi / 4) {
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(x));
    const uint32_t first_bit = (bits >> 23) - 150 + 62;
    const uint64_t* words = &kTwoOverPi[first_bit / 64];
    const uint32_t shift = first_bit % 64;
    const Wide window = (Wide{words[0]} << 64 | words[1]) << shift | (shift == 0 ? 0 : words[2] >> (64 - shift));
    const Wide quarters = window * ((bits & 0x7FFFFF) | 0x800000);
    quarter_turns += static_cast<unsigned>((quarters + (Wide{1} << 125)) >> 126);
    const Wide rest = quarters << 2;
    x = (static_cast<double>(static_cast<int64_t>(rest >> 64)) +
         static_cast<double>(static_cast<int64_t>(static_cast<uint64_t>(rest) >> 1)) * 0x1p-63) *
        (0x1p-64 * pi / 2);
  }
  const double value = quarter_turns % 2 == 0 ? small_sine(x) : evaluate(kCosine, x * x);
  return quarter_turns % 4 < 2 ? value : -value;
}

constexpr double kErfSeriesLimit = 2.5;

double erf_series(double x) { return 2 * std::numbers::inv_sqrtpi * x * exp(-x * x) * evaluate(kErf, x * x); }

double erfc_fraction(double x) {
  if (x > 27) return 0;
  // The continued fraction, as a ratio, so that it takes one division.
  double numerator = x;
  double denominator = 1;
  for (int n = 40; n >= 1; --n) {
    const double next = x * numerator + 0.5 * n * denominator;
    denominator = numerator;
    numerator = next;
  }
  return std::numbers::inv_sqrtpi * exp(-x * x) * denominator / numerator;
}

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
  return static_cast<double>(exponent) * std::numbers::ln2 + 2 * ratio * evaluate(kOddInverses, ratio * ratio);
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

double sin(double x) { return std::signbit(x) ? -turned_sine(-x, 0) : turned_sine(x, 0); }
double cos(double x) { return turned_sine(std::abs(x), 1); }

double atan(double x) {
  using std::numbers::sqrt3;
  const double size = std::abs(x);
  const double below_one = size > 1 ? 1 / size : size;
  const bool turns = below_one > 2 - sqrt3;
  const double small = turns ? (sqrt3 * below_one - 1) / (below_one + sqrt3) : below_one;
  const double angle = (turns ? pi / 6 : 0) + small * evaluate(kOddInverses, -small * small);
  return std::copysign(size > 1 ? pi / 2 - angle : angle, x);
}

double erf(double x) {
  return std::abs(x) < kErfSeriesLimit ? erf_series(x) : std::copysign(1 - erfc_fraction(std::abs(x)), x);
}

double erfc(double x) { return x >= kErfSeriesLimit ? erfc_fraction(x) : 1 - erf(x); }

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
