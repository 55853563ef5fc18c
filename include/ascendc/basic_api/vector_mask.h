// The mask register, and the strides of the repeat forms.
#pragma once

#include "basic_api/saturation.h"
#include "basic_api/tensor.h"
#include "belay/abi/kernel/fields.h"

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };

constexpr int32_t B32_BYTE_SIZE = 4;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t ONE_BLK_FLOAT_NUM = 8;
constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr int32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint64_t FULL_MASK = UINT64_MAX;

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

struct BELAY_PARAMS UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(BelayGiven<uint16_t> dstBlk, BelayGiven<uint16_t> srcBlk, BelayGiven<uint8_t> dstRep,
                              BelayGiven<uint8_t> srcRep, bool halfBlockIn = false)
      : dstBlkStride(dstBlk),
        srcBlkStride(srcBlk),
        dstRepStride(dstRep),
        srcRepStride(srcRep),
        halfBlock(halfBlockIn) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;  // documented to have no effect
  BelayField<uint16_t> dstBlkStride{DEFAULT_BLK_STRIDE};
  BelayField<uint16_t> srcBlkStride{DEFAULT_BLK_STRIDE};
  BelayField<uint8_t> dstRepStride{DEFAULT_REPEAT_STRIDE};
  BelayField<uint8_t> srcRepStride{DEFAULT_REPEAT_STRIDE};
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
  bool halfBlock = false;
};

struct BELAY_PARAMS BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(BelayGiven<uint8_t> dstBlk, BelayGiven<uint8_t> src0Blk, BelayGiven<uint8_t> src1Blk,
                               BelayGiven<uint8_t> dstRep, BelayGiven<uint8_t> src0Rep, BelayGiven<uint8_t> src1Rep)
      : dstBlkStride(dstBlk),
        src0BlkStride(src0Blk),
        src1BlkStride(src1Blk),
        dstRepStride(dstRep),
        src0RepStride(src0Rep),
        src1RepStride(src1Rep) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;  // documented to have no effect
  BelayField<uint8_t> dstBlkStride{DEFAULT_BLK_STRIDE};
  BelayField<uint8_t> src0BlkStride{DEFAULT_BLK_STRIDE};
  BelayField<uint8_t> src1BlkStride{DEFAULT_BLK_STRIDE};
  BelayField<uint8_t> dstRepStride{DEFAULT_REPEAT_STRIDE};
  BelayField<uint8_t> src0RepStride{DEFAULT_REPEAT_STRIDE};
  BelayField<uint8_t> src1RepStride{DEFAULT_REPEAT_STRIDE};
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

inline void SetMaskCount(BELAY_CALLER) { belay::kernel::set_mask_counts(true, where); }
inline void SetMaskNorm() { belay::kernel::set_mask_counts(false); }
inline void ResetMask() { belay::kernel::set_mask(UINT64_MAX, UINT64_MAX, {}); }

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow, BELAY_CALLER) {
  belay::kernel::set_mask(maskHigh, maskLow, where);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int64_t len, BELAY_CALLER) {
  if (mode == MaskMode::COUNTER) return belay::kernel::set_mask(0, len, where);
  belay::kernel::set_mask_prefix({"SetVectorMask", where}, belay::kernel::data_type_of<T>(), len);
}

// CANN's own helpers, which its sample operators call.
class AscendCUtils {
 public:
  template <typename T, bool isSetMask = true>
  static void SetMask(uint64_t maskHigh, uint64_t maskLow, BELAY_CALLER) {
    if (isSetMask) SetVectorMask<T>(maskHigh, maskLow, where);
  }

  template <typename T, bool isSetMask = true>
  static void SetMask(int64_t len, BELAY_CALLER) {
    if (isSetMask) SetVectorMask<T>(len, where);
  }

  template <typename T>
  static void SetMaskCount(BELAY_CALLER) {
    AscendC::SetMaskCount(where);
  }

  template <typename T>
  static void SetMaskNorm() {
    AscendC::SetMaskNorm();
  }

  static int64_t GetRsvdCnt() { return static_cast<int64_t>(belay::kernel::kept_count()); }
  static void ResetMask() { AscendC::ResetMask(); }
  static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
  static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
  static constexpr int32_t GetC0Count(int32_t elementBytes) { return DEFAULT_C0_SIZE / elementBytes; }

