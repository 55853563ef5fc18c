// apply(), compare(), select() and fill().
#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "numeric/numeric.h"
#include "numeric/plain.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/arithmetic.cpp"
#include <hwy/foreach_target.h>

#include "numeric/exponential-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {
namespace {

using enum Operation;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// x = 2^n * (1 + f) with 1 + f between sqrt(1/2) and sqrt(2), and ln(1 + f) = 2 atanh(f / (2 + f)).
HWY_INLINE Floats logarithm(Floats x) {
  const auto subnormal = hn::Lt(x, splat(std::numeric_limits<float>::min()));
  const Ints bits = bits_of(hn::Abs(hn::IfThenElse(subnormal, hn::Mul(x, splat(0x1p24F)), x)));
  const Ints root_half = splat_int(0x3F3504F3);
  const Ints moved = hn::Sub(bits, root_half);
  const Floats n =
      hn::Sub(hn::ConvertTo(Tag<float>(), hn::ShiftRight<23>(moved)), hn::IfThenElseZero(subnormal, splat(24.0F)));
  const Floats f = hn::Sub(from_bits(hn::Add(hn::And(moved, splat_int(0x7FFFFF)), root_half)), splat(1.0F));
  const Floats s = hn::Div(f, hn::Add(f, splat(2.0F)));
  const Floats z = hn::Mul(s, s);
  const Floats half_square = hn::Mul(hn::Mul(f, f), splat(0.5F));
  const Floats series = hn::Mul(z, polynomial(z, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9, 2.0F / 11));
  const Floats small = hn::Add(hn::Mul(s, hn::Add(half_square, series)), hn::Mul(n, splat(kLn2Low)));
  const Floats result = hn::Add(hn::Add(hn::Sub(small, half_square), f), hn::Mul(n, splat(kLn2High)));
  const Floats not_positive = hn::IfThenElse(hn::Eq(x, splat(0.0F)), splat(-kInfinity), quiet_nan());
  return hn::IfThenElse(hn::Gt(x, splat(0.0F)), hn::IfThenElse(hn::Lt(x, splat(kInfinity)), result, x), not_positive);
}

HWY_INLINE Floats size_of(Floats x) { return from_bits(hn::And(bits_of(x), splat_int(INT32_MAX))); }

HWY_INLINE Floats reciprocal(Floats x) { return hn::Div(splat(1.0F), x); }
HWY_INLINE Floats inverse_root(Floats x) { return reciprocal(hn::Sqrt(x)); }

// An estimate's table has an entry for each value of the first 8 bits of a fraction, or 7 under a root. The entry is
// the exact result for the middle of those numbers, rounded to 8 bits of fraction.
template <bool TakesRoot>
HWY_INLINE Floats estimate(Floats x) {
  constexpr int32_t kStep = 1 << (23 - 8);
  constexpr int32_t kEntryWidth = TakesRoot ? 2 * kStep : kStep;
  const Floats size = size_of(x);
  // Scaled so that neither the number nor its entry is subnormal.
  const auto is_small = hn::Lt(size, splat(1.0F));
  const Floats scale = hn::IfThenElse(is_small, splat(0x1p24F), splat(0x1p-24F));
  const Ints start = hn::And(bits_of(hn::Mul(x, scale)), splat_int(-kEntryWidth));
  const auto is_ordinary = hn::And(hn::Gt(size, splat(0.0F)), hn::Lt(size, splat(kInfinity)));
  const Floats middle = hn::IfThenElse(is_ordinary, from_bits(hn::Or(start, splat_int(kEntryWidth / 2))), x);
  const Floats exact = with_one_nan(TakesRoot ? inverse_root(middle) : reciprocal(middle));
  const Floats entry = from_bits(hn::And(hn::Add(bits_of(exact), splat_int(kStep / 2)), splat_int(-kStep)));
  return hn::Mul(entry, TakesRoot ? hn::IfThenElse(is_small, splat(0x1p12F), splat(0x1p-12F)) : scale);
}

HWY_INLINE Floats saturated(Floats x, Floats limit) {
  return hn::IfThenElseZero(hn::Eq(x, x), hn::IfThenElse(hn::Gt(size_of(x), limit), hn::CopySignToAbs(limit, x), x));
}

HWY_INLINE Floats flushed(Floats x, Floats limit) {
  return hn::IfThenElse(hn::Lt(size_of(x), limit), hn::Xor(x, size_of(x)), x);
}

// The chip goes by the sign bit, so it multiplies -0 too.
HWY_INLINE Floats leaky(Floats x, Floats slope) {
  return hn::IfThenElse(hn::RebindMask(Tag<float>(), hn::Lt(bits_of(x), splat_int(0))), hn::Mul(x, slope), x);
}

// NaN wins, and -0 is less than +0.
template <bool Greatest>
HWY_INLINE Floats extreme(Floats a, Floats b) {
  const Floats tie = Greatest ? hn::And(a, b) : hn::Or(a, b);
  const Floats chosen = hn::IfThenElse(hn::Eq(a, b), tie, hn::IfThenElse(Greatest ? hn::Gt(a, b) : hn::Lt(a, b), a, b));
  return hn::IfThenElse(hn::Eq(a, a), chosen, a);
}

template <typename T>
struct Arrays {
  void* dst;
  const void* a;
  const void* b;
  size_t count;
  bool repeats_b = false;

