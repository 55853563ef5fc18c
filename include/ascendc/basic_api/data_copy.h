// Copies between global memory and UB, and atomic stores.
#pragma once

#include "basic_api/tensor.h"
#include "belay/abi/kernel/cube.h"
#include "belay/abi/kernel/fields.h"

namespace AscendC {

struct BELAY_PARAMS DataCopyParams {
  constexpr DataCopyParams() {}  // GCC will not default it, for the unions
  constexpr DataCopyParams(BelayGiven<uint16_t> count, BelayGiven<uint16_t> len, BelayGiven<uint16_t> srcStrideIn,
                           BelayGiven<uint16_t> dstStrideIn)
      : blockCount(count), blockLen(len), srcStride(srcStrideIn), dstStride(dstStrideIn) {}

  BelayField<uint16_t> blockCount{1};
  BelayField<uint16_t> blockLen{0};
  union {
    BelayField<uint16_t> srcStride{0};
    BelayField<uint16_t> srcGap;
  };
  union {
    BelayField<uint16_t> dstStride{0};
    BelayField<uint16_t> dstGap;
  };

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(blockCount);
    BELAY_NEEDS(blockLen);
    if (blockCount > 1) {
      BELAY_NEEDS(srcStride);
      BELAY_NEEDS(dstStride);
    }
  }
};

struct BELAY_PARAMS DataCopyExtParams {
#if BELAY_HAS_WIDE_COPY_FIELDS
  using Stride = int64_t;
#else
  using Stride = uint32_t;
#endif
  constexpr DataCopyExtParams() = default;
  constexpr DataCopyExtParams(BelayGiven<uint16_t> count, BelayGiven<uint32_t> len, BelayGiven<Stride> srcStrideIn,
                              BelayGiven<Stride> dstStrideIn, uint32_t rsvIn)
      : blockCount(count), blockLen(len), srcStride(srcStrideIn), dstStride(dstStrideIn), rsv(rsvIn) {}

  BelayField<uint16_t> blockCount{1};
  BelayField<uint32_t> blockLen{0};
  BelayField<Stride> srcStride{0};
  BelayField<Stride> dstStride{0};
  uint32_t rsv = 0;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(blockCount);
    BELAY_NEEDS(blockLen);
    if (blockCount > 1) {
      BELAY_NEEDS(srcStride);
      BELAY_NEEDS(dstStride);
    }
  }
};

template <typename T>
struct BELAY_PARAMS DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() = default;
  constexpr DataCopyPadExtParams(bool pad, BelayGiven<uint8_t> left, BelayGiven<uint8_t> right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  BelayField<uint8_t> leftPadding{0};
  BelayField<uint8_t> rightPadding{0};
  T paddingValue{};

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(leftPadding);
    BELAY_NEEDS(rightPadding);
  }
};

// Here paddingValue is the element's bits, whatever its type.
struct BELAY_PARAMS DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

// These two have constructors so that a braced list of four values can only mean DataCopyParams.
struct BELAY_PARAMS Nd2NzParams {
#if BELAY_HAS_WIDE_COPY_FIELDS
  using Wide = uint64_t;
#else
  using Wide = uint16_t;
#endif
  constexpr Nd2NzParams() = default;
  constexpr Nd2NzParams(BelayGiven<uint16_t> matrices, BelayGiven<uint16_t> rows, BelayGiven<Wide> columns,
                        BelayGiven<Wide> srcMatrixStride, BelayGiven<Wide> srcRowStride,
                        BelayGiven<uint16_t> dstC0Stride, BelayGiven<uint16_t> dstRowStride,
                        BelayGiven<Wide> dstMatrixStride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(srcMatrixStride),
        srcDValue(srcRowStride),
        dstNzC0Stride(dstC0Stride),
        dstNzNStride(dstRowStride),
        dstNzMatrixStride(dstMatrixStride) {}

  BelayField<uint16_t> ndNum{0};
  BelayField<uint16_t> nValue{0};
  BelayField<Wide> dValue{0};
  BelayField<Wide> srcNdMatrixStride{0};
  BelayField<Wide> srcDValue{0};
  BelayField<uint16_t> dstNzC0Stride{0};
  BelayField<uint16_t> dstNzNStride{0};
  BelayField<Wide> dstNzMatrixStride{0};

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(ndNum);
    BELAY_NEEDS(nValue);
    BELAY_NEEDS(dValue);
    BELAY_NEEDS(dstNzC0Stride);
    if (nValue > 1) {
      BELAY_NEEDS(srcDValue);
      BELAY_NEEDS(dstNzNStride);
    }
    if (ndNum > 1) {
      BELAY_NEEDS(srcNdMatrixStride);
      BELAY_NEEDS(dstNzMatrixStride);
    }
  }
};

