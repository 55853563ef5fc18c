// The CANN-spelled matmul tilers: they collect settings, and hand them to belay::tiling.
#include <algorithm>
#include <new>
#include <tuple>

#include "belay/tiling/cube_fields.h"
#include "lib/matmul/bmm_tiling.h"
#include "library/host/matmul_settings.h"
#include "library/host/tiler_support.h"
#include "tiling/matmul/problem.h"

namespace matmul_tiling {
namespace {

using belay::host::BatchLayout;
using belay::host::kUnset;
using belay::host::MatmulSettings;
using belay::tiling::MatmulPlan;

int32_t status_of(bool is_valid) { return is_valid ? 0 : -1; }

template <typename... Sizes>
int32_t status_of_sizes(Sizes... sizes) {
  return status_of(((sizes > 0 || sizes == kUnset) && ...));
}

int32_t set_type(belay::host::MatrixType& type, const belay::host::MatrixType& value) {
  type = value;
  return status_of(type.matrix().has_value());
}

int32_t set_layout(BatchLayout& layout, const BatchLayout& value) {
  layout = value;
  return status_of(std::ranges::min(value) > 0);
}

// Scales travel with their operand wherever they start, so only their validity matters.
int32_t status_of_scale(TPosition position, CubeFormat format) {
  return status_of(belay::host::MatrixType{position, format}.matrix().has_value());
}

const MatmulPlan* last_plan(const MatmulSettings& settings) {
  return settings.answer && *settings.answer ? &**settings.answer : nullptr;
}

void allow_all_cube_cores(MatmulSettings& settings) {
  settings.is_multi_core = true;
  settings.problem.max_blocks = settings.chip.cube_cores;
}

// `target` is the struct that the author passed.
int64_t plan_into(MatmulSettings& settings, AscendC::tiling::TCubeTiling& tiling, const void* target,
                  belay::SourceLocation where) {
  const auto fault = settings.translate();
  const auto& answer =
      settings.answer.emplace(fault ? belay::tiling::Answer<MatmulPlan>(*fault)
                                    : belay::tiling::matmul::plan_without_estimate(settings.problem, settings.chip));
  if (answer && settings.dealt_grid.m != 0) settings.deal_out();
  if (!answer)
    return belay::host::note_tiler_call(where, belay::host::CubeTiler::kMatmul, target, &answer.reason(),
                                        &settings.problem);
  settings.answered = settings.problem;
  std::tie(settings.problem.whole_m, settings.problem.whole_n, settings.problem.whole_ka, settings.problem.whole_kb) =
      std::tuple_cat(settings.stated_whole);

  belay::tiling::write_to(*answer, settings.problem, tiling);
  std::tie(tiling.ALayoutInfoB, tiling.ALayoutInfoS, tiling.ALayoutInfoN, tiling.ALayoutInfoG, tiling.ALayoutInfoD) =
      std::tuple_cat(settings.a_layout);
  std::tie(tiling.BLayoutInfoB, tiling.BLayoutInfoS, tiling.BLayoutInfoN, tiling.BLayoutInfoG, tiling.BLayoutInfoD) =
      std::tuple_cat(settings.b_layout);
  std::tie(tiling.CLayoutInfoB, tiling.CLayoutInfoS1, tiling.CLayoutInfoN, tiling.CLayoutInfoG, tiling.CLayoutInfoS2) =
      std::tuple_cat(settings.c_layout);
  tiling.BatchNum = settings.batch_count;
  return belay::host::note_tiler_call(where, belay::host::CubeTiler::kMatmul, target, nullptr, &settings.problem);
}

}  // namespace

MatmulApiTilingBase::MatmulApiTilingBase() {
  static_assert(sizeof(MatmulSettings) <= sizeof(settings_) && std::is_trivially_copyable_v<MatmulSettings>);
  new (settings_) MatmulSettings(belay::host::default_chip());
}

MatmulApiTilingBase::MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform) {
  new (settings_) MatmulSettings(belay::host::chip_of(ascendcPlatform));
}

MatmulApiTilingBase::MatmulApiTilingBase(const PlatformInfo& platform) {
  new (settings_) MatmulSettings(belay::host::chip_of_info(platform, INT32_MAX));
}

MatmulSettings& MatmulApiTilingBase::settings() { return *std::launder(reinterpret_cast<MatmulSettings*>(settings_)); }
const MatmulSettings& MatmulApiTilingBase::settings() const {
  return *std::launder(reinterpret_cast<const MatmulSettings*>(settings_));
}

int32_t MatmulApiTilingBase::SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans) {
  return set_type(settings().a, {pos, type, dataType, isTrans});
}

int32_t MatmulApiTilingBase::SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans) {
  return set_type(settings().b, {pos, type, dataType, isTrans});
}

int32_t MatmulApiTilingBase::SetCType(TPosition pos, CubeFormat type, DataType dataType) {
  return set_type(settings().c, {pos, type, dataType});
}

