// The Matmul object's features, as a kernel uses them.
#include <bit>

#include "lib/conv_backprop/conv3d_bp_input_api.h"
#include "lib/matmul_intf.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

template <typename T, TPosition Position = TPosition::GM, bool Transposes = false, LayoutMode Layout = LayoutMode::NONE,
          CubeFormat Format = CubeFormat::ND>
using Nd = MatmulType<Position, Format, T, Transposes, Layout>;

template <typename C = Nd<float>, const auto& Config = CFG_NORM, typename A = Nd<half>>
using HalfMatmul = Matmul<A, Nd<half>, C, Nd<float>, Config>;

// Base blocks of 16 x 32 x 16.
TCubeTiling tiling_for(int m, int n, int k) {
  TCubeTiling tiling;
  tiling.M = tiling.singleCoreM = m;
  tiling.N = tiling.singleCoreN = n;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = k;
  tiling.baseM = tiling.baseK = 16;
  tiling.baseN = 32;
  tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = tiling.dbL0C = tiling.isBias = 1;
  tiling.depthA1 = tiling.depthB1 = tiling.dbL0A = tiling.dbL0B = 2;
  return tiling;
}

// One cube core and one vector core, and `batches` pairs of matrices.
template <typename T = half>
struct Mixed {
  Mixed(int rows, int columns, int depth, int count = 1, const char* soc = "Ascend910B1")
      : m(rows), n(columns), k(depth), batches(count), device(soc) {
    device.launch.type = isa::KernelType::kMix1To1;
  }

  float sum(int row, int column, int batch = 0, int b_batch = 0) const {
    float total = 0;
    for (int i = 0; i < k; ++i)
      total += static_cast<float>(a_values[(batch * m + row) * k + i]) *
               static_cast<float>(b_values[(b_batch * k + i) * n + column]);
    return total;
  }
  std::vector<float> expected(float factor = 1) const {
    std::vector<float> sums(m * n);
    for (int i = 0; i < m * n; ++i) sums[i] = factor * sum(i / n, i % n);
    return sums;
  }

  // Both sides run the same source.
  template <typename Object, typename Body>
  Rules run(Body body) {
    device.cube_kernel = [&] {
      TPipe pipe;
      Object mm;
      REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
      mm.SetTensorA(a);
      mm.SetTensorB(b);
      body(mm, pipe);
      mm.End();
    };
    return device.run(device.cube_kernel);
  }
  std::string first_finding() const { return device.findings.empty() ? "" : to_string(device.findings[0]); }

  int m, n, k, batches;
  Device device;
  TCubeTiling tiling = tiling_for(m, n, k);
  std::vector<T> a_values = small_integers<T>(batches * m * k, 1, 3);
  std::vector<T> b_values = small_integers<T>(batches * k * n, 2, 3);
  GlobalTensor<T> a = device.global(a_values);
  GlobalTensor<T> b = device.global(b_values);
};

TEST(CubeMatmul, IterateGivesBlocksInTheTilingsOrder) {
  for (const int order : {0, 1}) {
    for (const bool waits : {true, false}) {
      Mixed mixed(24, 40, 20);
      mixed.tiling.iterateOrder = order;
      const auto workspace = mixed.device.global(std::vector<float>(24 * 40), isa::Role::kAllocation);
      std::vector<std::vector<float>> blocks;
      const auto body = [&](auto& mm, TPipe& pipe) {
        TBuf<TPosition::VECIN> buffer;
        pipe.InitBuffer(buffer, 16 * 32 * sizeof(float));
        mm.SetWorkspace(workspace);
        while (waits ? mm.Iterate() : mm.template Iterate<false>()) {
          mm.GetTensorC(buffer.Get<float>(), 0, true);
          blocks.push_back(values_of(buffer.Get<float>()));
        }
      };
      EXPECT_EQ((mixed.run<HalfMatmul<Nd<float, TPosition::VECIN>>>(body)), Rules{}) << mixed.first_finding();
      ASSERT_EQ(blocks.size(), 4);
      EXPECT_EQ(blocks[order == 0 ? 1 : 2][32 + 5], mixed.sum(17, 5));
      // A narrower block's rows are as long as it is wide.
      EXPECT_EQ(blocks[order == 0 ? 2 : 1][8 + 3], mixed.sum(1, 35));
      EXPECT_EQ(blocks[3][7 * 8 + 7], mixed.sum(23, 39));
    }
  }
}

