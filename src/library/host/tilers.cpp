// The tiling functions of the high-level API. The pages ask authors only to hand these structs on. Belay fills in the
// shape, which its kernel reads, and the passes that the scratch allows; offsets inside CANN's scratch stay 0.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "belay/abi/kernel/softmax_tiling.h"
#include "library/catalog.h"
#include "library/host/problem.h"
#include "library/host/tiler_support.h"
#include "tiling/library_tilers.h"

namespace belay::library {
namespace {

// The kernel's call is the error, if it is reached.
bool is_enough(Api api, uint32_t bytes, const Scratch& need) {
  if (bytes >= std::min(need.min_bytes, need.max_bytes)) return true;
  complain(Severity::kWarning, fmt::format("{} is tiled for {} bytes of scratch, and needs at least {}", name_of(api),
                                           bytes, need.min_bytes));
  return false;
}

// The minimum holds one row, and the maximum all of them.
uint64_t rows_that_fit(const Problem& p, uint32_t bytes, const Scratch& need) {
  if (bytes >= need.max_bytes || need.max_bytes <= need.min_bytes) return std::max<uint64_t>(p.rows, 1);
  return 1 + (bytes - std::min<uint64_t>(bytes, need.min_bytes)) * (p.rows - 1) / (need.max_bytes - need.min_bytes);
}

template <typename Tiling>
void plan_softmax(Api api, const Problem& p, uint32_t statistic_bytes, uint32_t bytes, const Scratch& need,
                  Tiling& tiling) {
  is_enough(api, bytes, need);
  tiling = softmax_tiling<Tiling>(p.rows, p.columns, statistic_bytes, rows_that_fit(p, bytes, need));
}

template <typename Tiling>
void set_hidden_shape(const ge::Shape& shape, const Problem& p, int64_t original_columns, Tiling& tiling) {
  tiling = {};
  tiling.bLength = shape.GetDimNum() > 2 ? fitted(shape.GetDim(0)) : 1;
  tiling.sLength = tiling.bLength == 0 ? 0 : p.rows / tiling.bLength;
  tiling.hLength = p.columns;
  tiling.originalHLength = fitted(original_columns);
}

// Returns the rows of one pass.
template <typename Tiling>
uint32_t set_passes(const Problem& p, uint32_t bytes, const Scratch& need, Tiling& tiling) {
  const uint32_t pass = rows_that_fit(p, bytes, need);
  tiling.inputXSize = p.elements();
  tiling.meanVarSize = p.rows;
  tiling.tmpBufSize = bytes / sizeof(float);
  tiling.loopRound = p.rows / pass;
  tiling.oneTmpSize = tiling.inputRoundSize = pass * p.columns;
  tiling.meanVarRoundSize = pass;
  tiling.meanVarTailSize = p.rows % pass;
  tiling.meanVarTailPos = p.rows - tiling.meanVarTailSize;
  tiling.inputTailSize = tiling.meanVarTailSize * p.columns;
  tiling.inputTailPos = tiling.meanVarTailPos * p.columns;
  return pass;
}

template <typename Tiling>
bool plan_layer_norm(Api api, const Problem& p, uint32_t bytes, Tiling& tiling) {
  const Scratch need = scratch_of(api, p);
  tiling.bsCurLength = set_passes(p, bytes, need, tiling);
  tiling.bshCurLength = tiling.inputRoundSize;
  return is_enough(api, bytes, need);
}

float inverse(uint64_t count) { return 1.0F / static_cast<float>(count); }

template <typename Tiler>
bool succeeds(Tiler tiler) {
  if constexpr (std::is_void_v<decltype(tiler())>) {
    tiler();
    return true;
  } else {
    return tiler();
  }
}

}  // namespace
}  // namespace belay::library

