// The loop that all SIMD kernels share. Highway compiles this file once for each target.
#if defined(BELAY_NUMERIC_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_NUMERIC_LANES_INL_H
#undef BELAY_NUMERIC_LANES_INL_H
#else
#define BELAY_NUMERIC_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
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

// Copies the part of a vector that an array has. Masks do that without a call where they cannot fault.
template <typename T>
HWY_INLINE void load_part(T (&padded)[kMaxLanes], const T* src, size_t count) {
#if HWY_TARGET == HWY_AVX3
  const hn::CappedTag<uint8_t, sizeof(padded)> d;
  const size_t bytes = count * sizeof(T);
  for (size_t at = 0; at < sizeof(padded); at += hn::Lanes(d)) {
    const auto mask = hn::FirstN(d, bytes - std::min(at, bytes));
    hn::StoreU(hn::MaskedLoad(mask, d, reinterpret_cast<const uint8_t*>(src) + at), d,
               reinterpret_cast<uint8_t*>(padded) + at);
  }
#else
  std::memset(padded, 0, sizeof(padded));
  std::memcpy(padded, src, count * sizeof(T));
#endif
}

template <typename T>
HWY_INLINE void store_part(T* dst, const T (&padded)[kMaxLanes], size_t count) {
#if HWY_TARGET == HWY_AVX3
  const hn::CappedTag<uint8_t, sizeof(padded)> d;
  hn::BlendedStore(hn::LoadU(d, reinterpret_cast<const uint8_t*>(padded)), hn::FirstN(d, count * sizeof(T)), d,
                   reinterpret_cast<uint8_t*>(dst));
#else
  std::memcpy(dst, padded, count * sizeof(T));
#endif
}

// Calls step(dst, a, b) on `lanes` elements at a time. The tail goes through padded copies, so that it gets the same
// arithmetic and nothing past the arrays is touched. If `repeats_b`, then `b` is one vector that serves every step.
template <typename Out, typename In, typename Step>
HWY_INLINE void for_each_vector(size_t lanes, void* dst, const void* a, const void* b, size_t count, Step step,
                                bool repeats_b = false) {
  auto* out = static_cast<Out*>(dst);
  const auto* left = static_cast<const In*>(a);
  const auto* right = static_cast<const In*>(b);
  const size_t right_step = repeats_b ? 0 : lanes;
  size_t done = 0;
  for (; done + lanes <= count; done += lanes, right += right_step) step(out + done, left + done, right);
  if (done == count) return;
  In left_tail[kMaxLanes];
  In right_tail[kMaxLanes];
  Out out_tail[kMaxLanes];
  load_part(left_tail, left + done, count - done);
  load_part(right_tail, right, count - done);
  step(out_tail, left_tail, right_tail);
  store_part(out + done, out_tail, count - done);
}

HWY_INLINE Floats splat(float value) { return hn::Set(Tag<float>(), value); }
HWY_INLINE Ints splat_int(int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Ints bits_of(Floats value) { return hn::BitCast(IntTag(), value); }
HWY_INLINE Floats from_bits(Ints bits) { return hn::BitCast(Tag<float>(), bits); }
HWY_INLINE Floats quiet_nan() { return from_bits(splat_int(0x7FC00000)); }

// Processors differ in which NaN an operation passes on.
HWY_INLINE Floats with_one_nan(Floats value) { return hn::IfThenElse(hn::Eq(value, value), value, quiet_nan()); }

// Highway's own half conversions are right only where they map to the processor's.
constexpr bool kHasHalfInstructions = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3;

template <typename T>
using Narrow = hn::Rebind<T, Tag<float>>;

struct HalfBits {
  uint16_t bits;
};

HWY_INLINE Ints load_words(const void* src) {
  return hn::PromoteTo(IntTag(), hn::LoadU(Narrow<uint16_t>(), static_cast<const uint16_t*>(src)));
}

HWY_INLINE void store_words(Ints words, void* dst) {
  hn::StoreU(hn::DemoteTo(Narrow<uint16_t>(), words), Narrow<uint16_t>(), static_cast<uint16_t*>(dst));
}

HWY_INLINE Floats load(const float* src) { return hn::LoadU(Tag<float>(), src); }
HWY_INLINE void store(Floats value, float* dst) { hn::StoreU(value, Tag<float>(), dst); }

// Drops the low bits, to nearest even.
template <int Dropped>
HWY_INLINE Ints shortened(Ints bits) {
  const Ints odd = hn::And(hn::ShiftRight<Dropped>(bits), splat_int(1));
  return hn::ShiftRight<Dropped>(hn::Add(hn::Add(bits, splat_int((1 << (Dropped - 1)) - 1)), odd));
}

// Between the size of a number and the bits of the nearest half, without a sign.
HWY_INLINE Floats size_of_half(Ints words) {
  const Ints aligned = hn::ShiftLeft<13>(words);
  const Ints finite = bits_of(hn::Mul(from_bits(aligned), splat(0x1p112F)));
  return from_bits(
      hn::IfThenElse(hn::Lt(aligned, splat_int(0x7C00 << 13)), finite, hn::Or(aligned, splat_int(0x7F800000))));
}

HWY_INLINE Ints half_words_of(Floats size) {
  const Ints bits = bits_of(size);
  const Ints normal = hn::Min(shortened<13>(hn::Sub(bits, splat_int(112 << 23))), splat_int(0x7C00));
  // Adding 0.5 lets the processor round at the place of half's smallest subnormal.
  const Ints subnormal = hn::Sub(bits_of(hn::Add(size, splat(0.5F))), bits_of(splat(0.5F)));
  const Ints words = hn::IfThenElse(hn::Lt(bits, splat_int(113 << 23)), subnormal, normal);
  return hn::IfThenElse(hn::Gt(bits, splat_int(0x7F800000)), splat_int(0x7E00), words);
}

HWY_INLINE Floats load(const HalfBits* src) {
  if constexpr (kHasHalfInstructions) {
    return hn::PromoteTo(Tag<float>(),
                         hn::LoadU(Narrow<hwy::float16_t>(), reinterpret_cast<const hwy::float16_t*>(src)));
  }
  const Ints words = load_words(src);
  const Ints size = bits_of(size_of_half(hn::And(words, splat_int(0x7FFF))));
  return from_bits(hn::Or(size, hn::ShiftLeft<16>(hn::And(words, splat_int(0x8000)))));
}

HWY_INLINE void store(Floats value, HalfBits* dst) {
  if constexpr (kHasHalfInstructions) {
    const Narrow<hwy::float16_t> d;
    return hn::StoreU(hn::DemoteTo(d, value), d, reinterpret_cast<hwy::float16_t*>(dst));
  }
  const Ints words = half_words_of(from_bits(hn::And(bits_of(value), splat_int(INT32_MAX))));
  store_words(hn::Or(words, hn::And(hn::ShiftRight<16>(bits_of(value)), splat_int(0x8000))), dst);
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