struct BELAY_PARAMS Nz2NdParamsFull {
  constexpr Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(BelayGiven<uint16_t> matrices, BelayGiven<uint16_t> rows, BelayGiven<uint16_t> columns,
                            BelayGiven<uint16_t> srcMatrixStride, BelayGiven<uint16_t> srcColumnStride,
                            BelayGiven<uint16_t> dstRowStride, BelayGiven<uint16_t> dstMatrixStride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(srcMatrixStride),
        srcNStride(srcColumnStride),
        dstDStride(dstRowStride),
        dstNdMatrixStride(dstMatrixStride) {}

  BelayField<uint16_t> ndNum{1};
  BelayField<uint16_t> nValue{0};
  BelayField<uint16_t> dValue{0};
  BelayField<uint16_t> srcNdMatrixStride{1};
  BelayField<uint16_t> srcNStride{0};
  BelayField<uint16_t> dstDStride{0};
  BelayField<uint16_t> dstNdMatrixStride{1};

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(ndNum);
    BELAY_NEEDS(nValue);
    BELAY_NEEDS(dValue);
    if (dValue > BLOCK_CUBE) {
      BELAY_NEEDS(srcNStride);
    }
    if (nValue > 1) {
      BELAY_NEEDS(dstDStride);
    }
    if (ndNum > 1) {
      BELAY_NEEDS(srcNdMatrixStride);
      BELAY_NEEDS(dstNdMatrixStride);
    }
  }
};

struct SliceInfo {
  uint32_t startIndex = 0;
  uint32_t endIndex = 31;
  uint32_t stride = 0;
  uint32_t burstLen = 1;
  uint32_t shapeValue = 0;
};

}  // namespace AscendC

namespace belay::kernel {

template <typename T>
AscendC::GlobalTensor<T> global_at(const T* pointer) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(const_cast<T*>(pointer));
  return tensor;
}

template <typename Params>
Rows checked_rows(const Call& call, const Params& params) {
  params.belay_check(call);
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

template <typename T>
Padding padding_of(const Call& call, const AscendC::DataCopyPadExtParams<T>& params) {
  params.belay_check(call);
  return {params.isPad, params.leftPadding, params.rightPadding, bits_of(params.paddingValue)};
}

inline ToFractals to_fractals(const Call& call, const AscendC::Nd2NzParams& params) {
  params.belay_check(call);
  return {params.ndNum,     params.nValue,        params.dValue,       params.srcNdMatrixStride,
          params.srcDValue, params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride};
}

// A slice that gives no length takes the tensor's.
template <typename Tensor>
void read_slices(Slice* into, const Tensor& tensor, const AscendC::SliceInfo* slices, uint32_t axes) {
  for (uint32_t axis = 0; axis < axes && axis < AscendC::K_MAX_DIM; ++axis) {
    const AscendC::SliceInfo& slice = slices[axis];
    into[axis] = {slice.startIndex, slice.endIndex, slice.stride, slice.burstLen,
                  slice.shapeValue != 0 ? slice.shapeValue : tensor.GetShapeInfo().shape[axis]};
  }
}

}  // namespace belay::kernel