TEST(CubeMatmul, AddsAtomicallyAndInL0c) {
  Mixed mixed(16, 32, 40);
  const auto c = mixed.device.output<float>(16 * 32);
  EXPECT_EQ(mixed.run<HalfMatmul<>>([&](auto& mm, TPipe&) {
    mm.Iterate();
    mm.SetTensorA(mixed.a);
    mm.Iterate(true);
    mm.GetTensorC(c);
    mm.template IterateAll<false>(c, 1, false, true);
    mm.WaitIterateAll();
  }),
            Rules{})
      << mixed.first_finding();
  EXPECT_EQ(values_of(c), mixed.expected(3));
}

TEST(CubeMatmul, OnlyWaitIterateAllWaitsForAnAsynchronousProduct) {
  enum class Wait : uint8_t { kOwnCall, kFlag, kBarrier, kSyncAll };
  for (const Wait wait : {Wait::kOwnCall, Wait::kFlag, Wait::kBarrier, Wait::kSyncAll}) {
    for (const bool overwrites_a : {false, true}) {
      Mixed mixed(16, 32, 16);
      mixed.a = mixed.device.global(mixed.a_values, isa::Role::kOutput);
      const auto c = mixed.device.output<float>(16 * 32);
      const Rules rules = mixed.run<HalfMatmul<>>([&](auto& mm, TPipe&) {
        const LocalTensor<half> local(TPosition::VECCALC, 0, 16);
        Duplicate(local, half(9), 16);
        PipeBarrier<PIPE_ALL>();
        mm.template IterateAll<false>(c, 0, false, true);
        if (wait == Wait::kOwnCall) mm.WaitIterateAll();
        if (wait == Wait::kFlag) SetFlag<HardEvent::FIX_MTE2>(0), WaitFlag<HardEvent::FIX_MTE2>(0);
        if (wait == Wait::kFlag) SetFlag<HardEvent::MTE2_MTE3>(0), WaitFlag<HardEvent::MTE2_MTE3>(0);
        if (wait == Wait::kBarrier) PipeBarrier<PIPE_ALL>();
        if (wait == Wait::kSyncAll) SyncAll();
        overwrites_a ? DataCopy(mixed.a, local, 16) : DataCopy(local.ReinterpretCast<float>(), c, 8);
      });
      EXPECT_EQ(rules, wait == Wait::kOwnCall ? Rules{} : Rules{"pipe-race"}) << mixed.first_finding();
      for (const Finding& finding : mixed.device.findings) EXPECT_THAT(finding.hint, HasSubstr("call WaitIterateAll"));
    }
  }
}

TEST(CubeMatmul, TakesAFromUbAndFromTscm) {
  Mixed mixed(32, 32, 48);
  const auto from_ub = mixed.device.output<float>(32 * 32);
  EXPECT_EQ((mixed.run<HalfMatmul<Nd<float>, CFG_MDL, Nd<half, TPosition::VECOUT>>>([&](auto& mm, TPipe& pipe) {
              TBuf<TPosition::VECOUT> buffer;
              pipe.InitBuffer(buffer, 32 * 48 * sizeof(half));
              DataCopy(buffer.Get<half>(), mixed.a, 32 * 48);
              mm.SetTensorA(buffer.Get<half>());
              mm.IterateAll(from_ub);
            })),
            Rules{})
      << mixed.first_finding();
  EXPECT_EQ(values_of(from_ub), mixed.expected());

  Mixed other(32, 32, 48);
  const auto from_l1 = other.device.output<float>(32 * 32);
  EXPECT_EQ((other.run<HalfMatmul<Nd<float>, CFG_NORM, MatmulType<TPosition::TSCM, CubeFormat::NZ, half>>>(
                [&](auto& mm, TPipe& pipe) {
                  TSCM<TPosition::GM, 1> queue;
                  pipe.InitBuffer(queue, 1, 32 * 48 * sizeof(half));
                  const auto in_l1 = queue.AllocTensor<half>();
                  DataCopy(in_l1, other.a, Nd2NzParams(1, 32, 48, 0, 48, 32, 1, 0));
                  queue.EnQue(in_l1);
                  mm.SetTensorA(queue.DeQue<half>());
                  mm.IterateAll(from_l1);
                  queue.FreeTensor(in_l1);
                })),
            Rules{})
      << other.first_finding();
  EXPECT_EQ(values_of(from_l1), other.expected());
}

