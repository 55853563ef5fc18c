// Out of L0C: Fixpipe, and the forms of DataCopy that do the same.
#pragma once

#include "basic_api/data_copy.h"

// X(mode, from, to, scales, whether it needs float scales).
// clang-format off
#define BELAY_QUANT_MODES(X) \
  X(NoQuant, kOther, kOther, kNone, false) X(F322F16, kFloat32, kFloat16, kNone, false) \
  X(F322BF16, kFloat32, kBfloat16, kNone, false) X(DEQF16, kInt32, kFloat16, kScalar, false) \
  X(VDEQF16, kInt32, kFloat16, kVector, false) X(QF322B8_PRE, kFloat32, kInt8, kScalar, false) \
  X(VQF322B8_PRE, kFloat32, kInt8, kVector, false) X(REQ8, kInt32, kInt8, kScalar, false) \
  X(VREQ8, kInt32, kInt8, kVector, false) X(QF322FP8_PRE, kFloat32, kFloat8E4M3, kScalar, true) \
  X(VQF322FP8_PRE, kFloat32, kFloat8E4M3, kVector, true) X(QF322HIF8_PRE, kFloat32, kHifloat8, kScalar, true) \
  X(VQF322HIF8_PRE, kFloat32, kHifloat8, kVector, true) X(QF322HIF8_PRE_HYBRID, kFloat32, kHifloat8, kScalar, true) \
  X(VQF322HIF8_PRE_HYBRID, kFloat32, kHifloat8, kVector, true) X(QS322BF16_PRE, kInt32, kBfloat16, kScalar, true) \
  X(VQS322BF16_PRE, kInt32, kBfloat16, kVector, true) X(QF322F16_PRE, kFloat32, kFloat16, kScalar, true) \
  X(VQF322F16_PRE, kFloat32, kFloat16, kVector, true) X(QF322BF16_PRE, kFloat32, kBfloat16, kScalar, true) \
  X(VQF322BF16_PRE, kFloat32, kBfloat16, kVector, true) X(QF322F32_PRE, kFloat32, kFloat32, kScalar, true) \
  X(VQF322F32_PRE, kFloat32, kFloat32, kVector, true)
// clang-format on

// The vendor's compiler provides this, outside any namespace.
enum QuantMode_t {
#define BELAY_ENUMERATOR(mode, ...) mode,
  BELAY_QUANT_MODES(BELAY_ENUMERATOR)
#undef BELAY_ENUMERATOR
};

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};

inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct BELAY_PARAMS FixpipeParamsV220 {
  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(BelayGiven<uint16_t> columns, BelayGiven<uint16_t> rows, BelayGiven<uint16_t> srcPitch,
                              BelayGiven<uint32_t> dstPitch, bool relu, QuantMode_t mode = NoQuant, uint64_t scale = 0,
                              BelayGiven<uint16_t> matrices = 1, BelayGiven<uint16_t> srcMatrixPitch = 0,
                              BelayGiven<uint16_t> dstMatrixPitch = 0, uint8_t flag = 0)
      : nSize(columns),
        mSize(rows),
        srcStride(srcPitch),
        dstStride(dstPitch),
        quantPre(mode),
        deqScalar(scale),
        ndNum(matrices),
        srcNdStride(srcMatrixPitch),
        dstNdStride(dstMatrixPitch),
        reluEn(relu),
        unitFlag(flag) {}

  BelayField<uint16_t> nSize{0};
  BelayField<uint16_t> mSize{0};
  BelayField<uint16_t> srcStride{0};
  BelayField<uint32_t> dstStride{0};
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  BelayField<uint16_t> ndNum{1};
  BelayField<uint16_t> srcNdStride{0};
  BelayField<uint16_t> dstNdStride{0};
  bool reluEn = false;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(nSize);
    BELAY_NEEDS(mSize);
    BELAY_NEEDS(srcStride);
    BELAY_NEEDS(dstStride);
    BELAY_NEEDS(ndNum);
    if (ndNum > 1) {
      BELAY_NEEDS(srcNdStride);
      BELAY_NEEDS(dstNdStride);
    }
  }
};
using FixpipeParamsM300 = FixpipeParamsV220;

struct QuantParams {
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
};

