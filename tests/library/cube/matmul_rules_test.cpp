// Each demand of Matmul's pages: a use that meets it, and the one change that breaks it.
#include "kernel/cube/unit.h"
#include "lib/matmul_intf.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum belay::DataType;
using isa::Space;
using kernel::BatchLayout;
using kernel::Driver;
using Layout = kernel::MatrixFormat;

constexpr const char* kA2 = "Ascend910B1";
constexpr const char* k310P = "Ascend310P3";
constexpr const char* k310B = "Ascend310B1";
constexpr const char* k950 = "Ascend950PR_9599";
constexpr Severity kError = Severity::kError;
constexpr Severity kWarning = Severity::kWarning;

// A product of 32 x 32 x 64 whose template arguments are values, so that one function serves every case.
struct Product {
  enum Step { kAll, kBlocks, kBatch, kRounds };

  explicit Product(const char* name) : soc(name) {
    TCubeTiling& t = matmul.tiling;
    t.M = t.singleCoreM = t.N = t.singleCoreN = t.baseK = 32;
    t.Ka = t.Kb = t.singleCoreK = 64;
    t.baseM = t.baseN = 16;
    t.stepM = t.stepN = t.stepKa = t.stepKb = t.dbL0C = t.isBias = 1;
    t.depthA1 = t.depthB1 = t.dbL0A = t.dbL0B = 2;
    t.ALayoutInfoN = t.BLayoutInfoN = t.ALayoutInfoG = t.BLayoutInfoG = 1;
    matmul.has_tiling = matmul.has_local_workspace = true;
  }

  void factors(belay::DataType type) {
    a.type = b.type = type;
    c.type = bias.type = is_floating(type) ? kFloat32 : kInt32;
  }
  void scaled(belay::DataType result) { std::tie(c.type, scales_space) = std::pair(result, Space::kImmediate); }
  void batches(BatchLayout layout = BatchLayout::kNormal) {
    step = kBatch;
    a.layout = b.layout = c.layout = layout;
  }
  void outer_product() {
    config.scheduleType = ScheduleType::OUTER_PRODUCT;
    config.iterateOrder = IterateOrder::ORDER_M;
    driver = Driver::kDirect;
  }

  std::vector<Finding> run() {
    Device device(soc);
    const bool is_split = device.launch.soc->core().separate_vector_cores;
    if (is_split) device.launch.type = type;
    const auto memory = [&] { return device.global(std::vector<uint8_t>(1 << 16), isa::Role::kAllocation).view(); };
    const kernel::View global[] = {memory(), memory(), memory()};
    const auto at = [&](Space space, belay::DataType element, int tensor, uint64_t offset = 0) -> kernel::View {
      if (space == Space::kNone) return {};
      if (space == Space::kImmediate) return {.space = space, .type = element};
      kernel::View view =
          space == Space::kGlobal ? global[tensor] : kernel::buffer_at(space, 32768 * tensor + offset, 16384, element);
      view.type = element;
      return view;
    };
    using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    using Policy = Impl::Detail::MatmulPolicy<CFG_NORM, void, Half, Half, Half, Half>;
    auto kind = kernel::matmul_kind<Half, Half, Half, Half, MatmulCallBackFunc<>, Policy>(config, driver, false);
    std::tie(kind.a, kind.b, kind.c, kind.bias, kind.store) = std::tie(a, b, c, bias, store);
    auto earlier_kind = kind;
    earlier_kind.config = earlier_config;
    earlier_kind.a.is_shared = earlier_kind.b.is_shared = false;
    const auto steps = [&] {
      const kernel::Call call{"Call", {}};
      if (kernel::register_matmuls(call, kind.driver, 2)) return;
      kernel::set_hf32(hf32, {});
      kernel::MatmulSettings mm = matmul;
      mm.kind = &kind;
      mm.a.view = at(a_given.value_or(a.space), a.type, 0);
      mm.b.view = at(b.space, b.type, 1);
      mm.bias = at(bias.space, bias.type, 1, bias_offset);
      mm.scales = at(scales_space, kUint64, 1);
      output.view = at(c.space, c.type, 2);
      if (earlier_config != nullptr) {
        kernel::MatmulSettings earlier = mm;
        earlier.kind = &earlier_kind;
        kernel::matmul_all(call, earlier, output, false);
        if (ends_earlier) kernel::matmul_end(earlier);
      }
      if (step == kAll) return kernel::matmul_all(call, mm, output, is_fake);
      if (step != kBlocks) return kernel::matmul_batches(call, mm, output, {batch_a, 2, 0, 0, 1, step == kRounds});
      if (kernel::matmul_iterate(call, mm, accumulates, true, at(into, kFloat32, 0)))
        kernel::matmul_fetch(call, mm, output, at(copy, c.type, 0));
    };
    device.cube_kernel = [&] {
      steps();
      kernel::set_hf32(false, {});
    };
    device.run(device.cube_kernel);
    return device.findings;
  }

