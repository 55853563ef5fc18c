// Matmul's template arguments: operand types, callbacks, and tilings fixed at compile time.
#pragma once

#include "belay/abi/kernel/matmul.h"
#include "kernel_operator.h"
#include "lib/matmul/matmul_config.h"
#include "lib/matmul/matmul_policy.h"

// -1 leaves a field to the tiling that Init is given.
struct MatmulApiStaticTiling {
#define BELAY_UNSET(Type, name) Type name = -1;
  BELAY_FIELDS_TCubeTiling(BELAY_UNSET, , )
#undef BELAY_UNSET
      MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

using ::BatchMode;
using ::CubeFormat;
using ::IterateOrder;
using ::LayoutMode;
using ::MatmulApiStaticTiling;
using ::MatmulConfig;
using ::ScheduleType;

// One operand of a Matmul. `Origin` is where a matrix in L1 came from.
template <TPosition Place, CubeFormat Arrangement, typename Element, bool MayTranspose = false,
          LayoutMode Batching = LayoutMode::NONE, bool IsShared = false, TPosition Origin = TPosition::GM>
struct MatmulType {
  using T = Element;
  static constexpr auto isTrans = MayTranspose, ibShare = IsShared;
  static constexpr auto srcPos = Origin, pos = Place;
  static constexpr auto layout = Batching;
  static constexpr auto format = Arrangement;
};

template <TPosition Place, TPosition IndexPlace, CubeFormat Arrangement, typename Element, bool MayTranspose = false,
          LayoutMode Batching = LayoutMode::NONE, bool IsShared = false>
struct SparseMatmulType : MatmulType<Place, Arrangement, Element, MayTranspose, Batching, IsShared> {
  static constexpr auto indexPosition = IndexPlace;
};

template <TPosition Place, TPosition ScalePlace, CubeFormat Arrangement, typename Element, bool MayTranspose = false,
          TPosition Origin = TPosition::GM, CubeFormat ScaleArrangement = Arrangement,
          bool MayTransposeScales = MayTranspose, TPosition ScaleOrigin = Origin>
struct MatmulTypeWithScale : MatmulType<Place, Arrangement, Element, MayTranspose, LayoutMode::NONE, false, Origin> {
  static constexpr auto scalePosition = ScalePlace, srcScalePos = ScaleOrigin;
  static constexpr auto scaleFormat = ScaleArrangement;
  static constexpr auto isScaleTrans = MayTransposeScales;
};

// The values of Fixpipe's dualDstCtl.
enum class McgShfMode : uint8_t { SINGLE_DST_MODE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N, RESERVED };

// The type of an operand in L0A or L0B.
template <typename T, bool IsMicroscaled = false>
struct GetL0DataType {
  using Type = T;
};

// The type of the sums in L0C.
template <typename T>
struct GetMmDstType {
  using Type = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, int4b_t>, int32_t, float>;
};

template <typename T>
using GetDstType = GetMmDstType<T>;

using DataCopyOutParams = belay::kernel::BlockOut;

template <void (*DataCopyOut)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t) = nullptr,
          void (*CopyA1)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t) = nullptr,
          void (*CopyB1)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t) = nullptr>
struct MatmulCallBackFunc {
  constexpr static auto DataCopyOutPtr = DataCopyOut;
  constexpr static auto CopyA1Ptr = CopyA1;
  constexpr static auto CopyB1Ptr = CopyB1;
};

namespace Impl {
// No page gives its value; L0C holds two blocks at most.
constexpr int32_t QUEUE_DEPTH = 2;

#ifdef BELAY_L1_BYTES
constexpr int32_t L1_SIZE = BELAY_L1_BYTES;
#else
constexpr int32_t L1_SIZE = 512 * 1024;
#endif

}  // namespace Impl

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

