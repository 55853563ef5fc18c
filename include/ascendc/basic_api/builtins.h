// What the vendor's compiler provides without any header: keywords, types and scalar functions.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "belay/abi/build_switches.h"
#include "belay/abi/kernel/features.h"
#include "belay/abi/kernel/kernel_glue.h"

// `belay c++` reads the kernels' own keywords out of the preprocessed source, and with them these switches.
#ifdef BELAY_PROGRAM
#define __global__ \
  __belay_kernel__(ASCENDC_CUBE_ONLY, HAVE_WORKSPACE, HAVE_TILING, ASCENDC_CPU_DEBUG, BELAY_BUILD_SWITCHES)
#define __aicore__ __aicore__
#define __host__ __host__
#define __host_aicore__ __host__ __aicore__
#else
// The attribute changes nothing. It shows in GCC's listing which functions are device code.
#ifdef BELAY_OPERATOR_KERNEL
#define __global__ __attribute__((no_icf))
#else
#define __global__
#endif
#if defined(BELAY_OPERATOR_KERNEL) && !defined(BELAY_UNMARKED)
#define __aicore__ __attribute__((no_icf))
#else
#define __aicore__
#endif
#define __host__
#define __host_aicore__ __aicore__
#define __vector__
#define __cube__
#define __mix__(cube, vector)
#define __kfc_workspace__
#endif

#define __schedmode__(mode)
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __ssbuf__
#define __align__(bytes) __attribute__((aligned(bytes)))
#if BELAY_HAS_EXTENDED_CALLS
#define __callee__ __aicore__
#define __simd_vf__ __aicore__
#define __simd_callee__ __aicore__
#define __simt_vf__ __aicore__
#define __simt_callee__ __aicore__
#define __launch_bounds__(...)
#define __maxnreg__(registers)
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
#endif
#define __tiling_data_ptr__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __forceinline__ inline
#define __BLOCK_LOCAL__ thread_local
#define GM_ADDR uint8_t*

// The host's compiler has other types of these names. In a program, `belay c++` replaces only the author's own uses.
#ifdef BELAY_OPERATOR_KERNEL
#define __fp16 ::half
#define __bf16 ::bfloat16_t
#endif

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

using half = belay::fp::Half;
using float16_t = belay::fp::Half;
using bfloat16_t = belay::fp::Bfloat16;
using float32_t = float;

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// The trailing pack makes each of these lose to an overload of the author's or of the C++ library.
namespace belay::builtins {

template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> min(A a, B b, None... /*none*/) {
  return b < a ? b : a;
}

template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> max(A a, B b, None... /*none*/) {
  return a < b ? b : a;
}

template <typename T, typename... None>
constexpr T abs(T value, None... /*none*/) {
  return value < 0 ? -value : value;
}

template <typename T, typename... None>
T sqrt(T value, None... /*none*/) {
  return static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
}

// Variables, not macros, so that authors can have their own of these names. They lie in libbelay.so, since a kernel
// without thread-local storage of its own starts faster.
// NOLINTBEGIN(readability-redundant-declaration): in a unity build, the definitions may come first.
[[gnu::visibility("default")]] extern __thread int64_t block_idx;
[[gnu::visibility("default")]] extern __thread int64_t block_num;
// NOLINTEND(readability-redundant-declaration)

}  // namespace belay::builtins

using namespace belay::builtins;

namespace AscendC {

using int4b_t = belay::kernel::Int4;

template <typename T>
using PrimT = belay::kernel::Scalar<T>;

constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr int32_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t BLOCK_CUBE = 16;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr uint8_t ONE_BYTE_BIT_SIZE = 8;

}  // namespace AscendC

using AscendC::int4b_t;

// In the global namespace, so that calls find the operators of half2 and its relatives.
template <typename T, int Lanes>
struct BelayShortVector;
template <typename T>
struct alignas(2 * sizeof(T)) BelayShortVector<T, 2> {
  T x, y;
};
template <typename T>
struct alignas(4 * sizeof(T)) BelayShortVector<T, 4> {
  T x, y, z, w;
};

// GCC would ignore the attribute, and leave one lane. The unknown name has the source rewritten.
#ifndef __clang__
#define ext_vector_type(lanes) aligned(__belay_lanes__(lanes))
#endif