  const char* soc;
  isa::KernelType type = isa::KernelType::kMix1To1;
  MatmulConfig config = CFG_NORM;
  Driver driver = Driver::kClient;
  kernel::MatrixType a{kFloat16, Space::kGlobal}, b = a, c{kFloat32, Space::kGlobal}, bias{kFloat32, Space::kNone};
  kernel::StoreCallback store = nullptr;
  kernel::MatmulSettings matmul;
  TCubeTiling& tiling = matmul.tiling;
  kernel::MatmulOutput output;
  Step step = kAll;
  std::optional<Space> a_given;
  Space scales_space = Space::kNone, into = Space::kNone, copy = Space::kNone;
  uint64_t bias_offset = 0;
  uint32_t batch_a = 2;
  const MatmulConfig* earlier_config = nullptr;
  bool hf32 = false, is_fake = false, accumulates = false, ends_earlier = true;
};

struct Twins {
  const char* soc;
  Severity severity;
  const char* message;
  void (*right)(Product& p);
  void (*fault)(Product& p);
};

#define DO(...) []([[maybe_unused]] Product& p) { __VA_ARGS__; }

void expect_twins(std::initializer_list<Twins> all) {
  for (const Twins& twins : all) {
    const auto severity_of = [&](bool is_faulty) -> std::optional<Severity> {
      Product product(twins.soc);
      twins.right(product);
      if (is_faulty) twins.fault(product);
      for (const Finding& finding : product.run()) {
        if (finding.message.find(twins.message) != std::string::npos) return finding.severity;
      }
      return {};
    };
    EXPECT_EQ(severity_of(false), std::nullopt) << twins.message;
    EXPECT_EQ(severity_of(true), twins.severity) << twins.message;
  }
}

TEST(MatmulRules, APlainProductBreaksNoneOnAnyChip) {
  for (const char* soc : {kA2, k310P, k310B, k950}) {
    for (const auto step : {Product::kAll, Product::kBlocks}) {
      Product product(soc);
      product.step = step;
      for (const Finding& finding : product.run()) ADD_FAILURE() << to_string(finding);
    }
  }
}

// clang-format off
TEST(MatmulRules, PositionsAndFormats) {
  expect_twins({
      {kA2, kError, "at the position", DO(), DO(p.a_given = Space::kUnified)},
      {kA2, kWarning, "from GM only", DO(p.a.space = Space::kUnified), DO(p.soc = k310B)},
      {kA2, kWarning, "no A or B from TSCM", DO(p.a.space = Space::kL1), DO(p.soc = k310P)},
      {k950, kWarning, "no bias from TSCM", DO(p.bias.space = Space::kL1), DO(p.soc = kA2)},
      {k950, kError, "multiple of 64 bytes", DO(p.bias.space = Space::kL1), DO(p.bias_offset = 32)},
      {kA2, kError, "scales from L1", DO(p.factors(kInt8), p.scaled(kFloat16), p.scales_space = Space::kL1), DO(p.soc = k310B)},
      {kA2, kError, "no C in CO1", DO(p.c.space = Space::kL0C, p.step = Product::kBlocks), DO(p.soc = k310B)},
      {kA2, kWarning, "no C in CO1", DO(p.c.space = Space::kL0C, p.step = Product::kBlocks), DO(p.soc = k950)},
      {kA2, kError, "CO1 only as NZ", DO(p.c.space = Space::kL0C, p.c.format = Layout::kNz), DO(p.c.format = Layout::kNd)},
      {k310P, kWarning, "SetLocalWorkspace", DO(), DO(p.matmul.has_local_workspace = false)},
      {k950, kError, "no C in COLUMN_MAJOR", DO(p.c.format = Layout::kColumnMajor), DO(p.soc = kA2)},
      {k950, kError, "COLUMN_MAJOR only in GM", DO(p.a.format = Layout::kColumnMajor), DO(p.a.space = Space::kUnified)},
      {k950, kWarning, "TSCM only as NZ", DO(p.a.space = Space::kL1, p.a.format = Layout::kNz), DO(p.a.format = Layout::kNd)},
      {kA2, kWarning, "no A in the format VECTOR", DO(p.a.format = Layout::kVector, p.matmul.single_m = 1), DO(p.soc = k310B)},
      {kA2, kWarning, "no B in the format VECTOR", DO(), DO(p.b.format = Layout::kVector)},
      {kA2, kWarning, "no C in ND_ALIGN", DO(p.c.format = Layout::kNdAligned), DO(p.soc = k310B)},
      {k310P, kWarning, "only if its rows", DO(p.matmul.single_n = 24), DO(p.matmul.single_n = 20)},
  });
}

