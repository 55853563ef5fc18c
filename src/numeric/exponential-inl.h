// e^x = 2^n * e^r with |r| <= ln(2) / 2, and a Taylor series for e^r. Highway compiles this file once for each target.
#if defined(BELAY_NUMERIC_EXPONENTIAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_NUMERIC_EXPONENTIAL_INL_H
#undef BELAY_NUMERIC_EXPONENTIAL_INL_H
#else
#define BELAY_NUMERIC_EXPONENTIAL_INL_H
#endif

#include "numeric/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

// ln 2 in two parts, the first so short that its product with any exponent is exact.
constexpr float kLn2High = 0.693359375F;
constexpr float kLn2Low = -2.12194440e-4F;

// Coefficients from the constant term up.
HWY_INLINE Floats polynomial(Floats /*x*/, float last) { return splat(last); }
template <typename... Rest>
HWY_INLINE Floats polynomial(Floats x, float first, Rest... rest) {
  return hn::Add(splat(first), hn::Mul(x, polynomial(x, rest...)));
}

HWY_INLINE Floats power_of_two(Ints exponent) {
  return from_bits(hn::ShiftLeft<23>(hn::Add(exponent, splat_int(127))));
}

// A NaN stays one.
HWY_INLINE Floats within(float limit, Floats x) {
  return hn::IfThenElse(hn::Gt(hn::Abs(x), splat(limit)), hn::CopySignToAbs(splat(limit), x), x);
}

// dst = finish(e^r, n) for the exponent that start(src) gives, which must be small or NaN.
//
// One loop would be a chain of operations too long for a processor to overlap many of. Three take half its time.
template <typename T, typename Start, typename Finish>
HWY_INLINE void for_each_exponential(void* dst, const void* src, size_t count, Start start, Finish finish) {
  constexpr size_t kBlockLanes = 512;
  constexpr float kShifter = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
  const size_t lanes = hn::Lanes(Tag<float>());
  alignas(64) float rests[kBlockLanes];
  alignas(64) float shifts[kBlockLanes];
  for (size_t done = 0; done < count; done += kBlockLanes) {
    const size_t block = std::min(kBlockLanes, count - done);
    T* const results = static_cast<T*>(dst) + done;
    const T* const sources = static_cast<const T*>(src) + done;
    size_t end = 0;
    const auto reduce = [&](const T* in) HWY_ATTR {
      const Floats x = start(load(in));
      const Floats shifted = hn::Add(hn::Mul(x, splat(1.44269504F)), splat(kShifter));
      const Floats n = hn::Sub(shifted, splat(kShifter));
      store(hn::Sub(hn::Sub(x, hn::Mul(n, splat(kLn2High))), hn::Mul(n, splat(kLn2Low))), rests + end);
      store(shifted, shifts + end);
      end += lanes;
    };
    while (end + lanes <= block) reduce(sources + end);
    if (end < block) {
      T padded[kMaxLanes];
      load_part(padded, sources + end, block - end);
      reduce(padded);
    }
    for (size_t at = 0; at < end; at += lanes) {
      const Floats r = load(rests + at);
      const Floats tail =
          polynomial(r, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040, 1.0F / 40320);
      store(hn::Add(hn::Add(hn::Mul(hn::Mul(r, r), tail), r), splat(1.0F)), rests + at);
    }
    for_each_vector<T, float>(
        lanes, results, rests, shifts, block, [&](T* out, const float* series, const float* shifted) HWY_ATTR {
          store(with_one_nan(finish(load(series), hn::Sub(bits_of(load(shifted)), bits_of(splat(kShifter))))), out);
        });
  }
}

template <typename T>
void exponentials(void* dst, const void* src, size_t count) {
  for_each_exponential<T>(
      dst, src, count, [](Floats x) HWY_ATTR { return within(110, x); },
      [](Floats series, Ints exponent) HWY_ATTR {
        // Two factors, because 2^n alone may be no normal float.
        const Ints first = hn::ShiftRight<1>(exponent);
        return hn::Mul(hn::Mul(series, power_of_two(first)), power_of_two(hn::Sub(exponent, first)));
      });
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
