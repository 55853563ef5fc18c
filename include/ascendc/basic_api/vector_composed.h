// Basic calls that are several instructions, or that place their results in their own way.
#pragma once

#include "basic_api/library_glue.h"
#include "basic_api/sync.h"
#include "basic_api/vector_arithmetic.h"
#include "basic_api/vector_rearrange.h"

namespace belay::kernel {

constexpr int kDequantLanes = 16;

// As the register holds them.
inline uint64_t dequant_factors(float scale, int16_t offset, bool is_signed) {
  return bits_of(scale) | (static_cast<uint64_t>(offset) & 0x1FF) << 37 | uint64_t{is_signed} << 46;
}

}  // namespace belay::kernel

namespace AscendC {

struct VdeqInfo {
  VdeqInfo() = default;
  VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
    for (int i = 0; i < belay::kernel::kDequantLanes; ++i) {
      vdeqScale[i] = scales[i];
      vdeqOffset[i] = offsets[i];
      vdeqSignMode[i] = signModes[i];
    }
  }

  float vdeqScale[belay::kernel::kDequantLanes] = {};
  int16_t vdeqOffset[belay::kernel::kDequantLanes] = {};
  bool vdeqSignMode[belay::kernel::kDequantLanes] = {};
};

inline void SetDeqScale(float scale, int16_t offset, bool signMode, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::set_dequant_factors({"SetDeqScale", where}, k::immediate(k::dequant_factors(scale, offset, signMode)));
}

template <typename T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info, BELAY_CALLER) {
  namespace k = belay::kernel;
  const auto words = vdeq.template ReinterpretCast<uint64_t>();
  for (int i = 0; i < k::kDequantLanes; ++i)
    words.SetValue(i, k::dequant_factors(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]), where);
  k::set_dequant_factors({"SetDeqScale", where}, words.view());
}

// CastDeq is the older name.
#define BELAY_CAST_DEQUANT(Name)                                                                                       \
  template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, belay::kernel::Mask mask, int64_t repeatTime,        \
            const UnaryRepeatParams& params, BELAY_CALLER) {                                                           \
    namespace k = belay::kernel;                                                                                       \
    if (k::data_type_of<T>() == belay::DataType::kFloat16)                                                             \
      return Cast<T, U, isSetMask>(dst, src, RoundMode::CAST_NONE, mask, repeatTime, params, where);                   \
    const k::Tensors t = k::with_strides({#Name, where}, {{dst.view()}, {src.view()}, {}}, params, repeatTime);        \
    k::cast_dequant(k::library_call(k::Api::kCastDequant, where), t.dst, t.src0, mask.repeated(repeatTime, isSetMask), \
                    isVecDeq, halfBlock);                                                                              \
  }                                                                                                                    \
  template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, int64_t count, BELAY_CALLER) {                       \
    namespace k = belay::kernel;                                                                                       \
    if (k::data_type_of<T>() == belay::DataType::kFloat16) return Cast(dst, src, RoundMode::CAST_NONE, count, where);  \
    k::cast_dequant(k::library_call(k::Api::kCastDequant, where), {dst.view(), 1, DEFAULT_REPEAT_STRIDE},              \
                    {src.view(), 1, DEFAULT_REPEAT_STRIDE}, k::counted(count), isVecDeq, halfBlock);                   \
  }
BELAY_CAST_DEQUANT(CastDequant)
BELAY_CAST_DEQUANT(CastDeq)
#undef BELAY_CAST_DEQUANT

// By the steps that its page gives. The scratch holds the blocks of one row, and then their weights.
template <typename T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                           belay::kernel::Mask mask, uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride,
                           uint16_t vROffset, uint8_t vRepeat, const LocalTensor<uint8_t>& sharedTmpBuffer,
                           BELAY_CALLER) {
  namespace k = belay::kernel;
  constexpr uint32_t kRepeatLanes = ONE_REPEAT_BYTE_SIZE / sizeof(half);
  const k::Call call{"BilinearInterpolation", where};
  k::follow(call, k::Page::kBilinear, k::data_type_of<T>());
  if (hRepeat == 0 || vRepeat == 0 || vROffset < kRepeatLanes)
    k::warn_against_page(call, "takes an hRepeat and a vRepeat from 1, and a vROffset from 128");
  const LocalTensor<T> blocks = sharedTmpBuffer.ReinterpretCast<T>();
  const LocalTensor<T> weights = blocks[hRepeat * kRepeatLanes];
  const uint32_t weights_per_repeat = repeatMode ? DEFAULT_BLK_NUM : 1;
  const uint32_t weight_count = hRepeat * vRepeat * weights_per_repeat;
  k::broadcast_blocks(call, {weights.view(), 1, DEFAULT_REPEAT_STRIDE}, src1.view(),
                      (weight_count + DEFAULT_BLK_NUM - 1) / DEFAULT_BLK_NUM);
  const auto step = [&](k::Opcode opcode, int64_t repeats, k::Strided to, k::Strided first, k::Strided second) {
    k::barrier(call, k::Pipe::kVector);
    k::lanewise(call, opcode, 0, mask.repeated(repeats), to, first, second);
  };
  for (uint32_t row = 0; row < vRepeat; ++row) {
    k::barrier(call, k::Pipe::kVector);
    k::move_indexed(call, k::Opcode::kGatherBlocks, k::Mask(0).repeated(hRepeat, false),
                    {blocks.template ReinterpretCast<uint16_t>().view(), 1, DEFAULT_REPEAT_STRIDE},
                    src0.template ReinterpretCast<uint16_t>().view(), src0Offset.view(row * hRepeat * DEFAULT_BLK_NUM),
                    0);
    step(k::Opcode::kMul, hRepeat, {blocks.view()}, {blocks.view()},
         {weights.view(row * hRepeat * weights_per_repeat * BLOCK_CUBE), repeatMode ? 1 : 0, weights_per_repeat});
    const k::Strided sums{dst.view(row * vROffset), dstBlkStride};
    step(k::Opcode::kMove, 1, sums, {blocks.view()}, {});
    for (uint32_t column = 1; column < hRepeat; ++column)
      step(k::Opcode::kAdd, 1, sums, sums, {blocks.view(column * kRepeatLanes)});
  }
}

}  // namespace AscendC
