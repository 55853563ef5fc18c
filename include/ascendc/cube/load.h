// LoadData and its relatives, which fill L1, L0A and L0B.
#pragma once

#include "basic_api/data_copy.h"

namespace AscendC {

struct BELAY_PARAMS LoadData2DParams {
  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(BelayGiven<uint16_t> start, BelayGiven<uint8_t> repeats, BelayGiven<uint16_t> stride,
                             uint8_t id, BelayGiven<uint16_t> gap, bool transposes, uint8_t mode)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        sid(id),
        dstGap(gap),
        ifTranspose(transposes),
        addrMode(mode) {}

  BelayField<uint16_t> startIndex{0};
  BelayField<uint8_t> repeatTimes{0};
  BelayField<uint16_t> srcStride{0};
  uint8_t sid = 0;
  BelayField<uint16_t> dstGap{0};
  bool ifTranspose = false;
  uint8_t addrMode = 0;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(startIndex);
    BELAY_NEEDS(repeatTimes);
    if (repeatTimes > 1) {
      BELAY_NEEDS(srcStride);
      BELAY_NEEDS(dstGap);
    }
  }
};
using LoadData2dParams = LoadData2DParams;

struct BELAY_PARAMS LoadData2DParamsV2 {
  constexpr LoadData2DParamsV2() = default;
  constexpr LoadData2DParamsV2(BelayGiven<uint32_t> mStart, BelayGiven<uint32_t> kStart, BelayGiven<uint16_t> mFractals,
                               BelayGiven<uint16_t> kFractals, int32_t srcPitch, BelayGiven<uint16_t> dstPitch,
                               bool transposes, uint8_t id)
      : mStartPosition(mStart),
        kStartPosition(kStart),
        mStep(mFractals),
        kStep(kFractals),
        srcStride(srcPitch),
        dstStride(dstPitch),
        ifTranspose(transposes),
        sid(id) {}

  BelayField<uint32_t> mStartPosition{0};
  BelayField<uint32_t> kStartPosition{0};
  BelayField<uint16_t> mStep{0};
  BelayField<uint16_t> kStep{0};
  int32_t srcStride = 0;
  BelayField<uint16_t> dstStride{0};
  bool ifTranspose = false;
  uint8_t sid = 0;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(mStartPosition);
    BELAY_NEEDS(kStartPosition);
    BELAY_NEEDS(mStep);
    BELAY_NEEDS(kStep);
    if (mStep > 1 || kStep > 1) {
      BELAY_NEEDS(dstStride);
    }
  }
};

struct BELAY_PARAMS LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(BelayGiven<uint16_t> start, BelayGiven<uint8_t> repeats,
                                      BelayGiven<uint16_t> stride, BelayGiven<uint16_t> gap,
                                      BelayGiven<uint16_t> fractalGap, uint8_t mode = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractalGap),
        addrMode(mode) {}

  BelayField<uint16_t> startIndex{0};
  BelayField<uint8_t> repeatTimes{0};
  BelayField<uint16_t> srcStride{0};
  BelayField<uint16_t> dstGap{0};
  BelayField<uint16_t> dstFracGap{0};
  uint8_t addrMode = 0;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(startIndex);
    BELAY_NEEDS(repeatTimes);
    if (repeatTimes > 1) {
      BELAY_NEEDS(srcStride);
      BELAY_NEEDS(dstGap);
      BELAY_NEEDS(dstFracGap);
    }
  }
};

