// Scalar arithmetic and conversions.
#pragma once

#include "basic_api/vector_arithmetic.h"

namespace AscendC {

constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return Ceil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return Ceil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

inline int64_t CountLeadingZero(uint64_t valueIn) { return valueIn == 0 ? 64 : __builtin_clzll(valueIn); }
inline int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
  return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clrsbll(valueIn);
}

template <int countValue>
int64_t GetBitCount(uint64_t valueIn) {
  return __builtin_popcountll(countValue != 0 ? valueIn : ~valueIn);
}

template <int countValue>
int64_t GetSFFValue(uint64_t valueIn) {
  return __builtin_ffsll(static_cast<int64_t>(countValue != 0 ? valueIn : ~valueIn)) - 1;
}

template <typename T, typename U, RoundMode roundMode>
U Cast(T valueIn, BELAY_CALLER) {
  namespace k = belay::kernel;
  U result{};
  k::cast_scalar({"Cast", where}, static_cast<belay::isa::CastMode>(roundMode), k::immediate(valueIn),
                 k::data_type_of<U>(), &result);
  return result;
}

inline bfloat16_t Cast(const float& fVal) { return fVal; }
inline float Cast(const bfloat16_t& bVal) { return bVal; }

#if BELAY_HAS_EXTENDED_CALLS
template <typename T, typename U = float, typename = std::enable_if_t<std::is_same_v<T, bfloat16_t>>>
U Cast(T bVal) {
  return bVal;
}
#endif

// The older names.
inline int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }
inline bfloat16_t ToBfloat16(const float& fVal) { return fVal; }

template <typename T>
float ToFloat(const T& value) {
  return static_cast<float>(value);
}

template <int countValue>
int64_t ScalarGetCountOfValue(uint64_t valueIn) {
  return GetBitCount<countValue>(valueIn);
}

template <int countValue>
int64_t ScalarGetSFFValue(uint64_t valueIn) {
  return GetSFFValue<countValue>(valueIn);
}

template <typename T, typename U, RoundMode roundMode>
U ScalarCast(T valueIn, BELAY_CALLER) {
  return Cast<T, U, roundMode>(valueIn, where);
}

}  // namespace AscendC
