// convert() and round_to_whole(). The SIMD path goes through float32, which holds each of its source types exactly.
#include "numeric/plain.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/convert.cpp"
#include <hwy/foreach_target.h>

#include "numeric/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {
namespace {

// Highway's own half conversions are right only where they map to the processor's.
constexpr bool kHasHalfInstructions = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3;

template <typename T>
using Narrow = hn::Rebind<T, Tag<float>>;

struct HalfBits {
  uint16_t bits;
};
struct BrainBits {
  uint16_t bits;
};

HWY_INLINE Ints load_words(const void* src) {
  return hn::PromoteTo(IntTag(), hn::LoadU(Narrow<uint16_t>(), static_cast<const uint16_t*>(src)));
}

HWY_INLINE void store_words(Ints words, void* dst) {
  hn::StoreU(hn::DemoteTo(Narrow<uint16_t>(), words), Narrow<uint16_t>(), static_cast<uint16_t*>(dst));
}

HWY_INLINE Floats load(const float* src) { return hn::LoadU(Tag<float>(), src); }
HWY_INLINE Floats load(const int32_t* src) { return hn::ConvertTo(Tag<float>(), hn::LoadU(IntTag(), src)); }
HWY_INLINE Floats load(const BrainBits* src) { return from_bits(hn::ShiftLeft<16>(load_words(src))); }

template <typename Integer>
HWY_INLINE Floats load(const Integer* src) {
  return hn::ConvertTo(Tag<float>(), hn::PromoteTo(IntTag(), hn::LoadU(Narrow<Integer>(), src)));
}

HWY_INLINE Floats load(const HalfBits* src) {
  if constexpr (kHasHalfInstructions) {
    return hn::PromoteTo(Tag<float>(),
                         hn::LoadU(Narrow<hwy::float16_t>(), reinterpret_cast<const hwy::float16_t*>(src)));
  }
  const Ints words = load_words(src);
  const Ints aligned = hn::ShiftLeft<13>(hn::And(words, splat_int(0x7FFF)));
  const Ints finite = bits_of(hn::Mul(from_bits(aligned), splat(0x1p112F)));
  const Ints magnitude =
      hn::IfThenElse(hn::Lt(aligned, splat_int(0x7C00 << 13)), finite, hn::Or(aligned, splat_int(0x7F800000)));
  return from_bits(hn::Or(magnitude, hn::ShiftLeft<16>(hn::And(words, splat_int(0x8000)))));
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

HWY_INLINE void store(Floats value, Rounding /*rounding*/, float* dst) { hn::StoreU(value, Tag<float>(), dst); }
HWY_INLINE void store(Floats value, Rounding rounding, int32_t* dst) {
  hn::StoreU(saturated(value, rounding), IntTag(), dst);
}

template <typename Integer>
HWY_INLINE void store(Floats value, Rounding rounding, Integer* dst) {
  const Ints bounded = hn::Min(hn::Max(saturated(value, rounding), splat_int(hwy::LimitsMin<Integer>())),
                               splat_int(hwy::LimitsMax<Integer>()));
  hn::StoreU(hn::DemoteTo(Narrow<Integer>(), bounded), Narrow<Integer>(), dst);
}

// Drops the low bits, to nearest even.
template <int Dropped>
HWY_INLINE Ints shortened(Ints bits) {
  const Ints odd = hn::And(hn::ShiftRight<Dropped>(bits), splat_int(1));
  return hn::ShiftRight<Dropped>(hn::Add(hn::Add(bits, splat_int((1 << (Dropped - 1)) - 1)), odd));
}

HWY_INLINE void store(Floats value, Rounding /*rounding*/, BrainBits* dst) {
  store_words(hn::And(shortened<16>(bits_of(value)), splat_int(0xFFFF)), dst);
}

HWY_INLINE void store(Floats value, Rounding /*rounding*/, HalfBits* dst) {
  if constexpr (kHasHalfInstructions) {
    const Narrow<hwy::float16_t> d;
    return hn::StoreU(hn::DemoteTo(d, value), d, reinterpret_cast<hwy::float16_t*>(dst));
  }
  const Ints size = hn::And(bits_of(value), splat_int(INT32_MAX));
  const Ints normal = hn::Min(shortened<13>(hn::Sub(size, splat_int(112 << 23))), splat_int(0x7C00));
  // Adding 0.5 lets the processor round at the place of half's smallest subnormal.
  const Ints subnormal = hn::Sub(bits_of(hn::Add(from_bits(size), splat(0.5F))), bits_of(splat(0.5F)));
  Ints words = hn::IfThenElse(hn::Lt(size, splat_int(113 << 23)), subnormal, normal);
  words = hn::IfThenElse(hn::Gt(size, splat_int(0x7F800000)), splat_int(0x7E00), words);
  store_words(hn::Or(words, hn::And(hn::ShiftRight<16>(bits_of(value)), splat_int(0x8000))), dst);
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
                                [=](float* out, const float* in, const float*)
                                    HWY_ATTR { store(with_one_nan(whole(load(in), rounding)), rounding, out); });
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
  if (to == kFloat16 || to == kBfloat16) return nearest;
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