struct LoadData2DMxParams {
  uint16_t xStartPosition = 0;
  uint16_t yStartPosition = 0;
  uint8_t xStep = 0;
  uint8_t yStep = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

struct BELAY_PARAMS LoadData2dTransposeParamsV2 {
  constexpr LoadData2dTransposeParamsV2() = default;
  constexpr LoadData2dTransposeParamsV2(BelayGiven<uint16_t> start, BelayGiven<uint8_t> repeats,
                                        BelayGiven<uint16_t> stride, BelayGiven<uint16_t> gap,
                                        BelayGiven<uint16_t> dstFractalGap, BelayGiven<uint16_t> srcFractalGap,
                                        uint8_t mode = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(dstFractalGap),
        srcFracGap(srcFractalGap),
        addrMode(mode) {}

  BelayField<uint16_t> startIndex{0};
  BelayField<uint8_t> repeatTimes{0};
  BelayField<uint16_t> srcStride{0};
  BelayField<uint16_t> dstGap{0};
  BelayField<uint16_t> dstFracGap{0};
  BelayField<uint16_t> srcFracGap{0};
  uint8_t addrMode = 0;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(startIndex);
    BELAY_NEEDS(repeatTimes);
    if (repeatTimes > 1) {
      BELAY_NEEDS(srcStride);
      BELAY_NEEDS(dstGap);
      BELAY_NEEDS(dstFracGap);
      BELAY_NEEDS(srcFracGap);
    }
  }
};

constexpr int32_t PAD_SIZE = 4;

template <typename T>
struct BELAY_PARAMS LoadData3DParamsV2 {
  constexpr LoadData3DParamsV2() = default;
  template <typename Pads = uint8_t[4]>
  constexpr LoadData3DParamsV2(const Pads& pads, BelayGiven<uint16_t> height, BelayGiven<uint16_t> width,
                               BelayGiven<uint16_t> channels, BelayGiven<uint16_t> columns, BelayGiven<uint16_t> rows,
                               BelayGiven<uint16_t> firstColumn, BelayGiven<uint16_t> firstRow,
                               BelayGiven<uint8_t> stepW, BelayGiven<uint8_t> stepH, BelayGiven<uint8_t> tapsW,
                               BelayGiven<uint8_t> tapsH, BelayGiven<uint8_t> dilationW, BelayGiven<uint8_t> dilationH,
                               bool transposes, bool smallK, T padding, bool wider = false, bool higher = false,
                               bool right = false)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(columns),
        mExtension(rows),
        kStartPt(firstColumn),
        mStartPt(firstRow),
        strideW(stepW),
        strideH(stepH),
        filterW(tapsW),
        filterH(tapsH),
        dilationFilterW(dilationW),
        dilationFilterH(dilationH),
        enTranspose(transposes),
        enSmallK(smallK),
        padValue(padding),
        filterSizeW(wider),
        filterSizeH(higher),
        fMatrixCtrl(right) {}

  uint8_t padList[4] = {};
  BelayField<uint16_t> l1H{0};
  BelayField<uint16_t> l1W{0};
  BelayField<uint16_t> channelSize{0};
  BelayField<uint16_t> kExtension{0};
  BelayField<uint16_t> mExtension{0};
  BelayField<uint16_t> kStartPt{0};
  BelayField<uint16_t> mStartPt{0};
  BelayField<uint8_t> strideW{1};
  BelayField<uint8_t> strideH{1};
  BelayField<uint8_t> filterW{1};
  BelayField<uint8_t> filterH{1};
  BelayField<uint8_t> dilationFilterW{1};
  BelayField<uint8_t> dilationFilterH{1};
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue{};
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(l1H);
    BELAY_NEEDS(l1W);
    BELAY_NEEDS(channelSize);
    BELAY_NEEDS(kExtension);
    BELAY_NEEDS(mExtension);
    BELAY_NEEDS(kStartPt);
    BELAY_NEEDS(mStartPt);
    BELAY_NEEDS(strideW);
    BELAY_NEEDS(strideH);
    BELAY_NEEDS(dilationFilterW);
    BELAY_NEEDS(dilationFilterH);
    // The ninth bit of each has a field of its own.
    if (!filterSizeW) {
      BELAY_NEEDS(filterW);
    }
    if (!filterSizeH) {
      BELAY_NEEDS(filterH);
    }
  }
};

struct BELAY_PARAMS LoadData3DParamsV2Pro {
  BelayGiven<uint16_t> channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x010101010101;

  void belay_check(const belay::kernel::Call& call) const { BELAY_NEEDS(channelSize); }
};

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct BELAY_PARAMS LoadDataRepeatParam {
  constexpr LoadDataRepeatParam(BelayGiven<uint16_t> stride = 0, BelayGiven<uint8_t> times = 1, uint8_t mode = 0,
                                BelayGiven<uint16_t> dstPitch = 0)
      : repeatStride(stride), repeatTime(times), repeatMode(mode), dstStride(dstPitch) {}

  BelayField<uint16_t> repeatStride;
  BelayField<uint8_t> repeatTime;
  uint8_t repeatMode;
  BelayField<uint16_t> dstStride;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(repeatTime);
    BELAY_NEEDS(dstStride);
    if (repeatTime > 1) {
      BELAY_NEEDS(repeatStride);
    }
  }
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

template <typename T>
struct BELAY_PARAMS InitConstValueParams {
  constexpr InitConstValueParams() = default;
  constexpr InitConstValueParams(BelayGiven<uint16_t> repeats, T value) : repeatTimes(repeats), initValue(value) {}
  constexpr InitConstValueParams(BelayGiven<uint16_t> repeats, BelayGiven<uint16_t> blocks, BelayGiven<uint16_t> gap,
                                 T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

  BelayField<uint16_t> repeatTimes{0};
  BelayField<uint16_t> blockNum{0};
  BelayField<uint16_t> dstGap{0};
  T initValue{};

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(repeatTimes);
    BELAY_NEEDS(blockNum);
    if (repeatTimes > 1) {
      BELAY_NEEDS(dstGap);
    }
  }
};

