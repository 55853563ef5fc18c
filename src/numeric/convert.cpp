// convert() and round_to_whole(). The SIMD path goes through float32, which holds each of its source types exactly.
#include "numeric/plain.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/convert.cpp"
#include <hwy/foreach_target.h>

#include "numeric/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {
namespace {

using HWY_NAMESPACE::load;
using HWY_NAMESPACE::store;

struct BrainBits {
  uint16_t bits;
};

HWY_INLINE Floats load(const int32_t* src) { return hn::ConvertTo(Tag<float>(), hn::LoadU(IntTag(), src)); }
HWY_INLINE Floats load(const BrainBits* src) { return from_bits(hn::ShiftLeft<16>(load_words(src))); }

template <typename Integer>
HWY_INLINE Floats load(const Integer* src) {
  return hn::ConvertTo(Tag<float>(), hn::PromoteTo(IntTag(), hn::LoadU(Narrow<Integer>(), src)));
}

HWY_INLINE Floats whole(Floats value, Rounding rounding) {
  const Floats one = splat(1.0F);
  const Floats no_fraction = splat(0x1p23F);
  const Ints sign = hn::And(bits_of(value), splat_int(INT32_MIN));
  const Floats size = from_bits(hn::Xor(bits_of(value), sign));
  const Floats nearest =
      hn::IfThenElse(hn::Lt(size, no_fraction), hn::Sub(hn::Add(size, no_fraction), no_fraction), size);
  Floats result = nearest;
  if (rounding != Rounding::kNearestEven) {
    const Floats down = hn::IfThenElse(hn::Gt(nearest, size), hn::Sub(nearest, one), nearest);
    const Floats up = hn::IfThenElse(hn::Lt(nearest, size), hn::Add(nearest, one), nearest);
    const auto negative = hn::Lt(value, splat(0.0F));
    result = rounding == Rounding::kDown          ? hn::IfThenElse(negative, up, down)
             : rounding == Rounding::kUp          ? hn::IfThenElse(negative, down, up)
             : rounding == Rounding::kNearestAway ? hn::IfThenElse(hn::Lt(hn::Sub(size, down), splat(0.5F)), down, up)
                                                  : down;
  }
  return from_bits(hn::Or(bits_of(result), sign));
}

HWY_INLINE Ints saturated(Floats value, Rounding rounding) {
  const Floats rounded = whole(hn::IfThenElseZero(hn::Eq(value, value), value), rounding);
  const Ints converted = hn::ConvertTo(IntTag(), hn::Min(hn::Max(rounded, splat(-0x1p31F)), splat(0x1.FFFFFEp30F)));
  return hn::IfThenElse(hn::RebindMask(IntTag(), hn::Lt(rounded, splat(0x1p31F))), converted, splat_int(INT32_MAX));
}

HWY_INLINE void store(Floats value, Rounding rounding, int32_t* dst) {
  hn::StoreU(saturated(value, rounding), IntTag(), dst);
}

template <typename Integer>
HWY_INLINE void store(Floats value, Rounding rounding, Integer* dst) {
  const Ints bounded = hn::Min(hn::Max(saturated(value, rounding), splat_int(hwy::LimitsMin<Integer>())),
                               splat_int(hwy::LimitsMax<Integer>()));
  hn::StoreU(hn::DemoteTo(Narrow<Integer>(), bounded), Narrow<Integer>(), dst);
}

HWY_INLINE void store(Floats value, Rounding /*rounding*/, float* dst) { store(value, dst); }

// The bits of the nearest 16-bit value's size, and the size that they stand for.
HWY_INLINE Ints nearest_words(Floats size, BrainBits /*format*/) { return shortened<16>(bits_of(size)); }
HWY_INLINE Floats size_of(Ints words, BrainBits /*format*/) { return from_bits(hn::ShiftLeft<16>(words)); }
HWY_INLINE Ints nearest_words(Floats size, HalfBits /*format*/) { return half_words_of(size); }
HWY_INLINE Floats size_of(Ints words, HalfBits /*format*/) { return size_of_half(words); }

// Each rounding takes one of the two neighbours, and the nearest value is one of them.
template <typename Format>
HWY_INLINE void store_rounded(Floats value, Rounding rounding, Format* dst) {
  const auto one_if = [](auto mask)
                          HWY_ATTR { return hn::IfThenElseZero(hn::RebindMask(IntTag(), mask), splat_int(1)); };
  const Ints sign = hn::And(hn::ShiftRight<16>(bits_of(value)), splat_int(0x8000));
  const Floats size = from_bits(hn::And(bits_of(value), splat_int(INT32_MAX)));
  const Ints nearest = nearest_words(size, Format());
  const Ints down = hn::Sub(nearest, one_if(hn::Gt(size_of(nearest, Format()), size)));
  const Floats below = size_of(down, Format());
  const Ints inexact = one_if(hn::Lt(below, size));
  const Ints negative = hn::ShiftRight<15>(sign);
  Ints words = down;
  if (rounding == Rounding::kUp) words = hn::Add(down, hn::AndNot(negative, inexact));
  if (rounding == Rounding::kDown) words = hn::Add(down, hn::And(negative, inexact));
  if (rounding == Rounding::kOdd) words = hn::Or(down, inexact);
  if (rounding == Rounding::kNearestAway) {
    const Floats above = size_of(hn::Add(down, splat_int(1)), Format());
    words = hn::Max(nearest, hn::Add(down, one_if(hn::Eq(hn::Sub(size, below), hn::Sub(above, size)))));
  }
  store_words(hn::Or(words, sign), dst);
}

HWY_INLINE void store(Floats value, Rounding rounding, BrainBits* dst) {
  if (rounding != Rounding::kNearestEven) return store_rounded(value, rounding, dst);
  store_words(hn::And(shortened<16>(bits_of(value)), splat_int(0xFFFF)), dst);
}

HWY_INLINE void store(Floats value, Rounding rounding, HalfBits* dst) {
  rounding == Rounding::kNearestEven ? store(value, dst) : store_rounded(value, rounding, dst);
}

template <typename Visitor>
void with_lane_type(DataType type, Visitor visit) {
  switch (type) {
    case DataType::kFloat16: return visit(HalfBits{});
    case DataType::kBfloat16: return visit(BrainBits{});
    case DataType::kInt8: return visit(int8_t{});
    case DataType::kUint8: return visit(uint8_t{});
    case DataType::kInt16: return visit(int16_t{});
    case DataType::kInt32: return visit(int32_t{});
    default: return visit(float{});
  }
}

template <typename To, typename From>
void convert_lanes(void* dst, const void* src, size_t count, Rounding rounding) {
  for_each_vector<To, From>(hn::Lanes(Tag<float>()), dst, src, src, count,
                            [=](To* out, const From* in, const From*)
                                HWY_ATTR { store(with_one_nan(load(in)), rounding, out); });
}

}  // namespace

