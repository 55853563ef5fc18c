// The CANN-spelled face of library/scratch.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "base/data_type.h"
#include "host/platform.h"
#include "host/trace.h"
#include "library/host/problem.h"
#include "tiling/library_sizes.h"

namespace belay::library {

Arch default_arch() { return (*host::soc_or_default(nullptr))->arch(); }

uint32_t fitted(uint64_t value) { return static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX)); }

void complain(Severity severity, std::string message) {
  host::report(Finding::at({}, rule::kLibraryContract, severity, std::move(message)));
}

Problem problem_of(const ge::Shape& shape, uint32_t type_bytes, bool reuses_source, Arch arch) {
  const std::vector<int64_t> dims = shape.GetDims();
  if (std::ranges::any_of(dims, [](int64_t dim) { return dim < 0; }) || !std::has_single_bit(type_bytes) ||
      type_bytes > sizeof(uint64_t)) {
    complain(Severity::kError,
             fmt::format("the high-level API is asked about a shape of [{}] and {}-byte elements; no dimension may be "
                         "negative, and an element has 1, 2, 4 or 8 bytes",
                         fmt::join(dims, ","), type_bytes));
    return {arch};
  }
  // No UB holds this many elements, and no formula overflows below it.
  constexpr uint64_t kMostElements = uint64_t{1} << 40;
  Problem problem{arch, 1, dims.empty() ? 0 : fitted(dims.back()), type_bytes, reuses_source};
  const uint64_t most_rows = std::min<uint64_t>(kMostElements / std::max<uint64_t>(problem.columns, 1), UINT32_MAX);
  for (size_t i = 0; i + 1 < dims.size(); ++i) problem.rows = std::min(problem.rows * fitted(dims[i]), most_rows);
  return problem;
}

Problem hidden_problem(const ge::Shape& shape, uint32_t type_bytes, bool reuses_source) {
  std::vector<int64_t> dims = shape.GetDims();
  if (dims.size() == 4) dims.pop_back();
  return problem_of(ge::Shape(dims), type_bytes, reuses_source);
}

Problem group_problem(const ge::Shape& shape, uint32_t type_bytes, bool reuses_source, uint32_t groups) {
  if (shape.GetDimNum() != 4 || groups == 0 || shape.GetDim(1) % groups != 0) {
    complain(Severity::kError,
             fmt::format("GroupNorm takes [N, C, H, W] with C a multiple of groupNum, not [{}] and {}",
                         fmt::join(shape.GetDims(), ","), groups));
    return {};
  }
  const Problem plane = problem_of(ge::Shape({shape.GetDim(2), shape.GetDim(3)}), type_bytes);
  const uint64_t padded = fitted(round_up(plane.elements(), plane.block_elements()));
  return problem_of(ge::Shape({shape.GetDim(0), groups, fitted(uint64_t{fitted(shape.GetDim(1) / groups)} * padded)}),
                    type_bytes, reuses_source);
}

Problem batch_problem(const ge::Shape& shape, const ge::Shape& original, uint32_t type_bytes) {
  const uint32_t features = fitted(problem_of(ge::Shape({shape.GetDim(1), shape.GetDim(2)}), type_bytes).elements());
  return problem_of(ge::Shape({original.GetDim(0), features}), type_bytes);
}

bool is_basic_block(uint64_t rows, uint64_t columns) { return rows % 8 == 0 && columns % 64 == 0 && columns < 2048; }

namespace {

void answer(const Scratch& scratch, uint32_t& max_bytes, uint32_t& min_bytes) {
  max_bytes = fitted(scratch.max_bytes);
  min_bytes = fitted(scratch.min_bytes);
}

void answer(const Factor& factor, uint32_t& copies, uint32_t& extra_bytes) {
  copies = fitted(factor.copies);
  extra_bytes = fitted(factor.extra_bytes);
}

uint32_t bytes_of(ge::DataType type) { return size_bytes(static_cast<DataType>(type)); }

Problem element_of(uint32_t type_bytes, Arch arch = default_arch()) {
  return problem_of(ge::Shape({1}), type_bytes, false, arch);
}

}  // namespace
}  // namespace belay::library

