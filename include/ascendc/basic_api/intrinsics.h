// The compiler's own vector and copy instructions, which take raw pointers and use the mask that is set.
#pragma once

#include "basic_api/raw_pointers.h"
#include "basic_api/sync.h"

namespace belay::kernel {

template <typename T>
Strided strided_at(const T* pointer, int64_t block_stride, int64_t repeat_stride) {
  return {local_at(pointer).view(), block_stride, repeat_stride};
}

inline void under_mask(const Call& call, Opcode opcode, int64_t repeats, const Strided& dst, const Strided& src0,
                       const Strided& src1 = {}) {
  lanewise(call, opcode, 0, Mask(0).repeated(repeats, false), dst, src0, src1);
}

// Eight registers of eight block addresses. A list of sixteen is in two neighbours.
inline thread_local uint64_t block_addresses[8 * 8];

}  // namespace belay::kernel

#define BELAY_OF_ONE(name, opcode)                                                                                \
  template <typename T>                                                                                           \
  void name(T* dst, const T* src, int64_t repeat, uint16_t dstBlockStride, uint16_t srcBlockStride,               \
            uint16_t dstRepeatStride, uint16_t srcRepeatStride, BELAY_CALLER) {                                   \
    namespace k = belay::kernel;                                                                                  \
    k::under_mask({#name, where}, k::Opcode::opcode, repeat, k::strided_at(dst, dstBlockStride, dstRepeatStride), \
                  k::strided_at(src, srcBlockStride, srcRepeatStride));                                           \
  }

#define BELAY_OF_TWO(name, opcode)                                                                                 \
  template <typename T>                                                                                            \
  void name(T* dst, const T* src0, const T* src1, int64_t repeat, uint8_t dstBlockStride, uint8_t src0BlockStride, \
            uint8_t src1BlockStride, uint8_t dstRepeatStride, uint8_t src0RepeatStride, uint8_t src1RepeatStride,  \
            BELAY_CALLER) {                                                                                        \
    namespace k = belay::kernel;                                                                                   \
    k::under_mask({#name, where}, k::Opcode::opcode, repeat, k::strided_at(dst, dstBlockStride, dstRepeatStride),  \
                  k::strided_at(src0, src0BlockStride, src0RepeatStride),                                          \
                  k::strided_at(src1, src1BlockStride, src1RepeatStride));                                         \
  }

#define BELAY_OF_SCALAR(name, opcode)                                                                             \
  template <typename T>                                                                                           \
  void name(T* dst, const T* src, belay::kernel::Scalar<T> value, int64_t repeat, uint16_t dstBlockStride,        \
            uint16_t srcBlockStride, uint16_t dstRepeatStride, uint16_t srcRepeatStride, BELAY_CALLER) {          \
    namespace k = belay::kernel;                                                                                  \
    k::under_mask({#name, where}, k::Opcode::opcode, repeat, k::strided_at(dst, dstBlockStride, dstRepeatStride), \
                  k::strided_at(src, srcBlockStride, srcRepeatStride), {k::immediate(value)});                    \
  }

BELAY_OF_ONE(vabs, kAbs)
BELAY_OF_ONE(vexp, kExp)
BELAY_OF_ONE(vln, kLn)
BELAY_OF_ONE(vnot, kNot)
BELAY_OF_ONE(vrec, kReciprocal)
BELAY_OF_ONE(vrelu, kRelu)
BELAY_OF_ONE(vrsqrt, kRsqrt)
BELAY_OF_ONE(vsqrt, kSqrt)
BELAY_OF_TWO(vadd, kAdd)
BELAY_OF_TWO(vsub, kSub)
BELAY_OF_TWO(vmul, kMul)
BELAY_OF_TWO(vdiv, kDiv)
BELAY_OF_TWO(vmax, kMax)
BELAY_OF_TWO(vmin, kMin)
BELAY_OF_TWO(vand, kAnd)
BELAY_OF_TWO(vor, kOr)
BELAY_OF_SCALAR(vadds, kAdd)
BELAY_OF_SCALAR(vmuls, kMul)
BELAY_OF_SCALAR(vmaxs, kMax)
BELAY_OF_SCALAR(vmins, kMin)
#undef BELAY_OF_ONE
#undef BELAY_OF_TWO
#undef BELAY_OF_SCALAR

template <typename T>
void vector_dup(T* dst, belay::kernel::Scalar<T> value, int64_t repeat, uint16_t dstBlockStride,
                uint16_t /*srcBlockStride*/, uint16_t dstRepeatStride, uint16_t /*srcRepeatStride*/, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::under_mask({"vector_dup", where}, k::Opcode::kFill, repeat, k::strided_at(dst, dstBlockStride, dstRepeatStride),
                {k::immediate(value)});
}

template <typename T>
void vtranspose(T* dst, const T* src, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::transpose_square({"vtranspose", where}, k::local_at(dst).view(), k::local_at(src).view());
}

enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

inline void set_va_reg_sb(ub_addr8_t reg, const uint64_t* addresses) {
  __builtin_memcpy(&belay::kernel::block_addresses[8 * static_cast<size_t>(reg)], addresses, 8 * sizeof(uint64_t));
}

#define BELAY_TRANSPOSE(name, type)                                                                               \
  inline void name(ub_addr8_t dst, ub_addr8_t src, int64_t repeat, uint16_t dstStride, uint16_t srcStride,        \
                   BELAY_CALLER) {                                                                                \
    namespace k = belay::kernel;                                                                                  \
    if (dst % 2 != 0 || src % 2 != 0) k::unsupported({#name, where}, "a list starts at VA0, VA2, VA4 or VA6");    \
    k::transpose_blocks({#name, where}, belay::DataType::type, &k::block_addresses[8 * static_cast<size_t>(dst)], \
                        &k::block_addresses[8 * static_cast<size_t>(src)], false, false, repeat, dstStride,       \
                        srcStride);                                                                               \
  }

BELAY_TRANSPOSE(scatter_vnchwconv_b16, kUint16)
BELAY_TRANSPOSE(scatter_vnchwconv_b32, kUint32)
#undef BELAY_TRANSPOSE

// Lengths and gaps are in blocks.
#define BELAY_COPY(name, to, from)                                                                                 \
  inline void name(void* dst, const void* src, uint8_t /*sid*/, int64_t nBurst, int64_t lenBurst, uint16_t srcGap, \
                   uint16_t dstGap, BELAY_CALLER) {                                                                \
    namespace k = belay::kernel;                                                                                   \
    k::copy_blocks({#name, where}, k::to(static_cast<const uint8_t*>(dst)).view(),                                 \
                   k::from(static_cast<const uint8_t*>(src)).view(), {nBurst, lenBurst, srcGap, dstGap});          \
  }

BELAY_COPY(copy_gm_to_ubuf, local_at, global_at)
BELAY_COPY(copy_ubuf_to_gm, global_at, local_at)
BELAY_COPY(copy_ubuf_to_ubuf, local_at, local_at)
#undef BELAY_COPY

// These count as DataCopyPad does.
#define BELAY_PADDED_COPY(name, Element, to, from)                                                                    \
  inline void name(void* dst, const void* src, uint8_t /*sid*/, int64_t nBurst, int64_t lenBurst,                     \
                   uint8_t leftPaddingNum, uint8_t rightPaddingNum, uint32_t srcGap, uint32_t dstGap, BELAY_CALLER) { \
    namespace k = belay::kernel;                                                                                      \
    k::copy_padded({#name, where}, k::to(static_cast<const Element*>(dst)).view(),                                    \
                   k::from(static_cast<const Element*>(src)).view(), {nBurst, lenBurst, srcGap, dstGap},              \
                   {false, leftPaddingNum, rightPaddingNum});                                                         \
  }

BELAY_PADDED_COPY(copy_gm_to_ubuf_align_b8, uint8_t, local_at, global_at)
BELAY_PADDED_COPY(copy_gm_to_ubuf_align_b16, uint16_t, local_at, global_at)
BELAY_PADDED_COPY(copy_gm_to_ubuf_align_b32, uint32_t, local_at, global_at)
BELAY_PADDED_COPY(copy_ubuf_to_gm_align_b8, uint8_t, global_at, local_at)
BELAY_PADDED_COPY(copy_ubuf_to_gm_align_b16, uint16_t, global_at, local_at)
BELAY_PADDED_COPY(copy_ubuf_to_gm_align_b32, uint32_t, global_at, local_at)
#undef BELAY_PADDED_COPY

// Bits 4 and 5 of `config` are the mode, and bits 8 to 11 the flag.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t config, BELAY_CALLER) {
  belay::kernel::cross_core_set({"ffts_cross_core_sync", where}, config >> 4 & 3, config >> 8 & 15,
                                static_cast<belay::isa::Pipe>(pipe));
}

inline void wait_flag_dev(int64_t flagId, BELAY_CALLER) {
  belay::kernel::cross_core_wait({"wait_flag_dev", where}, flagId);
}

namespace AscendC {

// The older names of a flag between a cube core and its vector cores.
template <pipe_t pipe>
void NotifyEvent(uint16_t flagId, BELAY_CALLER) {
  CrossCoreSetFlag<2, pipe>(flagId, where);
}

inline void WaitEvent(uint16_t flagId, BELAY_CALLER) { CrossCoreWaitFlag(flagId, where); }

}  // namespace AscendC
