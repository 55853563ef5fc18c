// The short vectors of SIMT code.
#pragma once

#include "basic_api/builtins.h"
#include "belay/abi/narrow_float.h"

#define BELAY_PAIR(name, maker, T)     \
  using name = BelayShortVector<T, 2>; \
  constexpr name maker(T x, T y) { return {x, y}; }

#define BELAY_VECTORS(stem, T)            \
  BELAY_PAIR(stem##2, make_##stem##2, T)  \
  using stem##4 = BelayShortVector<T, 4>; \
  constexpr stem##4 make_##stem##4(T x, T y, T z, T w) { return {x, y, z, w}; }

BELAY_VECTORS(char, signed char)
BELAY_VECTORS(uchar, unsigned char)
BELAY_VECTORS(short, short)
BELAY_VECTORS(ushort, unsigned short)
BELAY_VECTORS(int, int)
BELAY_VECTORS(uint, unsigned int)
BELAY_VECTORS(long, long)
BELAY_VECTORS(ulong, unsigned long)
BELAY_VECTORS(longlong, long long)
BELAY_VECTORS(ulonglong, unsigned long long)
BELAY_VECTORS(float, float)
BELAY_PAIR(half2, make_half2, half)
BELAY_PAIR(bfloat16x2_t, make_bfloat162, bfloat16_t)
#undef BELAY_VECTORS
#undef BELAY_PAIR

using float8_e4m3x2_t = BelayShortVector<belay::fp::Narrow<belay::DataType::kFloat8E4M3>, 2>;
using float8_e5m2x2_t = BelayShortVector<belay::fp::Narrow<belay::DataType::kFloat8E5M2>, 2>;
using hifloat8x2_t = BelayShortVector<belay::fp::Narrow<belay::DataType::kHifloat8>, 2>;

namespace belay::kernel::simt {

// Of one value in T.
template <typename T>
constexpr DataType kLaneType = data_type_of<T>();
template <>
inline constexpr DataType kLaneType<half2> = DataType::kFloat16;
template <>
inline constexpr DataType kLaneType<bfloat16x2_t> = DataType::kBfloat16;

template <typename T>
T from_bits(uint64_t bits) {
  static_assert(sizeof(T) <= sizeof(bits));
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

}  // namespace belay::kernel::simt