TEST(MatmulRules, DtypesAndTranspositions) {
  expect_twins({
      {kA2, kError, "no C of bfloat16", DO(p.c.type = kBfloat16), DO(p.soc = k310P)},
      {kA2, kError, "transposed A of int8", DO(p.factors(kInt8), p.a.may_transpose = p.matmul.a.transposed = true), DO(p.soc = k310P)},
      {kA2, kError, "transposed A of int4", DO(p.factors(kInt4)), DO(p.a.may_transpose = p.matmul.a.transposed = true)},
      {kA2, kWarning, "A and B of int4", DO(p.factors(kInt4)), DO(p.soc = k310B)},
      {kA2, kWarning, "no C of int8", DO(p.scaled(kInt8)), DO(p.soc = k310B)},
      {kA2, kWarning, "no C of uint8", DO(p.scaled(kInt8)), DO(p.c.type = kUint8)},
      {kA2, kWarning, "with ISTRANS", DO(p.b.may_transpose = true), DO(p.factors(kFloat32))},
      {kA2, kError, "takes no scalar", DO(p.a_given = Space::kImmediate), DO(p.soc = k310B)},
      {kA2, kError, "only of float16 or float32", DO(p.a_given = Space::kImmediate), DO(p.factors(kBfloat16))},
      {kA2, kWarning, "drops the bias", DO(p.bias.space = Space::kGlobal), DO(p.config.enableSetBias = false)},
      {kA2, kWarning, "has HF32 only", DO(p.factors(kFloat32), p.hf32 = true, p.driver = Driver::kDirect), DO(p.driver = Driver::kClient)},
  });
}

TEST(MatmulRules, TemplatesAndSharing) {
  static constexpr MatmulConfig kShared = [] { MatmulConfig config = CFG_NORM; config.isA2B2Shared = true; return config; }();
  expect_twins({
      {kA2, kWarning, "has only the Norm", DO(p.config = CFG_MDL), DO(p.soc = k310B)},
      {kA2, kError, "without doMultiDataLoad", DO(p.config = GetSpecialMDLConfig()), DO(p.config.doMultiDataLoad = true)},
      {kA2, kWarning, "stepN above 2", DO(p.config = GetSpecialMDLConfig(), p.tiling.stepN = 2, p.tiling.depthB1 = 3), DO(p.tiling.stepN = 3)},
      {kA2, kWarning, "the tiling has other values", DO(p.config = MM_CFG_BB), DO(p.matmul.overrides_base_blocks = true)},
      {kA2, kError, "no BasicBlock", DO(p.config = MM_CFG_BB), DO(p.soc = k310P)},
      {kA2, kError, "no integers", DO(p.config = MM_CFG_BB), DO(p.factors(kInt8))},
      {kA2, kError, "a scalar or a VECTOR", DO(p.config = MM_CFG_BB), DO(p.a.format = Layout::kVector)},
      {kA2, kError, "no tails", DO(p.config = MM_CFG_BB), DO(p.matmul.single_m = 24)},
      {kA2, kError, "no IBShare", DO(p.a.is_shared = true), DO(p.soc = k310P)},
      {kA2, kError, "only when vector cores drive it", DO(p.config = CFG_IBSHARE_NORM), DO(p.driver = Driver::kDirect)},
      {kA2, kError, "all of the shared operand", DO(p.config = CFG_IBSHARE_NORM, p.b.is_shared = true), DO(p.matmul.single_k = 8224)},
      {kA2, kError, "no enableMixDualMaster", DO(p.config.enableMixDualMaster = true), DO(p.soc = k310B)},
      {kA2, kError, "only if A and B have IBSHARE", DO(p.config.enableMixDualMaster = true), DO(p.type = isa::KernelType::kMix1To2)},
      {kA2, kWarning, "with enableMixDualMaster takes", DO(p.config.enableMixDualMaster = true), DO(p.a.space = Space::kL1)},
      {kA2, kError, "in all objects of a kernel", DO(p.earlier_config = &CFG_NORM), DO(p.earlier_config = &kShared)},
      {kA2, kWarning, "or in none", DO(p.earlier_config = &CFG_NORM), DO(p.a.is_shared = p.b.is_shared = true)},
      {kA2, kWarning, "needs End", DO(p.earlier_config = &CFG_NORM), DO(p.ends_earlier = false)},
  });
}