void widen_on_target(void* dst, DataType from, const void* src, size_t count) {
  with_lane_type(from,
                 [&]<typename From>(From) { convert_lanes<float, From>(dst, src, count, Rounding::kNearestEven); });
}

void narrow_on_target(DataType to, void* dst, const void* src, size_t count, Rounding rounding) {
  with_lane_type(to, [&]<typename To>(To) { convert_lanes<To, float>(dst, src, count, rounding); });
}

void round_on_target(float* dst, const float* src, size_t count, Rounding rounding) {
  for_each_vector<float, float>(hn::Lanes(Tag<float>()), dst, src, src, count,
                                [=](float* out, const float* in, const float*) HWY_ATTR {
                                  store(with_one_nan(whole(hn::Add(load(in), splat(0.0F)), rounding)), rounding, out);
                                });
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {
namespace {

using enum DataType;

bool fits_float32(DataType type) {
  return type == kFloat32 || type == kFloat16 || type == kBfloat16 || type == kInt8 || type == kUint8 || type == kInt16;
}

bool has_simd_path(DataType to, DataType from, Rounding rounding) {
  const bool nearest = rounding == Rounding::kNearestEven;
  // An int32 is rounded on its way to float32, which changes no result that saturates to 16 bits or fewer.
  if (from == kInt32) return (to == kFloat32 && nearest) || (fits_float32(to) && !is_floating(to));
  if (!fits_float32(from)) return false;
  if (to == kFloat16 || to == kBfloat16) return true;
  return (fits_float32(to) || to == kInt32) && rounding != Rounding::kOdd;
}

}  // namespace

HWY_EXPORT(widen_on_target);
HWY_EXPORT(narrow_on_target);
HWY_EXPORT(round_on_target);

void convert(DataType to, void* dst, DataType from, const void* src, size_t count, Rounding rounding) {
  if (!has_simd_path(to, from, rounding)) return convert_exact(to, dst, from, src, count, rounding);
  if (to == kFloat32) return HWY_DYNAMIC_DISPATCH(widen_on_target)(dst, from, src, count);
  if (from == kFloat32) return HWY_DYNAMIC_DISPATCH(narrow_on_target)(to, dst, src, count, rounding);
  float wide[1024];
  for (size_t done = 0; done < count; done += std::size(wide)) {
    const size_t lanes = std::min(std::size(wide), count - done);
    HWY_DYNAMIC_DISPATCH(widen_on_target)(wide, from, static_cast<const uint8_t*>(src) + size_bytes(from, done), lanes);
    HWY_DYNAMIC_DISPATCH(narrow_on_target)
    (to, static_cast<uint8_t*>(dst) + size_bytes(to, done), wide, lanes, rounding);
  }
}

void round_to_whole(float* dst, const float* src, size_t count, Rounding rounding) {
  HWY_DYNAMIC_DISPATCH(round_on_target)(dst, src, count, rounding);
}

}  // namespace belay::numeric
#endif
