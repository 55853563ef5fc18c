// Order between the pipes of one core, and between cores.
#pragma once

#include "basic_api/tensor.h"

namespace AscendC {

// The high digit is the pipe_t that sets the flag, the low digit the one that waits.
enum class HardEvent : uint8_t {
  S_V = 0x01,
  S_MTE2 = 0x04,
  S_MTE3 = 0x05,
  V_S = 0x10,
  V_V = 0x11,
  V_M = 0x12,
  V_MTE1 = 0x13,
  V_MTE2 = 0x14,
  V_MTE3 = 0x15,
  V_FIX = 0x1A,
  M_S = 0x20,
  M_V = 0x21,
  M_MTE1 = 0x23,
  M_MTE2 = 0x24,
  M_FIX = 0x2A,
  MTE1_V = 0x31,
  MTE1_M = 0x32,
  MTE1_MTE2 = 0x34,
  MTE1_MTE3 = 0x35,
  MTE1_FIX = 0x3A,
  MTE2_S = 0x40,
  MTE2_V = 0x41,
  MTE2_M = 0x42,
  MTE2_MTE1 = 0x43,
  MTE2_MTE3 = 0x45,
  MTE2_FIX = 0x4A,
  MTE3_S = 0x50,
  MTE3_V = 0x51,
  MTE3_MTE1 = 0x53,
  MTE3_MTE2 = 0x54,
  FIX_S = 0xA0,
  FIX_V = 0xA1,
  FIX_M = 0xA2,
  FIX_MTE1 = 0xA3,
  FIX_MTE2 = 0xA4,
  FIX_MTE3 = 0xA5,
  FIX_FIX = 0xAA,
  MAX = 0xFF
};

using TEventID = int8_t;

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

}  // namespace AscendC

namespace belay::kernel {

constexpr Pipe setter_of(AscendC::HardEvent event) { return static_cast<Pipe>(static_cast<uint8_t>(event) >> 4); }
constexpr Pipe waiter_of(AscendC::HardEvent event) { return static_cast<Pipe>(static_cast<uint8_t>(event) & 0xF); }

}  // namespace belay::kernel

// The compiler's own intrinsics, which kernels use as freely as the API above them.
inline void pipe_barrier(pipe_t pipe, BELAY_CALLER) {
  belay::kernel::barrier("PipeBarrier", where, static_cast<belay::isa::Pipe>(pipe));
}

inline void set_flag(pipe_t from, pipe_t to, int64_t id, BELAY_CALLER) {
  belay::kernel::flag({"SetFlag", where}, belay::isa::Opcode::kSetFlag, static_cast<belay::isa::Pipe>(from),
                      static_cast<belay::isa::Pipe>(to), id);
}

inline void wait_flag(pipe_t from, pipe_t to, int64_t id, BELAY_CALLER) {
  belay::kernel::flag({"WaitFlag", where}, belay::isa::Opcode::kWaitFlag, static_cast<belay::isa::Pipe>(from),
                      static_cast<belay::isa::Pipe>(to), id);
}