TEST(MatmulRules, Options) {
  expect_twins({
      {k950, kError, "no enableRelu", DO(p.config.enableRelu = true), DO(p.soc = kA2)},
      {kA2, kError, "no isPartialOutput", DO(p.config = CFG_MDL, p.config.isPartialOutput = true), DO(p.soc = k310P)},
      {kA2, kError, "isPartialOutput only", DO(p.config = CFG_MDL, p.config.isPartialOutput = true), DO(p.config.doMultiDataLoad = false)},
      {kA2, kError, "no isEnableChannelSplit", DO(p.config.isEnableChannelSplit = true), DO(p.soc = k310B)},
      {kA2, kWarning, "isEnableChannelSplit only", DO(p.config.isEnableChannelSplit = true, p.c.format = Layout::kNz), DO(p.c.type = kFloat16)},
      {kA2, kWarning, "no MatmulCallBackFunc", DO(p.store = [](uint64_t, const kernel::View&, const kernel::BlockOut&, kernel::CallbackData) {}), DO(p.soc = k310B)},
      {kA2, kWarning, "or iterateMode", DO(p.config.iterateMode = ITERATE_MODE_ALL), DO(p.soc = k310P)},
      {k310P, kWarning, "no enableL1CacheUB", DO(p.config.enableL1CacheUB = true), DO(p.soc = kA2)},
      {kA2, kWarning, "no enableDoubleCache", DO(p.config.enableDoubleCache = true), DO(p.soc = k950)},
      {kA2, kWarning, "Load only with the MDL", DO(p.config = CFG_MDL, p.config.enableKdimReorderLoad = true), DO(p.config.doMultiDataLoad = false)},
      {kA2, kError, "of 0, 1 or 2", DO(p.config = GetMDLConfig(false, false, 2)), DO(p.config.doMTE2Preload = 3)},
      {kA2, kWarning, "all of K in stepKa", DO(p.config = GetMDLConfig(false, false, 1), p.tiling.stepKa = 2, p.tiling.depthA1 = 4), DO(p.tiling.stepKa = 1)},
      {kA2, kWarning, "all of K in stepKb", DO(p.config = GetMDLConfig(false, false, 2), p.tiling.stepKb = 2, p.tiling.depthB1 = 4), DO(p.tiling.depthB1 = 2)},
      {kA2, kError, "at most 32 KiB", DO(p.config.isA2B2Shared = true, p.tiling.baseK = 1024), DO(p.tiling.baseN = 32)},
      {kA2, kWarning, "needs an iterateOrder", DO(p.outer_product()), DO(p.config.iterateOrder = IterateOrder::UNDEF)},
      {kA2, kError, "only for a C in GM", DO(p.outer_product()), DO(p.c.space = Space::kL1)},
      {kA2, kError, "OUTER_PRODUCT only when", DO(p.outer_product()), DO(p.driver = Driver::kClient)},
      {kA2, kError, "no OUTER_PRODUCT with the MDL", DO(p.config = CFG_MDL, p.outer_product()), DO(p.step = Product::kBlocks)},
      {kA2, kWarning, "all of K in baseK", DO(p.config = CFG_MDL, p.outer_product(), p.tiling.baseK = 64), DO(p.tiling.baseK = 32)},
      {kA2, kWarning, "a stepN above 1", DO(p.outer_product(), p.tiling.stepN = 2), DO(p.tiling.stepN = 1)},
  });
}