// Each operand gets half of L1, as two steps along K if they fit.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& mmCFG, int32_t l1Size = Impl::L1_SIZE) {
  constexpr int32_t kL0Bytes = 64 * 1024;
  constexpr int32_t kReservedBytes = 256;
  MatmulApiStaticTiling tiling;
  tiling.cfg = mmCFG;
  if (mmCFG.basicM == 0 || mmCFG.basicN == 0 || mmCFG.basicK == 0) return tiling;
  tiling.baseM = static_cast<int32_t>(mmCFG.basicM);
  tiling.baseN = static_cast<int32_t>(mmCFG.basicN);
  tiling.baseK = static_cast<int32_t>(mmCFG.basicK);
  const auto a_bytes = static_cast<int32_t>(belay::kernel::bytes_of<typename A_TYPE::T>(mmCFG.basicM * mmCFG.basicK));
  const auto b_bytes = static_cast<int32_t>(belay::kernel::bytes_of<typename A_TYPE::T>(mmCFG.basicN * mmCFG.basicK));
  const int32_t column_bytes = sizeof(typename BIAS_TYPE::T) + sizeof(uint64_t);
  const int32_t pairs = (l1Size - kReservedBytes - tiling.baseN * column_bytes) / (a_bytes + b_bytes);
  int32_t step = belay::builtins::max(1, pairs / 2);
  if (mmCFG.singleCoreM != 0 && mmCFG.singleCoreN != 0 && mmCFG.singleCoreK != 0) {
    tiling.singleCoreM = static_cast<int32_t>(mmCFG.singleCoreM);
    tiling.singleCoreN = static_cast<int32_t>(mmCFG.singleCoreN);
    tiling.singleCoreK = static_cast<int32_t>(mmCFG.singleCoreK);
    step = belay::builtins::min(step, (tiling.singleCoreK + tiling.baseK - 1) / tiling.baseK);
  }
  tiling.stepM = tiling.stepN = tiling.dbL0C = 1;
  tiling.stepKa = tiling.stepKb = step;
  tiling.depthA1 = tiling.depthB1 = pairs >= 2 ? 2 * step : 1;
  tiling.dbL0A = 2 * a_bytes <= kL0Bytes ? 2 : 1;
  tiling.dbL0B = 2 * b_bytes <= kL0Bytes ? 2 : 1;
  return tiling;
}

}  // namespace AscendC

