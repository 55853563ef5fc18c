// Names that CANN does not document, and that production operators use. Their meaning follows from that use.
#pragma once

#include "basic_api/launch.h"
#include "basic_api/pipe.h"
#include "basic_api/vector_intrinsics.h"
#ifndef BELAY_NO_OPTIONAL_NAMES
#include "basic_api/optional_names.h"
#endif

enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

inline void dsb(mem_dsb_t /*memory*/, BELAY_CALLER) { AscendC::DataSyncBarrier<AscendC::MemDsbT::ALL>(where); }

constexpr int64_t clz(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
constexpr int64_t bcnt1(uint64_t value) { return __builtin_popcountll(value); }
constexpr int64_t bcnt0(uint64_t value) { return bcnt1(~value); }
constexpr int64_t sff1(uint64_t value) { return __builtin_ffsll(static_cast<int64_t>(value)) - 1; }
constexpr int64_t sff0(uint64_t value) { return sff1(~value); }
constexpr uint64_t sbitset0(uint64_t value, int64_t bit) { return value & ~(uint64_t{1} << bit); }
constexpr uint64_t sbitset1(uint64_t value, int64_t bit) { return value | uint64_t{1} << bit; }
constexpr uint64_t get_imm(uint64_t value) { return value; }

inline int64_t get_ctrl(BELAY_CALLER) { return belay::kernel::control_register({"get_ctrl", where}); }
inline void set_ctrl(uint64_t value, BELAY_CALLER) { belay::kernel::set_control_register({"set_ctrl", where}, value); }
inline void set_mov_pad_val(uint64_t bits) { belay::kernel::set_pad_value(bits); }

// The cores meet without any memory here.
inline void set_ffts_base_addr(uint64_t /*address*/) {}

inline void icache_preload(int64_t length) { AscendC::ICachePreLoad(length); }
#define PRELOAD(length) ::icache_preload(length)

namespace AscendC {

inline void SetSyncBaseAddr(uint64_t config) { set_ffts_base_addr(config); }

constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flagId) { return 1 | (mode & 3) << 4 | (flagId & 15) << 8; }

// Belay's DropOut and DumpTensor keep nothing between calls.
inline void DropOutBitModeInit() {}
template <typename T>
void DropOutBitModeInit(const LocalTensor<T>& /*sharedTmpBuffer*/) {}
template <typename... Arguments>
void InitDump(Arguments... /*arguments*/) {}

// Tells CANN's own checker of more memory. Belay knows all that a kernel may reach.
template <typename T>
void OOMCheckAddrRange(T* /*address*/, uint64_t /*bytes*/) {}

// For the compiler, which does not move Belay's calls.
inline void Barrier() {}

inline uint32_t GetSubBlockIdxImpl() { return static_cast<uint32_t>(GetSubBlockIdx()); }

template <typename T>
struct SizeOfBits : std::integral_constant<uint32_t, belay::kernel::bytes_of<T>(ONE_BYTE_BIT_SIZE)> {};

template <typename T>
constexpr int32_t AuxGetC0Size() {
  return static_cast<int32_t>(belay::kernel::elements_in<T>(DEFAULT_C0_SIZE));
}

constexpr bool PhyPosIsGM(TPosition pos) { return belay::kernel::space_of(pos) == belay::isa::Space::kGlobal; }
constexpr bool PhyPosIsUB(TPosition pos) { return belay::kernel::space_of(pos) == belay::isa::Space::kUnified; }
constexpr bool PhyPosIsL1(TPosition pos) { return belay::kernel::space_of(pos) == belay::isa::Space::kL1; }
constexpr bool PhyPosIsL0C(TPosition pos) { return belay::kernel::space_of(pos) == belay::isa::Space::kL0C; }

constexpr auto BlockReduceSumIntrinsicsImpl = vcgadd;
constexpr auto BlockReduceMaxIntrinsicsImpl = vcgmax;
constexpr auto BlockReduceMinIntrinsicsImpl = vcgmin;

template <typename T, typename U>
void CastImpl(T* dst, const U* src, RoundMode roundMode, int64_t count, BELAY_CALLER) {
  Cast(belay::kernel::local_at(dst), belay::kernel::local_at(src), roundMode, count, where);
}

}  // namespace AscendC
