// The loop that all SIMD kernels share. Highway compiles this file once for each target.
#if defined(BELAY_NUMERIC_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_NUMERIC_LANES_INL_H
#undef BELAY_NUMERIC_LANES_INL_H
#else
#define BELAY_NUMERIC_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kMaxLanes = 16;

template <typename T>
using Tag = hn::CappedTag<T, kMaxLanes>;
using Floats = hn::Vec<Tag<float>>;
using IntTag = hn::RebindToSigned<Tag<float>>;
using Ints = hn::Vec<IntTag>;

// Calls step(dst, a, b) on `lanes` elements at a time. The tail goes through padded copies, so that it gets the same
// arithmetic and nothing past the arrays is touched.
template <typename Out, typename In, typename Step>
HWY_INLINE void for_each_vector(size_t lanes, void* dst, const void* a, const void* b, size_t count, Step step) {
  auto* out = static_cast<Out*>(dst);
  const auto* left = static_cast<const In*>(a);
  const auto* right = static_cast<const In*>(b);
  size_t done = 0;
  for (; done + lanes <= count; done += lanes) step(out + done, left + done, right + done);
  if (done == count) return;
  In left_tail[kMaxLanes] = {};
  In right_tail[kMaxLanes] = {};
  Out out_tail[kMaxLanes];
  std::memcpy(left_tail, left + done, (count - done) * sizeof(In));
  std::memcpy(right_tail, right + done, (count - done) * sizeof(In));
  step(out_tail, left_tail, right_tail);
  std::memcpy(out + done, out_tail, (count - done) * sizeof(Out));
}

HWY_INLINE Floats splat(float value) { return hn::Set(Tag<float>(), value); }
HWY_INLINE Ints splat_int(int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Ints bits_of(Floats value) { return hn::BitCast(IntTag(), value); }
HWY_INLINE Floats from_bits(Ints bits) { return hn::BitCast(Tag<float>(), bits); }
HWY_INLINE Floats quiet_nan() { return from_bits(splat_int(0x7FC00000)); }

// Processors differ in which NaN an operation passes on.
HWY_INLINE Floats with_one_nan(Floats value) { return hn::IfThenElse(hn::Eq(value, value), value, quiet_nan()); }

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
