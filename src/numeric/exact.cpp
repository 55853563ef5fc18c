#include "numeric/exact.h"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "numeric/series.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/exact.cpp"
#include <hwy/foreach_target.h>

#include "numeric/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {
namespace {

using std::numbers::pi;
using Doubles = hn::Vec<Tag<double>>;
using WordTag = hn::RebindToUnsigned<Tag<double>>;
__extension__ using Wide = unsigned __int128;

// Adding it leaves the nearest integer in the low bits.
constexpr double kShifter = 0x1.8p52;

constexpr auto kCosineSeries = series<10>([](double n) { return -1 / (2 * n * (2 * n - 1)); });
constexpr auto kExpSeries = series<14>([](double n) { return 1 / n; });
constexpr auto kErfSeries = series<40>([](double n) { return 2 / (2 * n + 1); });

HWY_INLINE Doubles all(double value) { return hn::Set(Tag<double>(), value); }
HWY_INLINE Doubles times_sign_of(Doubles x, Doubles value) { return hn::Xor(value, hn::And(x, all(-0.0))); }

// The even and the odd terms are summed side by side, which halves the latency.
template <size_t Terms>
HWY_INLINE Doubles sum_series(const std::array<double, Terms>& coefficients, Doubles x) {
  static_assert(Terms % 2 == 0);
  const Doubles square = hn::Mul(x, x);
  Doubles even = all(coefficients[Terms - 2]);
  Doubles odd = all(coefficients[Terms - 1]);
  for (size_t n = Terms - 2; n > 0; n -= 2) {
    even = hn::Add(hn::Mul(even, square), all(coefficients[n - 2]));
    odd = hn::Add(hn::Mul(odd, square), all(coefficients[n - 1]));
  }
  return hn::Add(even, hn::Mul(x, odd));
}

// A float is m * 2^e, so 128 bits of 2/pi give its place in the turn exactly enough, however large it is.
void reduce_large_angle(float x, double& shifted_quarters, double& rest) {
  constexpr uint64_t kTwoOverPi[] = {0, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561};
  const auto bits = std::bit_cast<uint32_t>(x);
  const uint32_t first_bit = (bits >> 23) - 150 + 62;
  const uint64_t* words = &kTwoOverPi[first_bit / 64];
  const uint32_t shift = first_bit % 64;
  const Wide window = (Wide{words[0]} << 64 | words[1]) << shift | (shift == 0 ? 0 : words[2] >> (64 - shift));
  const Wide quarters = window * ((bits & 0x7FFFFF) | 0x800000);
  shifted_quarters = kShifter + static_cast<unsigned>((quarters + (Wide{1} << 125)) >> 126);
  const Wide fraction = quarters << 2;
  rest = (static_cast<double>(static_cast<int64_t>(fraction >> 64)) +
          static_cast<double>(static_cast<int64_t>(static_cast<uint64_t>(fraction) >> 1)) * 0x1p-63) *
         (0x1p-64 * pi / 2);
}

HWY_INLINE void sine_and_cosine(Doubles x, Doubles& sine, Doubles& cosine) {
  // pi/2 in two parts, the first so short that its product with the quarter turns of a small angle is exact.
  constexpr double kQuarterHigh = 0x1.921FB544p0;
  constexpr double kQuarterLow = 0x1.0B4611A626331p-34;
  constexpr double kLarge = 0x1p20;
  const Tag<double> d;
  const Doubles size = hn::Abs(x);
  Doubles shifted = hn::Add(hn::Mul(size, all(2 / pi)), all(kShifter));
  const Doubles quarters = hn::Sub(shifted, all(kShifter));
  Doubles rest = hn::Sub(hn::Sub(size, hn::Mul(quarters, all(kQuarterHigh))), hn::Mul(quarters, all(kQuarterLow)));
  if (!hn::AllFalse(d, hn::Gt(size, all(kLarge)))) {
    double sizes[kMaxLanes];
    double turns[kMaxLanes];
    double rests[kMaxLanes];
    hn::StoreU(size, d, sizes);
    hn::StoreU(shifted, d, turns);
    hn::StoreU(rest, d, rests);
    for (size_t i = 0; i < hn::Lanes(d); ++i) {
      if (sizes[i] > kLarge && std::isfinite(sizes[i]))
        reduce_large_angle(static_cast<float>(sizes[i]), turns[i], rests[i]);
    }
    shifted = hn::LoadU(d, turns);
    rest = hn::LoadU(d, rests);
  }
  const Doubles square = hn::Mul(rest, rest);
  const Doubles small_sine = hn::Mul(rest, sum_series(kSineSeries, square));
  const Doubles small_cosine = sum_series(kCosineSeries, square);
  const auto count = hn::BitCast(WordTag(), shifted);
  const auto is_odd = hn::RebindMask(d, hn::TestBit(count, hn::Set(WordTag(), 1)));
  const Doubles half_turn = hn::BitCast(d, hn::ShiftLeft<62>(count));
  sine = times_sign_of(x, times_sign_of(half_turn, hn::IfThenElse(is_odd, small_cosine, small_sine)));
  cosine = times_sign_of(half_turn, hn::IfThenElse(is_odd, hn::Neg(small_sine), small_cosine));
}

HWY_INLINE Doubles arctangent(Doubles x) {
  using std::numbers::sqrt3;
  const Doubles size = hn::Abs(x);
  const auto is_large = hn::Gt(size, all(1));
  const Doubles below_one = hn::IfThenElse(is_large, hn::Div(all(1), size), size);
  const auto turns = hn::Gt(below_one, all(2 - sqrt3));
  const Doubles turned = hn::Div(hn::Sub(hn::Mul(below_one, all(sqrt3)), all(1)), hn::Add(below_one, all(sqrt3)));
  const Doubles small = hn::IfThenElse(turns, turned, below_one);
  const Doubles angle = hn::Add(hn::IfThenElseZero(turns, all(pi / 6)),
                                hn::Mul(small, sum_series(kOddInverses, hn::Neg(hn::Mul(small, small)))));
  return times_sign_of(x, hn::IfThenElse(is_large, hn::Sub(all(pi / 2), angle), angle));
}

// For x from -700 to 0.
HWY_INLINE Doubles decay(Doubles x) {
  const Doubles shifted = hn::Add(hn::Mul(x, all(std::numbers::log2e)), all(kShifter + 1023));
  const Doubles rest = hn::Sub(x, hn::Mul(hn::Sub(shifted, all(kShifter + 1023)), all(std::numbers::ln2)));
  return hn::Mul(sum_series(kExpSeries, rest),
                 hn::BitCast(Tag<double>(), hn::ShiftLeft<52>(hn::BitCast(WordTag(), shifted))));
}

// A series gives erf near 0, and a continued fraction gives erfc in the tails.
HWY_INLINE Doubles error_function(Doubles x, bool is_complement) {
  const Tag<double> d;
  const Doubles size = hn::IfThenElse(hn::Gt(hn::Abs(x), all(26)), all(26), hn::Abs(x));
  const Doubles square = hn::Mul(size, size);
  const Doubles density = hn::Mul(decay(hn::Neg(square)), all(std::numbers::inv_sqrtpi));
  const auto is_tail = hn::Gt(size, all(2.5));
  Doubles erf = hn::Mul(hn::Mul(hn::Add(size, size), density), sum_series(kErfSeries, square));
  Doubles tail = erf;
  if (!hn::AllFalse(d, is_tail)) {
    // As a ratio, so that it takes one division.
    Doubles numerator = size;
    Doubles denominator = all(1);
    for (int n = 40; n >= 1; --n) {
      const Doubles next = hn::Add(hn::Mul(size, numerator), hn::Mul(all(0.5 * n), denominator));
      denominator = numerator;
      numerator = next;
    }
    tail = hn::Div(hn::Mul(density, denominator), numerator);
    erf = hn::IfThenElse(is_tail, hn::Sub(all(1), tail), erf);
  }
  erf = times_sign_of(x, erf);
  return is_complement ? hn::IfThenElse(hn::Gt(x, all(2.5)), tail, hn::Sub(all(1), erf)) : erf;
}

HWY_INLINE Doubles value_of(Exact function, Doubles x) {
  switch (function) {
    case Exact::kAsin: return arctangent(hn::Div(x, hn::Sqrt(hn::Mul(hn::Sub(all(1), x), hn::Add(all(1), x)))));
    case Exact::kAtan: return arctangent(x);
    case Exact::kErf:
    case Exact::kErfc: return error_function(x, function == Exact::kErfc);
    case Exact::kSin:
    case Exact::kCos:
    case Exact::kTan: break;
  }
  Doubles sine = x;
  Doubles cosine = x;
  sine_and_cosine(x, sine, cosine);
  return function == Exact::kSin ? sine : function == Exact::kCos ? cosine : hn::Div(sine, cosine);
}

}  // namespace

void evaluate_on_target(Exact function, float* dst, const float* src, size_t count) {
  const Tag<double> d;
  const hn::Rebind<float, Tag<double>> narrow;
  for_each_vector<float, float>(
      hn::Lanes(d), dst, src, src, count, [&](float* out, const float* in, const float*) HWY_ATTR {
        const Doubles y = value_of(function, hn::PromoteTo(d, hn::LoadU(narrow, in)));
        const Doubles one_nan = hn::IfThenElse(hn::Eq(y, y), y, all(std::numeric_limits<double>::quiet_NaN()));
        hn::StoreU(hn::DemoteTo(narrow, one_nan), narrow, out);
      });
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(evaluate_on_target);

void evaluate(Exact function, float* dst, const float* src, size_t count) {
  HWY_DYNAMIC_DISPATCH(evaluate_on_target)(function, dst, src, count);
}

}  // namespace belay::numeric
#endif
