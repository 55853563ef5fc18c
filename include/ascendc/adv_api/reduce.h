// Reductions along one axis of a matrix, and running sums.
#pragma once

#include "basic_api/library_glue.h"

namespace AscendC {

namespace Pattern::Reduce {
struct AR : std::integral_constant<ReducePattern, ReducePattern::AR> {};
struct RA : std::integral_constant<ReducePattern, ReducePattern::RA> {};
}  // namespace Pattern::Reduce

#define BELAY_REDUCE_AXIS(Name, fold)                                                                        \
  BELAY_LIBRARY_CALL(Reduce##Name, (class T, class pattern, bool isReuseSource = false),                     \
                     (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src),                         \
                     (const uint32_t* srcShape, bool srcInnerPad), (isReuseSource), reduce_axis, dst.view(), \
                     src.view(), srcShape, srcInnerPad, pattern::value, k::Fold::fold)

BELAY_REDUCTIONS(BELAY_REDUCE_AXIS)
#undef BELAY_REDUCE_AXIS

struct SumParams {
  uint32_t outter = 1;
  uint32_t inner;
  uint32_t n;
};

struct MeanParams {
  uint32_t outter = 1;
  uint32_t inner;
  uint32_t n;
};

BELAY_LIBRARY_CALL(Sum, (typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false),
                   (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src), (const SumParams& params),
                   (false, k::unless(reduceDim == -1, "reduceDim must be -1",
                                     k::unless(!isBasicBlock, "isBasicBlock must be false"))),
                   sum_rows, dst.view(), src.view(), {params.outter, params.n, params.inner}, k::data_type_of<T>())

BELAY_LIBRARY_CALL(
    Mean,
    (typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1),
    (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src), (const MeanParams& params),
    (false, k::unless(reduceDim == -1, "reduceDim must be -1", k::unless(!isBasicBlock, "isBasicBlock must be false"))),
    sum_rows, dst.view(), src.view(), {params.outter, params.n, params.inner}, k::data_type_of<accType>())

BELAY_LIBRARY_CALL(ReduceXorSum, (typename T, bool isReuseSource = false),
                   (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src0, belay::kernel::AnyLocalTensor src1),
                   (uint32_t calCount), (isReuseSource), sum_xor, dst.view(), src0.view(), src1.view(), calCount)

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

BELAY_LIBRARY_CALL(CumSum, (typename T, const CumSumConfig& config = defaultCumSumConfig),
                   (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor lastRow,
                    belay::kernel::AnyLocalTensor src),
                   (const CumSumInfo& info), (), cumulative_sum, dst.view(),
                   k::only_if(config.outputLastRow, lastRow.view()), src.view(), {info.outter, info.inner, info.inner},
                   config.isLastAxis, config.algorithm == CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY)

}  // namespace AscendC