  template <typename Function>
  HWY_INLINE void map(Function function) const {
    constexpr bool kIsFloating = std::is_same_v<T, float> || std::is_same_v<T, HalfBits>;
    const Tag<std::conditional_t<kIsFloating, float, T>> d;
    const auto step = [&](T* out, const T* left, const T* right) HWY_ATTR {
      if constexpr (kIsFloating) {
        store(with_one_nan(function(load(left), load(right))), out);
      } else {
        hn::StoreU(function(hn::LoadU(d, left), hn::LoadU(d, right)), d, out);
      }
    };
    for_each_vector<T, T>(hn::Lanes(d), dst, a, b, count, step, repeats_b);
  }
};

template <typename T>
void apply_float(Operation operation, const Arrays<T>& arrays) {
  using V = Floats;
  switch (operation) {
    case kAdd: return arrays.map([](V a, V b) HWY_ATTR { return hn::Add(a, b); });
    case kSub: return arrays.map([](V a, V b) HWY_ATTR { return hn::Sub(a, b); });
    case kMul: return arrays.map([](V a, V b) HWY_ATTR { return hn::Mul(a, b); });
    case kDiv: return arrays.map([](V a, V b) HWY_ATTR { return hn::Div(a, b); });
    case kMax: return arrays.map([](V a, V b) HWY_ATTR { return extreme<true>(a, b); });
    case kMin: return arrays.map([](V a, V b) HWY_ATTR { return extreme<false>(a, b); });
    case kAbs: return arrays.map([](V a, V) HWY_ATTR { return size_of(a); });
    case kRelu: return arrays.map([](V a, V) HWY_ATTR { return extreme<true>(a, splat(0.0F)); });
    case kLeakyRelu: return arrays.map([](V a, V b) HWY_ATTR { return leaky(a, b); });
    case kSqrt: return arrays.map([](V a, V) HWY_ATTR { return hn::Sqrt(a); });
    case kRsqrt: return arrays.map([](V a, V) HWY_ATTR { return inverse_root(a); });
    case kReciprocal: return arrays.map([](V a, V) HWY_ATTR { return reciprocal(a); });
    case kRsqrtEstimate: return arrays.map([](V a, V) HWY_ATTR { return estimate<true>(a); });
    case kReciprocalEstimate: return arrays.map([](V a, V) HWY_ATTR { return estimate<false>(a); });
    case kSaturate: return arrays.map([](V a, V b) HWY_ATTR { return saturated(a, b); });
    case kFlush: return arrays.map([](V a, V b) HWY_ATTR { return flushed(a, b); });
    case kExp: return exponentials<T>(arrays.dst, arrays.a, arrays.count);
    case kLn: return arrays.map([](V a, V) HWY_ATTR { return logarithm(a); });
    case kAnd:
    case kOr:
    case kXor:
    case kNot:
    case kShiftLeft:
    case kShiftRight:
    case kShiftRightRounded: HWY_ABORT("not an operation on floats");
  }
}

template <typename T>
void shift(Operation operation, const Arrays<T>& arrays) {
  using V = hn::Vec<Tag<T>>;
  constexpr int kBits = 8 * sizeof(T);
  const Tag<T> d;
  T given = 0;
  std::memcpy(&given, arrays.b, sizeof(T));
  const int distance = static_cast<int>(std::min<uint64_t>(given, kBits));
  // Two steps, because a shift by the whole width is legal on the chip and not in C++.
  const int first = distance / 2;
  const int second = distance - first;
  if (operation == kShiftLeft) {
    // The chip's arithmetic left shift keeps the sign bit.
    return arrays.map([=](V a, V) HWY_ATTR {
      const V sign = hn::Set(d, std::numeric_limits<T>::min());
      return hn::Or(hn::And(sign, a), hn::AndNot(sign, hn::ShiftLeftSame(hn::ShiftLeftSame(a, first), second)));
    });
  }
  const T round_bit = operation == kShiftRightRounded && std::is_signed_v<T> && distance > 0 ? 1 : 0;
  arrays.map([=](V a, V) HWY_ATTR {
    const V carry = hn::And(hn::ShiftRightSame(a, std::max(distance - 1, 0)), hn::Set(d, round_bit));
    return hn::Add(hn::ShiftRightSame(hn::ShiftRightSame(a, first), second), carry);
  });
}

template <typename T>
void apply_integer(Operation operation, const Arrays<T>& arrays) {
  using V = hn::Vec<Tag<T>>;
  switch (operation) {
    case kAdd: return arrays.map([](V a, V b) HWY_ATTR { return hn::Add(a, b); });
    case kSub: return arrays.map([](V a, V b) HWY_ATTR { return hn::Sub(a, b); });
    case kMul: return arrays.map([](V a, V b) HWY_ATTR { return hn::Mul(a, b); });
    case kMax: return arrays.map([](V a, V b) HWY_ATTR { return hn::Max(a, b); });
    case kMin: return arrays.map([](V a, V b) HWY_ATTR { return hn::Min(a, b); });
    case kAbs: return arrays.map([](V a, V) HWY_ATTR { return hn::Max(a, hn::Sub(hn::Zero(Tag<T>()), a)); });
    case kRelu: return arrays.map([](V a, V) HWY_ATTR { return hn::Max(a, hn::Zero(Tag<T>())); });
    case kAnd: return arrays.map([](V a, V b) HWY_ATTR { return hn::And(a, b); });
    case kOr: return arrays.map([](V a, V b) HWY_ATTR { return hn::Or(a, b); });
    case kXor: return arrays.map([](V a, V b) HWY_ATTR { return hn::Xor(a, b); });
    case kNot: return arrays.map([](V a, V) HWY_ATTR { return hn::Not(a); });
    case kShiftLeft:
    case kShiftRight:
    case kShiftRightRounded: return shift(operation, arrays);
    case kDiv:
    case kLeakyRelu:
    case kSqrt:
    case kRsqrt:
    case kReciprocal:
    case kRsqrtEstimate:
    case kReciprocalEstimate:
    case kSaturate:
    case kFlush:
    case kExp:
    case kLn: HWY_ABORT("not an operation on integers");
  }
}

// Bit masks are handled a 16-bit word at a time: vectors of every target divide that.
constexpr size_t kWordLanes = 16;

template <typename T>
HWY_INLINE uint32_t bits_of_mask(hn::Mask<Tag<T>> mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(Tag<T>(), mask, bytes);
  return bytes[0] | bytes[1] << 8;
}

template <typename T>
void compare_lanes(isa::Comparison comparison, uint8_t* bits, const void* a, const void* b, size_t count) {
  using enum isa::Comparison;
  const Tag<T> d;
  if (comparison == kGreater || comparison == kGreaterEqual) std::swap(a, b);
  const uint32_t wants_less = comparison != kEqual && comparison != kNotEqual ? 0xFFFF : 0;
  const uint32_t wants_equal = comparison != kLess && comparison != kGreater ? 0xFFFF : 0;
  for (size_t done = 0; done < count; done += kWordLanes) {
    const size_t lanes = std::min(kWordLanes, count - done);
    uint32_t word = 0;
    size_t position = 0;
    T unused[kWordLanes];
    for_each_vector<T, T>(
        hn::Lanes(d), unused, static_cast<const T*>(a) + done, static_cast<const T*>(b) + done, lanes,
        [&](T* out, const T* left, const T* right) HWY_ATTR {
          const auto x = hn::LoadU(d, left);
          const auto y = hn::LoadU(d, right);
          word |= ((bits_of_mask<T>(hn::Lt(x, y)) & wants_less) | (bits_of_mask<T>(hn::Eq(x, y)) & wants_equal))
                  << position;
          position += hn::Lanes(d);
          hn::StoreU(x, d, out);
        });
    word = (comparison == kNotEqual ? ~word : word) & ((1U << lanes) - 1);
    bits[done / 8] = static_cast<uint8_t>(word);
    if (lanes > 8) bits[done / 8 + 1] = static_cast<uint8_t>(word >> 8);
  }
}

template <typename T>
void select_lanes(const uint8_t* bits, const Arrays<T>& arrays) {
  using V = hn::Vec<Tag<T>>;
  size_t done = 0;
  arrays.map([&](V a, V b) HWY_ATTR {
    const Tag<T> d;
    const bool has_second_byte = hn::Lanes(d) > 8 && arrays.count - done > 8;
    const uint8_t word[8] = {static_cast<uint8_t>(bits[done / 8] >> done % 8),
                             has_second_byte ? bits[done / 8 + 1] : uint8_t{0}};
    done += hn::Lanes(d);
    return hn::IfThenElse(hn::LoadMaskBits(d, word), a, b);
  });
}

template <typename T>
void fill_lanes(void* dst, uint64_t value, size_t count) {
  const Tag<T> d;
  for_each_vector<T, T>(hn::Lanes(d), dst, dst, dst, count, [&](T* out, const T*, const T*) HWY_ATTR {
    hn::StoreU(hn::Set(d, static_cast<T>(value)), d, out);
  });
}

HWY_INLINE void apply_any(Operation operation, DataType type, void* dst, const void* a, const void* b, size_t count,
                          bool repeats_b) {
  switch (type) {
    case DataType::kFloat32: return apply_float<float>(operation, {dst, a, b, count, repeats_b});
    case DataType::kFloat16: return apply_float<HalfBits>(operation, {dst, a, b, count, repeats_b});
    case DataType::kInt16: return apply_integer<int16_t>(operation, {dst, a, b, count, repeats_b});
    case DataType::kUint16: return apply_integer<uint16_t>(operation, {dst, a, b, count, repeats_b});
    case DataType::kInt32: return apply_integer<int32_t>(operation, {dst, a, b, count, repeats_b});
    case DataType::kUint32: return apply_integer<uint32_t>(operation, {dst, a, b, count, repeats_b});
    default: HWY_ABORT("not a type for arithmetic");
  }
}

}  // namespace

