// Several cores: who they are, how they meet, and that the number of host threads changes nothing.
#include <set>
#include <thread>

#include "exec/execute.h"
#include "machine/constants.h"
#include "support/device.h"
#include "support/raw.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::Each;
using testing::ElementsAre;

class Cores : public testing::TestWithParam<unsigned> {
 protected:
  Cores() { device.launch.jobs = GetParam(); }

  // Scalar accesses that go straight to memory, so that cores may share a cache line.
  template <typename T>
  static void put(const GlobalTensor<T>& cells, int64_t index, std::type_identity_t<T> value) {
    WriteGmByPassDCache(cells.GetPhyAddr(index), value);
  }

  static int32_t get(const GlobalTensor<int32_t>& cells, int64_t index, BELAY_CALLER) {
    return ReadGmByPassDCache(cells.GetPhyAddr(index), where);
  }

  Rules run(uint32_t blocks, const std::function<void()>& kernel) {
    device.launch.block_dim = blocks;
    return device.run(kernel);
  }

  Device device;
};

INSTANTIATE_TEST_SUITE_P(Jobs, Cores, testing::Values(1, 2, 7), testing::PrintToStringParamName());

TEST_P(Cores, OverlappingStoresAndAtomicsLandInCoreOrder) {
  const auto stores = device.output<int32_t>(48 * 8 + 8);
  const auto sums = device.output<float>(8);
  const auto addend = [](int64_t core) {
    return std::ldexp(core % 2 == 0 ? 1.1F : -1.3F, static_cast<int>(core * 7 % 23));
  };
  EXPECT_EQ(run(48,
                [&] {
                  Ub ub;
                  if (GetBlockIdx() % 3 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
                  DataCopy(stores[GetBlockIdx() * 8], ub.filled<int32_t>(16, static_cast<float>(GetBlockIdx())), 16);
                  SetAtomicAdd<float>();
                  DataCopy(sums, ub.filled<float>(8, addend(GetBlockIdx())), 8);
                  SetAtomicNone();
                  AscendC::printf("%d,", GetBlockIdx());
                }),
            Rules{"gm-core-race"});

  float sum = 0;
  std::string order;
  for (int core = 0; core < 48; ++core) {
    EXPECT_THAT(values_of(stores[core * 8UL], 8), Each(core));
    sum += addend(core);
    order += std::to_string(core) + ",";
  }
  EXPECT_THAT(values_of(sums), Each(sum));
  EXPECT_EQ(device.printed, order);
}

TEST_P(Cores, RawPointersSeeTheCoresOwnStoresAndEarlierCores) {
  const auto cells = device.output<int32_t>(16 * 17UL);
  EXPECT_EQ(run(16,
                [&] {
                  Ub ub;
                  const int64_t mine = 16 * (GetBlockIdx() + 1);
                  DataCopy(cells[mine], ub.filled<int32_t>(8, 1), 8);
                  RAW_STORE(cells.GetPhyAddr(mine),
                            RAW_LOAD(cells.GetPhyAddr(mine)) + RAW_LOAD(cells.GetPhyAddr(mine - 16)));
                  DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(cells[mine]);
                }),
            Rules{});
  EXPECT_EQ(values_of(cells)[16 * 16UL], 16);
}

TEST_P(Cores, StoresMoreThanARunAheadLogHolds) {
  constexpr uint32_t kShare = 1 << 20;
  const auto cells = device.output<float>(3UL * kShare);
  EXPECT_EQ(run(3, [&] { Fill(cells[GetBlockIdx() * kShare], kShare, static_cast<float>(GetBlockIdx() + 1)); }),
            Rules{});
  const auto values = values_of(cells);
  for (size_t i = 0; i < values.size(); i += 1021) ASSERT_EQ(values[i], i / kShare + 1);
}

TEST_P(Cores, SyncAllSeparatesPhases) {
  const auto cells = device.output<int32_t>(48);
  const auto soft_area = device.output<int32_t>(48 * 8UL);
  EXPECT_EQ(run(48,
                [&] {
                  Ub ub;
                  const auto local_area = ub.filled<int32_t>(48 * 8UL);
                  put(cells, GetBlockIdx(), static_cast<int32_t>(GetBlockIdx()));
                  for (int round = 0; round < 3; ++round) {
                    SyncAll();
                    const int32_t next = get(cells, (GetBlockIdx() + 1) % 48);
                    SyncAll(soft_area, local_area);
                    put(cells, GetBlockIdx(), next);
                  }
                }),
            Rules{});
  EXPECT_THAT(values_of(cells[44]), ElementsAre(47, 0, 1, 2));
}

TEST_P(Cores, PollingLetsLaterCoresRun) {
  for (const isa::Role role : {isa::Role::kWorkspace, isa::Role::kInput}) {
    const auto baton = device.global(std::vector{3}, role);
    EXPECT_EQ(run(4,
                  [&] {
                    while (get(baton, 0) != GetBlockIdx()) {
                    }
                    put(baton, 0, static_cast<int32_t>(GetBlockIdx()) - 1);
                  }),
              role == isa::Role::kInput ? Rules{"input-written?"} : Rules{});
    EXPECT_THAT(values_of(baton), ElementsAre(-1));
  }
}

TEST_P(Cores, MoreBlocksThanCoresEachStartFresh) {
  const auto counts = device.output<int32_t>(500);
  // The launch finds this program's thread-local storage, or knows nothing of where the kernel lies.
  for (const auto& constants : {machine::constants_beside("in this program"), {}}) {
    device.launch.constants = constants;
    EXPECT_EQ(run(500,
                  [&] {
                    static __BLOCK_LOCAL__ int32_t calls = 0;
                    put(counts, GetBlockIdx(), ++calls + static_cast<int32_t>(GetBlockNum()));
                  }),
              Rules{});
    EXPECT_THAT(values_of(counts), Each(501));
  }
}

TEST_P(Cores, ShareThreadsIfTheKernelCannotTell) {
  std::vector<pid_t> threads(100);
  EXPECT_EQ(run(100,
                [&] {
                  EXPECT_EQ(block_idx, GetBlockIdx());
                  threads[GetBlockIdx()] = gettid();
                }),
            Rules{});
  EXPECT_LE(std::set(threads.begin(), threads.end()).size(), GetParam());
}

TEST_P(Cores, FindNothingThatEarlierCoresOrLaunchesLeft) {
  constexpr uint32_t kFar = 150'000;
  const LocalTensor<int16_t> near(TPosition::VECCALC, 0, 16);
  const LocalTensor<int16_t> far(TPosition::VECCALC, kFar / 32 * 32, 16);
  const auto seen = device.output<int16_t>(16 * 9UL);
  const std::function<void()> ways_to_write[] = {
      [&] { Duplicate<int16_t>(far, 1, 16); }, [&] { far(3) = 1; },
      [&] { reinterpret_cast<int16_t*>(near.GetPhyAddr())[kFar / 32 * 16] = 1; },
      [&] {
        for (int i = 0; i < 1000; ++i) Duplicate<int16_t>(i == 999 ? far : near, 1, 16);
      }};
  device.launch.checks = check::Level::kOff;
  for (const auto& write : ways_to_write) {
    run(9, [&] {
      DataCopy(seen[GetBlockIdx() * 16], far, 16);
      write();
    });
    EXPECT_THAT(values_of(seen), Each(0x101 * exec::kUndefinedByte));
  }
}

TEST_P(Cores, AMixedLaunchPairsTwoVectorCoresWithACubeCore) {
  device.launch.type = isa::KernelType::kMix1To2;
  const auto cells = device.output<int64_t>(9);
  device.cube_kernel = [&] {
    CrossCoreWaitFlag(3);
    put(cells, 6 + GetBlockIdx(), cells.GetValue(2 * GetBlockIdx()) + cells.GetValue(2 * GetBlockIdx() + 1));
    SyncAll<false>();
  };
  EXPECT_EQ(run(3,
                [&] {
                  put(cells, GetBlockIdx(), 100 * GetBlockNum() + 10 * GetTaskRatio() + GetSubBlockIdx());
                  CrossCoreSetFlag<2, PIPE_MTE3>(3);
                  SyncAll<false>();
                  EXPECT_EQ(cells.GetValue(8), 641);
                }),
            Rules{});
  EXPECT_THAT(values_of(cells[4]), ElementsAre(320, 321, 641, 641, 641));
}

TEST_P(Cores, MailboxesOrderTwoCores) {
  const auto cell = device.output<int32_t>(8);
  const auto area = device.output<int32_t>(16);
  EXPECT_EQ(run(2,
                [&] {
                  const LocalTensor<int32_t> local(TPosition::VECIN, 0, 8);
                  if (GetBlockIdx() == 0) IBWait(area, local, 1, 0);
                  put(cell, 0, cell.GetValue(0) * 10 + static_cast<int32_t>(GetBlockIdx()) + 1);
                  if (GetBlockIdx() == 1) IBSet(area, local, 1, 0);
                }),
            Rules{});
  EXPECT_EQ(values_of(cell)[0], 21);
}

TEST_P(Cores, TheFirstFatalFindingInCoreOrderEndsTheRun) {
  const auto cells = device.output<int32_t>(20);
  EXPECT_EQ(run(20,
                [&] {
                  put(cells, GetBlockIdx(), 1);
                  if (GetBlockIdx() == 3) std::this_thread::sleep_for(std::chrono::milliseconds(5));
                  if (GetBlockIdx() >= 3) Trap();
                }),
            Rules{"kernel-assert"});
  EXPECT_EQ(device.findings[0].core, "vector core 3");
  EXPECT_EQ(device.findings[0].core_count, 1U);
  EXPECT_THAT(values_of(cells[3], 2), ElementsAre(1, 0));
}

TEST_P(Cores, SyncAllNeedsEveryBlockLiveAndArriving) {
  EXPECT_EQ(run(48, [] { SyncAll(); }), Rules{});
  EXPECT_EQ(run(49, [] { SyncAll(); }), Rules{"sync-all-blocks"});
  EXPECT_EQ(run(8, [] { SyncAll<false>(); }), Rules{"cross-core-deadlock"});
  EXPECT_EQ(run(8,
                [] {
                  if (GetBlockIdx() != 5) SyncAll();
                }),
            Rules{"cross-core-deadlock"});
  EXPECT_THAT(device.findings[0].message, testing::HasSubstr("8 cores and only 7"));
  EXPECT_EQ(run(2, [] { CrossCoreWaitFlag(1); }), Rules{"cross-core-deadlock"});
}

TEST(HostThreads, RunSeveralCoresAtOnce) {
  Device device;
  device.launch.block_dim = 2;
  device.launch.jobs = 2;
  for (const int delay_us : {0, 1000}) {
    device.launch.run_ahead_after = std::chrono::microseconds(delay_us);
    std::atomic<int> started = 0;
    // Neither core can end before the other has started, and neither gives up its turn.
    device.run([&] {
      for (++started; started < 2;) std::this_thread::yield();
    });
    EXPECT_EQ(started, 2);
  }
}

TEST(HostThreads, RunSeveralLaunchesAtOnce) {
  std::atomic<int> started = 0;
  std::atomic<int> ended = 0;
  // The first store comes while both launches run, and the second after the older one has ended.
  const auto launch = [&](int order) {
    Device device;
    const auto cell = device.output<int32_t>(1);
    while (started < order) std::this_thread::yield();
    EXPECT_EQ(device.run([&] {
      for (++started; started < 2 || ended < order;) std::this_thread::yield();
      RAW_STORE(cell.GetPhyAddr(0), 7 + order);
    }),
              Rules{});
    ++ended;
    EXPECT_THAT(values_of(cell), ElementsAre(7 + order));
  };
  const std::jthread older(launch, 0);
  const std::jthread newer(launch, 1);
}

}  // namespace
}  // namespace belay::test
