// SIMT threads: their indices, barriers and warps, and their ways to memory.
#pragma once

#include "belay/abi/kernel/assertions.h"
#include "belay/abi/kernel/threads.h"
#include "simt_api/vector_types.h"

using dim3 = belay::kernel::simt::Dim3;

namespace cce {
using ::dim3;
}

namespace belay::builtins {

#define BELAY_THREAD_CONSTANT(name, symbol) \
  [[gnu::visibility("default"), gnu::tls_model("initial-exec")]] extern __thread const dim3 name asm(symbol);
BELAY_THREAD_CONSTANT(threadIdx, "belay_thread_index")
BELAY_THREAD_CONSTANT(blockDim, "belay_block_size")
BELAY_THREAD_CONSTANT(blockIdx, "belay_block_index")
BELAY_THREAD_CONSTANT(gridDim, "belay_grid_size")
#undef BELAY_THREAD_CONSTANT

constexpr int32_t warpSize = kernel::simt::kWarpThreads;

}  // namespace belay::builtins

namespace belay::kernel::simt {

// A call that takes any number of arguments can have no default one, so its place is caught as the count converts.
struct ThreadCount {
  ThreadCount(Dim3 threads, SourceLocation place = SourceLocation::here()) : count(threads), where(place) {}
  template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  ThreadCount(T threads, SourceLocation place = SourceLocation::here())
      : count(static_cast<uint32_t>(threads)), where(place) {}

  Dim3 count;
  SourceLocation where;
};

// GCC has no hook for a half or a struct that goes straight between memory and a call, so no call may be left.
template <typename Closure>
[[gnu::flatten]] void run_thread(const void* closure) {
  (*static_cast<const Closure*>(closure))();
}

template <auto function, typename... Args>
void start_threads(const char* api, const ThreadCount& threads, Args&... args) {
  // The arguments are read once, by the scalar unit.
  [&](auto... values) {
    const auto body = [&] { function(values...); };
    run_threads({api, threads.where}, threads.count, &run_thread<decltype(body)>, &body);
  }(args...);
}

inline uint32_t thread_rank() {
  using namespace builtins;
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

template <typename T>
using Plain = Scalar<std::remove_cv_t<T>>;

}  // namespace belay::kernel::simt

template <auto function, typename... Args>
auto asc_vf_call(belay::kernel::simt::ThreadCount threads, Args&&... args) -> decltype(function(args...)) {
  belay::kernel::simt::start_threads<function>("asc_vf_call", threads, args...);
}

// ---- Barriers and fences
inline void asc_syncthreads(BELAY_CALLER) { belay::kernel::simt::await_block({"asc_syncthreads", where}); }
inline void asc_threadfence(BELAY_CALLER) { belay::kernel::simt::fence({"asc_threadfence", where}, true); }
inline void asc_threadfence_block(BELAY_CALLER) { belay::kernel::simt::fence({"asc_threadfence_block", where}, false); }
inline void __syncthreads(BELAY_CALLER) { asc_syncthreads(where); }
inline void __threadfence(BELAY_CALLER) { asc_threadfence(where); }

// ---- Warps
inline int32_t laneid() { return static_cast<int32_t>(belay::kernel::simt::thread_rank() % warpSize); }
inline int32_t lanemask_eq() { return static_cast<int32_t>(1U << laneid()); }
inline int32_t lanemask_lt() { return static_cast<int32_t>((1U << laneid()) - 1); }
inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline int32_t lanemask_ge() { return ~lanemask_lt(); }
inline int32_t lanemask_gt() { return ~lanemask_le(); }

inline uint32_t asc_activemask(BELAY_CALLER) {
  return belay::kernel::simt::vote({"asc_activemask", where}, true).active;
}
inline uint32_t asc_ballot(int32_t predicate, BELAY_CALLER) {
  return belay::kernel::simt::vote({"asc_ballot", where}, predicate != 0).ayes;
}
inline int32_t asc_any(int32_t predicate, BELAY_CALLER) { return asc_ballot(predicate, where) != 0 ? 1 : 0; }
inline int32_t asc_all(int32_t predicate, BELAY_CALLER) {
  return asc_ballot(predicate == 0 ? 1 : 0, where) == 0 ? 1 : 0;
}

// Each has a name in C, and one in AscendC::Simt.
#define BELAY_SHUFFLE_AS(name, kind)                                                                       \
  template <typename T>                                                                                    \
  T name(T var, int64_t lane, int32_t width = warpSize, BELAY_CALLER) {                                    \
    namespace k = belay::kernel;                                                                           \
    return k::simt::from_bits<T>(k::simt::shuffle({#name, where}, k::simt::Shuffle::kind, k::bits_of(var), \
                                                  static_cast<uint32_t>(lane), width));                    \
  }
#define BELAY_WARP_REDUCE_AS(name, kind)                                                                           \
  template <typename T>                                                                                            \
  T name(T val, BELAY_CALLER) {                                                                                    \
    namespace k = belay::kernel;                                                                                   \
    return k::simt::from_bits<T>(                                                                                  \
        k::simt::reduce_warp({#name, where}, belay::isa::Reduction::kind, k::data_type_of<T>(), k::bits_of(val))); \
  }
#define BELAY_ATOMIC_AS(name, kind)                                                                                 \
  template <typename T>                                                                                             \
  std::remove_cv_t<T> name(T* address, belay::kernel::simt::Plain<T> val, BELAY_CALLER) {                           \
    namespace k = belay::kernel;                                                                                    \
    return k::simt::from_bits<decltype(val)>(k::simt::update({#name, where}, k::simt::Atomic::kind,                 \
                                                             k::simt::kLaneType<decltype(val)>, sizeof(T), address, \
                                                             k::bits_of(val)));                                     \
  }
#define BELAY_SWAP_AS(name, kind)                                                                                   \
  template <typename T>                                                                                             \
  std::remove_cv_t<T> name(T* address, belay::kernel::simt::Plain<T> compare, belay::kernel::simt::Plain<T> val,    \
                           BELAY_CALLER) {                                                                          \
    namespace k = belay::kernel;                                                                                    \
    return k::simt::from_bits<decltype(val)>(k::simt::update({#name, where}, k::simt::Atomic::kind,                 \
                                                             k::simt::kLaneType<decltype(val)>, sizeof(T), address, \
                                                             k::bits_of(val), k::bits_of(compare)));                \
  }
#define BELAY_BOTH_NAMES(form, c_name, name, kind) \
  BELAY_##form##_AS(c_name, kind) namespace AscendC::Simt { BELAY_##form##_AS(name, kind) }

BELAY_BOTH_NAMES(SHUFFLE, asc_shfl, WarpShflSync, kIndex)
BELAY_SHUFFLE_AS(__shfl, kIndex)
BELAY_BOTH_NAMES(SHUFFLE, asc_shfl_up, WarpShflUpSync, kUp)
BELAY_BOTH_NAMES(SHUFFLE, asc_shfl_down, WarpShflDownSync, kDown)
BELAY_BOTH_NAMES(SHUFFLE, asc_shfl_xor, WarpShflXorSync, kXor)
BELAY_BOTH_NAMES(WARP_REDUCE, asc_reduce_add, WarpReduceAddSync, kSum)
BELAY_BOTH_NAMES(WARP_REDUCE, asc_reduce_max, WarpReduceMaxSync, kMax)
BELAY_BOTH_NAMES(WARP_REDUCE, asc_reduce_min, WarpReduceMinSync, kMin)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_add, AtomicAdd, kAdd)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_sub, AtomicSub, kSub)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_max, AtomicMax, kMax)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_min, AtomicMin, kMin)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_and, AtomicAnd, kAnd)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_or, AtomicOr, kOr)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_xor, AtomicXor, kXor)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_inc, AtomicInc, kIncrement)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_dec, AtomicDec, kDecrement)
BELAY_BOTH_NAMES(ATOMIC, asc_atomic_exch, AtomicExch, kExchange)
BELAY_BOTH_NAMES(SWAP, asc_atomic_cas, AtomicCas, kSwapIfEqual)
#undef BELAY_BOTH_NAMES
#undef BELAY_SWAP_AS
#undef BELAY_ATOMIC_AS
#undef BELAY_WARP_REDUCE_AS
#undef BELAY_SHUFFLE_AS

