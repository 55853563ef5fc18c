// add_pairs(), add_in_groups(), find_extreme() and find_outside().
#include <cmath>

#include "numeric/numeric.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/reduction.cpp"
#include <hwy/foreach_target.h>

#include "numeric/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

namespace {

// Of two vectors of values. A NaN may be any.
HWY_INLINE Floats pair_sums(DataType type, const float* values) {
  const Tag<float> d;
  const Floats low = load(values);
  const Floats high = load(values + hn::Lanes(d));
#if HWY_TARGET == HWY_SCALAR
  const Floats sums = hn::Add(low, high);
#else
  const Floats sums = hn::Add(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low));
#endif
  if (type == DataType::kFloat32) return sums;
  HalfBits rounded[kMaxLanes];
  store(sums, rounded);
  return load(rounded);
}

template <typename T>
size_t find_outside_in(const isa::Domain& domain, const T* values, size_t count) {
  const Tag<float> d;
  const size_t lanes = hn::Lanes(d);
  const auto lacks = [domain](Floats x) HWY_ATTR {
    const auto is_beyond = hn::Or(hn::Lt(x, splat(domain.lowest)), hn::Gt(x, splat(domain.highest)));
    const auto is_outside = hn::Or(is_beyond, hn::Lt(hn::Abs(x), splat(domain.least_size)));
    return domain.has_nan ? is_outside : hn::Or(is_outside, hn::Not(hn::Eq(x, x)));
  };
  for (size_t at = 0; at < count; at += lanes) {
    T tail[kMaxLanes];
    if (count - at < lanes) load_part(tail, values + at, count - at);
    const auto strays = lacks(load(count - at < lanes ? tail : values + at));
    if (!hn::AllFalse(d, strays)) return std::min(count, at + hn::FindFirstTrue(d, strays));
  }
  return count;
}

}  // namespace

size_t find_outside_on_target(const isa::Domain& domain, DataType type, const void* values, size_t count) {
  if (type == DataType::kFloat16) return find_outside_in(domain, static_cast<const HalfBits*>(values), count);
  return find_outside_in(domain, static_cast<const float*>(values), count);
}

void add_pairs_on_target(DataType type, float* sums, const float* values, size_t pairs) {
  struct Pair {
    float values[2];
  };
  for_each_vector<float, Pair>(hn::Lanes(Tag<float>()), sums, values, values, pairs,
                               [&](float* out, const Pair* in, const Pair*)
                                   HWY_ATTR { store(with_one_nan(pair_sums(type, in->values)), out); });
}

void add_in_groups_on_target(DataType type, float* sums, const float* values, size_t count, size_t group) {
  for (; group > 1; group /= 2, count /= 2, values = sums) {
    for (size_t at = 0; at < count; at += 2 * hn::Lanes(Tag<float>())) {
      const Floats level = pair_sums(type, values + at);
      store(group == 2 ? with_one_nan(level) : level, sums + at / 2);
    }
  }
}

size_t find_extreme_on_target(bool greatest, const float* values, size_t count) {
  const Tag<float> d;
  const size_t lanes = hn::Lanes(d);
  const size_t whole = count / lanes * lanes;
  size_t best = 0;
  if (whole != 0) {
    Floats extremes = load(values);
    for (size_t at = 0; at < whole; at += lanes) {
      const Floats next = load(values + at);
      const auto is_nan = hn::Not(hn::Eq(next, next));
      if (!hn::AllFalse(d, is_nan)) return at + hn::FindFirstTrue(d, is_nan);
      extremes = greatest ? hn::Max(extremes, next) : hn::Min(extremes, next);
    }
    extremes = greatest ? hn::MaxOfLanes(d, extremes) : hn::MinOfLanes(d, extremes);
    while (hn::AllFalse(d, hn::Eq(load(values + best), extremes))) best += lanes;
    best += hn::FindFirstTrue(d, hn::Eq(load(values + best), extremes));
  }
  float extreme = values[best];
  for (size_t at = whole; at < count; ++at) {
    if (std::isnan(values[at])) return at;
    best = (greatest ? values[at] > extreme : values[at] < extreme) ? at : best;
    extreme = greatest ? std::max(extreme, values[at]) : std::min(extreme, values[at]);
  }
  return best;
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(add_pairs_on_target);
HWY_EXPORT(add_in_groups_on_target);
HWY_EXPORT(find_extreme_on_target);
HWY_EXPORT(find_outside_on_target);

size_t find_outside(const isa::Domain& domain, DataType type, const void* values, size_t count) {
  return HWY_DYNAMIC_DISPATCH(find_outside_on_target)(domain, type, values, count);
}

void add_pairs(DataType type, float* sums, const float* values, size_t pairs) {
  HWY_DYNAMIC_DISPATCH(add_pairs_on_target)(type, sums, values, pairs);
}

void add_in_groups(DataType type, float* sums, const float* values, size_t count, size_t group) {
  HWY_DYNAMIC_DISPATCH(add_in_groups_on_target)(type, sums, values, count, group);
}

size_t find_extreme(bool greatest, const float* values, size_t count) {
  return HWY_DYNAMIC_DISPATCH(find_extreme_on_target)(greatest, values, count);
}

}  // namespace belay::numeric
#endif