// The first form of the parameters, which counts in bursts of 16 columns. Its lengths and gaps are in blocks.
template <typename T = int32_t>
struct FixpipeParams {
  constexpr FixpipeParams() = default;
  constexpr FixpipeParams(uint16_t count, uint16_t len, uint16_t srcGap, uint32_t dstGap)
      : cburstNum(count), burstLen(len), srcStride(srcGap), dstStride(dstGap) {}

  uint16_t cburstNum = 1;
  uint16_t burstLen = 1;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;  // with nz2ndEn, the elements between rows
  QuantParams quantParams;
  bool reluEn = false;
  struct {
    bool nz2ndEn = false;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
    uint16_t originalNSize = 0;
  } nz2ndParams;
  uint8_t unitFlag = 0;
};

struct BELAY_PARAMS Nz2NdParams {
  BelayGiven<uint16_t> ndNum = 1;
  BelayGiven<uint16_t> srcNdStride = 0;
  BelayGiven<uint32_t> dstNdStride = 0;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(ndNum);
    if (ndNum > 1) {
      BELAY_NEEDS(srcNdStride);
      BELAY_NEEDS(dstNdStride);
    }
  }
};

struct BELAY_PARAMS Nz2DnParams {
  BelayGiven<uint16_t> dnNum = 1;
  BelayGiven<uint16_t> srcNzMatrixStride = 0;
  BelayGiven<uint32_t> dstDnMatrixStride = 0;
  BelayGiven<uint16_t> srcNzC0Stride = 0;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(dnNum);
    BELAY_NEEDS(srcNzC0Stride);
    if (dnNum > 1) {
      BELAY_NEEDS(srcNzMatrixStride);
      BELAY_NEEDS(dstDnMatrixStride);
    }
  }
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct BELAY_PARAMS FixpipeParamsArch3510 {
  constexpr FixpipeParamsArch3510() = default;
  constexpr FixpipeParamsArch3510(BelayGiven<uint16_t> columns, BelayGiven<uint16_t> rows,
                                  BelayGiven<uint16_t> srcPitch, BelayGiven<uint32_t> dstPitch)
      : nSize(columns), mSize(rows), srcStride(srcPitch), dstStride(dstPitch) {}

  BelayField<uint16_t> nSize{0};
  BelayField<uint16_t> mSize{0};
  BelayField<uint16_t> srcStride{0};
  BelayField<uint32_t> dstStride{0};
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  std::conditional_t<format == CO2Layout::NZ, uint8_t,
                     std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>
      params{};
  uint8_t dualDstCtl = 0;
  bool subBlockId = false;
  bool isChannelSplit = false;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(nSize);
    BELAY_NEEDS(mSize);
    BELAY_NEEDS(srcStride);
    BELAY_NEEDS(dstStride);
    if constexpr (format != CO2Layout::NZ) params.belay_check(call);
  }
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

struct BELAY_PARAMS DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(BelayGiven<uint16_t> columns, BelayGiven<uint16_t> rows,
                                  BelayGiven<uint32_t> dstPitch, BelayGiven<uint16_t> srcPitch, QuantMode_t mode,
                                  uint8_t relu, bool splits, bool toRows)
      : nSize(columns),
        mSize(rows),
        dstStride(dstPitch),
        srcStride(srcPitch),
        quantPre(mode),
        reluPre(relu),
        channelSplit(splits),
        nz2ndEn(toRows) {}

  uint8_t sid = 0;
  BelayField<uint16_t> nSize{0};
  BelayField<uint16_t> mSize{0};
  BelayField<uint32_t> dstStride{0};
  BelayField<uint16_t> srcStride{0};
  uint8_t unitFlag = 0;
  uint8_t clipReluPre = 0;
  uint8_t eltWiseOp = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(nSize);
    BELAY_NEEDS(mSize);
    BELAY_NEEDS(srcStride);
    BELAY_NEEDS(dstStride);
  }
};

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  uint8_t padMode = PAD_NONE;
  uint64_t padValue = 0;
  uint64_t deqTensorAddr = 0;
};

}  // namespace AscendC

