// Reductions along one axis of a matrix, and running sums.
#pragma once

#include "basic_api/library_glue.h"

namespace AscendC {

namespace Pattern::Reduce {
struct AR : std::integral_constant<ReducePattern, ReducePattern::AR> {};
struct RA : std::integral_constant<ReducePattern, ReducePattern::RA> {};
}  // namespace Pattern::Reduce

#define BELAY_REDUCE_AXIS(Name)                                                                                     \
  BELAY_LIBRARY_CALL(                                                                                               \
      Name, (class T, class pattern, bool isReuseSource = false),                                                   \
      (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src), (const uint32_t* srcShape, bool srcInnerPad), \
      k::reduce_axis(k::reusing(call, isReuseSource), dst.view(), src.view(), srcShape, srcInnerPad, pattern::value))

BELAY_REDUCE_AXIS(ReduceAll)
BELAY_REDUCE_AXIS(ReduceAny)
BELAY_REDUCE_AXIS(ReduceMax)
BELAY_REDUCE_AXIS(ReduceMean)
BELAY_REDUCE_AXIS(ReduceMin)
BELAY_REDUCE_AXIS(ReduceProd)
BELAY_REDUCE_AXIS(ReduceSum)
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
                   k::sum_rows(call, dst.view(), src.view(), {params.outter, params.n, params.inner},
                               k::data_type_of<T>()))

BELAY_LIBRARY_CALL(Mean,
                   (typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false,
                    int32_t reduceDim = -1),
                   (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src), (const MeanParams& params),
                   k::sum_rows(call, dst.view(), src.view(), {params.outter, params.n, params.inner},
                               k::data_type_of<accType>()))

BELAY_LIBRARY_CALL(ReduceXorSum, (typename T, bool isReuseSource = false),
                   (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src0, belay::kernel::AnyLocalTensor src1),
                   (uint32_t calCount),
                   k::sum_xor(k::reusing(call, isReuseSource), dst.view(), src0.view(), src1.view(), calCount))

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
                   (const CumSumInfo& info),
                   k::cumulative_sum(call, dst.view(), k::only_if(config.outputLastRow, lastRow.view()), src.view(),
                                     {info.outter, info.inner, info.inner}, config.isLastAxis))

}  // namespace AscendC
