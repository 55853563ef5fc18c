// Quantisation to int8, and the ways back from int8, int4 and int32.
#pragma once

#include "basic_api/library_glue.h"
#include "basic_api/vector_arithmetic.h"

namespace AscendC {

struct AscendQuantConfig {
  uint32_t calcCount = 0;
  uint32_t offsetCount = 0;
  uint32_t scaleCount = 0;
  uint32_t workLocalSize = 0;
};

inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{};

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
  uint32_t m;
  uint32_t n;
  uint32_t calCount;
};

}  // namespace AscendC

namespace belay::kernel {

constexpr uint64_t kAllOfAxis = UINT32_MAX;

// `count` elements in rows of `channels`, which share their factors. A complete config takes the place of both.
inline void quantize_channels(const LibraryCall& call, const AscendC::AscendQuantConfig& config, const View& dst,
                              const View& src, const View& scale, const View& offset, uint64_t channels,
                              uint64_t count) {
  const bool has_channels = scale.space != Space::kImmediate;
  if (config.calcCount != 0 && config.workLocalSize != 0 && (config.scaleCount != 0 || !has_channels)) {
    count = config.calcCount;
    channels = config.scaleCount;
  }
  if (config.offsetCount != 0 && config.offsetCount != config.scaleCount)
    unsupported(call, "offsetCount of the config must be 0, or its scaleCount");
  if (call.has_scratch && config.workLocalSize > call.scratch.bytes)
    unsupported(call, "workLocalSize is more than sharedTmpBuffer holds");
  if (!has_channels) channels = count;
  if (channels == 0) return;
  if (count % channels != 0) unsupported(call, "calCount must be a multiple of scaleCount");
  quantize(call, dst, src, {scale, offset, kAllOfAxis, 1}, {count / channels, channels, channels},
           isa::CastMode::kRint);
}

// The source is [k, n], or [n, k] if transposed, and each factor serves a run along k.
inline void antiquantize_groups(const LibraryCall& call, const View& dst, const View& src, uint64_t elements,
                                const View& offset, const View& scale, uint64_t scales, uint64_t k,
                                const AscendC::AntiQuantShapeInfo& shape, bool is_transposed) {
  if (k == 0 || elements % k != 0) unsupported(call, "k must divide the source's size; call SetSize on it");
  const uint64_t n = elements / k;
  if (shape.scaleHeight != 0 && shape.scaleWidth != 0) scales = uint64_t{shape.scaleHeight} * shape.scaleWidth;
  if (const uint64_t offsets = uint64_t{shape.offsetHeight} * shape.offsetWidth;
      offsets != 0 && offsets != scales && offset.space == Space::kUnified)
    unsupported(call, "offsetHeight and offsetWidth must give the shape of the scale");
  const uint64_t groups = n != 0 && scales > n ? scales / n : 1;
  const uint64_t run = (k + groups - 1) / groups;
  antiquantize(call, dst, src, is_transposed ? Factors{scale, offset, 1, run} : Factors{scale, offset, run, 1},
               is_transposed ? Matrix{n, k, k} : Matrix{k, n, n}, is_transposed);
}

inline uint64_t shaped_size(const Shaped& tensor, uint64_t element_bytes) {
  return tensor.info.shapeDim != 0 ? GetShapeSize(tensor.info) : tensor.view.bytes / element_bytes;
}

// In the single-row mode, one long row is folded into rows of calCount.
inline Matrix dequant_rows(const AscendC::DequantParams& params, AscendC::DeQuantMode mode, uint32_t element_bytes) {
  const bool folds = mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && params.m == 1 && params.calCount != 0 &&
                     params.calCount * element_bytes % AscendC::ONE_BLK_SIZE == 0 && params.n % params.calCount == 0;
  if (folds) return {params.n / params.calCount, params.calCount, params.calCount};
  return {params.m, params.calCount, params.n};
}

template <typename Config, typename Scale, typename Offset>
Factors factors_of(const Config& config, const Scale& scale, const Offset& offset, uint64_t group) {
  Factors factors{tensor_or_scalar<Scale>(scale), only_if(config.hasOffset, tensor_or_scalar<Offset>(offset))};
  using Policy = decltype(config.policy);
  const Policy policy = config.policy;
  if (policy == Policy::PER_TENSOR || policy == Policy::PER_CHANNEL) factors.rows = kAllOfAxis;
  if (policy == Policy::PER_TENSOR || policy == Policy::PER_TOKEN) factors.columns = kAllOfAxis;
  if (policy == Policy::PER_GROUP) (config.kDim == 0 ? factors.rows : factors.columns) = group;
  factors.policy = static_cast<Factors::Policy>(policy);
  return factors;
}

}  // namespace belay::kernel