namespace AscendC {

#define BELAY_DATA_COPY(Dst, Src)                                                                                     \
  template <typename T>                                                                                               \
  void DataCopy(const Dst<T>& dst, belay::kernel::Any##Src src, int64_t count, BELAY_CALLER) {                        \
    belay::kernel::copy_elements({"DataCopy", where}, dst.view(), src.view(), count);                                 \
  }                                                                                                                   \
  template <typename T>                                                                                               \
  void DataCopy(const Dst<T>& dst, belay::kernel::Any##Src src, const DataCopyParams& params, BELAY_CALLER) {         \
    belay::kernel::copy_blocks({"DataCopy", where}, dst.view(), src.view(),                                           \
                               belay::kernel::checked_rows({"DataCopy", where}, params));                             \
  }                                                                                                                   \
  template <typename T>                                                                                               \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[], \
                uint32_t dimValue = 1, BELAY_CALLER) {                                                                \
    belay::kernel::Slice slices[2][K_MAX_DIM] = {};                                                                   \
    belay::kernel::read_slices(slices[0], dst, dstSliceInfo, dimValue);                                               \
    belay::kernel::read_slices(slices[1], src, srcSliceInfo, dimValue);                                               \
    belay::kernel::copy_slices({"DataCopy", where}, dst.view(), src.view(), slices[0], slices[1], dimValue);          \
  }

BELAY_DATA_COPY(LocalTensor, GlobalTensor)
BELAY_DATA_COPY(GlobalTensor, LocalTensor)
BELAY_DATA_COPY(LocalTensor, LocalTensor)
#undef BELAY_DATA_COPY

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params, BELAY_CALLER) {
  belay::kernel::require_default({"DataCopy", where}, "enableSmallC0", !enableSmallC0);
  belay::kernel::copy_to_fractals({"DataCopy", where}, dst.view(), src.view(),
                                  belay::kernel::to_fractals({"DataCopy", where}, params));
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params, BELAY_CALLER) {
  belay::kernel::copy_to_fractals({"DataCopy", where}, dst.view(), src.view(),
                                  belay::kernel::to_fractals({"DataCopy", where}, params));
}

// The rows go from UB to a staging area, whose gaps `params` gives in bytes, and from there to L1 as `nd2nz` says.
template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                 const Nd2NzParams& nd2nz, BELAY_CALLER) {
  belay::kernel::copy_staged_to_fractals({"DataCopyPad", where}, dst.view(), src.view(),
                                         belay::kernel::checked_rows({"DataCopyPad", where}, params),
                                         belay::kernel::to_fractals({"DataCopyPad", where}, nd2nz));
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params, BELAY_CALLER) {
  params.belay_check({"DataCopy", where});
  belay::kernel::copy_from_fractals({"DataCopy", where}, dst.view(), src.view(),
                                    {params.ndNum, params.nValue, params.dValue, params.srcNdMatrixStride,
                                     params.srcNStride, params.dstDStride, params.dstNdMatrixStride});
}

#define BELAY_DATA_COPY_PAD(Params, PadParams)                                                          \
  template <typename T>                                                                                 \
  void DataCopyPad(const LocalTensor<T>& dst, belay::kernel::AnyGlobalTensor src, const Params& params, \
                   const PadParams& pad, BELAY_CALLER) {                                                \
    belay::kernel::copy_padded({"DataCopyPad", where}, dst.view(), src.view(),                          \
                               belay::kernel::checked_rows({"DataCopyPad", where}, params),             \
                               belay::kernel::padding_of({"DataCopyPad", where}, pad));                 \
  }                                                                                                     \
  template <typename T>                                                                                 \
  void DataCopyPad(const GlobalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const Params& params, \
                   BELAY_CALLER) {                                                                      \
    belay::kernel::copy_padded({"DataCopyPad", where}, dst.view(), src.view(),                          \
                               belay::kernel::checked_rows({"DataCopyPad", where}, params), {});        \
  }

BELAY_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>)
BELAY_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
#undef BELAY_DATA_COPY_PAD

