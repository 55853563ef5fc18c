// What the SIMT API calls. A value travels as its bits.
#pragma once

#include <cstdint>

#include "belay/abi/kernel/device.h"

#pragma GCC visibility push(default)
namespace belay::kernel::simt {

constexpr int32_t kWarpThreads = 32;

struct Dim3 {
  constexpr Dim3(uint32_t across = 1, uint32_t down = 1, uint32_t deep = 1) : x(across), y(down), z(deep) {}

  uint32_t x;
  uint32_t y;
  uint32_t z;
};

// Calls body(closure) once for each thread of a block.
void run_threads(Call call, Dim3 count, void (*body)(const void*), const void* closure);
// What __launch_bounds__ becomes, at the start of its function.
void note_bound(uint64_t threads, SourceLocation where = SourceLocation::here());

void await_block(Call call);
void fence(Call call, bool reaches_other_cores);
// Of the scalar cache. For a thread it does nothing.
void flush_line(Call call, const volatile void* address);

// ---- The lanes of a warp that are on the same line meet in each of these.
enum class Shuffle : uint8_t { kIndex, kUp, kDown, kXor };
uint64_t shuffle(Call call, Shuffle kind, uint64_t value, uint32_t lane, int32_t width);

struct Votes {
  uint32_t active;
  uint32_t ayes;
};
Votes vote(Call call, bool aye);
uint64_t reduce_warp(Call call, isa::Reduction reduction, DataType type, uint64_t value);

// ---- Atomics, of threads and of the scalar unit. Each gives the old value.
enum class Atomic : uint8_t {
  kAdd,
  kSub,
  kMax,
  kMin,
  kAnd,
  kOr,
  kXor,
  kIncrement,
  kDecrement,
  kExchange,
  kSwapIfEqual
};
// `bytes` may be those of two values.
uint64_t update(Call call, Atomic operation, DataType type, uint32_t bytes, const volatile void* address,
                uint64_t operand, uint64_t expected = 0);

// ---- Numbers
// To the same floating type, it rounds to a whole number.
uint64_t convert(DataType to, DataType from, isa::CastMode mode, bool asks_to_saturate, uint64_t value);
// For a half that is infinite or NaN.
uint16_t limit_half(uint16_t value);

// Those that the C library lacks.
enum class Special : uint8_t { kSinPi, kCosPi, kTanPi, kErfcx, kErfInverse, kErfcInverse, kBesselI0, kBesselI1 };
double special(Special function, double x);

// 0 for global memory, 1 for UB, 2 for the stack, and 3 for a null pointer.
uint32_t memory_of(const void* pointer);

}  // namespace belay::kernel::simt
#pragma GCC visibility pop