TEST(CubeMatmul, DequantisesByColumnAfterTheBias) {
  Mixed<int8_t> mixed(20, 40, 70);
  mixed.tiling.baseK = 32;
  std::vector<uint64_t> scales(40);
  for (int i = 0; i < 40; ++i) scales[i] = std::bit_cast<uint32_t>(i % 3 == 0 ? 0.5F : 2.0F);
  const auto scale_vector = mixed.device.global(scales);
  const auto bias = mixed.device.global(counting<int32_t>(40));
  const auto c = mixed.device.output<half>(20 * 40);
  using Object = Matmul<Nd<int8_t>, Nd<int8_t>, Nd<half>, Nd<int32_t>>;
  EXPECT_EQ(mixed.run<Object>([&](auto& mm, TPipe&) {
    mm.SetBias(bias);
    mm.SetQuantVector(scale_vector);
    mm.IterateAll(c);
  }),
            Rules{})
      << mixed.first_finding();
  for (int i = 0; i < 800; ++i)
    ASSERT_EQ(floats_of(c)[i], (mixed.sum(i / 40, i % 40) + i % 40) * (i % 40 % 3 == 0 ? 0.5 : 2)) << i;
  EXPECT_EQ(mixed.run<Object>([&](auto& mm, TPipe&) { mm.IterateAll(c); }), Rules{"param-range"});
}

TEST(CubeMatmul, BroadcastsABatchAndInterleavesItsResults) {
  Mixed mixed(20, 24, 16, 4);
  mixed.tiling.CLayoutInfoB = mixed.tiling.CLayoutInfoN = 1;
  mixed.tiling.CLayoutInfoG = 4;
  mixed.tiling.CLayoutInfoS1 = 20;
  mixed.tiling.CLayoutInfoS2 = 24;
  const auto bias = mixed.device.global(counting<float>(4 * 24));
  const auto c = mixed.device.output<float>(4 * 20 * 24);
  using Packed = Nd<half, TPosition::GM, false, LayoutMode::NORMAL>;
  EXPECT_EQ((mixed.run<Matmul<Packed, Packed, Nd<float, TPosition::GM, false, LayoutMode::BSNGD>, Nd<float>>>(
                [&](auto& mm, TPipe&) {
                  mm.SetBias(bias);
                  mm.IterateBatch(c, 4, 2, false);
                })),
            Rules{})
      << mixed.first_finding();
  for (int i = 0; i < 4 * 20 * 24; ++i)
    ASSERT_EQ(values_of(c)[i], mixed.sum(i / 96, i % 24, i / 24 % 4, i / 48 % 2) + i % 96) << i;
}

constexpr auto kConstantTiling = GetMatmulApiTiling<Nd<half>, Nd<half>, Nd<float>>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{40, 48, 64, 32, 32, 16}));

TEST(CubeMatmul, ConstantsTakeThePlaceOfTheTiling) {
  Mixed mixed(40, 48, 64);
  mixed.tiling = {};
  const auto c = mixed.device.output<float>(40 * 48);
  EXPECT_EQ((mixed.run<HalfMatmul<Nd<float>, kConstantTiling>>([&](auto& mm, TPipe&) { mm.IterateAll(c); })), Rules{});
  EXPECT_EQ(values_of(c), mixed.expected());
  EXPECT_EQ(mixed.run<HalfMatmul<>>([&](auto& mm, TPipe&) { mm.IterateAll(c); }), Rules{"cube-tiling-invalid"});
  EXPECT_THAT(mixed.first_finding(), HasSubstr("GetTiling"));
}

std::vector<uint64_t> l1_addresses;

void note_address(const LocalTensor<int8_t>& l1, const void* global, int row, int column, int rows, int depth,
                  uint64_t pitch, uint64_t /*data*/) {
  l1_addresses.push_back(l1.view().address);
  GlobalTensor<half> source;
  source.SetGlobalBuffer(static_cast<half*>(const_cast<void*>(global)) + (row * pitch + column) * 16);
  DataCopy(l1.ReinterpretCast<half>(), source, Nd2NzParams(1, rows, depth, 0, pitch, 16, 1, 0));
}