namespace belay::kernel {

constexpr Conversion conversion_of(QuantMode_t mode) {
  const bool is_hybrid = mode == QF322HIF8_PRE_HYBRID || mode == VQF322HIF8_PRE_HYBRID;
  switch (mode) {
#define BELAY_CASE(mode, from, to, scales, needs_float_scales) \
  case mode: return {#mode, DataType::from, DataType::to, Conversion::Scales::scales, needs_float_scales, is_hybrid};
    BELAY_QUANT_MODES(BELAY_CASE)
#undef BELAY_CASE
  }
  return {"an unknown quantPre", DataType::kBool, DataType::kBool, Conversion::Scales::kNone, false};
}

// `scales` has no memory if the scale is the scalar.
template <typename Params>
Drain begin_fixpipe(const Call& call, AscendC::CO2Layout layout, const View& scales, const Params& params) {
  params.belay_check(call);
  set_quant_scalar(params.deqScalar);
  load_quant_vector(call, scales, params.nSize);
  return {params.mSize,
          params.nSize,
          params.srcStride,
          params.dstStride,
          static_cast<Order>(layout),
          conversion_of(params.quantPre),
          params.reluEn,
          params.isChannelSplit,
          params.unitFlag};
}

inline void fixpipe(const Call& call, AscendC::CO2Layout layout, const View& dst, const View& src, const View& scales,
                    const AscendC::FixpipeParamsV220& params) {
  set_drained_matrices({params.ndNum, params.srcNdStride, params.dstNdStride});
  drain(call, dst, src, begin_fixpipe(call, layout, scales, params));
}

template <AscendC::CO2Layout Layout>
void fixpipe(const Call& call, const View& dst, const View& src, const View& scales,
             const AscendC::FixpipeParamsArch3510<Layout>& params) {
  Drain shape = begin_fixpipe(call, Layout, scales, params);
  shape.counts_rows = true;
  shape.dual_mode = params.dualDstCtl;
  shape.sub_block = params.subBlockId;
  if constexpr (Layout == AscendC::CO2Layout::ROW_MAJOR) {
    set_drained_matrices({params.params.ndNum, params.params.srcNdStride, params.params.dstNdStride});
  } else if constexpr (Layout == AscendC::CO2Layout::COLUMN_MAJOR) {
    set_drained_matrices({params.params.dnNum, params.params.srcNzMatrixStride, params.params.dstDnMatrixStride});
    shape.src_row_step = params.params.srcNzC0Stride;
  }
  drain(call, dst, src, shape);
}

template <typename T>
void fixpipe(const Call& call, const View& dst, uint32_t dst_element_bytes, const View& src, const View& scales,
             const AscendC::FixpipeParams<T>& params) {
  constexpr uint32_t kRowBlocks = AscendC::BLOCK_CUBE * sizeof(T) / AscendC::ONE_BLK_SIZE;
  const auto& [to_rows, matrices, src_matrix_pitch, dst_matrix_pitch, true_columns] = params.nz2ndParams;
  const uint32_t rows = params.burstLen / kRowBlocks;
  const uint32_t src_rows = (params.burstLen + params.srcStride) / kRowBlocks;
  fixpipe(call, to_rows ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ, dst, src, scales,
          {to_rows && true_columns != 0 ? true_columns : params.cburstNum * AscendC::BLOCK_CUBE, rows,
           (src_rows + AscendC::BLOCK_CUBE - 1) / AscendC::BLOCK_CUBE * AscendC::BLOCK_CUBE,
           params.dstStride + (to_rows ? 0 : params.burstLen * dst_element_bytes / sizeof(T)), params.reluEn,
           params.quantParams.quantPre, params.quantParams.deqScalar, matrices, src_matrix_pitch, dst_matrix_pitch,
           params.unitFlag});
}

}  // namespace belay::kernel

#undef BELAY_QUANT_MODES

namespace AscendC {

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params, BELAY_CALLER) {
  belay::kernel::fixpipe({"Fixpipe", where}, config.format, dst.view(), src.view(), {}, params);
}

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t,
          template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,
             const FixpipeParamsV220& params, BELAY_CALLER) {
  belay::kernel::fixpipe({"Fixpipe", where}, config.format, dst.view(), src.view(), cbufWorkspace.view(), params);
}

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> class Tensor,
          CO2Layout format>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsArch3510<format>& params,
             BELAY_CALLER) {
  static_assert(format == config.format, "the parameters and the FixpipeConfig name different layouts");
  belay::kernel::fixpipe({"Fixpipe", where}, dst.view(), src.view(), {}, params);
}

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> class Tensor,
          CO2Layout format>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& cbufWorkspace,
             const FixpipeParamsArch3510<format>& params, BELAY_CALLER) {
  static_assert(format == config.format, "the parameters and the FixpipeConfig name different layouts");
  belay::kernel::fixpipe({"Fixpipe", where}, dst.view(), src.view(), cbufWorkspace.view(), params);
}