  static void SetOverflow(uint64_t toInfinity, BELAY_CALLER) {
    belay::kernel::set_saturation({"SetOverflow", where}, belay::kernel::kOverflowBit, toInfinity == 0);
  }
};

}  // namespace AscendC

inline void set_mask_count(BELAY_CALLER) { AscendC::SetMaskCount(where); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low, BELAY_CALLER) { belay::kernel::set_mask(high, low, where); }

namespace belay::kernel {

// A source that is a tensor in one overload and a scalar in another.
template <typename T>
BELAY_INLINE View source(const T& argument) {
  if constexpr (std::is_convertible_v<const T&, AnyLocalTensor>) {
    return argument.view();
  } else {
    return immediate(argument);
  }
}

struct Tensors {
  Strided dst;
  Strided src0;
  Strided src1;
};

// What the parameters of a repeat form say.
struct RepeatLayout {
  Strides strides;
  uint8_t reserved;  // as in Work
  Strides cuts{};
  bool has_two_sources = false;
};

BELAY_INLINE uint64_t three_strides(uint64_t dst, uint64_t src0, uint64_t src1) {
  return dst | src0 << 16 | src1 << 32;
}

BELAY_INLINE RepeatLayout layout_of(const AscendC::UnaryRepeatParams& p) {
  return {{three_strides(p.dstBlkStride, p.srcBlkStride, p.srcBlkStride),
           three_strides(p.dstRepStride, p.srcRepStride, p.srcRepStride)},
          static_cast<uint8_t>(int{p.repeatStrideMode} | int{p.strideSizeMode} << 1 | int{p.halfBlock} << 2),
          {three_strides(cut_of(p.dstBlkStride), cut_of(p.srcBlkStride), kNoCut),
           three_strides(cut_of(p.dstRepStride), cut_of(p.srcRepStride), kNoCut)}};
}

BELAY_INLINE RepeatLayout layout_of(const AscendC::BinaryRepeatParams& p) {
  return {{three_strides(p.dstBlkStride, p.src0BlkStride, p.src1BlkStride),
           three_strides(p.dstRepStride, p.src0RepStride, p.src1RepStride)},
          static_cast<uint8_t>(int{p.repeatStrideMode} | int{p.strideSizeMode} << 1),
          {three_strides(cut_of(p.dstBlkStride), cut_of(p.src0BlkStride), cut_of(p.src1BlkStride)),
           three_strides(cut_of(p.dstRepStride), cut_of(p.src0RepStride), cut_of(p.src1RepStride))},
          true};
}

BELAY_INLINE void check_strides(const char* api, SourceLocation where, const RepeatLayout& layout, int64_t repeats) {
  if ((layout.cuts.blocks | layout.cuts.repeats) != 0)
    report_cut_strides(api, where, layout.cuts, layout.strides, layout.has_two_sources, repeats);
}

// Gives packed tensors the strides of a repeat form.
template <typename Params>
inline Tensors with_strides(const Call& call, const Tensors& t, const Params& params, int64_t repeats) {
  const RepeatLayout layout = layout_of(params);
  const Strides strides = layout.strides;
  if (layout.reserved != 0) refuse_reserved(call, layout.reserved);
  check_strides(call.api, call.where, layout, repeats);
  return {with_strides(t.dst.view, strides, 0), with_strides(t.src0.view, strides, 1),
          with_strides(t.src1.view, strides, 2)};
}

BELAY_INLINE void repeat_lanewise(const char* api, SourceLocation where, Opcode opcode, uint8_t mode, Extent extent,
                                  Brief dst, Brief src0, Brief src1, RepeatLayout layout) {
  check_strides(api, where, layout, extent.repeats);
  lanewise_by_repeats(api, where, {opcode, mode, extent.form, layout.reserved}, extent.low, extent.bits, extent.repeats,
                      layout.strides, dst, src0, src1);
}

constexpr Extent::Form count_form(bool sets_mask) {
  return sets_mask ? Extent::Form::kCount : Extent::Form::kCountOrRegister;
}

}  // namespace belay::kernel