struct BELAY_PARAMS Dn2NzParams {
  constexpr Dn2NzParams() = default;
  constexpr Dn2NzParams(BelayGiven<uint16_t> matrices, BelayGiven<uint16_t> rows, BelayGiven<uint32_t> columns,
                        uint64_t srcMatrixStride, uint64_t srcColumnStride, BelayGiven<uint16_t> dstC0Stride,
                        BelayGiven<uint16_t> dstRowStride, BelayGiven<uint32_t> dstMatrixStride)
      : dnNum(matrices),
        nValue(rows),
        dValue(columns),
        srcDnMatrixStride(srcMatrixStride),
        srcDValue(srcColumnStride),
        dstNzC0Stride(dstC0Stride),
        dstNzNStride(dstRowStride),
        dstNzMatrixStride(dstMatrixStride) {}

  BelayField<uint16_t> dnNum{0};
  BelayField<uint16_t> nValue{0};
  BelayField<uint32_t> dValue{0};
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  BelayField<uint16_t> dstNzC0Stride{0};
  BelayField<uint16_t> dstNzNStride{0};
  BelayField<uint32_t> dstNzMatrixStride{0};

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(dnNum);
    BELAY_NEEDS(nValue);
    BELAY_NEEDS(dValue);
    BELAY_NEEDS(dstNzC0Stride);
    if (nValue > 1) {
      BELAY_NEEDS(dstNzNStride);
    }
    if (dnNum > 1) {
      BELAY_NEEDS(dstNzMatrixStride);
    }
  }
};

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params, BELAY_CALLER) {
  belay::kernel::require_default({"DataCopy", where}, "enableSmallC0", !enableSmallC0);
  params.belay_check({"DataCopy", where});
  belay::kernel::copy_to_fractals(
      {"DataCopy", where}, dst.view(), src.view(),
      {params.dnNum, params.nValue, params.dValue, params.srcDnMatrixStride, params.srcDValue, params.dstNzC0Stride,
       params.dstNzNStride, params.dstNzMatrixStride, true});
}

template <typename T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<belay::kernel::Scalar<T>>& params, BELAY_CALLER) {
  params.belay_check({"Fill", where});
  belay::kernel::fill_cube_memory({"Fill", where}, dst.view(), params.repeatTimes, params.blockNum, params.dstGap,
                                  belay::kernel::bits_of(params.initValue));
}

template <typename T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<belay::kernel::Scalar<T>>& params,
                    BELAY_CALLER) {
  Fill(dst, params, where);
}

template <typename T, template <typename> class Tensor>
void LoadData(const LocalTensor<T>& dst, const Tensor<T>& src, const LoadData2DParams& params, BELAY_CALLER) {
  params.belay_check({"LoadData", where});
  belay::kernel::load_fractals({"LoadData", where}, dst.view(), src.view(),
                               {params.startIndex, params.repeatTimes,
                                params.addrMode != 0 ? -params.srcStride : params.srcStride, params.dstGap},
                               params.ifTranspose);
}

template <typename T, template <typename> class Tensor>
void LoadData(const LocalTensor<T>& dst, const Tensor<T>& src, const LoadData2DParamsV2& params, BELAY_CALLER) {
  params.belay_check({"LoadData", where});
  belay::kernel::load_grid(
      {"LoadData", where}, dst.view(), src.view(),
      {params.mStartPosition, params.kStartPosition, params.mStep, params.kStep, params.srcStride, params.dstStride},
      params.ifTranspose);
}

template <typename T, typename U, typename S>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<S>& srcMx,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& scales, BELAY_CALLER) {
  static_assert(belay::kernel::data_type_of<S>() == belay::DataType::kFloat8E8M0, "scales are of fp8_e8m0_t");
  LoadData(dst.template ReinterpretCast<T>(), src, params, where);
  belay::kernel::load_scales(
      {"LoadData", where}, dst.view(), srcMx.view(),
      {scales.xStartPosition, scales.yStartPosition, scales.xStep, scales.yStep, scales.srcStride, scales.dstStride});
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, BELAY_CALLER) {
  params.belay_check({"LoadDataWithTranspose", where});
  belay::kernel::load_squares(
      {"LoadDataWithTranspose", where}, dst.view(), src.view(),
      {params.startIndex, params.repeatTimes, params.addrMode != 0 ? -params.srcStride : params.srcStride,
       params.dstGap, params.dstFracGap});
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& params, BELAY_CALLER) {
  params.belay_check({"LoadDataWithTranspose", where});
  belay::kernel::load_squares(
      {"LoadDataWithTranspose", where}, dst.view(), src.view(),
      {params.startIndex, params.repeatTimes, params.addrMode != 0 ? -params.srcStride : params.srcStride,
       params.dstGap, params.dstFracGap, params.srcFracGap});
}

