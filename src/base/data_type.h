// Sizes, names and single values of the element types.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/result.h"
#include "belay/abi/data_type.h"

namespace belay {

enum class TypeKind : uint8_t { kOpaque, kFloating, kSigned, kUnsigned, kComplex };

// A row of the table in belay/abi/data_type.h.
struct DataTypeRow {
  DataType type = DataType::kOther;
  uint8_t bits = 0;
  TypeKind kind = TypeKind::kOpaque;
  std::string_view cann_name;
  std::string_view name = cann_name;
  std::string_view kernel_name;
  std::string_view npy_code;
};

#define BELAY_ROW(cann_name, number, bits, enumerator, kind, ...) \
  {DataType::enumerator, bits, TypeKind::kind, #cann_name, __VA_ARGS__},
#define BELAY_OPAQUE_ROW(cann_name, number, bits, ...) {DataType{number}, bits, TypeKind::kOpaque, #cann_name},
inline constexpr DataTypeRow kDataTypes[] = {BELAY_VALUE_TYPES(BELAY_ROW) BELAY_OPAQUE_TYPES(BELAY_OPAQUE_ROW)};
#undef BELAY_ROW
#undef BELAY_OPAQUE_ROW

// The same by number. The last stands for every number that is no type's.
inline constexpr auto kDataTypesByNumber = [] {
  std::array<DataTypeRow, 64> rows{};
  for (const DataTypeRow& row : kDataTypes) rows[static_cast<size_t>(row.type)] = row;
  return rows;
}();

constexpr const DataTypeRow& row_of(DataType type) {
  return kDataTypesByNumber[std::min(static_cast<size_t>(type), kDataTypesByNumber.size() - 1)];
}

constexpr bool has_values(DataType type) { return row_of(type).kind != TypeKind::kOpaque; }
constexpr bool is_floating(DataType type) { return row_of(type).kind == TypeKind::kFloating; }
// Of 8 or 4 bits.
constexpr bool is_narrow_float(DataType type) { return is_floating(type) && row_of(type).bits <= 8; }
constexpr bool is_unsigned(DataType type) { return row_of(type).kind == TypeKind::kUnsigned; }

// What has no fixed size is counted in bytes.
constexpr uint32_t size_bits(DataType type) { return row_of(type).bits != 0 ? row_of(type).bits : 8; }
constexpr uint64_t size_bytes(DataType type, uint64_t elements = 1) { return (elements * size_bits(type) + 7) / 8; }

// The type of each of a complex number's two parts; any other type is its own.
constexpr DataType part_type(DataType type) {
  if (row_of(type).kind != TypeKind::kComplex) return type;
  return std::ranges::find(kDataTypes, size_bits(type) / 2, &DataTypeRow::bits)->type;
}

constexpr uint64_t part_count(DataType type, uint64_t elements) {
  return part_type(type) == type ? elements : 2 * elements;
}

// NumPy's name for a type with values, and CANN's for an opaque one.
std::string_view name_of(DataType type);

// Takes NumPy's, CANN's and msopgen's spellings, in any letter case.
Result<DataType> parse_data_type(std::string_view text);

// Element `index` of a packed array of a real type, or a byte of kOther. Exact: long double holds every 64-bit integer.
// To ask this of a complex or opaque type is a bug, and throws.
long double load_value(DataType type, const void* array, uint64_t index);

// Rounds to nearest for a floating type; for an integer type, drops the fraction and saturates.
void store_value(DataType type, void* array, uint64_t index, long double value);

// Sets an element of a type of 8 or 4 bits.
void store_bits(DataType type, void* array, uint64_t index, uint8_t bits);

// What store_value makes of `value`.
long double as_stored(DataType type, long double value);

// The shortest text that tells the value from its neighbours.
std::string format_value(DataType type, long double value);

}  // namespace belay
