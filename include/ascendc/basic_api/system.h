// The chip's sizes and version, and the calls that speak to its scheduler and its profilers.
#pragma once

#include "basic_api/debug.h"
#include "basic_api/launch.h"

#ifdef BELAY_L1_BYTES
constexpr uint64_t ASC_UB_SIZE = BELAY_UB_BYTES;
constexpr uint64_t ASC_L1_SIZE = BELAY_L1_BYTES;
constexpr uint64_t ASC_L0A_SIZE = BELAY_L0A_BYTES;
constexpr uint64_t ASC_L0B_SIZE = BELAY_L0B_BYTES;
constexpr uint64_t ASC_L0C_SIZE = BELAY_L0C_BYTES;
constexpr uint64_t ASC_BT_SIZE = BELAY_BIAS_TABLE_BYTES;
#endif

namespace AscendC {

#ifdef BELAY_L1_BYTES
constexpr uint32_t TOTAL_L1_SIZE = BELAY_L1_BYTES;
constexpr uint32_t TOTAL_L0A_SIZE = BELAY_L0A_BYTES;
constexpr uint32_t TOTAL_L0B_SIZE = BELAY_L0B_BYTES;
constexpr uint32_t TOTAL_L0C_SIZE = BELAY_L0C_BYTES;

#if BELAY_HAS_EXTENDED_CALLS
constexpr uint32_t GetUBSizeInBytes() { return BELAY_UB_BYTES; }
#endif
#endif

enum class EngineType : uint8_t { AIC, AIV };

template <EngineType engine, auto funPtr, typename... Args>
void Async(Args... args) {
  if constexpr (g_coreType != (engine == EngineType::AIC ? AIV : AIC)) funPtr(args...);
}

// These let neighbours in a fused SuperKernel overlap. A kernel on its own has none, on the chip as here.
template <bool FORCE = false>
void WaitPreTaskEnd(BELAY_CALLER) {
  belay::kernel::mark_task({"WaitPreTaskEnd", where}, belay::kernel::TaskMark::kWaitsForLast);
}
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
void SetNextTaskStart(BELAY_CALLER) {
  belay::kernel::mark_task({"SetNextTaskStart", where}, belay::kernel::TaskMark::kStartsNext);
}

#ifdef __CCE_AICORE__
// No page lists the values. This is the number of the architecture, read as hexadecimal digits.
inline void GetArchVersion(uint32_t& coreVersion) {
  coreVersion = __CCE_AICORE__ / 100 << 8 | __CCE_AICORE__ / 10 % 10 << 4 | __CCE_AICORE__ % 10;
}
#endif

// No code of the chip's runs here, so this only grows as the clock does.
inline int64_t GetProgramCounter(BELAY_CALLER) { return belay::kernel::system_cycle({"GetProgramCounter", where}); }

enum class AtomicDtype : uint8_t {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum class AtomicOp : uint8_t { ATOMIC_SUM };

template <AtomicDtype type, AtomicOp op>
void SetStoreAtomicConfig() {
  belay::kernel::set_scalar_atomic_type(static_cast<uint16_t>(type));
}
inline void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp) {
  atomicType = belay::kernel::scalar_atomic_type();
  atomicOp = static_cast<uint16_t>(AtomicOp::ATOMIC_SUM);
}

struct CheckLocalMemoryIAParam {
  uint8_t enableBit = 0;
  uint32_t startAddr = 0;
  uint32_t endAddr = 0;
  bool isScalarRead = false;
  bool isScalarWrite = false;
  bool isVectorRead = false;
  bool isVectorWrite = false;
  bool isMteRead = false;
  bool isMteWrite = false;
  bool isEnable = false;
  uint32_t reserved = 0;
};

inline void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& params, BELAY_CALLER) {
  belay::kernel::watch_ub({"CheckLocalMemoryIA", where}, params.enableBit,
                          {static_cast<uint16_t>(params.startAddr),
                           static_cast<uint16_t>(params.isEnable ? params.endAddr : 0),
                           {params.isScalarRead, params.isVectorRead, params.isMteRead},
                           {params.isScalarWrite, params.isVectorWrite, params.isMteWrite}});
}

// There is no instruction cache to wait for.
inline int64_t GetICachePreloadStatus() { return 0; }

// Marks for the vendor's profiler, which change no value.
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

inline void PrintTimeStamp([[maybe_unused]] uint32_t descId) {
#ifdef ASCENDC_TIME_STAMP_ON
  AscendC::printf("descId is %u, timeStamp is %d.\n", descId, GetSystemCycle());
#endif
}

}  // namespace AscendC

// A tiling that is known at compile time, from its bytes.
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
  struct {
    uint8_t bytes[sizeof(T)];
  } copy{};
  for (size_t i = 0; i < sizeof(T); ++i) copy.bytes[i] = bytes[i];
  return __builtin_bit_cast(T, copy);
}

namespace belay::builtins {
// It loses to the C library's.
template <typename... None>
uint64_t clock(None... /*none*/) {
  return kernel::system_cycle({"clock", {}});
}
}  // namespace belay::builtins

inline void asc_prof_start() {}
inline void asc_prof_stop() {}
inline void asc_time_stamp(uint32_t desc_id) { AscendC::PrintTimeStamp(desc_id); }

#define TRACE_START(...)
#define TRACE_STOP(...)