void apply_on_target(Operation operation, DataType type, void* dst, const void* a, const void* b, size_t count) {
  apply_any(operation, type, dst, a, b, count, false);
}

void apply_scalar_on_target(Operation operation, DataType type, void* dst, const void* a, uint64_t b, size_t count) {
  const Tag<uint32_t> d;
  const auto word = static_cast<uint32_t>(size_bits(type) == 16 ? (b & 0xFFFF) * 0x10001 : b);
  uint32_t repeated[kMaxLanes];
  for (size_t at = 0; at < kMaxLanes; at += hn::Lanes(d)) hn::StoreU(hn::Set(d, word), d, repeated + at);
  apply_any(operation, type, dst, a, repeated, count, true);
}

void compare_on_target(isa::Comparison comparison, DataType type, uint8_t* bits, const void* a, const void* b,
                       size_t count) {
  switch (type) {
    case DataType::kFloat32: return compare_lanes<float>(comparison, bits, a, b, count);
    case DataType::kInt16: return compare_lanes<int16_t>(comparison, bits, a, b, count);
    case DataType::kUint16: return compare_lanes<uint16_t>(comparison, bits, a, b, count);
    case DataType::kInt32: return compare_lanes<int32_t>(comparison, bits, a, b, count);
    case DataType::kUint32: return compare_lanes<uint32_t>(comparison, bits, a, b, count);
    default: HWY_ABORT("not a type to compare");
  }
}

