// The calls on registers that move lanes, or make few of many.
#pragma once

#include "reg_compute/types.h"

namespace AscendC::Reg {

#define BELAY_REDUCE(Name, type, group, S, V)                                                                          \
  static_assert(mode != MaskMergeMode::MERGING, #Name " has no MERGING mode");                                         \
  belay::kernel::reg::reduce({#Name, where}, static_cast<belay::isa::Reduction>(type),                                 \
                             belay::kernel::reg::Group::group, S::kBelayShape, V::kBelayShape, dstReg.reg, srcReg.reg, \
                             &mask)

template <ReduceType type = ReduceType::SUM, typename T = DefaultType, typename U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V, BELAY_IF_REGISTER(S)>
void Reduce(S& dstReg, const V& srcReg, const MaskReg& mask, BELAY_CALLER) {
  BELAY_REDUCE(Reduce, type, kAll, S, V);
}

template <ReduceType type = ReduceType::SUM, typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename S, typename V, BELAY_IF_REGISTER(S)>
void ReduceDataBlock(S& dstReg, const V& srcReg, const MaskReg& mask, BELAY_CALLER) {
  BELAY_REDUCE(ReduceDataBlock, type, kBlock, S, V);
}

template <PairReduce type = PairReduce::SUM, typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename U>
void PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask, BELAY_CALLER) {
  BELAY_REDUCE(PairReduceElem, ReduceType::SUM, kPair, U, U);
}

// Older names.
template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S,
          typename V, BELAY_IF_REGISTER(S)>
void ReduceSum(S& dstReg, const V& srcReg, const MaskReg& mask, BELAY_CALLER) {
  BELAY_REDUCE(ReduceSum, ReduceType::SUM, kAll, S, V);
}

#define BELAY_OLDER_REDUCTION(Name, type, group)                                                                     \
  template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U, BELAY_IF_REGISTER(U)> \
  void Name(U& dstReg, const U& srcReg, const MaskReg& mask, BELAY_CALLER) {                                         \
    BELAY_REDUCE(Name, ReduceType::type, group, U, U);                                                               \
  }
BELAY_OLDER_REDUCTION(ReduceMax, MAX, kAll)
BELAY_OLDER_REDUCTION(ReduceMin, MIN, kAll)
BELAY_OLDER_REDUCTION(ReduceSumWithDataBlock, SUM, kBlock)
BELAY_OLDER_REDUCTION(ReduceMaxWithDataBlock, MAX, kBlock)
BELAY_OLDER_REDUCTION(ReduceMinWithDataBlock, MIN, kBlock)
BELAY_OLDER_REDUCTION(PairReduceSum, SUM, kPair)
#undef BELAY_OLDER_REDUCTION
#undef BELAY_REDUCE

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType mode, HistogramsType type, typename S,
          typename V>
void Histograms(V& dstReg, const S& srcReg, const MaskReg& mask, BELAY_CALLER) {
  static_assert(std::is_same_v<typename S::ActualT, uint8_t> && std::is_same_v<typename V::ActualT, uint16_t>,
                "Histograms counts uint8_t values in uint16_t");
  belay::kernel::reg::count_values({"Histograms", where}, mode == HistogramsBinType::BIN1,
                                   type == HistogramsType::ACCUMULATE, dstReg.reg, srcReg.reg, &mask);
}

template <typename T = DefaultType, typename U, BELAY_IF_REGISTER(U)>
BELAY_INLINE void Select(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask, BELAY_CALLER) {
  belay::kernel::reg::select({"Select", where}, U::kBelayShape, dstReg.reg, srcReg0.reg, srcReg1.reg, &mask);
}

#define BELAY_WEAVE(Name, undoes)                                                                            \
  template <typename T = DefaultType, typename U, BELAY_IF_REGISTER(U)>                                      \
  void Name(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1, BELAY_CALLER) {                      \
    belay::kernel::reg::weave({#Name, where}, U::kBelayShape, undoes, dstReg0.reg, dstReg1.reg, srcReg0.reg, \
                              srcReg1.reg);                                                                  \
  }
BELAY_WEAVE(Interleave, false)
BELAY_WEAVE(DeInterleave, true)
#undef BELAY_WEAVE

#define BELAY_RESIZE(Name, narrower)                                                                                \
  template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S, \
            typename V, BELAY_IF_REGISTER(S)>                                                                       \
  void Name(S& dstReg, const V& srcReg, BELAY_CALLER) {                                                             \
    static_assert(sizeof(typename S::ActualT) narrower sizeof(typename V::ActualT), #Name " goes the other way");   \
    belay::kernel::reg::resize_lanes({#Name, where}, S::kBelayShape, V::kBelayShape, part == HighLowPart::HIGHEST,  \
                                     dstReg.reg, srcReg.reg);                                                       \
  }
BELAY_RESIZE(Pack, <=)
BELAY_RESIZE(UnPack, >=)
#undef BELAY_RESIZE

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V, BELAY_IF_REGISTER(V)>
void Gather(S& dstReg, const S& srcReg, const V& indexReg, BELAY_CALLER) {
  belay::kernel::reg::shuffle({"Gather", where}, S::kBelayShape, V::kBelayShape, dstReg.reg, srcReg.reg, indexReg.reg);
}

#define BELAY_SQUEEZE(Name)                                                                                     \
  template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U,          \
            BELAY_IF_REGISTER(U)>                                                                               \
  void Name(U& dstReg, const U& srcReg, const MaskReg& mask, BELAY_CALLER) {                                    \
    belay::kernel::reg::squeeze({#Name, where}, U::kBelayShape, store == GatherMaskMode::STORE_REG, dstReg.reg, \
                                srcReg.reg, &mask);                                                             \
  }
BELAY_SQUEEZE(Squeeze)
BELAY_SQUEEZE(GatherMask)
#undef BELAY_SQUEEZE

template <typename T = DefaultType, typename U>
void Unsqueeze(U& dstReg, const MaskReg& mask, BELAY_CALLER) {
  belay::kernel::reg::count_active({"Unsqueeze", where}, U::kBelayShape, dstReg.reg, &mask);
}

}  // namespace AscendC::Reg
