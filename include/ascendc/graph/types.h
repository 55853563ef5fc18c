// Data types, formats and status codes of the host side.
#pragma once

#include <cstddef>
#include <cstdint>

#include "belay/abi/host/graph_enums.h"

#pragma GCC visibility push(default)
namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;

#define BELAY_ENUMERATOR(name, value, ...) name = (value),
enum DataType : int32_t { BELAY_GRAPH_DATA_TYPES(BELAY_ENUMERATOR) DT_MAX };
#undef BELAY_ENUMERATOR

#define BELAY_ENUMERATOR(name) name,
enum Format : int32_t { BELAY_GRAPH_FORMATS(BELAY_ENUMERATOR) FORMAT_END, FORMAT_MAX = 0xFF };
#undef BELAY_ENUMERATOR

// In bytes; kDataTypeSizeBitOffset plus the bits for a type smaller than a byte; -1 for a type without a size.
int GetSizeByDataType(DataType data_type);
int64_t GetSizeInBytes(int64_t element_count, DataType data_type);
const char_t* GetFormatName(Format format);

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
inline int32_t GetSubFormat(int32_t format) { return (format & 0xFFFF00) >> 8; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }
inline int32_t GetFormatFromSub(int32_t primary_format, int32_t sub_format) {
  return (primary_format & 0xFF) | (sub_format & 0xFFFF) << 8;
}

}  // namespace ge
#pragma GCC visibility pop
