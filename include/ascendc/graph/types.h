// Data types, formats and status codes of the host side.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "belay/abi/host/graph_enums.h"

#define FMK_FUNC_HOST_VISIBILITY __attribute__((visibility("default")))
#define GE_FUNC_HOST_VISIBILITY FMK_FUNC_HOST_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY
#define GE_FUNC_DEV_VISIBILITY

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
constexpr graphStatus GRAPH_NODE_WITHOUT_CONST_INPUT = 50331648;
constexpr graphStatus GRAPH_NODE_NEED_REPASS = 50331647;
constexpr graphStatus GRAPH_INVALID_IR_DEF = 50331646;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_MEM_OPERATE_FAILED = 50331539;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr graphStatus GRAPH_MEMCPY_FAILED = 50331537;
constexpr graphStatus GRAPH_MEMSET_FAILED = 50331536;
constexpr graphStatus GRAPH_MATH_CAL_FAILED = 50331429;
constexpr graphStatus GRAPH_ADD_OVERFLOW = 50331428;
constexpr graphStatus GRAPH_MUL_OVERFLOW = 50331427;
constexpr graphStatus GRAPH_RoundUp_Overflow = 50331426;

using Status = uint32_t;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
static const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
static const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};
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
inline int32_t GetC0Format(int32_t format) { return format >> 24 & 0xF; }
inline bool HasC0Format(int32_t format) { return GetC0Format(format) > 0; }
inline int64_t GetC0Value(int32_t format) { return HasC0Format(format) ? 1 << (GetC0Format(format) - 1) : -1; }
inline int32_t GetFormatFromC0(int32_t format, int32_t c0_format) {
  return (format & 0xFFFFFF) | (c0_format & 0xF) << 24;
}
inline int32_t GetFormatFromSubAndC0(int32_t primary_format, int32_t sub_format, int32_t c0_format) {
  return GetFormatFromC0(GetFormatFromSub(primary_format, sub_format), c0_format);
}

// True if the result does not fit.
template <typename TLhs, typename TRhs, typename TRet>
bool AddOverflow(TLhs lhs, TRhs rhs, TRet& ret) {
  return __builtin_add_overflow(lhs, rhs, &ret);
}
template <typename TLhs, typename TRhs, typename TRet>
bool MulOverflow(TLhs lhs, TRhs rhs, TRet& ret) {
  return __builtin_mul_overflow(lhs, rhs, &ret);
}

}  // namespace ge
#pragma GCC visibility pop