namespace AscendC {

// The scalar unit has these too.
using Simt::AtomicAdd, Simt::AtomicCas, Simt::AtomicExch, Simt::AtomicMax, Simt::AtomicMin;

}  // namespace AscendC

// ---- Memory. Belay has no model of the threads' data cache, so the hints change nothing.
template <typename T>
[[gnu::always_inline]] inline std::remove_cv_t<T> asc_ldca(T* address) {
  return *const_cast<const std::remove_cv_t<T>*>(address);
}
template <typename T>
[[gnu::always_inline]] inline std::remove_cv_t<T> asc_ldcg(T* address) {
  return asc_ldca(address);
}
template <typename T>
[[gnu::always_inline]] inline void asc_stwt(T* address, belay::kernel::simt::Plain<T> val) {
  *const_cast<std::remove_cv_t<T>*>(address) = val;
}
template <typename T>
[[gnu::always_inline]] inline void asc_stcg(T* address, belay::kernel::simt::Plain<T> val) {
  asc_stwt(address, val);
}

// The compiler must load again after these.
inline void asc_nop() { asm volatile("" ::: "memory"); }
inline void asc_dcci_entire(const volatile void* /*dst*/) { asc_nop(); }
inline void __builtin_cce_dcci(const volatile void* /*dst*/, int /*entire*/, int /*target*/) { asc_nop(); }
inline void asc_dcci_single(const volatile void* dst, BELAY_CALLER) {
  belay::kernel::simt::flush_line({"asc_dcci_single", where}, dst);
}

inline void __trap(BELAY_CALLER) { belay::kernel::check({"__trap", where}, "", false); }

inline unsigned int __isGlobal(const void* ptr) { return belay::kernel::simt::memory_of(ptr) == 0 ? 1 : 0; }
inline unsigned int __isUbuf(const void* ptr) { return belay::kernel::simt::memory_of(ptr) == 1 ? 1 : 0; }
inline unsigned int __isLocal(const void* ptr) { return belay::kernel::simt::memory_of(ptr) == 2 ? 1 : 0; }

inline size_t __cvta_generic_to_global(const void* ptr) { return reinterpret_cast<size_t>(ptr); }
inline size_t __cvta_generic_to_local(const void* ptr) { return reinterpret_cast<size_t>(ptr); }
inline size_t __cvta_generic_to_ubuf(const void* ptr) {
  return reinterpret_cast<size_t>(ptr) - belay::kernel::start_of(belay::isa::Space::kUnified);
}
inline void* __cvta_global_to_generic(size_t rawbits) { return reinterpret_cast<void*>(rawbits); }
inline void* __cvta_local_to_generic(size_t rawbits) { return reinterpret_cast<void*>(rawbits); }
inline void* __cvta_ubuf_to_generic(size_t rawbits) {
  return reinterpret_cast<void*>(belay::kernel::start_of(belay::isa::Space::kUnified) + rawbits);
}
