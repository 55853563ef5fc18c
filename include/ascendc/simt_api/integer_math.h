// The functions of SIMT code on integers and on bits.
#pragma once

#include "simt_api/threads.h"

namespace belay::kernel::simt {

__extension__ using Widest = __int128;
__extension__ using WidestUnsigned = unsigned __int128;

// What a narrower argument would be promoted to.
template <typename T>
using Word = std::conditional_t<sizeof(T) <= sizeof(uint32_t), uint32_t, uint64_t>;

}  // namespace belay::kernel::simt

template <typename T>
int __popc(T x) {
  return __builtin_popcountll(static_cast<belay::kernel::simt::Word<T>>(x));
}

template <typename T>
int __ffs(T x) {
  return __builtin_ffsll(static_cast<long long>(x));
}

template <typename T>
int __clz(T x) {
  const auto word = static_cast<belay::kernel::simt::Word<T>>(x);
  return (word == 0 ? 64 : __builtin_clzll(word)) - (64 - 8 * static_cast<int>(sizeof(word)));
}

template <typename T>
belay::kernel::simt::Word<T> __brev(T x) {
  belay::kernel::simt::Word<T> reversed = 0;
  for (size_t bit = 0; bit < 8 * sizeof(reversed); ++bit)
    reversed = reversed << 1 | (static_cast<uint64_t>(x) >> bit & 1);
  return reversed;
}

inline unsigned int __byte_perm(unsigned int x, unsigned int y, unsigned int s) {
  unsigned int result = 0;
  for (int byte = 0; byte < 4; ++byte)
    result |= static_cast<uint8_t>((uint64_t{y} << 32 | x) >> 8 * (s >> 4 * byte & 7)) * (1U << 8 * byte);
  return result;
}

#define BELAY_OF_TWO(Result, name, T, Wide, ...) \
  inline Result name(T first, T second) {        \
    const Wide x = first;                        \
    const Wide y = second;                       \
    return static_cast<Result>(__VA_ARGS__);     \
  }
BELAY_OF_TWO(int, __hadd, int, int64_t, (x + y) >> 1)
BELAY_OF_TWO(int, __rhadd, int, int64_t, (x + y + 1) >> 1)
BELAY_OF_TWO(unsigned int, __uhadd, unsigned int, uint64_t, (x + y) >> 1)
BELAY_OF_TWO(unsigned int, __urhadd, unsigned int, uint64_t, (x + y + 1) >> 1)
BELAY_OF_TWO(int, __mul24, int, uint64_t, (static_cast<int64_t>(x << 40) >> 40) * (static_cast<int64_t>(y << 40) >> 40))
BELAY_OF_TWO(unsigned int, __umul24, unsigned int, uint64_t, (x & 0xFFFFFF) * (y & 0xFFFFFF))
BELAY_OF_TWO(int, __mulhi, int, int64_t, (x * y) >> 32)
BELAY_OF_TWO(unsigned int, __umulhi, unsigned int, uint64_t, (x * y) >> 32)
BELAY_OF_TWO(long long, __mul64hi, long long, belay::kernel::simt::Widest, (x * y) >> 64)
BELAY_OF_TWO(unsigned long long, __umul64hi, unsigned long long, belay::kernel::simt::WidestUnsigned, (x * y) >> 64)
BELAY_OF_TWO(long long, __mul_i32toi64, int, int64_t, (x * y))
BELAY_OF_TWO(unsigned long long, __mul_i32toi64, unsigned int, uint64_t, (x * y))
BELAY_OF_TWO(long long, llmax, long long, long long, x < y ? y : x)
BELAY_OF_TWO(long long, llmin, long long, long long, y < x ? y : x)
BELAY_OF_TWO(unsigned long long, ullmax, unsigned long long, uint64_t, x < y ? y : x)
BELAY_OF_TWO(unsigned long long, ullmin, unsigned long long, uint64_t, y < x ? y : x)
BELAY_OF_TWO(unsigned int, umax, unsigned int, uint64_t, x < y ? y : x)
BELAY_OF_TWO(unsigned int, umin, unsigned int, uint64_t, y < x ? y : x)
#undef BELAY_OF_TWO

inline unsigned int __usad(unsigned int x, unsigned int y, unsigned int z) { return (x < y ? y - x : x - y) + z; }
inline unsigned int __sad(int x, int y, unsigned int z) {
  return static_cast<unsigned int>(x < y ? int64_t{y} - x : int64_t{x} - y) + z;
}

namespace AscendC {

// For Simt::UintDiv, which then divides by a product and a shift.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, belay::kernel::Scalar<T> divisor) {
  using Wide = belay::kernel::simt::WidestUnsigned;
  const uint64_t by = static_cast<std::make_unsigned_t<T>>(divisor);
  shift = by <= 1 ? 0 : static_cast<T>(64 - __builtin_clzll(by - 1));
  magic = by == 0 ? 0 : static_cast<T>((((Wide{1} << shift) - by) << 8 * sizeof(T)) / by + 1);
}

namespace Simt {

template <typename T>
T MulHi(T x, T y) {
  using Wide =
      std::conditional_t<std::is_signed_v<T>, belay::kernel::simt::Widest, belay::kernel::simt::WidestUnsigned>;
  return static_cast<T>(static_cast<Wide>(x) * y >> 8 * sizeof(T));
}

// The sum wraps, so the dividend must be below half its type's range.
template <typename T>
T UintDiv(T dividend, T magic, T shift) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto high = MulHi<Unsigned>(dividend, magic);
  return static_cast<T>(static_cast<Unsigned>(high + dividend) >> shift % (8 * sizeof(T)));
}

}  // namespace Simt

}  // namespace AscendC
