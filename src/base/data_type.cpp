#include "base/data_type.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <vector>

#include "base/text.h"
#include "belay/abi/narrow_float.h"

namespace belay {
namespace {

using enum DataType;

// Calls `visit` with a value of the C++ type that stores `type`.
template <typename Visitor>
auto with_storage(DataType type, Visitor visit) {
  switch (type) {
    case kFloat16: return visit(fp::Half{});
    case kBfloat16: return visit(fp::Bfloat16{});
    case kFloat32: return visit(float{});
    case kFloat64: return visit(double{});
    case kInt8: return visit(int8_t{});
    case kInt16: return visit(int16_t{});
    case kInt32: return visit(int32_t{});
    case kInt64: return visit(int64_t{});
    case kUint16: return visit(uint16_t{});
    case kUint32: return visit(uint32_t{});
    case kUint64: return visit(uint64_t{});
    case kUint8:
    case kBool:
    case kOther: return visit(uint8_t{});
    case kInt4:
    case kFloat8E4M3:
    case kFloat8E5M2:
    case kFloat8E8M0:
    case kHifloat8:
    case kFloat4E2M1:
    case kFloat4E1M2:
    case kComplex32:
    case kComplex64:
    case kComplex128: break;
  }
  throw std::logic_error(fmt::format("an element of {} is no real number", name_of(type)));
}

long double saturate(long double value, long double lowest, long double highest) {
  return std::isnan(value) ? 0 : std::clamp(value, lowest, highest);
}

}  // namespace

std::string_view name_of(DataType type) {
  return type == kOther || row_of(type).name.empty() ? "other" : row_of(type).name;
}

Result<DataType> parse_data_type(std::string_view text) {
  std::string wanted = lower_case(trim(text));
  if (wanted.starts_with("dt_")) wanted.erase(0, 3);
  const std::string as_given = wanted;
  if (wanted.starts_with("fp")) wanted.replace(0, 2, "float");
  std::vector<std::string_view> choices;
  for (const DataTypeRow& row : kDataTypes) {
    const bool is_named = wanted == lower_case(row.cann_name.substr(3));
    if (has_values(row.type)) {
      if (is_named || wanted == row.name || as_given == lower_case(row.kernel_name)) return row.type;
      choices.push_back(row.name);
    } else if (is_named) {
      return error("Belay does not support the dtype {}; choose from {}", row.cann_name, fmt::join(choices, ", "));
    }
  }
  return error("unknown dtype '{}'; choose from {}", text, fmt::join(choices, ", "));
}

long double load_value(DataType type, const void* array, uint64_t index) {
  const auto* bytes = static_cast<const uint8_t*>(array);
  if (type == kInt4 || is_narrow_float(type)) {
    const uint8_t bits = size_bits(type) == 8 ? bytes[index] : bytes[index / 2] >> (index % 2 * 4) & 0xF;
    return type == kInt4 ? static_cast<float>((bits ^ 8) - 8) : fp::decode_narrow(type, bits);
  }
  return with_storage(type, [&](auto value) {
    std::memcpy(static_cast<void*>(&value), bytes + index * sizeof(value), sizeof(value));
    return static_cast<long double>(value);
  });
}

void store_bits(DataType type, void* array, uint64_t index, uint8_t bits) {
  uint8_t& byte = static_cast<uint8_t*>(array)[index * size_bits(type) / 8];
  const uint64_t shift = index % 2 * 4;
  byte = size_bits(type) == 8 ? bits : static_cast<uint8_t>((byte & ~(0xF << shift)) | (bits & 0xF) << shift);
}

void store_value(DataType type, void* array, uint64_t index, long double value) {
  auto* bytes = static_cast<uint8_t*>(array);
  if (type == kInt4) return store_bits(type, array, index, static_cast<int8_t>(saturate(value, -8, 7)));
  if (is_narrow_float(type)) return store_bits(type, array, index, fp::encode_narrow(type, static_cast<double>(value)));
  with_storage(type, [&]<typename T>(T stored) {
    if constexpr (std::is_integral_v<T>) {
      stored = static_cast<T>(saturate(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    } else {
      stored = static_cast<T>(value);
    }
    std::memcpy(bytes + index * sizeof(T), &stored, sizeof(T));
  });
}

long double as_stored(DataType type, long double value) {
  uint64_t bits = 0;
  store_value(type, &bits, 0, value);
  return load_value(type, &bits, 0);
}

std::string format_value(DataType type, long double value) {
  if (!is_floating(type)) return fmt::format("{:.0f}", value);
  return type == kFloat64 ? fmt::to_string(static_cast<double>(value)) : fmt::to_string(static_cast<float>(value));
}

}  // namespace belay
