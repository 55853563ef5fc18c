#include "numeric/plain.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "belay/abi/narrow_float.h"

namespace belay::numeric {
namespace {

using isa::Whole;

Whole load(DataType type, const void* array, size_t index) {
  const uint32_t spare_bits = 64 - size_bits(type);
  uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const uint8_t*>(array) + size_bytes(type, index), size_bytes(type));
  return is_unsigned(type) ? Whole{bits} : Whole{static_cast<int64_t>(bits << spare_bits) >> spare_bits};
}

uint64_t combine(Operation operation, Whole a, Whole b) {
  using enum Operation;
  const int distance = b < 0 || b > 64 ? 64 : static_cast<int>(b);
  switch (operation) {
    case kAdd: return a + b;
    case kSub: return a - b;
    case kMul: return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
    case kDiv: return b == 0 ? UINT64_MAX : a / b;
    case kMax: return std::max(a, b);
    case kMin: return std::min(a, b);
    case kAbs: return a < 0 ? -a : a;
    case kRelu: return std::max<Whole>(a, 0);
    case kAnd: return a & b;
    case kOr: return a | b;
    case kXor: return a ^ b;
    case kNot: return ~a;
    case kShiftLeft: return distance == 64 ? 0 : static_cast<uint64_t>(a) << distance;
    case kShiftRight: return a >> distance;
    case kShiftRightRounded: return distance == 0 ? a : ((a >> (distance - 1)) + 1) >> 1;
    case kLeakyRelu:
    case kSqrt:
    case kRsqrt:
    case kReciprocal:
    case kRsqrtEstimate:
    case kReciprocalEstimate:
    case kSaturate:
    case kFlush:
    case kExp:
    case kLn: break;
  }
  throw std::logic_error("not an operation on integers");
}

bool holds(isa::Comparison comparison, Whole a, Whole b) {
  using enum isa::Comparison;
  if (a == b) return comparison == kEqual || comparison == kLessEqual || comparison == kGreaterEqual;
  if (comparison == kEqual || comparison == kNotEqual) return comparison == kNotEqual;
  return (a < b) == (comparison == kLess || comparison == kLessEqual);
}

long double whole(long double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kDown: return std::floor(value);
    case Rounding::kUp: return std::ceil(value);
    case Rounding::kNearestAway: return std::round(value);
    case Rounding::kTowardZero: return std::trunc(value);
    default: return std::nearbyint(value);
  }
}

template <typename Format, typename Bits>
void store_encoded(void* dst, size_t index, long double value, bool from_integer, Rounding rounding) {
  // A double cannot hold every 64-bit integer, and rounding twice would be wrong.
  const auto bits =
      static_cast<Bits>(from_integer ? Format::encode(value < 0, static_cast<uint64_t>(std::fabs(value)), 0, rounding)
                                     : Format::encode(static_cast<double>(value), rounding));
  std::memcpy(static_cast<uint8_t*>(dst) + index * sizeof(Bits), &bits, sizeof(Bits));
}

// dst = compute(a, b), on the lanes' bits as integers.
template <typename Compute>
void for_each_lane(DataType type, void* dst, const void* a, const void* b, size_t count, Compute compute) {
  for (size_t i = 0; i < count; ++i) {
    const uint64_t result = compute(load(type, a, i), load(type, b, i));
    std::memcpy(static_cast<uint8_t*>(dst) + size_bytes(type, i), &result, size_bytes(type));
  }
}

}  // namespace

void convert_exact(DataType to, void* dst, DataType from, const void* src, size_t count, Rounding rounding) {
  const bool from_integer = !is_floating(from);
  for (size_t i = 0; i < count; ++i) {
    const long double value = load_value(from, src, i);
    switch (to) {
      case DataType::kFloat16: store_encoded<fp::HalfFormat, uint16_t>(dst, i, value, from_integer, rounding); break;
      case DataType::kBfloat16: store_encoded<fp::BrainFormat, uint16_t>(dst, i, value, from_integer, rounding); break;
      case DataType::kFloat32: store_encoded<fp::SingleFormat, uint32_t>(dst, i, value, from_integer, rounding); break;
      default:
        if (is_narrow_float(to)) {
          store_bits(to, dst, i, fp::encode_narrow(to, static_cast<double>(value), rounding));
        } else {
          store_value(to, dst, i, from_integer || to == DataType::kFloat64 ? value : whole(value, rounding));
        }
    }
  }
}

