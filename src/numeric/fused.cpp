#include "numeric/fused.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/fused.cpp"
#include <hwy/foreach_target.h>

#include "numeric/exponential-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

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

HWY_EXPORT(tanh_quotient_on_target);

void tanh_quotient(DataType type, void* dst, const void* src, size_t count) {
  HWY_DYNAMIC_DISPATCH(tanh_quotient_on_target)(type, dst, src, count);
}

}  // namespace belay::numeric
#endif
