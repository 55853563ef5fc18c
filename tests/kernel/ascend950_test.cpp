// The 950's copies, mutexes and order.
#include "check/twins.h"
#include "kernel/reg/function.h"

namespace belay::test {
namespace {

using namespace AscendC;

class Ascend950 : public Twins {
 protected:
  Ascend950() { device.launch.soc = *arch::find_soc(k950); }

  // What `copy(tile)` leaves in a tile of zeros.
  std::vector<float> loaded(size_t count, auto copy) {
    std::vector<float> values;
    expect({}, [&](Ub& ub) {
      const auto tile = ub.filled<float>(count);
      copy(tile);
      order_all();
      values = floats_of(tile);
    });
    return values;
  }

  GlobalTensor<float> x = device.global(counting<float>(256, 1));
  GlobalTensor<float> y = device.output<float>(64);
};

constexpr NdDmaConfig kNearest{true};

TEST_F(Ascend950, ACopyOfSeveralAxesTransposesAndPads) {
  EXPECT_EQ(loaded(24,
                   [&](auto tile) {
                     DataCopy<float, 2>(tile, x, {{{4, 1}, {1, 6}, {6, 4}}, 0});
                   }),
            each_lane<float>(24, [](int i) { return 1 + i % 6 * 4 + i / 6; }));
  const NdDmaParams<float, 2> padded{{{1, 3}, {1, 6}, {3, 2}, {1, 1}, {2, 1}}, -1};
  const auto is_inside = [](int i) { return i % 6 >= 1 && i % 6 <= 3 && i / 6 >= 1 && i / 6 <= 2; };
  const auto nearest = [](int i) { return std::clamp(i % 6, 1, 3) + 3 * (std::clamp(i / 6, 1, 2) - 1); };
  EXPECT_EQ(loaded(24, [&](auto tile) { DataCopy(tile, x, padded); }),
            each_lane<float>(24, [&](int i) { return is_inside(i) ? nearest(i) : -1; }));
  EXPECT_EQ(loaded(24, [&](auto tile) { DataCopy<float, 2, kNearest>(tile, x, padded); }),
            each_lane<float>(24, nearest));
}

TEST_F(Ascend950, AQueueLeavesNoFlagSet) {
  for (const auto& [soc, mark] : {std::pair(k950, std::string("?")), {"ascend910b", ""}}) {
    device.launch.soc = *arch::find_soc(soc);
    EXPECT_THAT(device.run([] {
      TPipe pipe;
      TQue<TPosition::VECOUT, 1> queue;
      pipe.InitBuffer(queue, 1, 32);
      LocalTensor<float> tile = queue.AllocTensor<float>();
      queue.EnQue(tile);
      queue.FreeTensor(tile);
      queue.FreeTensor(tile);
    }),
                testing::IsSupersetOf({"flag-unpaired" + mark, "queue-misuse" + mark}));
  }
}

TEST_F(Ascend950, QueuesDoNotRunOutOfFlags) {
  for (const auto& [soc, expected] : {std::pair(k950, "event-limit?"), {"ascend910b", "event-limit"}}) {
    device.launch.soc = *arch::find_soc(soc);
    const auto rules = device.run([] {
      TPipe pipe;
      TQue<TPosition::VECIN, 1> queues[9];
      for (auto& queue : queues) {
        pipe.InitBuffer(queue, 1, 32);
        LocalTensor<float> tile = queue.AllocTensor<float>();
        queue.FreeTensor(tile);
      }
    });
    EXPECT_THAT(rules, testing::ElementsAre(expected));
  }
}

TEST_F(Ascend950, DumpsTheCubesTablesUnderTheChipsNames) {
  const auto dump = [] {
    DumpTensor(LocalTensor<float>(TPosition::C2, 0, 16), 1, 16);
    DumpTensor(LocalTensor<uint64_t>(TPosition::C2PIPE2GM, 0, 16), 2, 16);
  };
  device.launch.type = isa::KernelType::kCubeOnly;
  device.cube_kernel = dump;
  EXPECT_THAT(device.run(dump), testing::IsEmpty());
  EXPECT_THAT(device.printed,
              testing::AllOf(testing::HasSubstr("position=BIAS"), testing::HasSubstr("position=FIXBUF")));
  device.launch.soc = *arch::find_soc("ascend910b");
  EXPECT_THAT(device.run(dump), testing::Contains("beyond-cann?"));
}

TEST_F(Ascend950, ThreadsNeedTheirCacheOnlyFromBuffersInUse) {
  for (const bool is_used : {false, true}) {
    EXPECT_THAT(device.run([&] {
      TPipe pipe;
      TQue<TPosition::VECOUT, 1> queue;
      pipe.InitBuffer(queue, 1, 240 * 1024);
      if (is_used) {
        LocalTensor<float> tile = queue.AllocTensor<float>();
        queue.FreeTensor(tile);
      }
      kernel::simt::run_threads(
          {"threads", SourceLocation::here()}, 32, [](const void* /*closure*/) {}, nullptr);
    }),
                testing::ElementsAre(is_used ? "ub-capacity" : "ub-capacity?"));
  }
}

TEST_F(Ascend950, ACopyOfSeveralAxesIsHeldToItsTensor) {
  expect_twins({"gm-out-of-bounds"}, [&](Ub& ub, bool is_faulty) {
    DataCopy<float, 2>(ub.fresh<float>(64), x, {{{is_faulty ? 64U : 32U, 1}, {1, 8}, {8, 8}}, 0});
  });
}

TEST_F(Ascend950, ALoopModeRepeatsACopy) {
  EXPECT_EQ(loaded(48,
                   [&](auto tile) {
                     SetLoopModePara({3, 2, 64, 32, 400, 96}, DataCopyMVType::OUT_TO_UB);
                     DataCopyPad(tile, x, DataCopyExtParams{1, 32, 0, 0, 0}, DataCopyPadExtParams<float>{});
                     ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
                   }),
            each_lane<float>(48, [](int i) { return 1 + i % 8 + i / 8 % 3 * 16 + i / 24 * 100; }));
}

TEST_F(Ascend950, PaddingFillsTheLastBlockOfEachRowOrOfAll) {
  const DataCopyExtParams rows{2, 12, 4, 0, 0};
  const DataCopyPadExtParams<float> nines{true, 0, 0, 9};
  EXPECT_THAT(loaded(16, [&](auto tile) { DataCopyPad(tile, x, rows, nines); }),
              testing::ElementsAre(1, 2, 3, 9, 9, 9, 9, 9, 5, 6, 7, 9, 9, 9, 9, 9));
  EXPECT_THAT(loaded(8, [&](auto tile) { DataCopyPad<float, PaddingMode::Compact>(tile, x, rows, nines); }),
              testing::ElementsAre(1, 2, 3, 5, 6, 7, 9, 9));
}

TEST_F(Ascend950, AMutexOrdersThePipesThatLockIt) {
  expect_twins({"pipe-race"}, [&](Ub& ub, bool is_faulty) {
    const auto tile = ub.fresh<float>(64);
    const MutexID first = AllocMutexID();
    const MutexID second = AllocMutexID();
    Mutex::Lock<PIPE_MTE2>(first);
    DataCopy(tile, x, 64);
    Mutex::Unlock<PIPE_MTE2>(first);
    Mutex::Lock<PIPE_MTE3>(is_faulty ? second : first);
    DataCopy(y, tile, 64);
    Mutex::Unlock<PIPE_MTE3>(is_faulty ? second : first);
    ReleaseMutexID(first);
    ReleaseMutexID(second);
  });
}

TEST_F(Ascend950, PipeVKeepsItsOwnOrderWithoutAutoSync) {
  device.launch.auto_sync = false;
  const auto kernel = [](Ub& ub) {
    const auto tile = ub.fresh<float>(64);
    Duplicate(tile, 1.0F, 64);
    Adds(tile, tile, 1.0F, 64);
  };
  expect({}, kernel);
  device.launch.soc = *arch::find_soc("ascend910b");
  expect({"pipe-race"}, kernel);
}

TEST_F(Ascend950, DataSyncBarrierEndsTheScalarUnitsStores) {
  device.launch.auto_sync = false;
  expect_twins({"pipe-race"}, [&](Ub& ub, bool is_faulty) {
    const auto tile = ub.filled<float>(64);
    tile.SetValue(0, 1);
    if (!is_faulty) DataSyncBarrier<MemDsbT::UB>();
    Adds(tile, tile, 1.0F, 64);
  });
}

TEST_F(Ascend950, ATensorThatGoesFromVeccalcToVecoutIsReadyToBeStored) {
  expect({}, [&](Ub& ub) {
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    ub.pipe.InitBuffer(queue, 1, 256);
    LocalTensor<float> tile = queue.AllocTensor<float>();
    Duplicate(tile, 1.0F, 64);
    queue.EnQue<TPosition::VECCALC, TPosition::VECOUT>(tile);
    tile = queue.DeQue<TPosition::VECCALC, TPosition::VECOUT, float>();
    DataCopy(y, tile, 64);
    queue.FreeTensor(tile);
  });
}

TEST_F(Ascend950, ScalarAtomicsOfAllCoresAddUp) {
  device.launch.block_dim = 5;
  const GlobalTensor<int32_t> total = device.output<int32_t>(16);
  auto* address = const_cast<int32_t*>(total.GetPhyAddr());
  EXPECT_EQ(run([&](Ub&) { AtomicAdd(address, static_cast<int32_t>(GetBlockIdx() + 1)); }), Rules{}) << said();
  EXPECT_EQ(values_of(total, 1)[0], 15);
}

}  // namespace
}  // namespace belay::test
