// Makes masks and address registers, and computes with masks.
#pragma once

#include "reg_compute/types.h"

namespace AscendC::Reg {

template <typename T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
BELAY_INLINE MaskReg CreateMask() {
  constexpr uint32_t kLanes = regTrait.REG_NUM * VECTOR_REG_WIDTH / sizeof(T);
  constexpr uint32_t kActive[] = {kLanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, kLanes, kLanes, kLanes / 2, kLanes / 4, 0, 0};
  constexpr uint32_t kCount = kActive[static_cast<int>(mode)];
  return belay::kernel::reg::make_mask(kLanes, kCount, mode == MaskPattern::M3 ? 3 : mode == MaskPattern::M4 ? 4 : 1);
}

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
BELAY_INLINE MaskReg UpdateMask(uint32_t& scalarValue) {
  constexpr uint32_t kLanes = regTrait.REG_NUM * VECTOR_REG_WIDTH / sizeof(T);
  const uint32_t left = scalarValue;
  scalarValue = left < kLanes ? 0 : left - kLanes;
  return belay::kernel::reg::make_mask(kLanes, left);
}

template <typename T>
BELAY_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                                   uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0,
                                   uint32_t stride3 = 0) {
  const uint32_t step = stride3 != 0 ? stride3 : stride2 != 0 ? stride2 : stride1 != 0 ? stride1 : stride0;
  return {(index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) * uint32_t{sizeof(T)},
          step * uint32_t{sizeof(T)}};
}

template <typename T>
MaskReg MoveMask(BELAY_CALLER) {
  MaskReg mask;
  belay::kernel::reg::spread_mask({"MoveMask", where}, sizeof(T), &mask, nullptr, 0);
  return mask;
}

template <typename T = DefaultType, int16_t offset, typename U>
void MaskGenWithRegTensor(MaskReg& dst, const U& srcReg, BELAY_CALLER) {
  belay::kernel::reg::spread_mask({"MaskGenWithRegTensor", where}, U::kBelayShape.lane_bytes, &dst, srcReg.reg, offset);
}

// Each of these has an older name too.
#define BELAY_OF_TWO_MASKS(Name, logic)                                                                             \
  inline void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask, BELAY_CALLER) {     \
    belay::kernel::reg::combine_masks({#Name, where}, belay::kernel::reg::Logic::logic, &dst, &src0, &src1, &mask); \
  }
#define BELAY_OF_ONE_MASK(Name, logic)                                                                               \
  inline void Name(MaskReg& dst, const MaskReg& src, const MaskReg& mask, BELAY_CALLER) {                            \
    belay::kernel::reg::combine_masks({#Name, where}, belay::kernel::reg::Logic::logic, &dst, &src, nullptr, &mask); \
  }
#define BELAY_WEAVE_MASKS(Name, undoes)                                                             \
  template <typename T>                                                                             \
  void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1, BELAY_CALLER) { \
    belay::kernel::reg::weave_masks({#Name, where}, sizeof(T), undoes, &dst0, &dst1, &src0, &src1); \
  }
#define BELAY_RESIZE_MASK(Name, packs)                                                                \
  template <HighLowPart part = HighLowPart::LOWEST>                                                   \
  void Name(MaskReg& dst, const MaskReg& src, BELAY_CALLER) {                                         \
    belay::kernel::reg::resize_mask({#Name, where}, packs, part == HighLowPart::HIGHEST, &dst, &src); \
  }
#define BELAY_BOTH_NAMES(define, Name, Older, argument) define(Name, argument) define(Older, argument)

BELAY_BOTH_NAMES(BELAY_OF_TWO_MASKS, And, MaskAnd, kAnd)
BELAY_BOTH_NAMES(BELAY_OF_TWO_MASKS, Or, MaskOr, kOr)
BELAY_BOTH_NAMES(BELAY_OF_TWO_MASKS, Xor, MaskXor, kXor)
BELAY_BOTH_NAMES(BELAY_OF_TWO_MASKS, Select, MaskSel, kSelect)
BELAY_BOTH_NAMES(BELAY_OF_ONE_MASK, Not, MaskNot, kNot)
BELAY_BOTH_NAMES(BELAY_OF_ONE_MASK, Move, MaskMov, kMove)
BELAY_BOTH_NAMES(BELAY_WEAVE_MASKS, Interleave, MaskInterleave, false)
BELAY_BOTH_NAMES(BELAY_WEAVE_MASKS, DeInterleave, MaskDeInterleave, true)
BELAY_BOTH_NAMES(BELAY_RESIZE_MASK, Pack, MaskPack, true)
BELAY_BOTH_NAMES(BELAY_RESIZE_MASK, UnPack, MaskUnPack, false)

#undef BELAY_BOTH_NAMES
#undef BELAY_RESIZE_MASK
#undef BELAY_WEAVE_MASKS
#undef BELAY_OF_ONE_MASK
#undef BELAY_OF_TWO_MASKS

inline void Move(MaskReg& dst, const MaskReg& src) { dst = src; }
inline void MaskMov(MaskReg& dst, const MaskReg& src) { dst = src; }

}  // namespace AscendC::Reg
