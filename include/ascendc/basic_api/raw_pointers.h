// The calls on raw pointers that published kernels make below the tensor API. A pointer says nothing of its buffer, so
// it is checked only against the end of its memory.
#pragma once

#include "basic_api/data_copy.h"
#include "basic_api/debug.h"
#include "basic_api/vector_rearrange.h"
#include "basic_api/vector_reduce.h"

namespace belay::kernel {

constexpr uint64_t kMaxLocalBytes = 1 << 24;

// On the chip a pointer is an offset, and kernels also make one from a number.
template <typename T>
AscendC::LocalTensor<T> local_at(const T* pointer, AscendC::TPosition position = AscendC::TPosition::VECCALC) {
  View view;
  view.space = space_of(position);
  view.address = reinterpret_cast<uint64_t>(pointer);
  if (view.address >= kMaxLocalBytes) view.address -= local_pointer({}, view.space, true);
  view.bytes = view.buffer_bytes = UINT32_MAX;
  return {view, position};
}

}  // namespace belay::kernel

// Sums each repeat under the mask that is set.
template <typename T>
void vcadd(T* dst, const T* src, int64_t repeat, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
           bool accumulates = false, BELAY_CALLER) {
  namespace k = belay::kernel;
  if (accumulates) k::unsupported({"vcadd", where}, "its last argument must be false; ReduceSum adds across repeats");
  AscendC::WholeReduceSum<T, false>(k::local_at(dst), k::local_at(src), 0, repeat, dstRepStride, srcBlkStride,
                                    srcRepStride, AscendC::ReduceOrder::ORDER_ONLY_VALUE, where);
}

// The bits of the latest ReduceSum's result.
inline int64_t get_acc_val(BELAY_CALLER) { return AscendC::GetAccVal<uint32_t>(where); }

// Of the latest maximum or minimum: its bits in the low half, and its index in the high half.
inline int64_t get_max_min_cnt(BELAY_CALLER) {
  uint32_t value = 0;
  uint32_t index = 0;
  AscendC::GetReduceMaxMinCount(value, index, where);
  return static_cast<int64_t>(uint64_t{index} << 32 | value);
}

namespace AscendC {

inline int64_t GetAccVal(BELAY_CALLER) { return get_acc_val(where); }

template <typename T, typename Bits = uint64_t>
Bits GetScalarBitcodeValue(T scalarValue) {
  Bits bits{};
  __builtin_memcpy(&bits, &scalarValue, sizeof(T) < sizeof(Bits) ? sizeof(T) : sizeof(Bits));
  return bits;
}

template <typename T>
void DuplicateImpl(T* dst, belay::kernel::Scalar<T> scalarValue, int64_t count, BELAY_CALLER) {
  Duplicate(belay::kernel::local_at(dst), scalarValue, count, where);
}

template <typename T>
void TransDataTo5HDImpl(T* const* dstList, T* const* srcList, const TransDataTo5HDParams& params, BELAY_CALLER) {
  TransDataTo5HD<T>(reinterpret_cast<const uint64_t*>(dstList), reinterpret_cast<const uint64_t*>(srcList), params,
                    where);
}

template <typename T>
void DataCopyUB2GMImpl(T* dst, const T* src, const DataCopyParams& params, BELAY_CALLER) {
  DataCopy(belay::kernel::global_at(dst), belay::kernel::local_at(src), params, where);
}

template <typename T>
void DataCopyGM2UBImpl(T* dst, const T* src, const DataCopyParams& params, BELAY_CALLER) {
  DataCopy(belay::kernel::local_at(dst), belay::kernel::global_at(src), params, where);
}

template <typename T>
void DataCopyPadGm2UBImpl(T* dst, const T* src, const DataCopyExtParams& params, const DataCopyPadExtParams<T>& pad,
                          BELAY_CALLER) {
  DataCopyPad(belay::kernel::local_at(dst), belay::kernel::global_at(src), params, pad, where);
}

template <typename T>
void DataCopyPadUB2GMImpl(T* dst, const T* src, const DataCopyExtParams& params, BELAY_CALLER) {
  DataCopyPad(belay::kernel::global_at(dst), belay::kernel::local_at(src), params, where);
}

}  // namespace AscendC
