// Sorting, and TopK. The older calls work on 8-byte pairs of a score and an index.
#pragma once

#include "basic_api/library_glue.h"
#include "basic_api/vector_rearrange.h"

namespace AscendC {

// Both count elements of T, although the pages say bytes: operators index tensors with them.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t elemCount) {
  return elemCount * (8 / sizeof(T));
}

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
  return GetSortLen<T>(elemOffset);
}

// Pairs are made as they are sorted, so the result is the source itself.
template <typename T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/, int64_t /*repeatTime*/,
            BELAY_CALLER) {
  belay::kernel::require_sort_pairs(belay::kernel::library_call(belay::kernel::Api::kConcat, where), src.view());
  concat = src;
}

template <typename T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat, const LocalTensor<uint32_t>& index,
          const LocalTensor<T>& tmp, int64_t repeatTime, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::sort_pairs(k::with_scratch(k::library_call(k::Api::kSort, where), tmp.view()), dst.view(),
                {concat.view(), index.view()}, repeatTime, isFullSort);
}

template <typename T>
void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& sorted,
             int64_t repeatTime, BELAY_CALLER) {
  belay::kernel::split_pairs(belay::kernel::library_call(belay::kernel::Api::kExtract, where),
                             {dstValue.view(), dstIndex.view()}, sorted.view(), repeatTime);
}

template <typename T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList, const uint16_t elementCountList[4],
             uint32_t sortedNum[4], uint16_t validBit, int32_t repeatTime, BELAY_CALLER) {
  MrgSort(dst, sortList, MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, repeatTime), where);
  if (!isExhaustedSuspension) return;
  uint16_t counts[4] = {};
  GetMrgSortResult(counts[0], counts[1], counts[2], counts[3], where);
  for (int list = 0; list < 4; ++list) sortedNum[list] = counts[list];
}

struct TopKInfo {
  int32_t outter = 1;
  int32_t inner;
  int32_t n;
};

inline constexpr TopKConfig defaultTopKConfig{};

BELAY_LIBRARY_CALL(TopK,
                   (typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
                    TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig),
                   (const LocalTensor<T>& dstValue, const LocalTensor<int32_t>& dstIndex,
                    belay::kernel::AnyLocalTensor src, const LocalTensor<int32_t>& srcIndex,
                    const LocalTensor<bool>& finish),
                   (int32_t count, const tiling::TopkTiling& /*tiling*/, const TopKInfo& info, bool isLargest = true),
                   (isReuseSrc), top_k, {dstValue.view(), dstIndex.view()},
                   {src.view(), k::only_if(isInitIndex, srcIndex.view())}, k::only_if(isHasfinish, finish.view()),
                   {static_cast<uint32_t>(info.outter), static_cast<uint32_t>(info.n),
                    static_cast<uint32_t>(info.inner)},
                   count, topkMode, isLargest, config)

#if BELAY_HAS_EXTENDED_CALLS
inline constexpr SortConfig DEFAULT_SORT_CONFIG{};

#define BELAY_SORT(Types, Tensors, dst, src, dst_index, src_index)                                                     \
  BELAY_LIBRARY_CALL(Sort,                                                                                             \
                     (BELAY_UNWRAP Types, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG), \
                     Tensors, (uint32_t calCount), (isReuseSource), sort_values, {dst.view(), dst_index},              \
                     {src.view(), src_index}, calCount, SortConfig{config.type, config.isDescend})

BELAY_SORT((typename T), (const LocalTensor<T>& dst, const LocalTensor<T>& src), dst, src, {}, {})
BELAY_SORT((typename T), (const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& src),
           dst, src, dstIndex.view(), {})
BELAY_SORT((typename T, typename U),
           (const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,
            const LocalTensor<U>& srcIndex),
           dst, src, dstIndex.view(), srcIndex.view())
#undef BELAY_SORT
#endif

}  // namespace AscendC