namespace belay::kernel {

template <typename Type>
constexpr MatrixType matrix_type() {
  return {data_type_of<typename Type::T>(),       space_of(Type::pos), static_cast<MatrixFormat>(Type::format),
          static_cast<BatchLayout>(Type::layout), Type::isTrans,       Type::ibShare};
}

template <auto Function>
void call_load(const View& l1, uint64_t global, int row, int column, int rows, int columns, CallbackData data) {
  Function({l1, AscendC::TPosition::A1}, reinterpret_cast<const void*>(global), row, column, rows, columns, data.tiling,
           data.data);
}

template <auto Function>
void call_store(uint64_t global, const View& l0c, const BlockOut& block, CallbackData data) {
  Function(reinterpret_cast<const void*>(global), {l0c, AscendC::TPosition::CO1}, &block, data.tiling, data.data);
}

// Comparing a function's address with null draws a warning; comparing template arguments does not.
template <auto Function>
inline constexpr bool kIsSet = !std::is_same_v<std::integral_constant<decltype(Function), Function>,
                                               std::integral_constant<decltype(Function), nullptr>>;

// `config` must outlive the result.
template <typename A, typename B, typename C, typename Bias, typename Callbacks, typename Policy>
constexpr MatmulKind matmul_kind(const MatmulConfig& config, Driver driver, bool has_constant_tiling) {
  MatmulKind kind{};
  kind.config = &config;
  kind.a = matrix_type<A>();
  kind.b = matrix_type<B>();
  kind.c = matrix_type<C>();
  kind.bias = matrix_type<Bias>();
  kind.driver = config.enableMixDualMaster ? Driver::kDualMaster : driver;
  kind.policy = Policy::kPolicy;
  kind.loads_steps = config.doMultiDataLoad || config.doSpecialMDL;
  kind.steps_are_free = config.doSpecialMDL || kind.policy == PolicyKind::kFreeSteps;
  kind.takes_long_rows = config.intrinsicsCheck;
  kind.takes_bias = config.enableSetBias;
  kind.has_bias_for_each_batch = config.isBiasBatch;
  kind.batch_fits_l1 = config.batchMode == BatchMode::BATCH_LESS_THAN_L1;
  kind.outputs_partial_sums = config.isPartialOutput;
  kind.splits_channels = config.isEnableChannelSplit;
  kind.separates_banks = config.enableL1BankConflictOptimise;
  kind.relu = config.enableRelu;
  kind.has_constant_tiling = has_constant_tiling;
  kind.staggers_loads = config.enableKdimReorderLoad && kind.loads_steps;
  if constexpr (Policy::kPolicy == PolicyKind::kMicroscaled) {
    kind.a.scale_format = static_cast<MatrixFormat>(A::scaleFormat);
    kind.b.scale_format = static_cast<MatrixFormat>(B::scaleFormat);
  }
  if (kComputesOwnWay<Policy>) kind.missing_feature = "a MatmulPolicy may replace only the modules that fill L1";
  kind.loads_own_way = kLoadsOwnWay<Policy>;
  if (config.intraBlockPartSum) kind.missing_feature = "intraBlockPartSum is not modelled";
  if (config.isCO1Shared) kind.missing_feature = "isCO1Shared is not modelled";
  if (config.bmmOutMode != BatchOutMode::SINGLE_BATCH) kind.missing_feature = "bmmOutMode must keep its default value";
  if constexpr (kIsSet<Callbacks::CopyA1Ptr>) kind.load_a = call_load<Callbacks::CopyA1Ptr>;
  if constexpr (kIsSet<Callbacks::CopyB1Ptr>) kind.load_b = call_load<Callbacks::CopyB1Ptr>;
  if constexpr (kIsSet<Callbacks::DataCopyOutPtr>) kind.store = call_store<Callbacks::DataCopyOutPtr>;
  return kind;
}

// What a template fixes at compile time takes the place of the tiling's value.
constexpr void apply_constants(AscendC::tiling::TCubeTiling& tiling, const MatmulConfig& config) {
  const auto fix = [](int32_t& field, uint32_t value) { field = value != 0 ? static_cast<int32_t>(value) : field; };
  if (config.scheduleType == ScheduleType::OUTER_PRODUCT && config.iterateOrder != IterateOrder::UNDEF)
    tiling.iterateOrder = static_cast<int32_t>(config.iterateOrder);
  if (!config.doBasicBlock && !config.doSpecialBasicBlock) return;
  fix(tiling.baseM, config.basicM);
  fix(tiling.baseN, config.basicN);
  fix(tiling.baseK, config.basicK);
  if (!config.doSpecialBasicBlock) return;
  fix(tiling.singleCoreM, config.singleCoreM);
  fix(tiling.singleCoreN, config.singleCoreN);
  fix(tiling.singleCoreK, config.singleCoreK);
  fix(tiling.stepM, config.stepM);
  fix(tiling.stepN, config.stepN);
}

constexpr void apply_constants(AscendC::tiling::TCubeTiling& tiling, const MatmulApiStaticTiling& constants) {
  apply_constants(tiling, constants.cfg);
#define BELAY_PAIR(Type, name) {&AscendC::tiling::TCubeTiling::name, &MatmulApiStaticTiling::name},
  constexpr std::pair<int32_t AscendC::tiling::TCubeTiling::*, int32_t MatmulApiStaticTiling::*> kFields[] = {
      BELAY_FIELDS_TCubeTiling(BELAY_PAIR, , )};
#undef BELAY_PAIR
  for (const auto& [field, constant] : kFields) {
    if (constants.*constant != -1) tiling.*field = constants.*constant;
  }
}

}  // namespace belay::kernel