namespace AscendC {

using namespace belay::library;

// The form for the host class goes by way of the plain struct.
#define DEFINE_TILER(Result, Name, Tiling, Before, After, Arguments)              \
  Result Name(BELAY_UNWRAP Before, optiling::Tiling& result BELAY_UNWRAP After) { \
    AscendC::tiling::Tiling tiling;                                               \
    const bool succeeded = succeeds([&] { return Name Arguments; });              \
    BELAY_COPY_FIELDS(Tiling, tiling, result);                                    \
    return static_cast<Result>(succeeded);                                        \
  }
BELAY_LIBRARY_TILERS(DEFINE_TILER, )  // NOLINT(bugprone-macro-parentheses)

void SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t typeSize, uint32_t scratchBytes,
                       tiling::SoftMaxTiling& tiling) {
  const Problem p = problem_of(srcShape, typeSize);
  plan_softmax(Api::kSoftMax, p, typeSize, scratchBytes, scratch_of(Api::kSoftMax, p), tiling);
}

void LogSoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t typeSize, uint32_t scratchBytes,
                          tiling::LogSoftMaxTiling& tiling) {
  const Problem p = problem_of(srcShape, typeSize);
  plan_softmax(Api::kLogSoftMax, p, typeSize, scratchBytes, scratch_of(Api::kLogSoftMax, p), tiling);
}

void SoftMaxFlashTilingFunc(const ge::Shape& srcShape, uint32_t typeSize, uint32_t scratchBytes,
                            tiling::SoftMaxTiling& tiling, bool isUpdate) {
  const Problem p = problem_of(srcShape, typeSize);
  plan_softmax(Api::kSoftmaxFlash, p, typeSize, scratchBytes, flash_scratch(p, isUpdate), tiling);
}

void SoftMaxGradTilingFunc(const ge::Shape& srcShape, uint32_t typeSize, uint32_t scratchBytes,
                           tiling::SoftMaxTiling& tiling, bool isFront) {
  const Problem p = problem_of(srcShape, typeSize);
  plan_softmax(Api::kSoftmaxGrad, p, typeSize, scratchBytes, softmax_gradient_scratch(p, isFront), tiling);
}

void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t typeSize, uint32_t statisticSize,
                              uint32_t scratchBytes, tiling::SoftMaxTiling& tiling, bool isUpdate, bool isBasicBlock,
                              bool isFlashOutputBrc) {
  const Problem p = problem_of(srcShape, typeSize);
  const FlashOptions options{problem_of({}, statisticSize).type_bytes, isUpdate, isBasicBlock, isFlashOutputBrc};
  plan_softmax(Api::kSoftmaxFlashV2, p, statisticSize, scratchBytes, flash_v2_scratch(p, options), tiling);
}

void SoftMaxFlashV3TilingFunc(const ge::Shape& srcShape, uint32_t typeSize, uint32_t statisticSize,
                              uint32_t scratchBytes, tiling::SoftMaxTiling& tiling, bool isUpdate,
                              bool /*isBasicBlock*/) {
  const Problem p = problem_of(srcShape, typeSize);
  plan_softmax(Api::kSoftmaxFlashV3, p, statisticSize, scratchBytes, flash_v3_scratch(p, isUpdate), tiling);
}

bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling, uint32_t dataTypeSize) {
  return tiling.tailM == 0 && is_basic_block(tiling.splitM, tiling.splitK) &&
         tiling.splitK * dataTypeSize >= belay::arch::kRepeatBytes;
}

bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& tiling, uint32_t dataTypeSize) {
  return IsBasicBlockInSoftMax(
      {.splitM = tiling.get_splitM(), .splitK = tiling.get_splitK(), .tailM = tiling.get_tailM()}, dataTypeSize);
}

void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                              tiling::LayerNormTiling& tiling) {
  const Problem p = hidden_problem(srcShape, typeSize, isReuseSource);
  set_hidden_shape(srcShape, p, last_of(srcShape), tiling);
  plan_layer_norm(Api::kLayerNorm, p, scratchBytes, tiling);
  tiling.lastDimValueBack = inverse(tiling.originalHLength);
}

