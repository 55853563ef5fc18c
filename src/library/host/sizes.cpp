// The CANN-spelled face of library/scratch.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "base/data_type.h"
#include "host/platform.h"
#include "host/trace.h"
#include "lib/select/selectwithbytesmask_tiling.h"
#include "library/catalog.h"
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
    return {default_arch()};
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

using HostShape = const ge::Shape&;
using Platform = const platform_ascendc::PlatformAscendC&;

void answer(const Scratch& scratch, uint32_t& max_bytes, uint32_t& min_bytes) {
  max_bytes = fitted(scratch.max_bytes);
  min_bytes = fitted(scratch.min_bytes);
}

void answer(const Factor& factor, uint32_t& copies, uint32_t& extra_bytes) {
  copies = fitted(factor.copies);
  extra_bytes = fitted(factor.extra_bytes);
}

uint32_t bytes_of(ge::DataType type) { return size_bytes(static_cast<DataType>(type)); }
Arch arch_of(Platform platform) { return platform.belay_soc().arch(); }

Problem element_of(uint32_t type_bytes, Arch arch = default_arch()) {
  return problem_of(ge::Shape({1}), type_bytes, false, arch);
}

template <typename Config>
Problem with_algorithm(Problem problem, const Config& config) {
  problem.method = config.algo == decltype(config.algo)::RADIAN_REDUCTION ? Method::kRadianReduction : Method::kDirect;
  return problem;
}

Problem power_problem(Problem problem, bool is_integer, bool has_scalar) {
  problem.is_integer = is_integer;
  problem.has_scalar = has_scalar;
  return problem;
}

Scratch antiquant_scratch(HostShape shape, bool is_transposed, ge::DataType result) {
  return antiquantize_scratch(problem_of(shape, 1), result == ge::DT_BF16, is_transposed);
}

Scratch scratch_for_select(HostShape first, HostShape second, HostShape mask, uint32_t mask_bytes, bool reuses_mask) {
  HostShape source = first.GetShapeSize() == 1 ? second : first;
  if (source.GetShapeSize() <= 0 || mask.GetShapeSize() <= 0) {
    host::report(Finding::at(
        {}, rule::kSelectContract, Severity::kError,
        fmt::format("Select's scratch size is asked for a source of [{}] and a mask of [{}]; both need elements",
                    fmt::join(source.GetDims(), ","), fmt::join(mask.GetDims(), ","))));
    return {};
  }
  return select_scratch({default_arch(), 1, fitted(source.GetShapeSize()), mask_bytes, reuses_mask},
                        last_of(mask) != last_of(source));
}

void refuse_unless(bool is_supported, const char* function, const char* refusal) {
  if (is_supported) return;
  host::report(Finding::at({}, rule::kUnsupportedApi, Severity::kError,
                           fmt::format("Belay does not support this use of {}: {}", function, refusal)));
}

}  // namespace
}  // namespace belay::library