namespace AscendC {

template <pipe_t pipe>
inline void PipeBarrier(BELAY_CALLER) {
  pipe_barrier(pipe, where);
}

template <HardEvent event>
inline void SetFlag(int64_t eventID, BELAY_CALLER) {
  set_flag(static_cast<pipe_t>(belay::kernel::setter_of(event)), static_cast<pipe_t>(belay::kernel::waiter_of(event)),
           eventID, where);
}

template <HardEvent event>
inline void WaitFlag(int64_t eventID, BELAY_CALLER) {
  wait_flag(static_cast<pipe_t>(belay::kernel::setter_of(event)), static_cast<pipe_t>(belay::kernel::waiter_of(event)),
            eventID, where);
}

template <pipe_t src, pipe_t dst>
class TQueSync {
 public:
  void SetFlag(TEventID id, BELAY_CALLER) { set_flag(src, dst, id, where); }
  void WaitFlag(TEventID id, BELAY_CALLER) { wait_flag(src, dst, id, where); }
};

template <MemDsbT memory>
void DataSyncBarrier(BELAY_CALLER) {
  belay::kernel::follow({"DataSyncBarrier", where}, belay::isa::Page::kDataBarrier);
  belay::kernel::await_scalar_accesses({"DataSyncBarrier", where});
}

template <typename T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_ALL, typename Tensor>
void DataCacheCleanAndInvalid(const Tensor& dst, BELAY_CALLER) {
  if constexpr (dcciDst != DcciDst::CACHELINE_ALL) {
    using belay::isa::Page;
    belay::kernel::follow({"DataCacheCleanAndInvalid", where},
                          dcciDst == DcciDst::CACHELINE_ATOMIC ? Page::kAtomicCacheTarget : Page::kCacheTarget);
  }
  if (dcciDst == DcciDst::CACHELINE_UB) return belay::kernel::flush_cache({"DataCacheCleanAndInvalid", where});
  belay::kernel::flush_cache({"DataCacheCleanAndInvalid", where}, dst.view(),
                             entireType == CacheLine::ENTIRE_DATA_CACHE);
}

#if BELAY_HAS_EXTENDED_CALLS
using MutexID = uint8_t;

inline MutexID AllocMutexID(BELAY_CALLER) { return belay::kernel::reserve_mutex({"AllocMutexID", where}); }
inline void ReleaseMutexID(MutexID id, BELAY_CALLER) { belay::kernel::release_mutex({"ReleaseMutexID", where}, id); }

class Mutex {
 public:
  template <pipe_t pipe>
  static void Lock(MutexID id, BELAY_CALLER) {
    belay::kernel::lock({"Lock", where}, static_cast<belay::isa::Pipe>(pipe), id);
  }
  template <pipe_t pipe>
  static void Unlock(MutexID id, BELAY_CALLER) {
    belay::kernel::unlock({"Unlock", where}, static_cast<belay::isa::Pipe>(pipe), id);
  }
};

inline uint32_t GetRuntimeUBSize() { return belay::kernel::dynamic_ub_bytes(); }

template <int count = 1>
void Nop() {}

template <pipe_t pipe = PIPE_S>
void MarkStamp(uint16_t /*index*/) {}
template <pipe_t pipe, uint16_t index>
void MarkStamp() {}
#endif

// Hints about speed, which change no value.
template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>& /*src*/, T /*cacheOffset*/) {}
inline void ICachePreLoad(int64_t /*preFetchLen*/) {}

template <bool isAIVOnly = true>
void SyncAll(BELAY_CALLER) {
  belay::kernel::sync_all({"SyncAll", where}, isAIVOnly);
}

#if BELAY_HAS_EXTENDED_CALLS
struct SyncAllConfig {
  pipe_t triggerPipe;
  pipe_t waitPipe;
};

inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG{PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly, const SyncAllConfig& config>
void SyncAll(BELAY_CALLER) {
  constexpr auto kIsListed = [](pipe_t pipe) { return pipe == PIPE_MTE2 || pipe == PIPE_MTE3 || pipe == PIPE_ALL; };
  static_assert(kIsListed(config.triggerPipe) && kIsListed(config.waitPipe),
                "SyncAllConfig takes only PIPE_MTE2, PIPE_MTE3 and PIPE_ALL");
  belay::kernel::sync_all({"SyncAll", where}, isAIVOnly,
                          static_cast<belay::isa::Pipe>(isAIVOnly ? config.triggerPipe : PIPE_ALL),
                          static_cast<belay::isa::Pipe>(isAIVOnly ? config.waitPipe : PIPE_ALL));
}
#endif

template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0,
             BELAY_CALLER) {
  belay::kernel::sync_all_through({"SyncAll", where}, gmWorkspace.view(), ubWorkspace.view(), usedCores);
}

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId, BELAY_CALLER) {
  belay::kernel::cross_core_set({"CrossCoreSetFlag", where}, modeId, flagId, static_cast<belay::isa::Pipe>(pipe));
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId, BELAY_CALLER) {
  belay::kernel::cross_core_wait({"CrossCoreWaitFlag", where}, flagId, modeId, static_cast<belay::isa::Pipe>(pipe));
}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
           int32_t eventID, BELAY_CALLER) {
  belay::kernel::signal_through({"IBSet", where}, true, isAIVOnly, gmWorkspace.view(), ubWorkspace.view(), blockIdx,
                                eventID);
}

template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
            int32_t eventID, BELAY_CALLER) {
  belay::kernel::signal_through({"IBWait", where}, false, isAIVOnly, gmWorkspace.view(), ubWorkspace.view(), blockIdx,
                                eventID);
}

}  // namespace AscendC