int32_t MatmulApiTilingBase::SetBiasType(TPosition pos, CubeFormat type, DataType dataType) {
  return set_type(settings().bias, {pos, type, dataType});
}

int32_t MatmulApiTilingBase::SetScaleAType(TPosition scalePos, CubeFormat scaleType, bool /*isScaleTrans*/) {
  return status_of_scale(scalePos, scaleType);
}

int32_t MatmulApiTilingBase::SetScaleBType(TPosition scalePos, CubeFormat scaleType, bool /*isScaleTrans*/) {
  return status_of_scale(scalePos, scaleType);
}

int32_t MatmulApiTilingBase::SetDequantType(DequantType dequantType) {
  settings().problem.has_scale_vector = dequantType == DequantType::TENSOR;
  return 0;
}

int32_t MatmulApiTilingBase::SetMadType(MatrixMadType madType) {
  settings().mad_type = madType;
  return 0;
}

int32_t MatmulApiTilingBase::SetSparse(bool isSparseIn) {
  settings().is_sparse = isSparseIn;
  return 0;
}

int32_t MatmulApiTilingBase::EnableBias(bool isBiasIn) {
  settings().problem.has_bias = isBiasIn;
  return 0;
}

int32_t MatmulApiTilingBase::SetShape(int32_t m, int32_t n, int32_t k) {
  settings().shape = {m, n, k};
  return status_of_sizes(m, n, k);
}

int32_t MatmulApiTilingBase::SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKaIn, int32_t orgKbIn) {
  settings().original = {orgMIn, orgNIn, orgKaIn, orgKbIn};
  return status_of_sizes(orgMIn, orgNIn, orgKaIn, orgKbIn);
}

int32_t MatmulApiTilingBase::SetSingleShape(int32_t singleMIn, int32_t singleNIn, int32_t singleKIn) {
  settings().single = {singleMIn, singleNIn, singleKIn};
  return status_of_sizes(singleMIn, singleNIn, singleKIn);
}

int32_t MatmulApiTilingBase::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  return set_layout(settings().a_layout, {b, s, n, g, d});
}

int32_t MatmulApiTilingBase::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  return set_layout(settings().b_layout, {b, s, n, g, d});
}

int32_t MatmulApiTilingBase::SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  return set_layout(settings().c_layout, {b, s, n, g, d});
}

int32_t MatmulApiTilingBase::SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
  return std::min({SetALayout(batchA, m, 1, 1, k), SetBLayout(batchB, n, 1, 1, k),
                   SetCLayout(std::max(batchA, batchB), m, 1, 1, n)});
}

int32_t MatmulApiTilingBase::SetBatchNum(int32_t batch) {
  settings().batch_count = batch;
  return status_of(batch > 0);
}

int32_t MatmulApiTilingBase::SetBufferSpace(int32_t l1Size, int32_t l0CSize, int32_t ubSize, int32_t btSize) {
  settings().problem.space = {
      .l1 = l1Size, .l0a = kUnset, .l0b = kUnset, .l0c = l0CSize, .bias_table = btSize, .ub = ubSize};
  const belay::tiling::BufferBytes& capacity = settings().chip.capacity;
  return status_of(std::min({l1Size, l0CSize, ubSize, btSize}) >= kUnset && l1Size <= capacity.l1 &&
                   l0CSize <= capacity.l0c && ubSize <= capacity.ub && btSize <= capacity.bias_table);
}

int32_t MatmulApiTilingBase::SetFixSplit(int32_t baseMIn, int32_t baseNIn, int32_t baseKIn) {
  // Published operators ignore this refusal, and run with the blocks that the tiler chooses.
  const auto splits_fractal = [](int32_t size) { return size > 0 && size % 16 != 0; };
  if (splits_fractal(baseMIn) || splits_fractal(baseNIn)) return status_of(false);
  settings().base = {baseMIn, baseNIn, baseKIn};
  return status_of_sizes(baseMIn, baseNIn, baseKIn);
}

int32_t MatmulApiTilingBase::SetSplitRange(int32_t maxBaseM, int32_t maxBaseN, int32_t maxBaseK, int32_t minBaseM,
                                           int32_t minBaseN, int32_t minBaseK) {
  settings().base_max = {maxBaseM, maxBaseN, maxBaseK};
  settings().base_min = {minBaseM, minBaseN, minBaseK};
  return status_of_sizes(maxBaseM, maxBaseN, maxBaseK, minBaseM, minBaseN, minBaseK);
}

int32_t MatmulApiTilingBase::SetTraverse(MatrixTraverse traverse) {
  settings().traverse = traverse;
  return status_of(traverse >= MatrixTraverse::NOSET && traverse <= MatrixTraverse::FIRSTN);
}

int32_t MatmulApiTilingBase::SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*transND2NZ*/,
                                             bool /*transNZ2ND*/) {
  return 0;
}

void MatmulApiTilingBase::SetMatmulConfigParams(const MatmulConfigParams& configParams) {
  settings().config = configParams;
}

