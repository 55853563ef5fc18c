// What the timing reader makes of pipes, waits and banks, against sums worked out by hand.
#include "lib/matmul_intf.h"
#include "support/timed.h"

namespace belay::test {
namespace {

using namespace AscendC;
using isa::Pipe;

constexpr double kExact = 1e-6;

double running_us(const timing::Profile& profile) { return profile.total_us - profile.launch_us; }

TEST(Timing, PipesOverlapUnlessAFlagOrdersThem) {
  const auto time = [](bool waits) {
    TimedDevice device;
    const auto x = device.global(std::vector<float>(8192));
    return device.profile([&] {
      DataCopy(ub_at(0, 8192), x, 8192);
      if (waits) SetFlag<HardEvent::MTE2_V>(0);
      if (waits) WaitFlag<HardEvent::MTE2_V>(0);
      Duplicate(ub_at(65536, 16000), 1.0F, 16000);
    });
  };
  const timing::Profile apart = time(false);
  ASSERT_GT(busy_us(apart, Pipe::kMte2), busy_us(apart, Pipe::kVector));
  EXPECT_NEAR(time(true).total_us - apart.total_us, busy_us(apart, Pipe::kVector), kExact);
}

TEST(Timing, AFullQueueHoldsUpTheOtherPipes) {
  const auto total_us = [](int pieces) {
    TimedDevice device;
    const auto x = device.global(std::vector<float>(16384));
    return device
        .profile([&] {
          for (int i = 0; i < pieces; ++i) Duplicate(ub_at(0, 16384), 1.0F, 16384);
          for (int i = 0; i < 30; ++i) DataCopy(ub_at(65536, 16384), x, 16384), PipeBarrier<PIPE_MTE2>();
        })
        .total_us;
  };
  EXPECT_NEAR(total_us(30), total_us(1), 0.3) << "the loads start at once";
  EXPECT_GT(total_us(100), total_us(1) + 5);
}

TEST(Timing, AVectorInstructionTakesItsStartAndItsRepeats) {
  TimedDevice device;
  const auto cycles_of = [&](const std::function<void()>& instruction) {
    const auto filled = [&] { Duplicate(ub_at(0, 16384), 1.0F, 16384); };
    const double both_us = busy_us(device.profile([&] { filled(), instruction(); }), Pipe::kVector);
    return ((both_us - busy_us(device.profile(filled), Pipe::kVector)) / device.us_of(1) -
            device.rates().vector_start_cycles) /
           device.rates().vector_repeat_cycles;
  };
  EXPECT_NEAR(cycles_of([] { Abs(ub_at(65536, 4096), ub_at(0, 4096), 4096); }), 64, kExact);
  EXPECT_NEAR(cycles_of([] { Exp(ub_at(65536, 4096), ub_at(0, 4096), 4096); }), 128, kExact);
  EXPECT_NEAR(cycles_of([] { Exp(ub_at<half>(65536, 4096), ub_at<half>(0, 4096), 4096); }), 128, kExact);
  // A repeat costs the same however few of its lanes are active.
  EXPECT_NEAR(cycles_of([] { Abs(ub_at(65536, 4096), ub_at(0, 4096), uint64_t{1}, 64, {1, 1, 8, 8}); }), 64, kExact);
}

TEST(Timing, UbConflictsFollowTheBanks) {
  const auto conflict_cycles = [](uint32_t src1, uint32_t dst, uint8_t src0_block_stride = 1,
                                  const char* soc = "Ascend910B1") {
    TimedDevice device(soc);
    const timing::Profile profile = device.profile([&] {
      Duplicate(ub_at(0, 32768), 1.0F, 32768);
      Add(ub_at(dst, 512), ub_at(0, 16384), ub_at(src1, 512), uint64_t{64}, 8, {1, src0_block_stride, 1, 8, 8, 8});
    });
    return profile.bank_conflict_us / device.us_of(1);
  };
  EXPECT_EQ(conflict_cycles(0x10100, 0x20000), 0);
  EXPECT_NEAR(conflict_cycles(0x10000, 0x20000), 8, kExact);       // the sources share groups
  EXPECT_EQ(conflict_cycles(0x10100, 0x4000), 0);                  // the write is put off by a repeat
  EXPECT_NEAR(conflict_cycles(0x10100, 0x4020), 7, kExact);        // seven banks of eight are both read and written
  EXPECT_NEAR(conflict_cycles(0x10100, 0x20000, 16), 56, kExact);  // all of a repeat's blocks lie in one group
  EXPECT_EQ(conflict_cycles(0x10000, 0x20000, 1, "Ascend950PR_9589"), 0);
}

TEST(Timing, AScalarReadWaitsForThePipeThatWritesItsBuffer) {
  const auto time = [](uint32_t address) {
    TimedDevice device;
    const auto x = device.global(std::vector<float>(8192));
    return device.profile([&] {
      ub_at(65536, 8).SetValue(0, 1.0F);
      DataCopy(ub_at(0, 8192), x, 8192);
      for (int i = 0; i < 1000; ++i) ub_at(address, 8).GetValue(0);
    });
  };
  const timing::Profile elsewhere = time(65536);
  EXPECT_EQ(elsewhere.bottleneck, "scalar");
  EXPECT_EQ(elsewhere.lines[0].executions, 1000);
  EXPECT_NEAR(time(0).total_us - elsewhere.total_us, busy_us(elsewhere, Pipe::kMte2), kExact);
}

TEST(Timing, ScalarReadsOfGlobalMemoryAreQuickWithinALine) {
  const auto time = [](size_t stride) {
    TimedDevice device;
    const auto x = device.global(std::vector<float>(1 << 16));
    return running_us(device.profile([&] {
      for (size_t i = 0; i < 1024; ++i) x.GetValue(i * stride);
    }));
  };
  EXPECT_GT(time(16), 4 * time(1));
}

void work_for(uint64_t instructions) {
  for (uint64_t i = 0; i < instructions; ++i) Duplicate(ub_at(0, 16000), 1.0F, 16000);
}

TEST(Timing, SyncAllHoldsEveryCoreForTheSlowest) {
  const auto time = [](bool meets) {
    TimedDevice device;
    device.launch.block_dim = 2;
    return device.profile([&] {
      work_for(GetBlockIdx() == 0 ? 100 : 0);
      if (meets) SyncAll();
      work_for(GetBlockIdx() == 1 ? 100 : 0);
    });
  };
  const timing::Profile apart = time(false);
  EXPECT_NEAR(apart.balance, 1, kExact);
  EXPECT_NEAR(time(true).total_us - apart.total_us, busy_us(apart, Pipe::kVector), 0.5);
}

TEST(Timing, ACrossCoreFlagPassesOnOnePipesTime) {
  TimedDevice device;
  device.launch.type = isa::KernelType::kMix1To2;
  device.cube_kernel = [] { CrossCoreWaitFlag(3); };
  const timing::Profile profile = device.profile([] {
    work_for(GetSubBlockIdx() == 1 ? 100 : 1);
    CrossCoreSetFlag<2, PIPE_V>(3);
  });
  EXPECT_EQ(profile.cores[2].name, "vector core 1");
  EXPECT_NEAR(profile.cores[0].end_us - profile.cores[2].end_us, device.us_of(device.rates().cross_core_cycles), 0.01);
  EXPECT_LT(profile.cores[1].end_us, profile.cores[2].end_us - 10);
}

TEST(Timing, BlocksBeyondTheCoresRunAfterOthers) {
  const auto time = [](uint32_t blocks) {
    TimedDevice device;
    device.launch.block_dim = blocks;
    return device.profile([] { work_for(100); });
  };
  const timing::Profile full = time(48);
  const timing::Profile over = time(49);
  EXPECT_EQ(over.cores.size(), 48);
  EXPECT_NEAR(over.total_us - full.total_us, busy_us(full, Pipe::kVector), 0.05);
  EXPECT_LT(over.balance, 0.55);
  EXPECT_LT(time(1).launch_us, full.launch_us);
}

TEST(Timing, TwoVectorCoresShareTheirCubeCore) {
  const auto time = [](int64_t clients) {
    TimedDevice device;
    device.launch.type = isa::KernelType::kMix1To2;
    const auto a = device.global(std::vector<half>(size_t{128} * 1024));
    const auto c = device.output<float>(size_t{2} * 128 * 128);
    TCubeTiling t;
    t.M = t.N = t.singleCoreM = t.singleCoreN = t.baseM = t.baseN = t.baseK = 128;
    t.Ka = t.Kb = t.singleCoreK = 1024;
    t.stepM = t.stepN = t.stepKa = t.stepKb = 1;
    t.depthA1 = t.depthB1 = t.dbL0A = t.dbL0B = 2;
    device.cube_kernel = [&] {
      using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
      TPipe pipe;
      Matmul<Half, Half, MatmulType<TPosition::GM, CubeFormat::ND, float>> product;
      REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &t);
      if (GetSubBlockIdx() >= clients) return;
      product.SetTensorA(a);
      product.SetTensorB(a);
      product.IterateAll(c[GetSubBlockIdx() * 128 * 128]);
    };
    return device.profile(device.cube_kernel);
  };
  const timing::Profile one = time(1);
  const timing::Profile two = time(2);
  EXPECT_EQ(busy_us(one, Pipe::kCube, 1), 0);
  EXPECT_NEAR(busy_us(two, Pipe::kCube), 2 * busy_us(one, Pipe::kCube), kExact);
  EXPECT_GE(two.total_us - one.total_us, busy_us(one, Pipe::kCube));
}

TEST(Timing, TheEstimateDoesNotDependOnHostThreads) {
  const timing::Profile alone = Pipeline{.tiles = 4, .blocks = 60}.profile();
  EXPECT_EQ(to_text(Pipeline{.tiles = 4, .blocks = 60, .jobs = 4}.profile()), to_text(alone));
}

TEST(Timing, WhatNoPublishedTimeCoversSaysSo) {
  const auto profile = [](const char* soc, bool is_library) {
    return TimedDevice(soc).profile([&] {
      Ub ub;
      const auto x = ub.filled<float>(4096);
      const auto y = ub.fresh<float>(4096);
      for (int i = 0; i < 10; ++i) is_library ? Tanh(y, x, 4096) : Exp(y, x, 4096);
    });
  };
  const timing::Profile covered = profile("Ascend910B1", false);
  EXPECT_EQ(covered.caveat, "");
  EXPECT_LT(covered.low_us, covered.total_us);
  EXPECT_GT(covered.high_us, covered.total_us);
  EXPECT_THAT(profile("Ascend910B1", true).caveat, testing::HasSubstr("high-level API"));
  EXPECT_THAT(profile("Ascend310B1", false).caveat, testing::HasSubstr("Ascend310B1"));
}

}  // namespace
}  // namespace belay::test