void GetLayerNormNDTillingInfo(const ge::Shape& srcShape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                               tiling::LayerNormTiling& tiling) {
  GetLayerNormNDTilingInfo(srcShape, scratchBytes, typeSize, isReuseSource, tiling);
}

void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t scratchBytes, uint32_t typeSize,
                              bool /*isReuseSource*/, bool /*isComputeRstd*/, tiling::LayerNormSeparateTiling& tiling) {
  const Problem p = problem_of(srcShape, typeSize);
  tiling = {.aLength = fitted(p.rows), .rLength = fitted(p.columns), .rValueBack = inverse(p.columns)};
  tiling.aCurLength = set_passes(p, scratchBytes, separate_layer_norm_scratch(p), tiling);
  tiling.arCurLength = tiling.inputRoundSize;
}

void GetLayerNormGradNDTilingInfo(const ge::Shape& srcShape, uint32_t scratchBytes, uint32_t typeSize,
                                  bool isReuseSource, tiling::LayerNormGradTiling& tiling) {
  set_hidden_shape(srcShape, hidden_problem(srcShape, typeSize, isReuseSource), last_of(srcShape), tiling);
  tiling.stackBufferSize = scratchBytes;
  tiling.lastDimValueBack = std::bit_cast<uint32_t>(inverse(tiling.originalHLength));
  tiling.lastDimValueBackMulTwo = std::bit_cast<uint32_t>(2 * inverse(tiling.originalHLength));
}

void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& srcShape, uint32_t scratchBytes, uint32_t typeSize,
                                      bool isReuseSource, tiling::LayerNormGradBetaTiling& tiling) {
  const Problem p = hidden_problem(srcShape, typeSize, isReuseSource);
  set_hidden_shape(srcShape, p, last_of(srcShape), tiling);
  tiling.stackBufferSize = scratchBytes;
  tiling.bshLength = p.elements();
  tiling.bsLength = p.rows;
}

void GetGroupNormNDTilingInfo(const ge::Shape& srcShape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                              uint32_t groupNum, tiling::GroupNormTiling& tiling) {
  const Problem p = group_problem(srcShape, typeSize, isReuseSource, groupNum);
  tiling = {};
  if (p.elements() == 0) return;
  tiling.n = srcShape.GetDim(0);
  tiling.c = srcShape.GetDim(1);
  tiling.hw = srcShape.GetDim(2) * srcShape.GetDim(3);
  tiling.g = groupNum;
  tiling.d = tiling.c / groupNum;
  tiling.hwAlignSize = belay::round_up(tiling.hw, p.block_elements());
  tiling.dhwAlignSize = p.columns;
  tiling.factor = inverse(uint64_t{tiling.d} * tiling.hw);
  plan_layer_norm(Api::kGroupNorm, p, scratchBytes, tiling);
}

bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originShape, uint32_t scratchBytes,
                          uint32_t typeSize, tiling::RmsNormTiling& tiling, bool isBasicBlock) {
  const Problem p = problem_of(srcShape, typeSize);
  const Scratch need = scratch_of(Api::kRmsNorm, p);
  if (isBasicBlock && !is_basic_block(p.rows, last_of(originShape))) return false;
  set_hidden_shape(srcShape, p, last_of(originShape), tiling);
  tiling.reciprocalOfHLength = inverse(tiling.originalHLength);
  tiling.mainBsLength = rows_that_fit(p, scratchBytes, need);
  tiling.mainBsLengthAlign = belay::round_up(tiling.mainBsLength, 8);
  tiling.mainBshLength = tiling.mainBsLength * p.columns;
  tiling.loopRound = p.rows / tiling.mainBsLength;
  tiling.tailBsLength = p.rows % tiling.mainBsLength;
  tiling.tailBshLength = tiling.tailBsLength * p.columns;
  tiling.inputTailPos = p.elements() - tiling.tailBshLength;
  return is_enough(Api::kRmsNorm, scratchBytes, need);
}