constexpr MatmulConfig kSeparateBanks = [] {
  MatmulConfig config = CFG_MDL;
  config.enableL1BankConflictOptimise = true;
  return config;
}();

template <const auto& Config>
std::string with_banks(const char* soc, int step_kb) {
  Mixed mixed(16, 32, 32, 1, soc);
  mixed.tiling.stepKb = mixed.tiling.depthB1 = step_kb;
  const auto c = mixed.device.template output<float>(16 * 32);
  l1_addresses.clear();
  const Rules rules = mixed.template run<
      Matmul<Nd<half>, Nd<half>, Nd<float>, Nd<float>, Config, MatmulCallBackFunc<nullptr, note_address>>>(
      [&](auto& mm, TPipe&) {
        mm.SetUserDefInfo(32);
        mm.IterateAll(c);
      });
  EXPECT_TRUE(!rules.empty() || values_of(c) == mixed.expected());
  return mixed.first_finding();
}

TEST(CubeMatmul, SeparateBanksPutTheSecondBufferInTheOtherHalfOfL1) {
  EXPECT_EQ(with_banks<CFG_MDL>("Ascend950PR_9599", 1), "");
  EXPECT_THAT(l1_addresses, testing::ElementsAre(0, 512));
  EXPECT_EQ(with_banks<kSeparateBanks>("Ascend950PR_9599", 1), "");
  EXPECT_THAT(l1_addresses, testing::ElementsAre(0, 256 * 1024));

  EXPECT_EQ(with_banks<CFG_MDL>("Ascend950PR_9599", 300), "");
  EXPECT_THAT(with_banks<kSeparateBanks>("Ascend950PR_9599", 300), HasSubstr("each half of L1"));
  EXPECT_THAT(with_banks<kSeparateBanks>("Ascend910B1", 1), HasSubstr("only the 950 has it"));
}

TEST(CubeMatmul, TwoObjectsKeepTheirResultsApart) {
  Mixed mixed(16, 32, 16, 2);
  const auto c = mixed.device.template output<float>(2 * 16 * 32);
  mixed.device.cube_kernel = [&] {
    TPipe pipe;
    HalfMatmul<> products[2];
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), products[0], &mixed.tiling, products[1], &mixed.tiling);
    for (int i = 0; i < 2; ++i) {
      products[i].SetTensorA(mixed.a[i * 256]);
      products[i].SetTensorB(mixed.b);
      products[i].Iterate();
    }
    for (int i = 0; i < 2; ++i) products[i].GetTensorC(c[i * 512]);
  };
  // The page asks for End in between.
  EXPECT_EQ(mixed.device.run(mixed.device.cube_kernel), Rules{"library-contract?"}) << mixed.first_finding();
  for (int i = 0; i < 1024; ++i) ASSERT_EQ(values_of(c)[i], mixed.sum(i / 32 % 16, i % 32, i / 512)) << i;
}

constexpr MatmulConfig kDualMaster = GetNormalConfig(false, false, false, BatchMode::NONE, true, IterateOrder::UNDEF,
                                                     ScheduleType::INNER_PRODUCT, true, true);

TEST(CubeMatmul, APairOfVectorCoresSharesOneProduct) {
  using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
  const auto expect_once = [](auto* object) {
    Mixed mixed(16, 32, 16);
    mixed.device.launch.type = isa::KernelType::kMix1To2;
    const auto c = mixed.device.global(std::vector<float>(512), isa::Role::kAllocation);
    std::vector<float> seen;
    EXPECT_EQ(mixed.template run<std::remove_pointer_t<decltype(object)>>([&](auto& mm, TPipe&) {
      mm.IterateAll(c, 1);
      if (GetSubBlockIdx() == 1) seen.push_back(c.GetValue(511));
    }),
              Rules{})
        << mixed.first_finding();
    EXPECT_EQ(values_of(c), mixed.expected());
    EXPECT_THAT(seen, testing::ElementsAre(mixed.sum(15, 31)));
  };
  expect_once(static_cast<Matmul<Shared, Shared, Nd<float>>*>(nullptr));
  expect_once(static_cast<Matmul<Shared, Shared, Nd<float>, Nd<float>, kDualMaster>*>(nullptr));
}