namespace AscendC {

using namespace belay::library;

// CANN's signatures have many parameters that change no size.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

#define ANSWER(...) answer(__VA_ARGS__, maxValue, minValue)
#define ANSWER_FACTOR(...) answer(__VA_ARGS__, maxLiveNodeCount, extraBuf)
#define ARCH platform.belay_soc().arch()
#define SOURCE problem_of(srcShape, typeSize)
#define REUSABLE problem_of(srcShape, typeSize, isReuseSource)
#define SIZE(Function, family) \
  void Function(BELAY_USUAL) { ANSWER(pointwise_scratch(family, REUSABLE)); }
#define FACTOR(Name)                                                     \
  void Get##Name##TmpBufferFactorSize(uint32_t typeSize, BELAY_FACTOR) { \
    ANSWER_FACTOR(pointwise_factor(#Name, element_of(typeSize)));        \
  }

#define DEFINE(Name) SIZE(Get##Name##MaxMinTmpSize, #Name) FACTOR(Name)
BELAY_PLAIN_SIZES(DEFINE)
#undef DEFINE

#define DEFINE(Name)                                                                       \
  void Get##Name##MaxMinTmpSize(BELAY_PLATFORM, BELAY_USUAL) {                             \
    ANSWER(pointwise_scratch(#Name, problem_of(srcShape, typeSize, isReuseSource, ARCH))); \
  }                                                                                        \
  void Get##Name##TmpBufferFactorSize(BELAY_PLATFORM, uint32_t typeSize, BELAY_FACTOR) {   \
    ANSWER_FACTOR(pointwise_factor(#Name, element_of(typeSize, ARCH)));                    \
  }
BELAY_PLATFORM_SIZES(DEFINE)
#undef DEFINE

#define DEFINE(Name, fold)                                                                                     \
  void GetReduce##Name##MaxMinTmpSize(const ge::Shape& srcShape, ge::DataType dataType, ReducePattern pattern, \
                                      bool isSrcInnerPad, bool isReuseSource, BELAY_MAX_MIN) {                 \
    ANSWER(reduce_scratch(problem_of(srcShape, bytes_of(dataType), isReuseSource), Fold::fold, pattern));      \
  }
BELAY_REDUCE_SIZES(DEFINE)
#undef DEFINE

#define DEFINE(Name, First, reduces)                                                             \
  void Get##Name##MaxMinTmpSize(First, BELAY_USUAL) { ANSWER(radian_scratch(SOURCE, reduces)); } \
  void Get##Name##TmpBufferFactorSize(First, uint32_t typeSize, BELAY_FACTOR) {                  \
    ANSWER_FACTOR(radian_factor(element_of(typeSize), reduces));                                 \
  }
DEFINE(Sin, const SinConfig& config, config.algo == SinAlgo::RADIAN_REDUCTION)
DEFINE(Cos, const CosConfig& config, config.algo == CosAlgo::RADIAN_REDUCTION)
DEFINE(SinCos, BELAY_PLATFORM, true)
#undef DEFINE

SIZE(GetSigmoidMaxMinTmpSize, "Sigmoid")
SIZE(GetReGluMaxMinTmpSize, "ReGlu")
SIZE(GetSiluTmpSize, "Silu")
SIZE(GetSwishTmpSize, "Swish")
SIZE(GetDropOutMaxMinTmpSize, "DropOut")
SIZE(GetReduceXorSumMaxMinTmpSize, "ReduceXorSum")
FACTOR(Exp)
FACTOR(SwiGLU)

bool GetExpMaxMinTmpSize(BELAY_USUAL) {
  ANSWER(pointwise_scratch("Exp", REUSABLE));
  return true;
}

void GetPowerMaxMinTmpSize(const ge::Shape& srcShape1, const ge::Shape& srcShape2, bool typeIsInt, uint32_t typeSize,
                           bool isReuseSource, BELAY_MAX_MIN) {
  const Problem base = problem_of(srcShape1, typeSize);
  const Problem exponent = problem_of(srcShape2, typeSize);
  ANSWER(power_scratch(base.elements() == 1 ? exponent : base, typeIsInt,
                       base.elements() == 1 || exponent.elements() == 1));
}

void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize, BELAY_FACTOR) {
  ANSWER_FACTOR(power_factor(element_of(typeSize), typeIsInt, !baseIsTensor || !expIsTensor));
}

void GetSwiGLUMaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN, bool isReuseSource) {
  ANSWER(pointwise_scratch("SwiGLU", SOURCE));
}
void GetGeluMaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN) { ANSWER(pointwise_scratch("Gelu", SOURCE)); }
void GetArangeMaxMinTmpSize(BELAY_MAX_MIN) { ANSWER(Scratch{}); }
void GetArithProgressionMaxMinTmpSize(BELAY_MAX_MIN) { ANSWER(Scratch{}); }