#if BELAY_HAS_EXTENDED_CALLS
enum class PaddingMode : uint8_t { Normal, Compact };

template <typename T, PaddingMode mode>
void DataCopyPad(const LocalTensor<T>& dst, belay::kernel::AnyGlobalTensor src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<T>& pad, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Call call{"DataCopyPad", where};
  (mode == PaddingMode::Compact ? k::copy_compact : k::copy_padded)(
      call, dst.view(), src.view(), k::checked_rows(call, params), k::padding_of(call, pad));
}

template <typename T, PaddingMode mode>
void DataCopyPad(const GlobalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const DataCopyExtParams& params,
                 BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Call call{"DataCopyPad", where};
  (mode == PaddingMode::Compact ? k::copy_compact : k::copy_padded)(call, dst.view(), src.view(),
                                                                    k::checked_rows(call, params), {});
}
#endif

template <typename T, TPosition pos = TPosition::MAX>
void SetPadValue(T paddingValue, BELAY_CALLER) {
  belay::kernel::follow({"SetPadValue", where}, belay::isa::Page::kPadValue);
  belay::kernel::set_pad_value(belay::kernel::bits_of(paddingValue));
}

template <typename T>
void Fill(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, belay::kernel::Scalar<T> value, BELAY_CALLER) {
  belay::kernel::fill_global({"Fill", where}, gmWorkspaceAddr.view(), belay::kernel::bits_of(value), size);
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, belay::kernel::Scalar<T> value,
                      BELAY_CALLER) {
  belay::kernel::fill_global({"InitGlobalMemory", where}, gmWorkspaceAddr.view(), belay::kernel::bits_of(value), size);
}

template <typename T>
void InitOutput(const GlobalTensor<T>& gmWorkspaceAddr, uint32_t size, belay::kernel::Scalar<T> value = 0,
                BELAY_CALLER) {
  belay::kernel::fill_global({"InitOutput", where}, gmWorkspaceAddr.view(), belay::kernel::bits_of(value), size);
}

template <typename T>
void SetAtomicAdd(BELAY_CALLER) {
  belay::kernel::set_atomic({"SetAtomicAdd", where}, belay::isa::Reduction::kSum, belay::kernel::data_type_of<T>());
}

template <typename T>
void SetAtomicMax(BELAY_CALLER) {
  belay::kernel::set_atomic({"SetAtomicMax", where}, belay::isa::Reduction::kMax, belay::kernel::data_type_of<T>());
}

template <typename T>
void SetAtomicMin(BELAY_CALLER) {
  belay::kernel::set_atomic({"SetAtomicMin", where}, belay::isa::Reduction::kMin, belay::kernel::data_type_of<T>());
}

template <typename T>
void SetAtomicType(BELAY_CALLER) {
  belay::kernel::set_atomic_type({"SetAtomicType", where}, belay::kernel::data_type_of<T>());
}

inline void DisableDmaAtomic(BELAY_CALLER) {
  belay::kernel::set_atomic({"DisableDmaAtomic", where}, belay::isa::Reduction::kNone, {});
}
inline void SetAtomicNone(BELAY_CALLER) { DisableDmaAtomic(where); }

template <typename T>
T ReadGmByPassDCache(T* addr, BELAY_CALLER) {
  std::remove_cv_t<T> value{};
  belay::kernel::load({"ReadGmByPassDCache", where}, belay::kernel::global_at(addr).view(), &value, sizeof(T), true);
  return value;
}

template <typename T>
void WriteGmByPassDCache(T* addr, belay::kernel::Scalar<T> value, BELAY_CALLER) {
  const std::remove_cv_t<T> stored = value;
  belay::kernel::store({"WriteGmByPassDCache", where}, belay::kernel::global_at(addr).view(), &stored, sizeof(T), true);
}

}  // namespace AscendC

inline void set_atomic_none(BELAY_CALLER) { AscendC::DisableDmaAtomic(where); }