namespace AscendC {

// The rest are the scale, the offset, the number of channels and that of elements.
#define BELAY_QUANT_TO(Template, Result, config, src, Parameters, Options, ...)                                      \
  BELAY_LIBRARY_CALL(AscendQuant, Template, (const LocalTensor<Result>& dst, const LocalTensor<T>& src), Parameters, \
                     Options, quantize_channels, config, dst.view(), src.view(), __VA_ARGS__)
#define BELAY_QUANT_TO_INT8(...)                                                                                       \
  BELAY_QUANT_TO((typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG), \
                 int8_t, config, __VA_ARGS__)
#if BELAY_HAS_EXTENDED_CALLS
// The 950 also has forms that name the result's type first. It is never deduced, so a call that omits it has one match.
#define BELAY_QUANT(...)                                                                            \
  BELAY_QUANT_TO_INT8(__VA_ARGS__)                                                                  \
  BELAY_QUANT_TO((typename dstT, typename T, bool isReuseSource = false), std::common_type_t<dstT>, \
                 ASCEND_QUANT_DEFAULT_CFG, __VA_ARGS__)
#else
#define BELAY_QUANT BELAY_QUANT_TO_INT8
#endif

BELAY_QUANT(src, (float scale, float offset, int64_t calCount = belay::kernel::kWholeTensor), (), k::immediate(scale),
            k::immediate(offset), 0, calCount == k::kWholeTensor ? src.GetSize() : calCount)
BELAY_QUANT(src, (const LocalTensor<T>& scale, belay::kernel::Scalar<T> offset, uint32_t scaleCount, uint32_t calCount),
            (), scale.view(), k::immediate(offset), scaleCount, calCount)
BELAY_QUANT(src,
            (const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount, uint32_t offsetCount,
             uint32_t calCount),
            (false, k::unless(offsetCount == scaleCount, "offsetCount must equal scaleCount")), scale.view(),
            offset.view(), scaleCount, calCount)
BELAY_QUANT(src, (const LocalTensor<T>& scale, belay::kernel::Scalar<T> offset), (), scale.view(), k::immediate(offset),
            scale.GetSize(), src.GetSize())
BELAY_QUANT(src, (const LocalTensor<T>& scale, const LocalTensor<T>& offset), (), scale.view(), offset.view(),
            scale.GetSize(), src.GetSize())
#undef BELAY_QUANT
#undef BELAY_QUANT_TO_INT8
#undef BELAY_QUANT_TO

#define BELAY_ANTIQUANT(Factors, offset_view, scale_view, scales)                                                     \
  BELAY_LIBRARY_CALL(AscendAntiQuant, (typename In, typename Out, bool isTranspose),                                  \
                     (const LocalTensor<Out>& dst, const LocalTensor<In>& src, BELAY_UNWRAP Factors),                 \
                     (uint32_t depth, const AntiQuantShapeInfo& shapeInfo = {}), (), antiquantize_groups, dst.view(), \
                     src.view(), src.GetSize(), offset_view, scale_view, scales, depth, shapeInfo, isTranspose)

BELAY_ANTIQUANT((const LocalTensor<Out>& offset, const LocalTensor<Out>& scale), offset.view(), scale.view(),
                k::shaped_size(scale, sizeof(Out)))
BELAY_ANTIQUANT((const LocalTensor<Out>& scale), {}, scale.view(), k::shaped_size(scale, sizeof(Out)))
BELAY_ANTIQUANT((belay::kernel::Scalar<Out> offset, belay::kernel::Scalar<Out> scale), k::immediate(offset),
                k::immediate(scale), 1)
BELAY_ANTIQUANT((belay::kernel::Scalar<Out> scale), {}, k::immediate(scale), 1)
#undef BELAY_ANTIQUANT

#define BELAY_DEQUANT(src, Scale, scale, After, ...)                                                                 \
  BELAY_LIBRARY_CALL(AscendDequant,                                                                                  \
                     (typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW),      \
                     (const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, Scale scale), (After), (),      \
                     dequantize, dst.view(), src.view(), {k::tensor_or_scalar<scaleT>(scale), {}, k::kAllOfAxis, 1}, \
                     k::dequant_rows(__VA_ARGS__, mode, sizeof(dstT)))

BELAY_DEQUANT(src, const LocalTensor<scaleT>&, scale, DequantParams params, params)
BELAY_DEQUANT(src, const scaleT, scale, DequantParams params, params)
BELAY_DEQUANT(src, const LocalTensor<scaleT>&, scale, uint32_t calCount = 0,
              {1, src.GetSize(), calCount != 0 ? calCount : scale.GetSize()})
#undef BELAY_DEQUANT

#if BELAY_HAS_EXTENDED_CALLS
#define BELAY_POLICY(Name)                                                          \
  enum class Name##Policy : int32_t{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP}; \
  struct Name##Params {                                                             \
    uint32_t m;                                                                     \
    uint32_t n;                                                                     \
    uint32_t groupSize = 0;                                                         \
  };