int64_t MatmulApiTilingBase::GetTiling(AscendC::tiling::TCubeTiling& tiling, belay::SourceLocation where) {
  return plan_into(settings(), tiling, &tiling, where);
}

int64_t MatmulApiTilingBase::GetTiling(optiling::TCubeTiling& tiling, belay::SourceLocation where) {
  AscendC::tiling::TCubeTiling plain;
  if (plan_into(settings(), plain, &tiling, where) != 0) return -1;
  BELAY_COPY_FIELDS(TCubeTiling, plain, tiling);
  return 0;
}

int32_t MatmulApiTilingBase::GetBaseM() const {
  return last_plan(settings()) != nullptr ? last_plan(settings())->tiling.base_m : -1;
}
int32_t MatmulApiTilingBase::GetBaseN() const {
  return last_plan(settings()) != nullptr ? last_plan(settings())->tiling.base_n : -1;
}
int32_t MatmulApiTilingBase::GetBaseK() const {
  return last_plan(settings()) != nullptr ? last_plan(settings())->tiling.base_k : -1;
}

int32_t MatmulApiTilingBase::GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) const {
  const MatmulPlan* plan = last_plan(settings());
  if (plan == nullptr) return -1;
  shapeM = plan->tiling.single_m;
  shapeN = plan->tiling.single_n;
  shapeK = plan->tiling.single_k;
  return 0;
}

bool MatmulApiTilingBase::EnableL1BankConflictOptimise(belay::SourceLocation where) const {
  if (!settings().answer) {
    belay::Finding finding =
        belay::Finding::at(where, belay::rule::kCubeTilingInvalid, belay::Severity::kError,
                           "EnableL1BankConflictOptimise is called before GetTiling, whose result it judges");
    finding.hint = "call it after GetTiling, on the same tiler";
    belay::host::report(std::move(finding));
  }
  const MatmulPlan* plan = last_plan(settings());
  return plan != nullptr && can_separate_l1_banks(plan->tiling, settings().answered, settings().chip);
}

const char* MatmulApiTilingBase::GetFailureReason() const {
  const auto& answer = settings().answer;
  return answer && !*answer ? answer->reason().text : "";
}

MultiCoreMatmulTiling::MultiCoreMatmulTiling() { allow_all_cube_cores(settings()); }

MultiCoreMatmulTiling::MultiCoreMatmulTiling(const platform_ascendc::PlatformAscendC& ascendcPlatform)
    : MatmulApiTilingBase(ascendcPlatform) {
  allow_all_cube_cores(settings());
}

MultiCoreMatmulTiling::MultiCoreMatmulTiling(const PlatformInfo& platform) : MatmulApiTilingBase(platform) {
  allow_all_cube_cores(settings());
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t dim) {
  settings().problem.max_blocks = dim;
  return status_of(dim > 0);
}

int32_t MultiCoreMatmulTiling::SetSingleRange(int32_t maxM, int32_t maxN, int32_t maxK, int32_t minM, int32_t minN,
                                              int32_t minK) {
  settings().single_max = {maxM, maxN, maxK};
  settings().single_min = {minM, minN, minK};
  return status_of_sizes(maxM, maxN, maxK, minM, minN, minK);
}

int32_t MultiCoreMatmulTiling::SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK) {
  const auto multiple = [](int32_t align) { return align == kUnset || align == 0 ? 1 : align; };
  settings().problem.single_multiple = {multiple(alignM), multiple(alignN), multiple(alignK)};
  return status_of(std::min({alignM, alignN, alignK}) >= kUnset);
}

void MultiCoreMatmulTiling::EnableMultiCoreSplitK(bool flag) { settings().splits_k = flag; }

int32_t MultiCoreMatmulTiling::GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const {
  const MatmulPlan* plan = last_plan(settings());
  if (plan == nullptr) return -1;
  // The page promises that dim is mDim x nDim. So the blocks along K do not count, and dealt shares count as their
  // cores.
  dim = static_cast<int32_t>(std::min<int64_t>(plan->tiling.blocks, int64_t{plan->grid.m} * plan->grid.n));
  mDim = std::min(dim, plan->grid.m);
  while (dim % mDim != 0) --mDim;
  nDim = dim / mDim;
  return 0;
}

int32_t BatchMatmulTiling::GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM,
                                      int32_t& batchCoreN) const {
  if (last_plan(settings()) == nullptr) return -1;
  dim = mDim = nDim = batchCoreM = batchCoreN = 1;
  return 0;
}

}  // namespace matmul_tiling

int32_t MatmulGetTmpBufSize(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& bufSize) {
  bufSize = {tiling.get_shareUbSize(), tiling.get_shareL1Size(), tiling.get_shareL0CSize()};
  return bufSize.l0cSize > 0 ? 0 : -1;
}

int32_t MatmulGetTmpBufSizeV2(AscendC::tiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& bufSize) {
  bufSize = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize};
  return bufSize.l0cSize > 0 ? 0 : -1;
}
