// Sizes, names and single values of the element types.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"
#include "belay/abi/data_type.h"

namespace belay {

constexpr uint32_t size_bits(DataType type) {
  using enum DataType;
  switch (type) {
    case kInt4: return 4;
    case kFloat16:
    case kBfloat16:
    case kInt16:
    case kUint16: return 16;
    case kFloat32:
    case kInt32:
    case kUint32:
    case kComplex32: return 32;
    case kFloat64:
    case kInt64:
    case kUint64:
    case kComplex64: return 64;
    case kComplex128: return 128;
    case kInt8:
    case kUint8:
    case kBool:
    case kOther: break;
  }
  return 8;
}

constexpr uint64_t size_bytes(DataType type, uint64_t elements = 1) { return (elements * size_bits(type) + 7) / 8; }

constexpr bool is_floating(DataType type) {
  using enum DataType;
  return type == kFloat16 || type == kBfloat16 || type == kFloat32 || type == kFloat64;
}

constexpr bool is_unsigned(DataType type) {
  using enum DataType;
  return type == kUint8 || type == kUint16 || type == kUint32 || type == kUint64 || type == kBool;
}

// The type of each of a complex number's two parts; any other type is its own.
constexpr DataType part_type(DataType type) {
  using enum DataType;
  return type == kComplex32 ? kFloat16 : type == kComplex64 ? kFloat32 : type == kComplex128 ? kFloat64 : type;
}

constexpr uint64_t part_count(DataType type, uint64_t elements) {
  return part_type(type) == type ? elements : 2 * elements;
}

// NumPy's name where it has one.
std::string_view name_of(DataType type);

// Takes NumPy's, CANN's and msopgen's spellings, in any letter case.
Result<DataType> parse_data_type(std::string_view text);

// Element `index` of a packed array of any real type. Exact: long double holds every 64-bit integer.
long double load_value(DataType type, const void* array, uint64_t index);

// Rounds to nearest for a floating type; for an integer type, drops the fraction and saturates.
void store_value(DataType type, void* array, uint64_t index, long double value);

// What store_value makes of `value`.
long double as_stored(DataType type, long double value);

// The shortest text that tells the value from its neighbours.
std::string format_value(DataType type, long double value);

}  // namespace belay
