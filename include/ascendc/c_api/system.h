// The C API's synchronisation, modes and scalar functions.
#pragma once

#include "c_api/operands.h"

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

namespace belay::kernel::c::calls {

inline void asc_init() {
  settings = {};
  initialize_state();
}

// ---- Within a core
BELAY_C_CALL(asc_sync_pipe, (pipe_t pipe), barrier(call.api, where, static_cast<Pipe>(pipe)))
BELAY_C_CALL(asc_sync_notify, (pipe_t pipe, pipe_t tpipe, int64_t id),
             flag(call, Opcode::kSetFlag, static_cast<Pipe>(pipe), static_cast<Pipe>(tpipe), id))
BELAY_C_CALL(asc_sync_wait, (pipe_t pipe, pipe_t tpipe, int64_t id),
             flag(call, Opcode::kWaitFlag, static_cast<Pipe>(pipe), static_cast<Pipe>(tpipe), id))
BELAY_C_CALL(asc_sync_data_barrier, (mem_dsb_t /*memory*/), (flush_cache(call), await_scalar_accesses(call)))
inline void asc_sync_vec(BELAY_CALLER) { asc_sync(where); }

// The other pipes of a vector core wait for this one.
inline void belay_await_pipe(pipe_t pipe, int64_t id, SourceLocation where) {
  for (const pipe_t other : {PIPE_MTE2, PIPE_V, PIPE_MTE3}) {
    if (other == pipe) continue;
    asc_sync_notify(pipe, other, id, where);
    asc_sync_wait(pipe, other, id, where);
  }
}
inline void asc_sync_mte2(int id, BELAY_CALLER) { belay_await_pipe(PIPE_MTE2, id, where); }
inline void asc_sync_mte3(int id, BELAY_CALLER) { belay_await_pipe(PIPE_MTE3, id, where); }

// ---- Between cores, in the modes of CrossCoreSetFlag
#define BELAY_MEETING(scope, mode)                                      \
  BELAY_C_CALL(asc_sync_##scope##_arrive, (pipe_t pipe, uint32_t id),   \
               cross_core_set(call, mode, id, static_cast<Pipe>(pipe))) \
  BELAY_C_CALL(asc_sync_##scope##_wait, (pipe_t pipe, uint32_t id),     \
               cross_core_wait(call, id, mode, static_cast<Pipe>(pipe)))
BELAY_MEETING(inter, 0)
BELAY_MEETING(subblock, 1)
BELAY_MEETING(block, 2)

#if BELAY_HAS_EXTENDED_CALLS
BELAY_MEETING(intra, 4)

#define BELAY_MUTEX(name, action)                                                          \
  BELAY_C_CALL(name, (pipe_t pipe, uint8_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK), \
               require_default(call, "mode", mode == ASC_LOCK_BLOCK);                      \
               action(call, static_cast<Pipe>(pipe), id))
BELAY_MUTEX(asc_lock, lock)
BELAY_MUTEX(asc_unlock, unlock)
#undef BELAY_MUTEX

constexpr int64_t asc_get_vf_len() { return reg::kRegisterBytes; }

template <typename T>
void asc_store_dev(T* address, Scalar<T> value, BELAY_CALLER) {
  AscendC::WriteGmByPassDCache(address, value, where);
}

#define BELAY_TO_INTEGER(suffix, mode)                                            \
  inline int32_t asc_float2int32_##suffix(float value, BELAY_CALLER) {            \
    return AscendC::Cast<float, int32_t, AscendC::RoundMode::mode>(value, where); \
  }
BELAY_TO_INTEGER(rn, CAST_RINT)
BELAY_TO_INTEGER(rna, CAST_ROUND)
BELAY_TO_INTEGER(rd, CAST_FLOOR)
BELAY_TO_INTEGER(ru, CAST_CEIL)
#undef BELAY_TO_INTEGER
#else
BELAY_C_CALL(asc_dcci_single, (Gm dst), flush_cache(call, dst.view(), false))
#endif
#undef BELAY_MEETING

// ---- The scalar cache
inline void asc_dcci_entire_all(BELAY_CALLER) {
  flush_cache(begin("asc_dcci_entire_all", where), Gm(system_workspace()).view(), true);
}
inline void asc_dcci_entire_out(BELAY_CALLER) { asc_dcci_entire_all(where); }
inline void asc_dcci_entire_atomic(BELAY_CALLER) { asc_dcci_entire_all(where); }
inline void asc_dcci_entire_ub(BELAY_CALLER) { flush_cache(begin("asc_dcci_entire_ub", where)); }
BELAY_C_CALL(asc_ub_dcci_single, (Ub /*dst*/), flush_cache(call))

// Hints about speed, which change no value.
inline void asc_datacache_preload(const void* /*address*/, int64_t /*offset*/) {}
inline void asc_icache_preload(const void* /*address*/, int64_t /*length*/) {}
inline int64_t asc_get_icache_preload_status() { return 0; }

// ---- Atomic stores
#define BELAY_ATOMIC_OF(name, reduction, type) \
  inline void name(BELAY_CALLER) { set_atomic(begin(#name, where), isa::Reduction::reduction, DataType::type); }
#define BELAY_ATOMIC(stem, reduction)                  \
  BELAY_ATOMIC_OF(stem##_int8, reduction, kInt8)       \
  BELAY_ATOMIC_OF(stem##_int16, reduction, kInt16)     \
  BELAY_ATOMIC_OF(stem##_int, reduction, kInt32)       \
  BELAY_ATOMIC_OF(stem##_bfloat, reduction, kBfloat16) \
  BELAY_ATOMIC_OF(stem##_float16, reduction, kFloat16) \
  BELAY_ATOMIC_OF(stem##_float, reduction, kFloat32)
BELAY_ATOMIC(asc_set_atomic_add, kSum)
BELAY_ATOMIC(asc_set_atomic_max, kMax)
BELAY_ATOMIC(asc_set_atomic_min, kMin)
BELAY_ATOMIC_OF(asc_set_atomic_none, kNone, kOther)
#undef BELAY_ATOMIC
#undef BELAY_ATOMIC_OF

// ---- The core
inline int64_t asc_get_block_idx() { return identity().block; }
inline int64_t asc_get_block_num() { return identity().block_count; }
inline int64_t asc_get_sub_block_id() { return identity().sub_block; }
inline int64_t asc_get_sub_block_num() { return identity().sub_block_count; }
inline int64_t asc_get_core_id() { return AscendC::GetBlockIdx(); }
inline int64_t asc_get_system_cycle(BELAY_CALLER) { return AscendC::GetSystemCycle(where); }
inline int64_t asc_get_program_counter(BELAY_CALLER) { return AscendC::GetProgramCounter(where); }
#ifdef __CCE_AICORE__
inline void asc_get_arch_ver(uint32_t& core_version) { AscendC::GetArchVersion(core_version); }
#endif
inline int64_t asc_get_ctrl(BELAY_CALLER) { return control_register(begin("asc_get_ctrl", where)); }
BELAY_C_CALL(asc_set_ctrl, (uint64_t config), set_control_register(call, config))
inline uint64_t asc_get_phy_buf_addr(uint64_t offset) { return start_of(Space::kUnified) + offset; }

// ---- Bits
inline uint64_t asc_set_nthbit(uint64_t bits, int64_t idx) { return bits | uint64_t{1} << idx % 64; }
inline uint64_t asc_clear_nthbit(uint64_t bits, int64_t idx) { return bits & ~(uint64_t{1} << idx % 64); }
inline int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }

}  // namespace belay::kernel::c::calls