template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                        const LoadData2DParams& params, BELAY_CALLER) {
  params.belay_check({"LoadDataWithSparse", where});
  const char* ignored = params.srcStride > 1   ? "srcStride"
                        : params.dstGap != 0   ? "dstGap"
                        : params.ifTranspose   ? "ifTranspose"
                        : params.addrMode != 0 ? "addrMode"
                                               : nullptr;
  belay::kernel::load_sparse({"LoadDataWithSparse", where}, dst.view(), src.view(), idx.view(), params.startIndex,
                             params.repeatTimes, ignored);
}

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], FmatrixMode mode) {
  belay::kernel::set_image(mode == FmatrixMode::FMATRIX_RIGHT,
                           {l1H, l1W, padList[0], padList[1], padList[2], padList[3]});
}

template <typename T>
void SetLoadDataPaddingValue(T padValue) {
  belay::kernel::set_load_padding(belay::kernel::bits_of(padValue));
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& params, BELAY_CALLER) {
  params.belay_check({"SetLoadDataRepeat", where});
  belay::kernel::set_load_repeat({params.repeatStride, params.repeatTime, params.repeatMode != 0, params.dstStride});
}

inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParam& params, BELAY_CALLER) {
  SetLoadDataRepeat(params, where);
}

inline void SetLoadDataBoundary(uint32_t boundaryValue, BELAY_CALLER) {
  belay::kernel::set_load_boundary(boundaryValue, where);
}

}  // namespace AscendC

namespace belay::kernel {

template <typename T>
void unfold(const Call& call, const View& dst, const View& src, const AscendC::LoadData3DParamsV2<T>& params,
            const AscendC::IsResetLoad3dConfig& config, bool needs_dst_stride) {
  require_default(call, "enSmallK", !params.enSmallK);
  if (config.isSetFMatrix)
    SetFmatrix(params.l1H, params.l1W, params.padList, static_cast<AscendC::FmatrixMode>(params.fMatrixCtrl));
  if (config.isSetPadding) AscendC::SetLoadDataPaddingValue(params.padValue);
  params.belay_check(call);
  load_unfolded(call, dst, src,
                {{params.filterH + (params.filterSizeH ? 256 : 0), params.strideH, params.dilationFilterH},
                 {params.filterW + (params.filterSizeW ? 256 : 0), params.strideW, params.dilationFilterW},
                 params.channelSize,
                 params.mStartPt,
                 params.mExtension,
                 params.kStartPt,
                 params.kExtension,
                 params.enTranspose,
                 params.fMatrixCtrl,
                 needs_dst_stride});
}

}  // namespace belay::kernel

namespace AscendC {

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params, BELAY_CALLER) {
  constexpr IsResetLoad3dConfig copy = config;  // Clang 14 crashes at a reference to a template's own static
  belay::kernel::unfold({"LoadData", where}, dst.view(), src.view(), params, copy, false);
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params,
                        BELAY_CALLER) {
  constexpr IsResetLoad3dConfig copy = config;
  belay::kernel::unfold({"LoadDataWithStride", where}, dst.view(), src.view(), params, copy, true);
}

// From the lowest bits up, filterConfig has a byte each for strideW, strideH, filterW, filterH, dilationFilterW and
// dilationFilterH; extConfig has 16 bits each for kExtension, mExtension, kStartPt and mStartPt.
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params, BELAY_CALLER) {
  belay::kernel::require_default({"LoadData", where}, "enSmallK", !params.enSmallK);
  const auto byte = [&](int index) { return static_cast<int64_t>(params.filterConfig >> 8 * index & 0xFF); };
  const auto word = [&](int index) { return params.extConfig >> 16 * index & 0xFFFF; };
  params.belay_check({"LoadData", where});
  belay::kernel::load_unfolded({"LoadData", where}, dst.view(), src.view(),
                               {{byte(3) + (params.filterSizeH ? 256 : 0), byte(1), byte(5)},
                                {byte(2) + (params.filterSizeW ? 256 : 0), byte(0), byte(4)},
                                params.channelSize,
                                word(3),
                                word(1),
                                word(2),
                                word(0),
                                params.enTranspose,
                                params.fMatrixCtrl});
}

}  // namespace AscendC