TEST(CubeMatmul, AFetchAfterAShapeOfZeroGetsTheTilingsBlock) {
  Mixed mixed(16, 32, 16);
  const auto c = mixed.device.output<float>(512);
  mixed.run<HalfMatmul<>>([&](auto& mm, TPipe&) {
    mm.SetSingleShape(0, 0, 16);
    EXPECT_FALSE(mm.Iterate());
    mm.GetTensorC(c);
  });
  EXPECT_THAT(mixed.first_finding(), HasSubstr("[beyond-cann]"));
  EXPECT_EQ(values_of(c), mixed.expected());
}

TEST(CubeMatmul, NamesMisuse) {
  Mixed mixed(16, 32, 16);
  const auto c = mixed.device.output<float>(512);
  const auto bias = mixed.device.global(counting<float>(32));
  const auto finding = [&](const std::function<void(HalfMatmul<>&)>& body) {
    mixed.run<HalfMatmul<>>([&](auto& mm, TPipe&) { body(mm); });
    return mixed.first_finding();
  };
  const auto with_bias = [&](auto& mm) {
    mm.SetBias(bias);
    mm.IterateAll(c);
  };
  EXPECT_EQ(finding(with_bias), "");
  EXPECT_THAT(finding([&](auto& mm) { mm.GetTensorC(c); }), HasSubstr("before an Iterate"));
  EXPECT_THAT(finding([&](auto& mm) {
                mm.SetSingleShape(16, 32, 0);
                mm.Iterate();
                mm.GetTensorC(c);
              }),
              HasSubstr("singleCoreK are 16, 32 and 0"));
  EXPECT_THAT(finding([&](auto& mm) { mm.IterateAll(c[64]); }), HasSubstr("[gm-out-of-bounds]"));
  EXPECT_THAT(finding([&](auto& mm) {
                mm.SetTail(-16);
                mm.IterateAll(c);
              }),
              HasSubstr("singleCoreM was set to -16"));
  mixed.tiling.isBias = 0;
  EXPECT_THAT(finding(with_bias), HasSubstr("isBias 0"));
  mixed.device.global(std::vector<uint8_t>(1024), isa::Role::kWorkspace);
  EXPECT_THAT(finding(with_bias), HasSubstr("[workspace-out-of-bounds]"));
  mixed.device.launch.type = isa::KernelType::kVectorOnly;
  finding(with_bias);
  EXPECT_THAT(mixed.device.findings.back().message, HasSubstr("launches none"));
}

template <auto Field, auto Value>
constexpr MatmulConfig kNormWith = [] {
  MatmulConfig config = CFG_NORM;
  config.*Field = Value;
  return config;
}();

// What is said of `body`, which also gets the output.
template <const auto& Config = CFG_NORM>
std::string said_of(auto body) {
  Mixed<> mixed(16, 32, 16);
  const auto c = mixed.device.output<float>(16 * 32);
  mixed.run<HalfMatmul<Nd<float>, Config>>([&](auto& mm, TPipe&) { body(mm, c); });
  return mixed.first_finding();
}

template <auto Field, auto Value = false>
void expect_needed(const std::string& parameter, auto body) {
  EXPECT_EQ(said_of(body), "") << parameter;
  EXPECT_THAT((said_of<kNormWith<Field, Value>>(body)), HasSubstr(parameter));
}

