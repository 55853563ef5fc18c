// LoadData and its relatives, which fill L1, L0A and L0B.
#pragma once

#include "basic_api/data_copy.h"

namespace AscendC {

struct LoadData2DParams {
  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t id, uint16_t gap,
                             bool transposes, uint8_t mode)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        sid(id),
        dstGap(gap),
        ifTranspose(transposes),
        addrMode(mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  constexpr LoadData2DParamsV2() = default;
  constexpr LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t mFractals, uint16_t kFractals,
                               int32_t srcPitch, uint16_t dstPitch, bool transposes, uint8_t id)
      : mStartPosition(mStart),
        kStartPosition(kStart),
        mStep(mFractals),
        kStep(kFractals),
        srcStride(srcPitch),
        dstStride(dstPitch),
        ifTranspose(transposes),
        sid(id) {}

  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  uint16_t mStep = 0;
  uint16_t kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                      uint16_t fractalGap, uint8_t mode = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractalGap),
        addrMode(mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

struct LoadData2dTransposeParamsV2 {
  constexpr LoadData2dTransposeParamsV2() = default;
  constexpr LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                        uint16_t dstFractalGap, uint16_t srcFractalGap, uint8_t mode = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(dstFractalGap),
        srcFracGap(srcFractalGap),
        addrMode(mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint16_t srcFracGap = 0;
  uint8_t addrMode = 0;
};

constexpr int32_t PAD_SIZE = 4;

template <typename T>
struct LoadData3DParamsV2 {
  constexpr LoadData3DParamsV2() = default;
  constexpr LoadData3DParamsV2(const uint8_t (&pads)[4], uint16_t height, uint16_t width, uint16_t channels,
                               uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow, uint8_t stepW,
                               uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t dilationW, uint8_t dilationH,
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
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue{};
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
  constexpr LoadDataRepeatParam(uint16_t stride = 0, uint8_t times = 1, uint8_t mode = 0, uint16_t dstPitch = 0)
      : repeatStride(stride), repeatTime(times), repeatMode(mode), dstStride(dstPitch) {}

  uint16_t repeatStride;
  uint8_t repeatTime;
  uint8_t repeatMode;
  uint16_t dstStride;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

template <typename T>
struct InitConstValueParams {
  constexpr InitConstValueParams() = default;
  constexpr InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}
  constexpr InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue{};
};

struct Dn2NzParams {
  constexpr Dn2NzParams() = default;
  constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t srcMatrixStride,
                        uint64_t srcColumnStride, uint16_t dstC0Stride, uint16_t dstRowStride, uint32_t dstMatrixStride)
      : dnNum(matrices),
        nValue(rows),
        dValue(columns),
        srcDnMatrixStride(srcMatrixStride),
        srcDValue(srcColumnStride),
        dstNzC0Stride(dstC0Stride),
        dstNzNStride(dstRowStride),
        dstNzMatrixStride(dstMatrixStride) {}

  uint16_t dnNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params, BELAY_CALLER) {
  belay::kernel::require_default({"DataCopy", where}, "enableSmallC0", !enableSmallC0);
  belay::kernel::copy_to_fractals(
      {"DataCopy", where}, dst.view(), src.view(),
      {params.dnNum, params.nValue, params.dValue, params.srcDnMatrixStride, params.srcDValue, params.dstNzC0Stride,
       params.dstNzNStride, params.dstNzMatrixStride, true});
}

template <typename T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<belay::kernel::Scalar<T>>& params, BELAY_CALLER) {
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
  belay::kernel::require_default({"LoadData", where}, "sid", params.sid == 0);
  belay::kernel::load_fractals({"LoadData", where}, dst.view(), src.view(),
                               {params.startIndex, params.repeatTimes,
                                params.addrMode != 0 ? -params.srcStride : params.srcStride, params.dstGap},
                               params.ifTranspose);
}

template <typename T, template <typename> class Tensor>
void LoadData(const LocalTensor<T>& dst, const Tensor<T>& src, const LoadData2DParamsV2& params, BELAY_CALLER) {
  belay::kernel::require_default({"LoadData", where}, "sid", params.sid == 0);
  belay::kernel::load_grid(
      {"LoadData", where}, dst.view(), src.view(),
      {params.mStartPosition, params.kStartPosition, params.mStep, params.kStep, params.srcStride, params.dstStride},
      params.ifTranspose);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, BELAY_CALLER) {
  belay::kernel::load_squares(
      {"LoadDataWithTranspose", where}, dst.view(), src.view(),
      {params.startIndex, params.repeatTimes, params.addrMode != 0 ? -params.srcStride : params.srcStride,
       params.dstGap, params.dstFracGap});
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& params, BELAY_CALLER) {
  belay::kernel::load_squares(
      {"LoadDataWithTranspose", where}, dst.view(), src.view(),
      {params.startIndex, params.repeatTimes, params.addrMode != 0 ? -params.srcStride : params.srcStride,
       params.dstGap, params.dstFracGap, params.srcFracGap});
}

template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                        const LoadData2DParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  // It moves only consecutive fractals.
  const k::Call call{"LoadDataWithSparse", where};
  k::require_default(call, "srcStride", params.srcStride <= 1);
  k::require_default(call, "sid", params.sid == 0);
  k::require_default(call, "dstGap", params.dstGap == 0);
  k::require_default(call, "ifTranspose", !params.ifTranspose);
  k::require_default(call, "addrMode", params.addrMode == 0);
  k::load_sparse(call, dst.view(), src.view(), idx.view(), params.startIndex, params.repeatTimes);
}

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], FmatrixMode mode) {
  belay::kernel::set_image(mode == FmatrixMode::FMATRIX_RIGHT,
                           {l1H, l1W, padList[0], padList[1], padList[2], padList[3]});
}

