#include "library/cube/matmul_rules.h"

#include "lib/matmul/matmul_config.h"

namespace belay::library {
namespace {

using enum DataType;
using isa::Space;
using kernel::BatchLayout;
using kernel::Driver;
using kernel::MatrixFormat;
using kernel::MatrixType;
using UseKind = MatmulUse::Kind;

constexpr uint64_t kSharedL0Bytes = 32 * 1024;

// All that a rule may look at.
struct Facts {
  const Core& core;
  const kernel::MatmulSettings& matmul;
  const MatmulProduct& product;
  const MatmulUse& use;
  const kernel::MatmulKind& kind = *matmul.kind;
  const MatmulConfig& config = kind.config != nullptr ? *kind.config : kind.loads_steps ? CFG_MDL : CFG_NORM;
  const AscendC::tiling::TCubeTiling& tiling = matmul.tiling;

  bool either(auto holds) const { return holds(kind.a) || holds(kind.b); }
  bool has_operand_in(Space space) const { return product.a.view.space == space || product.b.view.space == space; }
  bool shares_both() const { return kind.a.is_shared && kind.b.is_shared; }
  bool is_client() const { return kind.driver == Driver::kClient && core.soc().core().separate_vector_cores; }
  bool is_basic_block() const { return config.doBasicBlock || config.doSpecialBasicBlock; }
  bool is_outer_product() const { return config.scheduleType == ScheduleType::OUTER_PRODUCT; }
  bool is_batch() const { return use.kind == UseKind::kBatch || use.kind == UseKind::kRounds; }
  bool writes(Space space) const { return use.output.view.space == space; }
  bool has_ragged_rows() const {
    return kind.c.format == MatrixFormat::kNd && size_bytes(kind.c.type, product.n()) % arch::kBlockBytes != 0;
  }
  bool holds_all_of_k(int32_t steps) const {
    return product.k() <= static_cast<uint64_t>(int64_t{steps} * tiling.baseK);
  }
  bool exceeds_l1(const MatmulSource& source) const {
    return size_bytes(source.view.type, source.own * source.k) > core.soc().core().l1_bytes;
  }
  // Whether another object of the kernel differs in what all must share.
  bool differs_from_last(auto value_of) const {
    const kernel::MatmulKind* last = core.cube.last_matmul.kind;
    return last != nullptr && last->config != nullptr && kind.config != nullptr && value_of(*last) != value_of(kind);
  }
};

bool is_interleaved(const MatrixType& type) {
  return type.layout == BatchLayout::kBsngd || type.layout == BatchLayout::kSbngd;
}

bool is_elsewhere(const MatrixType& type, const kernel::View& view) {
  return (type.space == Space::kGlobal && view.space == Space::kUnified) ||
         (type.space == Space::kUnified && view.space == Space::kGlobal);
}

struct Outcome {
  Rule rule;
  Severity severity;
};

constexpr Outcome kLacked{rule::kUnsupportedApi, Severity::kError};
constexpr Outcome kLackedType{rule::kUnsupportedDtype, Severity::kError};
constexpr Outcome kWrong{rule::kLibraryContract, Severity::kError};
constexpr Outcome kWrongTiling{rule::kCubeTilingInvalid, Severity::kError};
// Nothing is known to be at stake, or shipped operators do it.
constexpr Outcome kUnlisted{rule::kBeyondCann, Severity::kWarning};
constexpr Outcome kDoubtful{rule::kLibraryContract, Severity::kWarning};
// CANN's tiler may choose another tiling than Belay's, and meet the demand.
constexpr Outcome kDoubtfulTiling{rule::kCubeTilingInvalid, Severity::kWarning};

// The chips on which a rule holds. The columns are the 910A, the 310P, the 910B and A3, the 310B, and the 950 and 350.
constexpr arch::Feature kEveryChip{1, 1, 1, 1, 1};
constexpr arch::Feature kOneCore{1, 1, 0, 1, 0};  // the cube and the vector unit are one core
constexpr arch::Feature kBefore950{1, 1, 1, 1, 0};
constexpr arch::Feature kBut310P{0, 0, 1, 1, 1};
constexpr arch::Feature k310P{1, 1, 0, 0, 0};
constexpr arch::Feature k910B{0, 0, 1, 0, 0};
constexpr arch::Feature k310B{0, 0, 0, 1, 0};
constexpr arch::Feature k950{0, 0, 0, 0, 1};

struct MatmulRule {
  const arch::Feature& chips;
  Outcome outcome;
  const char* demand;  // follows "Matmul" or the call's name
  bool (*is_broken)(const Facts& f);
};

#define WHEN(...) [](const Facts& f) -> bool { return __VA_ARGS__; }

// clang-format off
constexpr MatmulRule kObjectRules[] = {
    // ---- Positions
    {kEveryChip, kWrong, "takes each of A and B at the position that its MatmulType names",
     WHEN(is_elsewhere(f.kind.a, f.product.a.view) || is_elsewhere(f.kind.b, f.product.b.view))},
    {k310B, kUnlisted, "takes A, B and the bias from GM only",
     WHEN(f.has_operand_in(Space::kUnified) || f.has_operand_in(Space::kL1) || f.product.bias.space > Space::kGlobal)},
    {k310P, kUnlisted, "takes no A or B from TSCM", WHEN(f.has_operand_in(Space::kL1))},
    {kBefore950, kUnlisted, "takes no bias from TSCM", WHEN(f.product.bias.space == Space::kL1)},
    {k950, kWrong, "takes a 32-bit bias in TSCM only at a multiple of 64 bytes",
     WHEN(f.product.bias.space == Space::kL1 && size_bits(f.product.bias.type) == 32 && f.product.bias.address % 64 != 0)},
    {kOneCore, kLacked, "takes no vector of scales from L1", WHEN(f.product.scales.space == Space::kL1)},
    {kOneCore, kLacked, "has no C in CO1", WHEN(f.kind.c.space == Space::kL0C)},
    {k950, kUnlisted, "has no C in CO1", WHEN(f.kind.c.space == Space::kL0C)},
    {kEveryChip, kWrong, "has a C in CO1 only as NZ, and of float32 or int32",
     WHEN(f.kind.c.space == Space::kL0C && (f.kind.c.format != MatrixFormat::kNz || f.kind.c.type != f.product.sums))},
    {k310P, kDoubtful, "changes layouts in UB, and needs SetLocalWorkspace",
     WHEN(!f.matmul.has_local_workspace && (f.kind.c.space == Space::kGlobal || f.kind.c.format == MatrixFormat::kNd ||
                                            !f.product.a.is_fractal || !f.product.b.is_fractal))},

    // ---- Formats
    {kBefore950, kLacked, "has no C in COLUMN_MAJOR", WHEN(f.kind.c.format == MatrixFormat::kColumnMajor)},
    {k950, kWrong, "has COLUMN_MAJOR only in GM",
     WHEN(std::ranges::any_of(std::array{f.kind.a, f.kind.b, f.kind.c}, [](const MatrixType& type) {
       return type.format == MatrixFormat::kColumnMajor && type.space != Space::kGlobal; }))},
    {k950, kDoubtful, "takes an A or B in TSCM only as NZ",
     WHEN(f.either([](const MatrixType& type) { return type.space == Space::kL1 && type.format == MatrixFormat::kNd; }))},
    {kOneCore, kUnlisted, "has no A in the format VECTOR", WHEN(f.kind.a.format == MatrixFormat::kVector)},
    {kEveryChip, kUnlisted, "has no B in the format VECTOR", WHEN(f.kind.b.format == MatrixFormat::kVector)},
    {k310B, kUnlisted, "has no C in ND_ALIGN", WHEN(f.kind.c.format == MatrixFormat::kNdAligned)},
    {k310P, kDoubtful, "takes a C in ND only if its rows are a multiple of 32 bytes", WHEN(f.has_ragged_rows())},

    // ---- Dtypes and transpositions
    {k310P, kLackedType, "has no C of bfloat16", WHEN(f.kind.c.type == kBfloat16)},
    {k310P, kLackedType, "has no transposed A of int8", WHEN(f.matmul.a.transposed && f.kind.a.type == kInt8)},
    {kEveryChip, kLackedType, "has no transposed A of int4", WHEN(f.matmul.a.transposed && f.kind.a.type == kInt4)},
    {kOneCore, kUnlisted, "has no A and B of int4", WHEN(f.kind.a.type == kInt4)},
    {k310B, kUnlisted, "has no C of int8", WHEN(f.kind.c.type == kInt8)},
    {kEveryChip, kUnlisted, "has no C of uint8, and none of int8 from float32 or int4",
     WHEN(f.kind.c.type == kUint8 || (f.kind.c.type == kInt8 && (f.kind.a.type == kFloat32 || f.kind.a.type == kInt4)))},
    {kEveryChip, kDoubtful, "needs an operand with ISTRANS to be transposed, unless it is of float16 or bfloat16",
     WHEN(size_bits(f.kind.a.type) != 16 && ((f.kind.a.may_transpose && !f.matmul.a.transposed) ||
                                             (f.kind.b.may_transpose && !f.matmul.b.transposed)))},
    {kOneCore, kLacked, "takes no scalar for A or B", WHEN(f.has_operand_in(Space::kImmediate))},
    {kEveryChip, kLackedType, "takes a scalar for A or B only of float16 or float32",
     WHEN(f.has_operand_in(Space::kImmediate) && f.kind.a.type != kFloat16 && f.kind.a.type != kFloat32)},
    {kEveryChip, kDoubtful, "drops the bias that SetBias gave, because enableSetBias of the MatmulConfig is false",
     WHEN(f.matmul.bias.space != Space::kNone && !f.kind.takes_bias)},
    {kEveryChip, kUnlisted, "has HF32 only when the cube core drives it, as with ASCENDC_CUBE_ONLY",
     WHEN(f.is_client() && f.core.cube.hf32 && f.kind.a.type == kFloat32)},

    // ---- Templates
    {k310B, kUnlisted, "has only the Norm template", WHEN(f.kind.loads_steps)},
    {kEveryChip, kWrong, "takes doSpecialMDL only without doMultiDataLoad", WHEN(f.config.doSpecialMDL && f.config.doMultiDataLoad)},
    {kEveryChip, kDoubtfulTiling, "with SpecialMDL takes a stepN above 2 only if stepKb holds all of K",
     WHEN(f.config.doSpecialMDL && f.tiling.stepN > 2 && !f.holds_all_of_k(f.tiling.stepKb))},
    {kEveryChip, kDoubtfulTiling, "takes baseM, baseN and baseK from its template, and the tiling has other values",
     WHEN(f.matmul.overrides_base_blocks && f.is_basic_block())},
    {kOneCore, kLacked, "has no BasicBlock template", WHEN(f.config.doBasicBlock)},
    {kEveryChip, kLackedType, "with the BasicBlock template takes no integers", WHEN(f.is_basic_block() && !is_floating(f.kind.a.type))},
    {kEveryChip, kLacked, "with the BasicBlock template takes no A that is a scalar or a VECTOR, and no OUTER_PRODUCT",
     WHEN(f.is_basic_block() && (f.product.a.view.space == Space::kImmediate || f.kind.a.format == MatrixFormat::kVector ||
                                 f.is_outer_product()))},
    {kEveryChip, kWrongTiling, "with the BasicBlock template has no tails: basicM must divide singleCoreM, and basicN singleCoreN",
     WHEN(f.is_basic_block() && (f.product.m() % f.tiling.baseM != 0 || f.product.n() % f.tiling.baseN != 0))},

    // ---- Sharing between vector cores
    {kOneCore, kLacked, "has no IBShare", WHEN(f.config.doIBShareNorm || f.kind.a.is_shared || f.kind.b.is_shared)},
    {kEveryChip, kWrong, "has the IBShare template only when vector cores drive it",
     WHEN(f.config.doIBShareNorm && f.kind.driver == Driver::kDirect)},
    {kEveryChip, kWrongTiling, "with the IBShare template needs all of the shared operand in L1, and it is larger",
     WHEN(f.config.doIBShareNorm && !f.shares_both() &&
          ((f.kind.a.is_shared && f.exceeds_l1(f.product.a)) || (f.kind.b.is_shared && f.exceeds_l1(f.product.b))))},
    {kOneCore, kLacked, "has no enableMixDualMaster", WHEN(f.config.enableMixDualMaster)},
    {kEveryChip, kWrong, "has enableMixDualMaster with two vector cores for each cube core only if A and B have IBSHARE",
     WHEN(f.config.enableMixDualMaster && f.core.chip.mix.vector > 1 && !f.shares_both())},
    {kEveryChip, kDoubtful, "with enableMixDualMaster takes A, B and the bias from GM only",
     WHEN(f.config.enableMixDualMaster &&
          (f.has_operand_in(Space::kUnified) || f.has_operand_in(Space::kL1) || f.product.bias.space > Space::kGlobal))},

    // ---- The order of calls, and several objects
    {kEveryChip, kDoubtful, "takes SetOrgShape and SetSelfDefineData before SetTensorA and SetTensorB, not after",
     WHEN(f.matmul.has_late_setter)},
    {kEveryChip, kWrong, "needs one value of enableMixDualMaster, and one of isA2B2Shared, in all objects of a kernel",
     WHEN(f.differs_from_last([](const kernel::MatmulKind& kind) {
       return std::pair(kind.config->enableMixDualMaster, kind.config->isA2B2Shared); }))},
    {kEveryChip, kDoubtful, "needs IBSHARE on both A and B in all objects of a kernel, or in none",
     WHEN(f.differs_from_last([](const kernel::MatmulKind& kind) { return kind.a.is_shared && kind.b.is_shared; }))},
    {kEveryChip, kDoubtful, "needs End on the object that computed last, before another object computes",
     WHEN(f.core.cube.last_matmul.awaits_end && f.core.cube.last_matmul.engine != f.matmul.engine)},

    // ---- Options that change the result
    {kBefore950, kLacked, "has no enableRelu", WHEN(f.kind.relu)},
    {kOneCore, kLacked, "has no isPartialOutput", WHEN(f.kind.outputs_partial_sums)},
    {kEveryChip, kWrong, "has isPartialOutput only with the MDL template", WHEN(f.kind.outputs_partial_sums && !f.kind.loads_steps)},
    {kOneCore, kLacked, "has no isEnableChannelSplit", WHEN(f.kind.splits_channels)},
    {kEveryChip, kDoubtful, "has isEnableChannelSplit only for a C of float32, in NZ and in GM",
     WHEN(f.kind.splits_channels &&
          (f.kind.c.type != kFloat32 || f.kind.c.format != MatrixFormat::kNz || f.kind.c.space != Space::kGlobal))},
    {kOneCore, kUnlisted, "has no MatmulCallBackFunc",
     WHEN(f.kind.load_a != nullptr || f.kind.load_b != nullptr || f.kind.store != nullptr)},

    // ---- Options that change the speed
    {kOneCore, kUnlisted, "has no OUTER_PRODUCT, isA2B2Shared, enableKdimReorderLoad or iterateMode",
     WHEN(f.is_outer_product() || f.config.isA2B2Shared || f.config.enableKdimReorderLoad ||
          f.config.iterateMode != ITERATE_MODE_DEFAULT)},
    {kBut310P, kUnlisted, "has no enableL1CacheUB", WHEN(f.config.enableL1CacheUB)},
    {k950, kUnlisted, "has no enableDoubleCache", WHEN(f.config.enableDoubleCache)},
    {kEveryChip, kDoubtful, "has doMTE2Preload and enableKdimReorderLoad only with the MDL template",
     WHEN((f.config.doMTE2Preload != 0 || f.config.enableKdimReorderLoad) && !f.config.doMultiDataLoad)},
    {kEveryChip, kWrong, "takes a doMTE2Preload of 0, 1 or 2", WHEN(f.config.doMTE2Preload > 2)},
    {kEveryChip, kDoubtfulTiling, "with a doMTE2Preload of 1 needs all of K in stepKa, and two steps in depthA1",
     WHEN(f.config.doMTE2Preload == 1 && f.config.doMultiDataLoad &&
          (!f.holds_all_of_k(f.tiling.stepKa) || f.tiling.depthA1 < int64_t{2} * f.tiling.stepM * f.tiling.stepKa))},
    {kEveryChip, kDoubtfulTiling, "with a doMTE2Preload of 2 needs all of K in stepKb, and two steps in depthB1",
     WHEN(f.config.doMTE2Preload == 2 && f.config.doMultiDataLoad &&
          (!f.holds_all_of_k(f.tiling.stepKb) || f.tiling.depthB1 < int64_t{2} * f.tiling.stepN * f.tiling.stepKb))},
    {kEveryChip, kWrongTiling, "with isA2B2Shared takes base blocks of A and of B of at most 32 KiB",
     WHEN(f.config.isA2B2Shared &&
          size_bytes(f.kind.a.type, int64_t{std::max(f.tiling.baseM, f.tiling.baseN)} * f.tiling.baseK) > kSharedL0Bytes)},
    {kEveryChip, kDoubtful, "with OUTER_PRODUCT needs an iterateOrder in the MatmulConfig",
     WHEN(f.is_outer_product() && f.config.iterateOrder == IterateOrder::UNDEF)},
    {kEveryChip, kWrong, "has OUTER_PRODUCT only for a C in GM", WHEN(f.is_outer_product() && f.kind.c.space != Space::kGlobal)},
};

constexpr MatmulRule kUseRules[] = {
    {kEveryChip, kWrong, "into a tensor in L0C needs a MatmulType of C with the position CO1",
     WHEN(f.use.kind == UseKind::kIterate && f.use.second.space != Space::kNone && f.kind.c.space != Space::kL0C)},
    {k310B, kLacked, "has no enPartialSum", WHEN(f.use.accumulates)},
    {k310P, kUnlisted, "cannot be asynchronous", WHEN(!f.use.output.waits && f.use.kind <= UseKind::kFetch)},
    {k310B, kUnlisted, "cannot be asynchronous", WHEN(!f.use.output.waits)},
    {k310B, kUnlisted, "has no enSequentialWrite", WHEN(f.use.output.is_sequential)},
    {k310B, kLacked, "cannot write to GM and to UB at once", WHEN(f.use.kind == UseKind::kFetch && f.use.second.space != Space::kNone)},
    {kOneCore, kLacked, "has enAtomic only for GM", WHEN(f.use.output.atomic != 0 && !f.writes(Space::kGlobal))},
    {k310P, kUnlisted, "writes only to GM", WHEN(f.use.kind == UseKind::kAll && !f.writes(Space::kGlobal))},
    {k950, kWrong, "writes ND to UB only in rows of a multiple of 32 bytes; use ND_ALIGN",
     WHEN(f.writes(Space::kUnified) && f.has_ragged_rows())},
    {k310B, kWrong, "writes ND to UB only in rows of a multiple of 32 bytes", WHEN(f.writes(Space::kUnified) && f.has_ragged_rows())},
    {kEveryChip, kDoubtful, "takes fakeMsg only with IBShare",
     WHEN(f.use.is_fake && !f.config.doIBShareNorm && !f.kind.a.is_shared && !f.kind.b.is_shared)},
    {kEveryChip, kWrong, "does not exist with enableMixDualMaster; use IterateAll", WHEN(f.config.enableMixDualMaster && f.use.kind != UseKind::kAll)},
    {k910B, kDoubtful, "with IBSHARE on both A and B must be IterateAll, and write to GM",
     WHEN(f.shares_both() && (f.use.kind != UseKind::kAll || !f.writes(Space::kGlobal)))},

    // ---- OUTER_PRODUCT
    {kEveryChip, kWrong, "has OUTER_PRODUCT only when the cube core drives it, as with ASCENDC_CUBE_ONLY",
     WHEN(f.is_outer_product() && !f.is_batch() && f.is_client())},
    {kEveryChip, kWrong, "has no OUTER_PRODUCT with the MDL template; use IterateAll",
     WHEN(f.is_outer_product() && f.kind.loads_steps && f.use.kind == UseKind::kIterate)},
    {kEveryChip, kDoubtfulTiling, "with OUTER_PRODUCT needs all of K in baseK",
     WHEN(f.is_outer_product() && (f.is_batch() || f.kind.loads_steps) && !f.holds_all_of_k(1))},
    {kEveryChip, kDoubtfulTiling, "with OUTER_PRODUCT needs a stepN above 1 for ORDER_M, and a stepM above 1 for ORDER_N",
     WHEN(f.is_outer_product() && !f.is_batch() && (f.tiling.iterateOrder == 0 ? f.tiling.stepN : f.tiling.stepM) <= 1)},
};

constexpr MatmulRule kBatchRules[] = {
    {k310B, kUnlisted, "does not exist", WHEN(f.is_batch())},
    {k310P, kUnlisted, "does not exist", WHEN(f.use.kind == UseKind::kRounds)},
    {kEveryChip, kWrong, "has only the Norm template", WHEN(f.kind.loads_steps)},
    {kEveryChip, kDoubtful, "is not for a MatmulConfig with isNBatch; use IterateNBatch", WHEN(f.config.isNBatch && f.use.kind == UseKind::kBatch)},
    {kEveryChip, kLacked, "takes no scales of a microscaled product", WHEN(f.kind.policy == kernel::PolicyKind::kMicroscaled)},
    {kEveryChip, kLackedType, "takes no int4", WHEN(f.kind.a.type == kInt4)},
    {kEveryChip, kUnlisted, "takes no scales from SetQuantScalar or SetQuantVector", WHEN(f.product.scales.space != Space::kNone)},
    {kEveryChip, kDoubtful, "takes its counts as arguments; SetBatchNum is only for a Matmul that the cube core drives",
     WHEN(f.is_client() && f.matmul.batch_a != 0)},

    // ---- Layouts
    {kEveryChip, kDoubtful, "takes one LayoutMode for A and B", WHEN(f.kind.a.layout != f.kind.b.layout)},
    {k310P, kLacked, "has only LayoutMode::NORMAL", WHEN(f.either([](const MatrixType& type) { return type.layout != BatchLayout::kNormal; }))},
    {k310P, kLacked, "takes no A or B from TSCM", WHEN(f.has_operand_in(Space::kL1))},
    {k950, kLacked, "takes no A or B from UB", WHEN(f.has_operand_in(Space::kUnified))},
    {k950, kWrong, "takes an A or B in TSCM only with LayoutMode::NORMAL",
     WHEN(f.either([](const MatrixType& type) { return type.space == Space::kL1 && type.layout != BatchLayout::kNormal; }))},
    {kEveryChip, kWrong, "has BSNGD and SBNGD in GM only as ND",
     WHEN(std::ranges::any_of(std::array{f.kind.a, f.kind.b, f.kind.c}, [](const MatrixType& type) {
       return is_interleaved(type) && type.space == Space::kGlobal && type.format == MatrixFormat::kNz; }))},
    {kEveryChip, kDoubtful, "needs ALayoutInfoG / batchA to equal BLayoutInfoG / batchB",
     WHEN(f.kind.a.layout != BatchLayout::kNormal &&
          int64_t{f.tiling.ALayoutInfoG} * f.use.batches.b != int64_t{f.tiling.BLayoutInfoG} * f.use.batches.a)},
    {kEveryChip, kDoubtful, "with BSNGD needs batchA and batchB to divide N * G of their operands",
     WHEN((f.kind.a.layout == BatchLayout::kBsngd && int64_t{f.tiling.ALayoutInfoN} * f.tiling.ALayoutInfoG % f.use.batches.a != 0) ||
          (f.kind.b.layout == BatchLayout::kBsngd && int64_t{f.tiling.BLayoutInfoN} * f.tiling.BLayoutInfoG % f.use.batches.b != 0))},

    // ---- Results
    {kEveryChip, kDoubtful, "takes no enSequentialWrite for a result in GM",
     WHEN(f.use.kind == UseKind::kBatch && f.use.output.is_sequential && f.writes(Space::kGlobal))},
    {kEveryChip, kWrong, "cannot write to UB asynchronously", WHEN(f.writes(Space::kUnified) && !f.use.output.waits)},
    {kEveryChip, kWrong, "writes ND to UB only in rows of a multiple of 32 bytes; use ND_ALIGN", WHEN(f.writes(Space::kUnified) && f.has_ragged_rows())},
    {k950, kUnlisted, "writes to UB only with LayoutMode::BSNGD", WHEN(f.writes(Space::kUnified) && f.kind.c.layout != BatchLayout::kBsngd)},

    // ---- Biases
    {kOneCore, kLacked, "needs a bias for each batch, and isBiasBatch is false",
     WHEN(f.product.bias.space != Space::kNone && !f.kind.has_bias_for_each_batch)},
    {kEveryChip, kWrong, "with SINGLE_LARGE_THAN_L1 needs a bias for each batch, and isBiasBatch is false",
     WHEN(f.product.bias.space != Space::kNone && !f.kind.has_bias_for_each_batch &&
          f.config.batchMode == BatchMode::SINGLE_LARGE_THAN_L1)},
};
// clang-format on

#undef WHEN

void apply(std::span<const MatmulRule> rules, const CubeUnit& unit, const char* subject, const Facts& facts) {
  Core& core = unit.core;
  if (core.chip.launch.checks == check::Level::kOff) return;
  for (const MatmulRule& row : rules) {
    if (!core.has(row.chips) || !row.is_broken(facts)) continue;
    core.report(unit.call, row.outcome.rule, row.outcome.severity, "{}{} {}",
                &row.chips == &kEveryChip ? "" : fmt::format("on {}, ", core.soc().name), subject, row.demand);
  }
}

}  // namespace

void check_object(const CubeUnit& unit, kernel::MatmulSettings& matmul, const MatmulProduct& product) {
  // The engine refuses such a tiling, and some rules divide by these.
  if (std::min({matmul.tiling.baseM, matmul.tiling.baseN, matmul.tiling.baseK}) <= 0) return;
  const MatmulUse none{};
  const Facts facts{unit.core, matmul, product, none};
  apply(kObjectRules, unit, "Matmul", facts);
  unit.core.cube.last_matmul = {matmul.kind, matmul.engine, facts.config.enableEnd};
  matmul.has_new_operand = matmul.has_late_setter = false;
}

void check_use(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulProduct& product,
               const MatmulUse& use) {
  const Facts facts{unit.core, matmul, product, use};
  apply(kUseRules, unit, unit.call.api, facts);
  if (facts.is_batch()) apply(kBatchRules, unit, unit.call.api, facts);
}

}  // namespace belay::library