TEST(CubeMatmul, CallsThatTheConfigLeavesOutAreReported) {
  using Config = MatmulConfig;
  const auto by_blocks = [](auto& mm, auto c) {
    while (mm.Iterate()) mm.GetTensorC(c);
  };
  const auto at_once = [](auto& mm, auto c) { mm.IterateAll(c); };
  expect_needed<&Config::enableEnd>("enableEnd", at_once);
  expect_needed<&Config::enableGetTensorC>("enableGetTensorC", by_blocks);
  expect_needed<&Config::enableSetOrgShape>("enableSetOrgShape", [](auto& mm, auto) { mm.SetOrgShape(16, 32, 16); });
  expect_needed<&Config::enableSetTail>("enableSetTail", [](auto& mm, auto) { mm.SetTail(8); });
  expect_needed<&Config::enableQuantVector>("enableQuantVector", [](auto& mm, auto) { mm.SetQuantScalar(1); });
  expect_needed<&Config::enableSetDefineData>("enableSetDefineData", [](auto& mm, auto) { mm.SetSelfDefineData(1); });
  expect_needed<&Config::iterateMode, ITERATE_MODE_ALL>("iterateMode", by_blocks);
  expect_needed<&Config::iterateMode, ITERATE_MODE_NORMAL>("iterateMode", at_once);
  expect_needed<&Config::isCO1Shared, true>("isCO1Shared", at_once);
  expect_needed<&Config::bmmOutMode, BatchOutMode::MULTI_BATCH>("bmmOutMode", at_once);
  EXPECT_THAT(said_of([](auto& mm, auto) { mm.IterateNBatch(1, 1, 1, false); }), HasSubstr("isNBatch"));
  EXPECT_THAT(said_of([](auto& mm, auto c) {
                mm.template IterateAll<false>(c);
                mm.WaitIterateAll();
              }),
              HasSubstr("by setting waitIterateAll"));
  EXPECT_THAT(said_of([](auto& mm, auto) { mm.WaitIterateBatch(); }), HasSubstr("by setting waitIterateBatch"));
}

TEST(CubeMatmul, ReservedArgumentsAreRefusedByName) {
  EXPECT_THAT(said_of([](auto& mm, auto c) { mm.IterateBatch(c, 1, 1, false, 0, 0, 8); }), HasSubstr("matrixStrideC"));
  EXPECT_THAT(said_of([](auto& mm, auto) { mm.IterateNBatch(1, 1, 1, false, 0, 0, 8); }), HasSubstr("matrixStrideC"));
  EXPECT_THAT(said_of([](auto& mm, auto) { mm.GetBatchTensorC(1, 1, true); }), HasSubstr("enSequentialWrite"));
  EXPECT_THAT(said_of([](auto& mm, auto) { mm.GetTensorC(1); }), HasSubstr("enAtomic"));

  using Half = ConvBackpropApi::ConvType<TPosition::GM, ConvCommonApi::ConvFormat::NDC1HWC0, half>;
  ConvBackpropApi::Conv3DBackpropInput<Half, Half, Half, Half> conv;
  EXPECT_THAT(said_of([&](auto&, auto) { conv.Iterate(true); }), HasSubstr("enPartialSum"));
  EXPECT_THAT(said_of([&](auto&, auto) { conv.GetTensorC({}, 1); }), HasSubstr("enAtomic"));
  EXPECT_THAT(said_of([&](auto&, auto) { conv.GetTensorC({}, 0, true); }), HasSubstr("enSequentialWrite"));
}

TEST(CubeMatmul, TheWholeShapeComesBeforeTheOperandsOfEachProduct) {
  const auto reshape = [](auto& mm, auto c) {
    mm.SetOrgShape(16, 32, 16);
    mm.IterateAll(c);
  };
  EXPECT_THAT(said_of(reshape), HasSubstr("warning: Matmul takes SetOrgShape"));
  EXPECT_EQ(said_of([&](auto& mm, auto c) {
              mm.IterateAll(c);
              reshape(mm, c);
            }),
            "");
}

TEST(CubeMatmul, ATemplatesConstantsReplaceTheTilings) {
  static constexpr MatmulConfig kNarrow = GetBasicConfig(16, 16, 16);
  int blocks = 0;
  EXPECT_THAT(said_of<kNarrow>([&](auto& mm, auto c) {
                for (; mm.Iterate(); ++blocks) mm.GetTensorC(c);
              }),
              HasSubstr("warning: Matmul takes baseM, baseN and baseK from its template"));
  EXPECT_EQ(blocks, 2);

  MatmulConfig special{.doSpecialBasicBlock = true, .singleCoreM = 48, .stepN = 2};
  TCubeTiling tiling = tiling_for(16, 32, 16);
  special.iterateOrder = IterateOrder::ORDER_N;
  kernel::apply_constants(tiling, special);
  EXPECT_EQ(std::tie(tiling.singleCoreM, tiling.singleCoreN, tiling.stepN, tiling.iterateOrder),
            std::tuple(48, 32, 2, 0));
  special.scheduleType = ScheduleType::OUTER_PRODUCT;
  kernel::apply_constants(tiling, special);
  EXPECT_EQ(tiling.iterateOrder, 1);
}

}  // namespace
}  // namespace belay::test