// The families that have one function for each bound.
#define BOUNDS(Name, scratch, ...)                                                    \
  uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { return fitted((scratch).max_bytes); } \
  uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { return fitted((scratch).min_bytes); }
#define ANTIQUANT antiquantize_scratch(problem_of(srcShape, 1), outputDataType == ge::DT_BF16, isTranspose)

BOUNDS(Gelu, pointwise_scratch("Gelu", SOURCE), BELAY_SOURCE)
BOUNDS(DropOut, pointwise_scratch("DropOut", SOURCE), BELAY_SOURCE, bool isReuseSource)
BOUNDS(SoftMax, softmax_scratch(SOURCE), BELAY_SOURCE, bool isReuseSource)
BOUNDS(LogSoftMax, softmax_scratch(SOURCE), BELAY_SOURCE, bool isReuseSource)
BOUNDS(SoftMaxFlash, flash_scratch(SOURCE, isUpdate), BELAY_SOURCE, bool isUpdate, bool isReuseSource)
BOUNDS(SoftMaxGrad, softmax_gradient_scratch(SOURCE, isFront), BELAY_SOURCE, bool isFront, bool isReuseSource)
BOUNDS(SoftMaxFlashV2,
       flash_v2_scratch(SOURCE, {element_of(statisticSize).type_bytes, isUpdate, isBasicBlock, isFlashOutputBrc}),
       BELAY_SOURCE, uint32_t statisticSize, bool isUpdate, bool isBasicBlock, bool isFlashOutputBrc)
BOUNDS(AscendAntiQuant, ANTIQUANT, BELAY_ANTIQUANT)

void GetSoftMaxFlashV3MaxMinTmpSize(BELAY_SOURCE, uint32_t statisticSize, BELAY_MAX_MIN, bool isUpdate,
                                    bool isBasicBlock) {
  ANSWER(flash_v3_scratch(SOURCE, isUpdate));
}

#define HIDDEN hidden_problem(srcShape, typeSize, isReuseSource)

void GetLayerNormMaxMinTmpSize(BELAY_USUAL) { ANSWER(layer_norm_scratch(HIDDEN)); }
void GetLayerNormGradMaxMinTmpSize(BELAY_USUAL) { ANSWER(layer_norm_gradient_scratch(HIDDEN)); }
void GetLayerNormGradBetaMaxMinTmpSize(BELAY_USUAL) { ANSWER(weight_gradient_scratch(HIDDEN)); }
void GetWelfordFinalizeMaxMinTmpSize(BELAY_USUAL) { ANSWER(welford_finalize_scratch(SOURCE)); }

void GetLayerNormMaxMinTmpSize(BELAY_SOURCE, bool isReuseSource, bool isComputeRstd, bool isOnlyOutput, BELAY_MAX_MIN) {
  ANSWER(separate_layer_norm_scratch(SOURCE));
}

void GetNormalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT, bool isReuseSource,
                               bool isComputeRstd, bool isOnlyOutput, BELAY_MAX_MIN) {
  ANSWER(normalize_scratch(problem_of(srcShape, typeSizeU)));
}

bool GetRmsNormMaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN, bool isBasicBlock) {
  const Problem problem = SOURCE;
  if (isBasicBlock && !is_basic_block(problem.rows, problem.columns)) return false;
  ANSWER(rms_norm_scratch(problem));
  return true;
}

bool GetDeepNormMaxMinTmpSize(BELAY_SOURCE, bool isReuseSource, bool isBasicBlock, BELAY_MAX_MIN) {
  const Problem problem = REUSABLE;
  if (isBasicBlock && !is_basic_block(problem.rows, problem.columns)) return false;
  ANSWER(layer_norm_scratch(problem));
  return true;
}

bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t typeSize,
                               bool isReuseSource, BELAY_MAX_MIN, bool isBasicBlock) {
  ANSWER(batch_norm_scratch(batch_problem(srcShape, originSrcShape, typeSize), isBasicBlock));
  return true;
}

void GetGroupNormMaxMinTmpSize(BELAY_SOURCE, bool isReuseSource, uint32_t groupNum, BELAY_MAX_MIN) {
  ANSWER(layer_norm_scratch(group_problem(srcShape, typeSize, isReuseSource, groupNum)));
}

void GetWelfordUpdateMaxMinTmpSize(BELAY_SOURCE, uint32_t typeSizeU, bool isReuseSource, bool isInplace,
                                   BELAY_MAX_MIN) {
  ANSWER(welford_update_scratch(REUSABLE));
}

void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, BELAY_MAX_MIN) {
  ANSWER(sum_scratch(problem_of(ge::Shape({n}), typeSize)));
}

void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool isReuseSource, BELAY_MAX_MIN) {
  ANSWER(mean_scratch(problem_of(ge::Shape({n}), srcTypeSize), accTypeSize));
}

void GetMeanTmpBufferFactorSize(uint32_t typeSize, BELAY_FACTOR) { ANSWER_FACTOR(Factor{1}); }

void GetCumSumMaxMinTmpSize(BELAY_SOURCE, bool isLastAxis, bool isReuseSource, BELAY_MAX_MIN) {
  ANSWER(cumulative_sum_scratch(SOURCE, isLastAxis));
}

uint32_t GetSortTmpSize(BELAY_PLATFORM, uint32_t elemCount, uint32_t dataTypeSize) {
  return fitted(sort_pairs_bytes(problem_of(ge::Shape({elemCount}), dataTypeSize, false, ARCH)));
}

uint32_t GetConcatTmpSize(BELAY_PLATFORM, uint32_t elemCount, uint32_t dataTypeSize) {
  return belay::arch::kRegionProposals[ARCH] ? GetSortTmpSize(platform, elemCount, dataTypeSize) : 0;
}

void GetSortMaxMinTmpSize(const ge::Shape& srcShape, ge::DataType valueType, ge::DataType indexType, bool isReuseSource,
                          const SortConfig& config, BELAY_MAX_MIN) {
  ANSWER(sort_scratch(problem_of(srcShape, bytes_of(valueType), isReuseSource), bytes_of(indexType), config));
}

bool GetTopKMaxMinTmpSize(BELAY_PLATFORM, int32_t inner, int32_t outter, bool isReuseSource, bool isInitIndex,
                          TopKMode mode, bool isLargest, uint32_t dataTypeSize, BELAY_MAX_MIN) {
  const Problem problem = problem_of(ge::Shape({outter, inner}), dataTypeSize, false, ARCH);
  ANSWER(top_k_scratch(problem, {isInitIndex, mode == TopKMode::TOPK_NSMALL, isLargest}));
  return problem.elements() != 0;
}

bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex, TopKMode mode,
                          bool isLargest, ge::DataType dataType, const TopKConfig& config, BELAY_MAX_MIN) {
  const Problem problem = problem_of(ge::Shape({outter, inner}), bytes_of(dataType));
  ANSWER(radix_select_scratch(problem, {isInitIndex, mode == TopKMode::TOPK_NSMALL}, std::max(k, 0), config.sorted));
  return problem.elements() != 0 && k > 0;
}

void GetBroadCastMaxMinTmpSize(BELAY_PLATFORM, const ge::Shape& srcShape, const ge::Shape& dstShape, uint32_t typeSize,
                               bool isReuseSource, BELAY_MAX_MIN) {
  const Problem source = SOURCE;
  ANSWER(broadcast_scratch(problem_of(dstShape, typeSize, false, ARCH), source.rows, source.columns));
}

void GetPadMaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN) { ANSWER(pointwise_scratch("Pad", SOURCE)); }
void GetUnPadMaxMinTmpSize(BELAY_PLATFORM, BELAY_SOURCE, BELAY_MAX_MIN) { ANSWER(Scratch{}); }

void GetTransposeMaxMinTmpSize(BELAY_SOURCE, uint32_t transposeTypeIn, BELAY_MAX_MIN) {
  ANSWER(transpose_scratch(problem_of(ge::Shape({srcShape.GetDim(2), 1}), typeSize), transposeTypeIn));
}

void GetConfusionTransposeMaxMinTmpSize(BELAY_SOURCE, uint32_t transposeTypeIn, BELAY_MAX_MIN) {
  GetTransposeMaxMinTmpSize(srcShape, typeSize, transposeTypeIn, maxValue, minValue);
}

bool GetTransDataMaxMinTmpSize(BELAY_PLATFORM, const ge::Shape& srcShape, const ge::Shape& dstShape,
                               ge::DataType dataType, const TransDataConfig& config, BELAY_MAX_MIN) {
  const ge::Shape& plain = config.srcFormat == DataFormat::NCDHW ? srcShape : dstShape;
  if (plain.GetDimNum() != 5 || bytes_of(dataType) != 2) return false;
  const uint64_t elements = problem_of(plain, 2).elements();
  if (elements == 0 || elements >= UINT32_MAX) return false;
  uint64_t ncdhw[5];
  std::ranges::copy(plain.GetDims(), ncdhw);
  ANSWER(change_format_scratch(config, ncdhw));
  return true;
}

#define DEFINE(Quant, Dequant)                                                                                      \
  void Get##Quant##MaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN) { ANSWER(pointwise_scratch("AscendQuant", SOURCE)); } \
  void Get##Quant##TmpBufferFactorSize(BELAY_FACTOR) { ANSWER_FACTOR(pointwise_factor("AscendQuant", {})); }        \
  void Get##Dequant##MaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN) { ANSWER(dequantize_scratch(SOURCE)); }             \
  void Get##Dequant##TmpBufferFactorSize(const ge::Shape& srcShape, BELAY_FACTOR) {                                 \
    ANSWER_FACTOR(dequantize_factor(problem_of(srcShape, sizeof(int32_t))));                                        \
  }
DEFINE(AscendQuant, AscendDequant)
DEFINE(Quantize, Dequantize)

void GetAscendAntiQuantMaxMinTmpSize(BELAY_ANTIQUANT, BELAY_MAX_MIN) { ANSWER(ANTIQUANT); }
void GetAscendAntiQuantTmpBufferFactorSize(BELAY_ANTIQUANT, BELAY_FACTOR) {
  ANSWER_FACTOR(Factor{0, ANTIQUANT.max_bytes});
}
void GetAntiQuantizeMaxMinTmpSize(BELAY_ANTIQUANT, BELAY_MAX_MIN) { ANSWER(Scratch{}); }

void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                        ge::DataType inputDataType, ge::DataType outputDataType, BELAY_FACTOR) {
  ANSWER_FACTOR(Factor{});
}

// NOLINTEND(misc-unused-parameters)

}  // namespace AscendC