void apply_plainly(Operation operation, DataType type, void* dst, const void* a, const void* b, size_t count) {
  // The chip's arithmetic left shift keeps the sign bit.
  const bool keeps_sign = operation == Operation::kShiftLeft && !is_unsigned(type);
  const uint64_t kept_bits = keeps_sign ? uint64_t{1} << (size_bits(type) - 1) : 0;
  for_each_lane(type, dst, a, b, count, [&](Whole first, Whole second) {
    return (combine(operation, first, second) & ~kept_bits) | (static_cast<uint64_t>(first) & kept_bits);
  });
}

void apply_saturating(Operation operation, DataType type, void* dst, const void* a, const void* b, size_t count) {
  const Whole highest = (Whole{1} << (size_bits(type) - (is_unsigned(type) ? 0 : 1))) - 1;
  const Whole lowest = is_unsigned(type) ? 0 : -highest - 1;
  for_each_lane(type, dst, a, b, count, [&](Whole first, Whole second) {
    Whole exact = operation == Operation::kAdd ? first + second : first - second;
    // Only two of uint64 can make a product that even a Whole cannot hold.
    if (operation == Operation::kMul) exact = first > 0 && second > highest / first ? highest : first * second;
    return static_cast<uint64_t>(std::clamp(exact, lowest, highest));
  });
}

void convert_wrapping(DataType to, void* dst, DataType from, const void* src, size_t count, Rounding rounding) {
  const uint32_t spare_bits = 64 - size_bits(to);
  for (size_t i = 0; i < count; ++i) {
    const long double value = whole(load_value(from, src, i), rounding);
    if (std::isinf(value)) {
      store_value(to, dst, i, value);
      continue;
    }
    // The low bits of a larger number are all 0.
    const auto low = static_cast<uint64_t>(std::fabs(value) < 0x1p126L ? static_cast<Whole>(value) : 0) << spare_bits;
    store_value(to, dst, i,
                is_unsigned(to) ? static_cast<long double>(low >> spare_bits)
                                : static_cast<long double>(static_cast<int64_t>(low) >> spare_bits));
  }
}

void apply(const isa::LaneFunction& function, DataType type, void* dst, const void* a, const void* b, size_t count) {
  if (!is_floating(type)) return for_each_lane(type, dst, a, b, count, function.of_integers);
  const auto real = [](Whole bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
  for_each_lane(type, dst, a, b, count, [&](Whole first, Whole second) {
    const float value = function.of_floats(real(first), real(second));
    return std::bit_cast<uint32_t>(std::isnan(value) ? std::numeric_limits<float>::quiet_NaN() : value);
  });
}

void compare_plainly(isa::Comparison comparison, DataType type, uint8_t* bits, const void* a, const void* b,
                     size_t count) {
  for (size_t first = 0; first < count; first += 8) {
    uint32_t byte = 0;
    for (size_t i = first; i < std::min(count, first + 8); ++i)
      byte |= (holds(comparison, load(type, a, i), load(type, b, i)) ? 1U : 0U) << i % 8;
    bits[first / 8] = static_cast<uint8_t>(byte);
  }
}

void select_plainly(size_t lane_bytes, void* dst, const uint8_t* bits, const void* a, const void* b, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const auto* from = static_cast<const uint8_t*>((bits[i / 8] >> i % 8 & 1) != 0 ? a : b);
    std::memmove(static_cast<uint8_t*>(dst) + i * lane_bytes, from + i * lane_bytes, lane_bytes);
  }
}

}  // namespace belay::numeric
