#include "numeric/fused.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/fused.cpp"
#include <hwy/foreach_target.h>

#include "numeric/exponential-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

namespace {

HWY_INLINE Floats fused(Floats a, Floats b, Floats c) {
  if (HWY_NATIVE_FMA != 0) return hn::MulAdd(a, b, c);
  float lanes[3][kMaxLanes];
  store(a, lanes[0]);
  store(b, lanes[1]);
  store(c, lanes[2]);
  for (size_t i = 0; i < hn::Lanes(Tag<float>()); ++i) lanes[0][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  return load(lanes[0]);
}

// Moves an inexact `sum` of the two to its odd neighbour, which is never a tie in a narrower type.
HWY_INLINE Floats rounded_to_odd(Floats sum, Floats a, Floats b) {
  const Floats from_b = hn::Sub(sum, a);
  const Floats error = hn::Add(hn::Sub(a, hn::Sub(sum, from_b)), hn::Sub(b, from_b));
  const Ints towards_zero = hn::Add(bits_of(sum), hn::ShiftRight<31>(hn::Xor(bits_of(sum), bits_of(error))));
  const auto is_inexact = hn::And(hn::Gt(hn::Abs(error), splat(0.0F)), hn::Gt(hn::Abs(sum), splat(0.0F)));
  return hn::IfThenElse(is_inexact, from_bits(hn::Or(towards_zero, splat_int(1))), sum);
}

}  // namespace

void multiply_add_on_target(DataType type, void* dst, const void* a, const void* b, const void* c, size_t count) {
  const size_t lanes = hn::Lanes(Tag<float>());
  const auto* addends = static_cast<const float*>(c);
  size_t left = count;
  for_each_vector<float, float>(lanes, dst, a, b, count, [&](float* out, const float* x, const float* y) HWY_ATTR {
    float tail[kMaxLanes];
    if (left < lanes) load_part(tail, addends, left);
    const Floats addend = load(left < lanes ? tail : addends);
    Floats sum = fused(load(x), load(y), addend);
    if (type != DataType::kFloat32) sum = rounded_to_odd(sum, hn::Mul(load(x), load(y)), addend);
    store(with_one_nan(sum), out);
    addends += lanes;
    left -= lanes;
  });
}

void tanh_quotient_on_target(DataType type, void* dst, const void* src, size_t count) {
  const auto start = [](Floats x) HWY_ATTR { return within(40, hn::Add(x, x)); };
  const auto finish = [](Floats series, Ints exponent) HWY_ATTR {
    const Floats grown = hn::Mul(series, power_of_two(exponent));
    return hn::Div(hn::Sub(grown, splat(1.0F)), hn::Add(grown, splat(1.0F)));
  };
  if (type == DataType::kFloat16) return for_each_exponential<HalfBits>(dst, src, count, start, finish);
  for_each_exponential<float>(dst, src, count, start, finish);
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(multiply_add_on_target);
HWY_EXPORT(tanh_quotient_on_target);

void multiply_add(DataType type, void* dst, const void* a, const void* b, const void* c, size_t count) {
  HWY_DYNAMIC_DISPATCH(multiply_add_on_target)(type, dst, a, b, c, count);
}

void tanh_quotient(DataType type, void* dst, const void* src, size_t count) {
  HWY_DYNAMIC_DISPATCH(tanh_quotient_on_target)(type, dst, src, count);
}

}  // namespace belay::numeric
#endif
