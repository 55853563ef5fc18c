#include "numeric/replace.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/replace.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

void replace_on_target(std::span<uint16_t> values, uint16_t from, uint16_t to) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<uint16_t> d;
  size_t at = 0;
  for (; at + hn::Lanes(d) <= values.size(); at += hn::Lanes(d)) {
    const auto old = hn::LoadU(d, &values[at]);
    hn::StoreU(hn::IfThenElse(hn::Eq(old, hn::Set(d, from)), hn::Set(d, to), old), d, &values[at]);
  }
  for (; at < values.size(); ++at) values[at] = values[at] == from ? to : values[at];
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(replace_on_target);

void replace(std::span<uint16_t> values, uint16_t from, uint16_t to) {
  HWY_DYNAMIC_DISPATCH(replace_on_target)(values, from, to);
}

}  // namespace belay::numeric
#endif