template <typename T>
void SetLoadDataPaddingValue(T padValue) {
  belay::kernel::set_load_padding(belay::kernel::bits_of(padValue));
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
  belay::kernel::set_load_repeat({params.repeatStride, params.repeatTime, params.repeatMode != 0, params.dstStride});
}

inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParam& params) { SetLoadDataRepeat(params); }

inline void SetLoadDataBoundary(uint32_t boundaryValue) { belay::kernel::set_load_boundary(boundaryValue); }

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params, BELAY_CALLER) {
  belay::kernel::require_default({"LoadData", where}, "enSmallK", !params.enSmallK);
  if (config.isSetFMatrix)
    SetFmatrix(params.l1H, params.l1W, params.padList, static_cast<FmatrixMode>(params.fMatrixCtrl));
  if (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
  belay::kernel::load_unfolded(
      {"LoadData", where}, dst.view(), src.view(),
      {{params.filterH + (params.filterSizeH ? 256 : 0), params.strideH, params.dilationFilterH},
       {params.filterW + (params.filterSizeW ? 256 : 0), params.strideW, params.dilationFilterW},
       params.channelSize,
       params.mStartPt,
       params.mExtension,
       params.kStartPt,
       params.kExtension,
       params.enTranspose,
       params.fMatrixCtrl});
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params,
                        BELAY_CALLER) {
  LoadData<T, config, U>(dst, src, params, where);
}

// From the lowest bits up, filterConfig has a byte each for strideW, strideH, filterW, filterH, dilationFilterW and
// dilationFilterH; extConfig has 16 bits each for kExtension, mExtension, kStartPt and mStartPt.
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params, BELAY_CALLER) {
  belay::kernel::require_default({"LoadData", where}, "enSmallK", !params.enSmallK);
  const auto byte = [&](int index) { return static_cast<int64_t>(params.filterConfig >> 8 * index & 0xFF); };
  const auto word = [&](int index) { return params.extConfig >> 16 * index & 0xFFFF; };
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
