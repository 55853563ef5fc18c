// Cores read a program's memory ahead of their turn, and the outcome is still that of one thread.
#include <atomic>
#include <thread>

#include "check/contents.h"
#include "check/loud_pattern.h"
#include "support/device.h"

namespace belay::test {
namespace {

// Core 1 copies `middle` to `result`, and core 0 goes on only after that has begun.
struct Relay {
  explicit Relay(unsigned jobs) {
    device.launch.block_dim = 2;
    device.launch.jobs = jobs;
  }

  void copy(const AscendC::GlobalTensor<float>& dst, const AscendC::GlobalTensor<float>& src, Ub& ub) {
    const auto local = ub.fresh<float>(64);
    AscendC::DataCopy(local, src, 64);
    ++reads;
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(dst, local, 64);
    AscendC::PipeBarrier<PIPE_ALL>();
  }

  Rules run(const std::function<void(Ub&)>& first_core) {
    return device.run([&] {
      Ub ub;
      AscendC::printf("%d", AscendC::GetBlockIdx());
      if (AscendC::GetBlockIdx() == 1) return copy(result, middle, ub);
      while (device.launch.jobs > 1 && reads == 0) std::this_thread::yield();
      first_core(ub);
    });
  }

  Device device;
  AscendC::GlobalTensor<float> source = device.global(std::vector<float>(64, 1), isa::Role::kAllocation);
  AscendC::GlobalTensor<float> middle = device.global(std::vector<float>(64, 2), isa::Role::kAllocation);
  AscendC::GlobalTensor<float> result = device.global(std::vector<float>(64, 3), isa::Role::kAllocation);
  std::atomic<int> reads = 0;
};

TEST(EarlyReads, OfMemoryThatNothingWritesNeedNoTurn) {
  Relay relay(2);
  EXPECT_EQ(relay.run([](Ub&) {}), Rules{});
  EXPECT_EQ(relay.reads, 1);
  EXPECT_THAT(values_of(relay.result), testing::Each(2));
}

TEST(EarlyReads, AreMadeAgainAfterAnEarlierCoresStore) {
  std::vector<std::vector<Finding>> findings;
  for (const unsigned jobs : {1, 2}) {
    Relay relay(jobs);
    EXPECT_EQ(relay.run([&](Ub& ub) { relay.copy(relay.middle, relay.source, ub); }), Rules{"gm-core-race"});
    EXPECT_THAT(values_of(relay.result), testing::Each(1));
    EXPECT_EQ(relay.device.printed, "01");
    findings.push_back(relay.device.findings);
  }
  EXPECT_EQ(findings[0], findings[1]);
}

TEST(EarlyReads, OfUndefinedBytesStillSpoilTheResult) {
  Relay relay(2);
  machine::Binding& middle = relay.device.launch.buffers[1];
  check::fill_with_loud_pattern(middle.buffer->host());
  check::Contents contents(middle.buffer->host());
  middle.contents = &contents;
  relay.result = relay.device.fresh<float>(64);
  EXPECT_EQ(relay.run([](Ub&) {}), Rules{"uninitialized-use"});
}

TEST(EarlyReads, RaceWithALaterCoresStoreAndSeeTheCoresOwn) {
  Relay relay(3);
  relay.device.launch.block_dim = 3;
  EXPECT_EQ(relay.device.run([&] {
    Ub ub;
    while (AscendC::GetBlockIdx() == 0 && relay.reads == 0) std::this_thread::yield();
    if (AscendC::GetBlockIdx() == 1) {
      relay.copy(relay.middle, relay.source, ub);
      relay.copy(relay.result, relay.middle, ub);
    }
    if (AscendC::GetBlockIdx() == 2) {
      const auto zeros = ub.fresh<float>(64);
      AscendC::Duplicate(zeros, 0.0F, 64);
      AscendC::PipeBarrier<PIPE_ALL>();
      AscendC::DataCopy(relay.source, zeros, 64);
    }
  }),
            Rules{"gm-core-race"});
  EXPECT_THAT(values_of(relay.result), testing::Each(1));
}

}  // namespace
}  // namespace belay::test