TEST(MatmulRules, Calls) {
  expect_twins({
      {kA2, kError, "the position CO1", DO(p.step = Product::kBlocks, p.into = p.c.space = Space::kL0C), DO(p.c.space = Space::kGlobal)},
      {kA2, kError, "no enPartialSum", DO(p.step = Product::kBlocks, p.accumulates = true, p.tiling.baseM = p.tiling.baseN = 32), DO(p.soc = k310B)},
      {kA2, kWarning, "cannot be asynchronous", DO(p.step = Product::kBlocks, p.output.waits = false), DO(p.soc = k310P)},
      {k310P, kWarning, "cannot be asynchronous", DO(p.output.waits = false), DO(p.soc = k310B)},
      {kA2, kWarning, "no enSequentialWrite", DO(p.output.is_sequential = true), DO(p.soc = k310B)},
      {kA2, kError, "to UB at once", DO(p.step = Product::kBlocks, p.copy = Space::kUnified), DO(p.soc = k310B)},
      {k310P, kError, "enAtomic only", DO(p.output.atomic = 1), DO(p.c.space = Space::kUnified)},
      {kA2, kWarning, "writes only to GM", DO(p.c.space = Space::kUnified), DO(p.soc = k310P)},
      {k950, kError, "use ND_ALIGN", DO(p.c.space = Space::kUnified), DO(p.matmul.single_n = 20)},
      {k310B, kError, "ND to UB only", DO(p.c.space = Space::kUnified), DO(p.matmul.single_n = 20)},
      {kA2, kWarning, "fakeMsg only", DO(p.is_fake = true, p.b.is_shared = true), DO(p.b.is_shared = false)},
      {kA2, kError, "does not exist with", DO(p.config.enableMixDualMaster = true), DO(p.step = Product::kBlocks)},
      {kA2, kWarning, "must be IterateAll", DO(p.a.is_shared = p.b.is_shared = true), DO(p.step = Product::kBlocks)},
  });
}

TEST(MatmulRules, Batches) {
  expect_twins({
      {kA2, kWarning, "does not exist", DO(p.batches()), DO(p.soc = k310B)},
      {k310P, kWarning, "does not exist", DO(p.batches()), DO(p.step = Product::kRounds)},
      {kA2, kError, "only the Norm", DO(p.batches()), DO(p.config = CFG_MDL)},
      {kA2, kWarning, "use IterateNBatch", DO(p.batches()), DO(p.config.isNBatch = true)},
      {kA2, kError, "no int4", DO(p.batches()), DO(p.factors(kInt4))},
      {kA2, kWarning, "takes no scales", DO(p.batches()), DO(p.scaled(kInt8))},
      {kA2, kWarning, "SetBatchNum is only", DO(p.batches()), DO(p.matmul.batch_a = 2)},
      {kA2, kWarning, "one LayoutMode", DO(p.batches()), DO(p.b.layout = BatchLayout::kBngs1s2)},
      {kA2, kError, "has only LayoutMode::NORMAL", DO(p.batches(BatchLayout::kBngs1s2)), DO(p.soc = k310P)},
      {kA2, kError, "Call takes no A or B from TSCM", DO(p.batches(), p.a.space = Space::kL1), DO(p.soc = k310P)},
      {kA2, kError, "no A or B from UB", DO(p.batches(), p.a.space = Space::kUnified), DO(p.soc = k950)},
      {k950, kError, "TSCM only with", DO(p.batches(), p.a.space = Space::kL1), DO(p.batches(BatchLayout::kBngs1s2))},
      {kA2, kError, "in GM only as ND", DO(p.batches(BatchLayout::kSbngd)), DO(p.b.format = Layout::kNz)},
      {kA2, kWarning, "ALayoutInfoG / batchA", DO(p.batches(BatchLayout::kBngs1s2)), DO(p.batch_a = 1)},
      {kA2, kWarning, "to divide N * G", DO(p.batches(BatchLayout::kBsngd), p.tiling.ALayoutInfoN = p.tiling.BLayoutInfoN = 2), DO(p.tiling.ALayoutInfoN = 3)},
      {kA2, kWarning, "no enSequentialWrite", DO(p.batches()), DO(p.output.is_sequential = true)},
      {kA2, kError, "UB asynchronously", DO(p.batches(), p.c.space = Space::kUnified), DO(p.output.waits = false)},
      {kA2, kError, "use ND_ALIGN", DO(p.batches(), p.c.space = Space::kUnified), DO(p.matmul.single_n = 20)},
      {kA2, kWarning, "UB only with", DO(p.batches(), p.c.space = Space::kUnified), DO(p.soc = k950)},
      {kA2, kError, "Call needs a bias for each", DO(p.batches(), p.bias.space = Space::kGlobal, p.config.isBiasBatch = false), DO(p.soc = k310P)},
      {kA2, kError, "SINGLE_LARGE_THAN_L1 needs", DO(p.batches(), p.bias.space = Space::kGlobal, p.config.isBiasBatch = false), DO(p.config.batchMode = BatchMode::SINGLE_LARGE_THAN_L1)},
      {kA2, kError, "with BATCH_LARGE_THAN_L1", DO(p.batches(), p.config.batchMode = BatchMode::BATCH_LARGE_THAN_L1), DO(p.matmul.single_k = 8192)},
  });
}
// clang-format on

#undef DO

}  // namespace
}  // namespace belay::test