bool GetDeepNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originShape, uint32_t scratchBytes,
                           uint32_t typeSize, bool isReuseSource, bool isBasicBlock, tiling::DeepNormTiling& tiling) {
  const Problem p = problem_of(srcShape, typeSize, isReuseSource);
  if (isBasicBlock && !is_basic_block(p.rows, last_of(originShape))) return false;
  set_hidden_shape(srcShape, p, last_of(originShape), tiling);
  tiling.lastDimValueBack = inverse(tiling.originalHLength);
  return plan_layer_norm(Api::kDeepNorm, p, scratchBytes, tiling);
}

bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originShape, uint32_t scratchBytes,
                              uint32_t typeSize, bool /*isReuseSource*/, tiling::BatchNormTiling& tiling,
                              bool isBasicBlock) {
  const Problem p = batch_problem(srcShape, originShape, typeSize);
  tiling = {.originalBLength = fitted(p.rows),
            .meanVarSize = fitted(p.columns),
            .tmpBufSize = fitted(scratchBytes / sizeof(float)),
            .firstDimValueBack = inverse(p.rows)};
  return is_enough(Api::kBatchNorm, scratchBytes, batch_norm_scratch(p, isBasicBlock));
}

bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t typeSize, bool isInitIndex, TopKMode mode, bool isLargest, tiling::TopkTiling& tiling) {
  const Problem p = problem_of(ge::Shape({outter, inner}), typeSize, false, platform.belay_soc().arch());
  if (p.elements() == 0 || k <= 0 || k > inner) return false;
  const Scratch need = top_k_scratch(p, {isInitIndex, mode == TopKMode::TOPK_NSMALL, isLargest});
  tiling = {.tmpLocalSize = static_cast<int32_t>(need.max_bytes / typeSize),
            .allDataSize = static_cast<int32_t>(p.elements()),
            .sortRepeat = fitted(inner / 32),
            .kAlignFourBytes = static_cast<int32_t>(belay::round_up(k, 8)),
            .kAlignTwoBytes = static_cast<int32_t>(belay::round_up(k, 16))};
  return true;
}

void PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& originShape, uint32_t scratchBytes, uint32_t typeSize,
                   tiling::PadTiling& tiling) {
  const Problem p = problem_of(srcShape, typeSize);
  tiling = {fitted(p.rows), fitted(p.columns), fitted(last_of(originShape))};
  is_enough(Api::kPad, scratchBytes, scratch_of(Api::kPad, p));
}

void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t /*scratchBytes*/, uint32_t typeSize,
                     tiling::UnPadTiling& tiling) {
  const Problem p = problem_of(srcShape, typeSize);
  tiling = {fitted(p.rows), fitted(p.columns)};
}

// The first four parameters are the shape, with ones in front of a shorter one, and the fifth is the scene.
void GetTransposeTilingInfo(const ge::Shape& srcShape, uint32_t scratchBytes, uint32_t typeSize,
                            uint32_t transposeTypeIn, tiling::ConfusionTransposeTiling& tiling) {
  std::vector<int64_t> dims = srcShape.GetDims();
  while (dims.size() < 4) dims.insert(dims.begin(), 1);
  tiling = {fitted(dims[0]), fitted(dims[1]), fitted(dims[2]), fitted(dims[3]), transposeTypeIn};
  is_enough(Api::kTranspose, scratchBytes,
            transpose_scratch(problem_of(ge::Shape({dims[2], 1}), typeSize), transposeTypeIn));
}

void GetConfusionTransposeTilingInfo(const ge::Shape& srcShape, uint32_t scratchBytes, uint32_t typeSize,
                                     uint32_t transposeTypeIn, tiling::ConfusionTransposeTiling& tiling) {
  GetTransposeTilingInfo(srcShape, scratchBytes, typeSize, transposeTypeIn, tiling);
}

void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& srcShape, uint32_t scratchBytes, uint32_t typeSize,
                                         tiling::ConfusionTransposeTiling& tiling) {
  constexpr uint32_t kPlainTranspose = 7;
  GetTransposeTilingInfo(srcShape, scratchBytes, typeSize, kPlainTranspose, tiling);
}

}  // namespace AscendC
