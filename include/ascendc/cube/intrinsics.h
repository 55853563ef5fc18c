// The compiler's own instructions for the cube, which take raw pointers.
#pragma once

#include "basic_api/cube.h"
#include "basic_api/raw_pointers.h"

inline void copy_gm_to_cbuf(void* dst, const void* src, uint8_t /*sid*/, int64_t nBurst, int64_t lenBurst,
                            uint16_t srcGap, uint16_t dstGap, pad_t padMode, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::require_default({"copy_gm_to_cbuf", where}, "padMode", padMode == PAD_NONE);
  k::copy_blocks({"copy_gm_to_cbuf", where}, k::local_at(static_cast<uint8_t*>(dst), AscendC::TPosition::A1).view(),
                 k::global_at(static_cast<const uint8_t*>(src)).view(), {nBurst, lenBurst, srcGap, dstGap});
}

#define BELAY_TO_FRACTALS(name)                                                                                 \
  template <typename T>                                                                                         \
  void name(T* dst, const T* src, uint8_t /*sid*/, uint16_t ndNum, uint16_t nValue, uint16_t dValue,            \
            uint16_t srcNdMatrixStride, uint16_t srcDValue, uint16_t dstNzC0Stride, uint16_t dstNzNStride,      \
            uint16_t dstNzMatrixStride, BELAY_CALLER) {                                                         \
    namespace k = belay::kernel;                                                                                \
    k::copy_to_fractals(                                                                                        \
        {#name, where}, k::local_at(dst, AscendC::TPosition::A1).view(), k::global_at(src).view(),              \
        {ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride, dstNzMatrixStride}); \
  }
BELAY_TO_FRACTALS(copy_gm_to_cbuf_multi_nd2nz_b8)
BELAY_TO_FRACTALS(copy_gm_to_cbuf_multi_nd2nz_b16)
BELAY_TO_FRACTALS(copy_gm_to_cbuf_multi_nd2nz_b32s)
#undef BELAY_TO_FRACTALS

// `Element` is what the pointers point at, which for int4 is void.
#define BELAY_LOAD(name, position, Element)                                                                        \
  template <typename T>                                                                                            \
  void name(T* dst, const T* src, uint16_t baseIdx, uint8_t repeat, uint16_t srcStride, uint16_t dstGap,           \
            uint8_t /*sid*/, bool transposes, bool goesBackwards = false, BELAY_CALLER) {                          \
    namespace k = belay::kernel;                                                                                   \
    k::load_fractals({#name, where}, k::local_at(static_cast<Element*>(dst), AscendC::TPosition::position).view(), \
                     k::local_at(static_cast<const Element*>(src), AscendC::TPosition::A1).view(),                 \
                     {baseIdx, repeat, goesBackwards ? -srcStride : srcStride, dstGap}, transposes);               \
  }
BELAY_LOAD(load_cbuf_to_ca, A2, T)
BELAY_LOAD(load_cbuf_to_cb, B2, T)
BELAY_LOAD(load_cbuf_to_ca_s4, A2, int4b_t)
BELAY_LOAD(load_cbuf_to_cb_s4, B2, int4b_t)
#undef BELAY_LOAD

#define BELAY_LOAD_SQUARES(name, position)                                                               \
  template <typename T>                                                                                  \
  void name(T* dst, const T* src, uint16_t indexId, uint8_t repeat, uint16_t srcStride, uint16_t dstGap, \
            bool goesBackwards, uint16_t dstFracGap, BELAY_CALLER) {                                     \
    namespace k = belay::kernel;                                                                         \
    k::load_squares({#name, where}, k::local_at(dst, AscendC::TPosition::position).view(),               \
                    k::local_at(src, AscendC::TPosition::A1).view(),                                     \
                    {indexId, repeat, goesBackwards ? -srcStride : srcStride, dstGap, dstFracGap});      \
  }
BELAY_LOAD_SQUARES(load_cbuf_to_ca_transpose, A2)
BELAY_LOAD_SQUARES(load_cbuf_to_cb_transpose, B2)
#undef BELAY_LOAD_SQUARES

template <typename T, typename U>
void mad(T* c, const U* a, const U* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool kDirectionAlign,
         bool cmatrixSource, bool cmatrixInitVal, BELAY_CALLER) {
  using AscendC::TPosition, belay::kernel::local_at;
  AscendC::MmadParams params(m, n, k, unitFlag, cmatrixSource, cmatrixInitVal);
  params.kDirectionAlign = kDirectionAlign;
  belay::kernel::mmad({"mad", where}, local_at(c, TPosition::CO1), local_at(a, TPosition::A2).view(),
                      local_at(b, TPosition::B2).view(), {}, params);
}

template <typename T, typename U>
void copy_matrix_cc_to_gm(T* dst, const U* src, uint8_t /*sid*/, uint16_t nSize, uint16_t mSize, uint32_t dstStride,
                          uint16_t srcStride, uint8_t unitFlag, QuantMode_t quantPre, uint8_t reluPre,
                          bool channelSplit, bool nz2ndEn, BELAY_CALLER) {
  AscendC::DataCopyCO12DstParams params(nSize, mSize, dstStride, srcStride, quantPre, reluPre, channelSplit, nz2ndEn);
  params.unitFlag = unitFlag;
  AscendC::DataCopy(belay::kernel::global_at(dst), belay::kernel::local_at(src, AscendC::TPosition::CO1), params,
                    where);
}

// From the lowest up, 16 bits each: ndNum, srcNdStride and dstNdStride.
inline void set_nd_para(uint64_t config) {
  AscendC::SetFixpipeNz2ndFlag(config & UINT16_MAX, config >> 16 & UINT16_MAX, config >> 32 & UINT16_MAX);
}
inline void set_padding(uint64_t value) { belay::kernel::set_load_padding(value); }
inline void set_quant_pre(uint64_t scale) { AscendC::SetFixpipePreQuantFlag(scale); }

namespace AscendC {

inline void SetNdParaImpl(uint64_t config) { set_nd_para(config); }

inline void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[4]) {
  SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}
inline void Load3DSetFMatrixBCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[4]) {
  SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_RIGHT);
}
template <typename T>
void Load3DSetPaddingCal(T padValue) {
  SetLoadDataPaddingValue(padValue);
}

template <typename T, typename U, typename S>
void MmadImpl(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
              const MmadParams& params, BELAY_CALLER) {
  Mmad(dst, fm, filter, params, where);
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U>
void LoadDataImpl(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params,
                  BELAY_CALLER) {
  LoadData<T, config>(dst, src, params, where);
}

}  // namespace AscendC
