// Sums, maxima and minima, under their present names and the older ones that most operators use.
#pragma once

#include "basic_api/vector_mask.h"

namespace AscendC {

enum class ReduceType : uint8_t { SUM = 1, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace belay::kernel {

BELAY_INLINE void reduce_groups(const Call& call, Opcode opcode, AscendC::ReduceType type, const Extent& extent,
                                const View& dst, int64_t dst_repeat_stride, const Strided& src,
                                AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE) {
  reduce(call, opcode, static_cast<isa::Reduction>(type), static_cast<isa::ReduceResult>(order), extent,
         {dst, 1, dst_repeat_stride}, src, {});
}

BELAY_INLINE void reduce_all(const Call& call, isa::Reduction reduction, bool with_index, const Extent& extent,
                             const View& dst, const Strided& src, const View& work) {
  reduce(call, Opcode::kReduceAll, reduction, with_index ? isa::ReduceResult::kValueIndex : isa::ReduceResult::kValue,
         extent, {dst, 1, 0}, src, work);
}

template <typename T>
T reduce_register(const Call& call, Page page, bool index = false) {
  T value{};
  read_reduce_register(call, page, index, data_type_of<T>(), &value);
  return value;
}

}  // namespace belay::kernel

namespace AscendC {

#define BELAY_REDUCE_BY_TYPE(Name, opcode)                                                                     \
  template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>                              \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, belay::kernel::Mask mask,       \
                         int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride, \
                         BELAY_CALLER) {                                                                       \
    belay::kernel::reduce_groups({#Name, where}, belay::isa::Opcode::opcode, reduceType,                       \
                                 mask.repeated(repeatTime, isSetMask), dst.view(), dstRepStride,               \
                                 {src.view(), srcBlkStride, srcRepStride});                                    \
  }

// These older names take the repeat count before the mask.
#define BELAY_REDUCE_GROUPS(Name, opcode, type)                                                                      \
  template <typename T, bool isSetMask = true>                                                                       \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t repeatTime,           \
                         belay::kernel::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride, \
                         BELAY_CALLER) {                                                                             \
    belay::kernel::reduce_groups({#Name, where}, belay::isa::Opcode::opcode, ReduceType::type,                       \
                                 mask.repeated(repeatTime, isSetMask), dst.view(), dstRepStride,                     \
                                 {src.view(), srcBlkStride, srcRepStride});                                          \
  }

#define BELAY_REDUCE_REPEATS(Name, type, Source, ...)                                                         \
  template <__VA_ARGS__, bool isSetMask = true>                                                               \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, Source src, belay::kernel::Mask mask, int64_t repeatTime, \
                         int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,                    \
                         ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, BELAY_CALLER) {                  \
    belay::kernel::reduce_groups({#Name, where}, belay::isa::Opcode::kReduceRepeats, type,                    \
                                 mask.repeated(repeatTime, isSetMask), dst.view(), dstRepStride,              \
                                 {src.view(), srcBlkStride, srcRepStride}, order);                            \
  }

#define BELAY_REDUCE_EXTREME(Name, reduction)                                                                         \
  template <typename T>                                                                                               \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src,                                \
                         belay::kernel::AnyLocalTensor sharedTmpBuffer, int64_t count, bool calIndex = false,         \
                         BELAY_CALLER) {                                                                              \
    belay::kernel::reduce_all({#Name, where}, belay::isa::Reduction::reduction, calIndex,                             \
                              belay::kernel::counted(count), dst.view(), {src.view()}, sharedTmpBuffer.view());       \
  }                                                                                                                   \
  template <typename T>                                                                                               \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src,                                \
                         belay::kernel::AnyLocalTensor sharedTmpBuffer, belay::kernel::Mask mask, int64_t repeatTime, \
                         int64_t srcRepStride, bool calIndex = false, BELAY_CALLER) {                                 \
    belay::kernel::reduce_all({#Name, where}, belay::isa::Reduction::reduction, calIndex, mask.repeated(repeatTime),  \
                              dst.view(), {src.view(), 1, srcRepStride}, sharedTmpBuffer.view());                     \
  }

BELAY_REDUCE_BY_TYPE(ReduceDataBlock, kReduceBlocks)
BELAY_REDUCE_BY_TYPE(ReducePairElem, kReducePairs)
BELAY_REDUCE_GROUPS(BlockReduceSum, kReduceBlocks, SUM)
BELAY_REDUCE_GROUPS(BlockReduceMax, kReduceBlocks, MAX)
BELAY_REDUCE_GROUPS(BlockReduceMin, kReduceBlocks, MIN)
BELAY_REDUCE_GROUPS(PairReduceSum, kReducePairs, SUM)
BELAY_REDUCE_REPEATS(ReduceRepeat, reduceType, const LocalTensor<U>&, ReduceType reduceType, typename T, typename U)
BELAY_REDUCE_REPEATS(WholeReduceSum, ReduceType::SUM, belay::kernel::AnyLocalTensor, typename T)
BELAY_REDUCE_REPEATS(WholeReduceMax, ReduceType::MAX, belay::kernel::AnyLocalTensor, typename T)
BELAY_REDUCE_REPEATS(WholeReduceMin, ReduceType::MIN, belay::kernel::AnyLocalTensor, typename T)
BELAY_REDUCE_EXTREME(ReduceMax, kMax)
BELAY_REDUCE_EXTREME(ReduceMin, kMin)

#undef BELAY_REDUCE_BY_TYPE
#undef BELAY_REDUCE_GROUPS
#undef BELAY_REDUCE_REPEATS
#undef BELAY_REDUCE_EXTREME

template <typename T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t repeatTime, int64_t mask,
                     int64_t /*dstBlkStride*/, int64_t srcBlkStride, int64_t dstRepStride, int64_t srcRepStride,
                     BELAY_CALLER) {
  namespace k = belay::kernel;
  k::reduce_groups({"RepeatReduceSum", where}, k::Opcode::kReduceRepeats, ReduceType::SUM,
                   k::Mask(mask).repeated(repeatTime, isSetMask), dst.view(), dstRepStride,
                   {src.view(), srcBlkStride, srcRepStride});
}

template <typename T, bool isSetMask = true>
BELAY_INLINE void ReduceSum(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src,
                            belay::kernel::AnyLocalTensor sharedTmpBuffer, int64_t count, BELAY_CALLER) {
  belay::kernel::reduce_all({"ReduceSum", where}, belay::isa::Reduction::kSum, false,
                            belay::kernel::counted(count, isSetMask), dst.view(), {src.view()}, sharedTmpBuffer.view());
}

template <typename T>
BELAY_INLINE void ReduceSum(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src,
                            belay::kernel::AnyLocalTensor sharedTmpBuffer, belay::kernel::Mask mask, int64_t repeatTime,
                            int64_t srcRepStride, BELAY_CALLER) {
  belay::kernel::reduce_all({"ReduceSum", where}, belay::isa::Reduction::kSum, false, mask.repeated(repeatTime),
                            dst.view(), {src.view(), 1, srcRepStride}, sharedTmpBuffer.view());
}

template <typename T>
T GetReduceRepeatSumSpr(BELAY_CALLER) {
  return belay::kernel::reduce_register<T>({"GetReduceRepeatSumSpr", where}, belay::isa::Page::kSumRegister);
}

template <typename T>
void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Call call{"GetReduceRepeatMaxMinSpr", where};
  maxMinValue = k::reduce_register<T>(call, k::Page::kExtremeAndIndexRegisters);
  maxMinIndex = k::reduce_register<T>(call, k::Page::kExtremeAndIndexRegisters, true);
}

template <typename T>
void GetReduceRepeatMaxMinSpr(T& maxMinValue, BELAY_CALLER) {
  maxMinValue =
      belay::kernel::reduce_register<T>({"GetReduceRepeatMaxMinSpr", where}, belay::isa::Page::kExtremeRegister);
}

template <typename T>
T GetAccVal(BELAY_CALLER) {
  return GetReduceRepeatSumSpr<T>(where);
}

template <typename T>
void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex, BELAY_CALLER) {
  GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex, where);
}

template <typename T>
void GetReduceMaxMinCount(T& maxMinValue, BELAY_CALLER) {
  GetReduceRepeatMaxMinSpr(maxMinValue, where);
}

}  // namespace AscendC