void select_on_target(size_t lane_bytes, void* dst, const uint8_t* bits, const void* a, const void* b, size_t count) {
  if (lane_bytes == 2) return select_lanes<uint16_t>(bits, {dst, a, b, count});
  select_lanes<uint32_t>(bits, {dst, a, b, count});
}

void fill_on_target(size_t lane_bytes, void* dst, uint64_t value, size_t count) {
  switch (lane_bytes) {
    case 2: return fill_lanes<uint16_t>(dst, value, count);
    case 4: return fill_lanes<uint32_t>(dst, value, count);
    case 8: return fill_lanes<uint64_t>(dst, value, count);
    default: std::memset(dst, static_cast<uint8_t>(value), count * lane_bytes);
  }
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(apply_on_target);
HWY_EXPORT(apply_scalar_on_target);
HWY_EXPORT(compare_on_target);
HWY_EXPORT(select_on_target);
HWY_EXPORT(fill_on_target);

static bool has_vectors(size_t lane_bytes) { return lane_bytes == 2 || lane_bytes == 4; }

void apply(Operation operation, DataType type, void* dst, const void* a, const void* b, size_t count) {
  const bool is_shift = operation == Operation::kShiftLeft || operation == Operation::kShiftRight;
  // The loops shift all lanes by one distance.
  const bool distances_differ =
      is_shift && count > 1 &&
      std::memcmp(b, static_cast<const uint8_t*>(b) + size_bytes(type), size_bytes(type, count - 1)) != 0;
  if (!has_loop(operation, type) || distances_differ) return apply_plainly(operation, type, dst, a, b, count);
  if (count != 0) HWY_DYNAMIC_DISPATCH(apply_on_target)(operation, type, dst, a, b, count);
}

void apply_scalar(Operation operation, DataType type, void* dst, const void* a, uint64_t b, size_t count) {
  HWY_DYNAMIC_DISPATCH(apply_scalar_on_target)(operation, type, dst, a, b, count);
}

void saturate(DataType result_type, DataType type, void* values, size_t count) {
  constexpr uint16_t kLargestHalf = fp::HalfFormat::kInfinity - 1;
  constexpr uint16_t kLargestBrain = fp::BrainFormat::kInfinity - 1;
  if (type != DataType::kBfloat16) {
    const uint64_t as_float =
        result_type == DataType::kFloat16 ? std::bit_cast<uint32_t>(65504.0F) : kLargestBrain << 16;
    return apply_scalar(Operation::kSaturate, type, values, values, type == result_type ? kLargestHalf : as_float,
                        count);
  }
  for (auto* lane = static_cast<uint8_t*>(values); count != 0; --count, lane += sizeof(uint16_t)) {
    uint16_t bits = 0;
    std::memcpy(&bits, lane, sizeof(bits));
    const uint16_t size = bits & ~fp::BrainFormat::kSign;
    if (size > kLargestBrain) bits = size == fp::BrainFormat::kInfinity ? bits - 1 : 0;
    std::memcpy(lane, &bits, sizeof(bits));
  }
}

void compare(isa::Comparison comparison, DataType type, uint8_t* bits, const void* a, const void* b, size_t count) {
  if (!has_vectors(size_bytes(type))) return compare_plainly(comparison, type, bits, a, b, count);
  HWY_DYNAMIC_DISPATCH(compare_on_target)(comparison, type, bits, a, b, count);
}

void select(size_t lane_bytes, void* dst, const uint8_t* bits, const void* a, const void* b, size_t count) {
  if (!has_vectors(lane_bytes)) return select_plainly(lane_bytes, dst, bits, a, b, count);
  HWY_DYNAMIC_DISPATCH(select_on_target)(lane_bytes, dst, bits, a, b, count);
}

void fill(size_t lane_bytes, void* dst, uint64_t value, size_t count) {
  HWY_DYNAMIC_DISPATCH(fill_on_target)(lane_bytes, dst, value, count);
}

}  // namespace belay::numeric
#endif