BELAY_POLICY(Quantize)
BELAY_POLICY(AntiQuantize)
BELAY_POLICY(Dequantize)
#undef BELAY_POLICY

struct QuantizeConfig {
  QuantizePolicy policy;
  bool hasOffset;
  RoundMode roundMode = RoundMode::CAST_RINT;
  int32_t kDim = 1;
};

struct AntiQuantizeConfig {
  AntiQuantizePolicy policy;
  bool hasOffset;
  int32_t kDim = 1;
};

struct DequantizeConfig {
  DequantizePolicy policy;
  bool hasOffset = false;
  int32_t kDim = 1;
};

#define BELAY_TYPES typename DstT, typename SrcT, typename ScaleT, typename OffsetT
#define BELAY_TENSORS const LocalTensor<DstT>&dst, const LocalTensor<SrcT>&src

BELAY_LIBRARY_CALL(Quantize, (const QuantizeConfig& config, BELAY_TYPES), (BELAY_TENSORS),
                   (const ScaleT& scale, const OffsetT& offset, const QuantizeParams& params), (), quantize, dst.view(),
                   src.view(), k::factors_of(config, scale, offset, params.groupSize), {params.m, params.n, params.n},
                   static_cast<belay::isa::CastMode>(config.roundMode))
BELAY_LIBRARY_CALL(AntiQuantize, (const AntiQuantizeConfig& config, BELAY_TYPES),
                   (BELAY_TENSORS, const ScaleT& scale, const OffsetT& offset), (const AntiQuantizeParams& params), (),
                   antiquantize, dst.view(), src.view(), k::factors_of(config, scale, offset, params.groupSize),
                   {params.m, params.n, params.n}, false)
BELAY_LIBRARY_CALL(Dequantize, (const DequantizeConfig& config, BELAY_TYPES),
                   (BELAY_TENSORS, const ScaleT& scale, const OffsetT& offset), (const DequantizeParams& params), (),
                   dequantize, dst.view(), src.view(), k::factors_of(config, scale, offset, params.groupSize),
                   {params.m, params.n, params.n})

#undef BELAY_TENSORS
#undef BELAY_TYPES
#endif

}  // namespace AscendC