namespace AscendC {

using namespace belay::library;

// Each row has a function's name, its answer, and its parameters before those that take the answer. A parameter
// without a name changes none of CANN's recorded answers.
#define SIZE(Function, scratch, ...) \
  void Function(__VA_ARGS__ __VA_OPT__(, ) uint32_t& max, uint32_t& min) { answer(scratch, max, min); }
#define FACTOR(Function, factor, ...) \
  void Function(__VA_ARGS__ __VA_OPT__(, ) uint32_t& copies, uint32_t& extra) { answer(factor, copies, extra); }
// The families that have one function for each bound.
#define BOUNDS(Name, scratch, ...)                                                    \
  uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { return fitted((scratch).max_bytes); } \
  uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { return fitted((scratch).min_bytes); }

#define USUAL_SIZE(Function, api) \
  SIZE(Function, scratch_of(Api::api, problem_of(shape, bytes, reuses)), HostShape shape, uint32_t bytes, bool reuses)
#define USUAL_FACTOR(Function, api) FACTOR(Function, factor_of(Api::api, element_of(bytes)), uint32_t bytes)
#define DEFINE(Name) USUAL_SIZE(Get##Name##MaxMinTmpSize, k##Name) USUAL_FACTOR(Get##Name##TmpBufferFactorSize, k##Name)
BELAY_PLAIN_SIZES(DEFINE)
USUAL_SIZE(GetClampMaxMinTmpSize, kClampMax)
USUAL_SIZE(GetSigmoidMaxMinTmpSize, kSigmoid)
USUAL_SIZE(GetReGluMaxMinTmpSize, kReGlu)
USUAL_SIZE(GetSiluTmpSize, kSilu)
USUAL_SIZE(GetSwishTmpSize, kSwish)
USUAL_SIZE(GetDropOutMaxMinTmpSize, kDropOut)
USUAL_SIZE(GetReduceXorSumMaxMinTmpSize, kReduceXorSum)
USUAL_SIZE(GetWelfordFinalizeMaxMinTmpSize, kWelfordFinalize)
USUAL_FACTOR(GetClampTmpBufferFactorSize, kClampMax)
USUAL_FACTOR(GetExpTmpBufferFactorSize, kExp)
USUAL_FACTOR(GetSwiGLUTmpBufferFactorSize, kSwiGLU)
#undef DEFINE
#undef USUAL_FACTOR
#undef USUAL_SIZE

#define DEFINE(Name)                                                                                            \
  SIZE(Get##Name##MaxMinTmpSize, scratch_of(Api::k##Name, problem_of(shape, bytes, reuses, arch_of(platform))), \
       Platform platform, HostShape shape, uint32_t bytes, bool reuses)                                         \
  FACTOR(Get##Name##TmpBufferFactorSize, factor_of(Api::k##Name, element_of(bytes, arch_of(platform))),         \
         Platform platform, uint32_t bytes)
BELAY_PLATFORM_SIZES(DEFINE)
DEFINE(SinCos)
#undef DEFINE

#define DEFINE(Name, fold)                                                                                             \
  SIZE(GetReduce##Name##MaxMinTmpSize, reduce_scratch(problem_of(shape, bytes_of(type), reuses), Fold::fold, pattern), \
       HostShape shape, ge::DataType type, ReducePattern pattern, bool, bool reuses)
BELAY_REDUCTIONS(DEFINE)
#undef DEFINE

#define DEFINE(Name)                                                                                         \
  SIZE(Get##Name##MaxMinTmpSize, scratch_of(Api::k##Name, with_algorithm(problem_of(shape, bytes), config)), \
       const Name##Config& config, HostShape shape, uint32_t bytes, bool)                                    \
  FACTOR(Get##Name##TmpBufferFactorSize, factor_of(Api::k##Name, with_algorithm(element_of(bytes), config)), \
         const Name##Config& config, uint32_t bytes)
DEFINE(Sin)
DEFINE(Cos)
#undef DEFINE

#define DEFINE(Name) \
  SIZE(Get##Name##MaxMinTmpSize, scratch_of(Api::k##Name, problem_of(shape, bytes)), HostShape shape, uint32_t bytes)
DEFINE(Gelu)
DEFINE(Pad)
DEFINE(AscendQuant)
DEFINE(Quantize)
DEFINE(AscendDequant)
DEFINE(Dequantize)
#undef DEFINE

#define DEFINE(Name)                                                                                              \
  SIZE(Get##Name##MaxMinTmpSize, scratch_of(Api::k##Name, hidden_problem(shape, bytes, reuses)), HostShape shape, \
       uint32_t bytes, bool reuses)
DEFINE(LayerNorm)
DEFINE(LayerNormGrad)
DEFINE(LayerNormGradBeta)
#undef DEFINE

SIZE(GetSelectMaxMinTmpSize, scratch_for_select(first, second, mask, mask_bytes, reuses), HostShape first,
     HostShape second, uint32_t, HostShape mask, uint32_t mask_bytes, bool reuses)
SIZE(GetArangeMaxMinTmpSize, scratch_of(Api::kArange, element_of(1)))
SIZE(GetArithProgressionMaxMinTmpSize, scratch_of(Api::kArange, element_of(1)))
SIZE(GetGroupNormMaxMinTmpSize, scratch_of(Api::kGroupNorm, group_problem(shape, bytes, reuses, groups)),
     HostShape shape, uint32_t bytes, bool reuses, uint32_t groups)
SIZE(GetWelfordUpdateMaxMinTmpSize, scratch_of(Api::kWelfordUpdate, problem_of(shape, bytes, reuses)), HostShape shape,
     uint32_t bytes, uint32_t, bool reuses, bool)
SIZE(GetSumMaxMinTmpSize, scratch_of(Api::kSum, problem_of(ge::Shape({n}), bytes)), uint32_t n, uint32_t bytes, bool)
SIZE(GetMeanMaxMinTmpSize, mean_scratch(problem_of(ge::Shape({n}), bytes), accumulator_bytes), uint32_t n,
     uint32_t bytes, uint32_t accumulator_bytes, bool)
SIZE(GetCumSumMaxMinTmpSize, cumulative_sum_scratch(problem_of(shape, bytes), along_rows), HostShape shape,
     uint32_t bytes, bool along_rows, bool)
SIZE(GetSortMaxMinTmpSize, sort_scratch(problem_of(shape, bytes_of(values), reuses), bytes_of(indices), config),
     HostShape shape, ge::DataType values, ge::DataType indices, bool reuses, const SortConfig& config)
SIZE(GetUnPadMaxMinTmpSize, scratch_of(Api::kUnPad, element_of(1)), Platform, HostShape, uint32_t)
SIZE(GetTransposeMaxMinTmpSize, transpose_scratch(problem_of(ge::Shape({shape.GetDim(2), 1}), bytes), scene),
     HostShape shape, uint32_t bytes, uint32_t scene)
SIZE(GetAscendAntiQuantMaxMinTmpSize, antiquant_scratch(shape, is_transposed, result), HostShape shape, HostShape,
     bool is_transposed, ge::DataType, ge::DataType result)
SIZE(GetAntiQuantizeMaxMinTmpSize, scratch_of(Api::kAntiQuantize, element_of(1)), HostShape, HostShape, bool,
     ge::DataType, ge::DataType)

FACTOR(GetPowerTmpBufferFactorSize,
       factor_of(Api::kPower, power_problem(element_of(bytes), is_integer, !has_bases || !has_exponents)),
       bool has_bases, bool has_exponents, bool is_integer, uint32_t bytes)
FACTOR(GetMeanTmpBufferFactorSize, Factor{1}, uint32_t)
FACTOR(GetAscendQuantTmpBufferFactorSize, factor_of(Api::kAscendQuant, element_of(1)))
FACTOR(GetQuantizeTmpBufferFactorSize, factor_of(Api::kQuantize, element_of(1)))
FACTOR(GetAscendDequantTmpBufferFactorSize, factor_of(Api::kAscendDequant, problem_of(shape, sizeof(int32_t))),
       HostShape shape)
FACTOR(GetDequantizeTmpBufferFactorSize, factor_of(Api::kDequantize, problem_of(shape, sizeof(int32_t))),
       HostShape shape)
FACTOR(GetAscendAntiQuantTmpBufferFactorSize, (Factor{0, antiquant_scratch(shape, is_transposed, result).max_bytes}),
       HostShape shape, HostShape, bool is_transposed, ge::DataType, ge::DataType result)
FACTOR(GetAntiQuantizeTmpBufferFactorSize, factor_of(Api::kAntiQuantize, element_of(1)), HostShape, HostShape,
       ge::DataType, ge::DataType)

BOUNDS(Gelu, scratch_of(Api::kGelu, problem_of(shape, bytes)), HostShape shape, uint32_t bytes)
BOUNDS(DropOut, scratch_of(Api::kDropOut, problem_of(shape, bytes)), HostShape shape, uint32_t bytes, bool)
BOUNDS(SoftMax, scratch_of(Api::kSoftMax, problem_of(shape, bytes)), HostShape shape, uint32_t bytes, bool)
BOUNDS(LogSoftMax, scratch_of(Api::kLogSoftMax, problem_of(shape, bytes)), HostShape shape, uint32_t bytes, bool)
BOUNDS(SoftMaxFlash, flash_scratch(problem_of(shape, bytes), updates), HostShape shape, uint32_t bytes, bool updates,
       bool)
BOUNDS(SoftMaxGrad, softmax_gradient_scratch(problem_of(shape, bytes), is_front), HostShape shape, uint32_t bytes,
       bool is_front, bool)
BOUNDS(SoftMaxFlashV2,
       flash_v2_scratch(problem_of(shape, bytes), {element_of(statistic_bytes).type_bytes, updates, is_basic, packs}),
       HostShape shape, uint32_t bytes, uint32_t statistic_bytes, bool updates, bool is_basic, bool packs)
BOUNDS(AscendAntiQuant, antiquant_scratch(shape, is_transposed, result), HostShape shape, HostShape, bool is_transposed,
       ge::DataType, ge::DataType result)
BOUNDS(Select, scratch_for_select(first, second, mask, mask_bytes, reuses), HostShape first, HostShape second, uint32_t,
       HostShape mask, uint32_t mask_bytes, bool reuses)
#undef BOUNDS
#undef FACTOR
#undef SIZE

bool GetExpMaxMinTmpSize(HostShape shape, uint32_t bytes, bool reuses, uint32_t& max, uint32_t& min) {
  answer(scratch_of(Api::kExp, problem_of(shape, bytes, reuses)), max, min);
  return true;
}

void GetPowerMaxMinTmpSize(HostShape base_shape, HostShape exponent_shape, bool is_integer, uint32_t bytes, bool,
                           uint32_t& max, uint32_t& min) {
  const Problem base = problem_of(base_shape, bytes);
  const Problem exponent = problem_of(exponent_shape, bytes);
  const bool has_scalar = base.elements() == 1 || exponent.elements() == 1;
  answer(scratch_of(Api::kPower, power_problem(base.elements() == 1 ? exponent : base, is_integer, has_scalar)), max,
         min);
}

void GetSwiGLUMaxMinTmpSize(HostShape shape, uint32_t bytes, uint32_t& max, uint32_t& min, bool) {
  answer(scratch_of(Api::kSwiGLU, problem_of(shape, bytes)), max, min);
}

void GetSoftMaxFlashV3MaxMinTmpSize(HostShape shape, uint32_t bytes, uint32_t, uint32_t& max, uint32_t& min,
                                    bool updates, bool) {
  answer(flash_v3_scratch(problem_of(shape, bytes), updates), max, min);
}

void GetLayerNormMaxMinTmpSize(HostShape shape, uint32_t bytes, bool, bool, bool is_only_output, uint32_t& max,
                               uint32_t& min) {
  refuse_unless(!is_only_output, __func__, "isOnlyOutput must be false");
  answer(separate_layer_norm_scratch(problem_of(shape, bytes)), max, min);
}

void GetNormalizeMaxMinTmpSize(HostShape shape, uint32_t weight_bytes, uint32_t, bool, bool computes_rstd,
                               bool is_only_output, uint32_t& max, uint32_t& min) {
  refuse_unless(computes_rstd, __func__, "isComputeRstd must be true");
  refuse_unless(!is_only_output, __func__, "isOnlyOutput must be false");
  answer(scratch_of(Api::kNormalize, problem_of(shape, weight_bytes)), max, min);
}

bool GetRmsNormMaxMinTmpSize(HostShape shape, uint32_t bytes, uint32_t& max, uint32_t& min, bool is_basic) {
  const Problem problem = problem_of(shape, bytes);
  if (is_basic && !is_basic_block(problem.rows, problem.columns)) return false;
  answer(scratch_of(Api::kRmsNorm, problem), max, min);
  return true;
}

bool GetDeepNormMaxMinTmpSize(HostShape shape, uint32_t bytes, bool reuses, bool is_basic, uint32_t& max,
                              uint32_t& min) {
  const Problem problem = problem_of(shape, bytes, reuses);
  if (is_basic && !is_basic_block(problem.rows, problem.columns)) return false;
  answer(scratch_of(Api::kDeepNorm, problem), max, min);
  return true;
}

bool GetBatchNormMaxMinTmpSize(HostShape shape, HostShape original, uint32_t bytes, bool, uint32_t& max, uint32_t& min,
                               bool is_basic) {
  answer(batch_norm_scratch(batch_problem(shape, original, bytes), is_basic), max, min);
  return true;
}

uint32_t GetSortTmpSize(Platform platform, uint32_t count, uint32_t bytes) {
  return fitted(sort_pairs_bytes(problem_of(ge::Shape({count}), bytes, false, arch_of(platform))));
}

uint32_t GetConcatTmpSize(Platform platform, uint32_t count, uint32_t bytes) {
  return belay::arch::kRegionProposals[arch_of(platform)] ? GetSortTmpSize(platform, count, bytes) : 0;
}

bool GetTopKMaxMinTmpSize(Platform platform, int32_t inner, int32_t outer, bool, bool has_indices, TopKMode mode,
                          bool largest, uint32_t bytes, uint32_t& max, uint32_t& min) {
  const Problem problem = problem_of(ge::Shape({outer, inner}), bytes, false, arch_of(platform));
  answer(top_k_scratch(problem, {has_indices, mode == TopKMode::TOPK_NSMALL, largest}), max, min);
  return problem.elements() != 0;
}

bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outer, int32_t k, bool, bool has_indices, TopKMode mode, bool,
                          ge::DataType type, const TopKConfig& config, uint32_t& max, uint32_t& min) {
  const Problem problem = problem_of(ge::Shape({outer, inner}), bytes_of(type));
  answer(radix_select_scratch(problem, {has_indices, mode == TopKMode::TOPK_NSMALL}, std::max(k, 0), config.sorted),
         max, min);
  return problem.elements() != 0 && k > 0;
}

void GetBroadCastMaxMinTmpSize(Platform platform, HostShape from, HostShape to, uint32_t bytes, bool, uint32_t& max,
                               uint32_t& min) {
  const Problem source = problem_of(from, bytes);
  answer(broadcast_scratch(problem_of(to, bytes, false, arch_of(platform)), source.rows, source.columns), max, min);
}

void GetConfusionTransposeMaxMinTmpSize(HostShape shape, uint32_t bytes, uint32_t scene, uint32_t& max, uint32_t& min) {
  GetTransposeMaxMinTmpSize(shape, bytes, scene, max, min);
}

bool GetTransDataMaxMinTmpSize(Platform, HostShape from, HostShape to, ge::DataType type, const TransDataConfig& config,
                               uint32_t& max, uint32_t& min) {
  HostShape plain = config.srcFormat == DataFormat::NCDHW ? from : to;
  if (plain.GetDimNum() != 5 || bytes_of(type) != 2) return false;
  const uint64_t elements = problem_of(plain, 2).elements();
  if (elements == 0 || elements >= UINT32_MAX) return false;
  uint64_t ncdhw[5];
  std::ranges::copy(plain.GetDims(), ncdhw);
  answer(change_format_scratch(config, ncdhw), max, min);
  return true;
}

}  // namespace AscendC