template <typename T, typename U, typename S, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParams<S>& params, BELAY_CALLER) {
  belay::kernel::fixpipe({"Fixpipe", where}, dst.view(), sizeof(PrimT<T>), src.view(), {}, params);
}

template <typename T, typename U, typename S, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, belay::kernel::AnyLocalTensor cbufWorkspace,
             const FixpipeParams<S>& params, BELAY_CALLER) {
  belay::kernel::fixpipe({"Fixpipe", where}, dst.view(), sizeof(PrimT<T>), src.view(), cbufWorkspace.view(), params);
}

inline void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride) {
  belay::kernel::set_drained_matrices({ndNum, srcNdStride, dstNdStride});
}

inline void SetFixpipePreQuantFlag(uint64_t config) { belay::kernel::set_quant_scalar(config); }

// A tensor in L0C only resets the unit flags.
template <typename T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false, BELAY_CALLER) {
  if (setRelu) belay::kernel::unsupported({"SetFixPipeConfig", where}, "CANN takes no ReLU tensor either");
  if (isUnitFlag) belay::kernel::clear_unit_flags();
  if (preData.view().space != belay::isa::Space::kL0C)
    belay::kernel::set_quant_vector({"SetFixPipeConfig", where}, preData.view());
}

template <typename T>
void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre, bool isUnitFlag = false,
                      BELAY_CALLER) {
  SetFixPipeConfig(quantPre, isUnitFlag, where);
}

template <typename T, typename U, template <typename> class Tensor>
void DataCopy(const Tensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::require_default({"DataCopy", where}, "clipReluPre", params.clipReluPre == 0);
  k::require_default({"DataCopy", where}, "eltWiseOp", params.eltWiseOp == 0);
  if (params.reluPre > 1) k::unsupported({"DataCopy", where}, "reluPre must be 0, or 1 for the plain ReLU");
  params.belay_check({"DataCopy", where});
  k::drain({"DataCopy", where}, dst.view(), src.view(),
           {params.mSize, params.nSize, params.srcStride, params.dstStride,
            params.nz2ndEn ? k::Order::kRows : k::Order::kFractals, k::conversion_of(params.quantPre),
            params.reluPre != 0, params.channelSplit, params.unitFlag});
}

template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params, BELAY_CALLER) {
  const belay::kernel::Call call{"DataCopyL1ToUB", where};
  belay::kernel::copy_to_vector_core(call, dst.view(), src.view(), belay::kernel::checked_rows(call, params),
                                     subBlockId);
}

template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, BELAY_CALLER) {
  const auto blocks = static_cast<int64_t>(belay::kernel::bytes_of<T>(count) / ONE_BLK_SIZE);
  belay::kernel::copy_to_vector_core({"DataCopyL1ToUB", where}, dst.view(), src.view(), {1, blocks, 0, 0}, subBlockId);
}

// Between any other two memories the extra parameters mean nothing.
template <typename T, typename U, template <typename> class Dst, template <typename> class Src>
void DataCopy(const Dst<T>& dst, const Src<U>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& enhanced, BELAY_CALLER) {
  namespace k = belay::kernel;
  if (src.view().space != belay::isa::Space::kL0C)
    return k::copy_blocks({"DataCopy", where}, dst.view(), src.view(), k::checked_rows({"DataCopy", where}, params));
  if (enhanced.blockMode != BlockMode::BLOCK_MODE_MATRIX || enhanced.deqScale != DeqScale::DEQ_NONE)
    k::unsupported({"DataCopy", where}, "only BLOCK_MODE_MATRIX without deqScale is modelled");
  k::require_default({"DataCopy", where}, "padMode", enhanced.padMode == 0);
  k::require_default({"DataCopy", where}, "padValue", enhanced.padValue == 0);
  k::drain_fractals({"DataCopy", where}, dst.view(), src.view(), k::checked_rows({"DataCopy", where}, params),
                    enhanced.isRelu);
}

}  // namespace AscendC
