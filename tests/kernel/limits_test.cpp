// What Belay holds does not grow with a kernel's time or its blocks, and its own limits are no findings.
#include <malloc.h>
#include <sys/resource.h>

#include <fstream>

#include "check/loud_pattern.h"
#include "check/twins.h"
#include "kernel/launch.h"
#include "machine/own_failure.h"
#include "support/raw.h"
#include "support/timed.h"

namespace belay::test {
namespace {

using namespace AscendC;

int64_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

int64_t status_number(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != field;) {
  }
  int64_t number = -1;
  status >> number;
  return number;
}

class LongLoop : public Twins {
 protected:
  Rules expect_bounded(uint32_t rounds, const std::function<void(Ub&, uint32_t)>& round) {
    const int64_t before_bytes = heap_bytes();
    int64_t after_bytes = 0;
    Rules rules = run([&](Ub& ub) {
      Duplicate(values, 1, 64);
      order_all();
      for (uint32_t i = 0; i < rounds; ++i) round(ub, i);
      if (GetBlockIdx() == 0) after_bytes = heap_bytes();
    });
    EXPECT_LT(after_bytes - before_bytes, 12 << 20);
    return rules;
  }

  const LocalTensor<int32_t> values{kernel::place_buffer({}, isa::Space::kUnified, 0, 256), TPosition::VECCALC};
  const GlobalTensor<int32_t> cells = device.output<int32_t>(1024);
};

TEST_F(LongLoop, OfStoresKeepsWhatLaterFindingsNeed) {
  device.launch.block_dim = 2;
  const Rules rules = expect_bounded(400'000, [&](Ub&, uint32_t i) {
    if (i == 1000 && GetBlockIdx() == 0) store_exactly(cells[512], values, 32);
    if (i == 399'999 && GetBlockIdx() == 1) DataCopy(values[32], cells[512], 32);
    DataCopy(cells[GetBlockIdx() * 64 + i % 8 * 8], values, 8);
    order_all();
  });
  ASSERT_EQ(rules, Rules{"gm-core-race"});
  EXPECT_EQ(device.findings[0].notes.at(0).message, "DataCopyPad writes them here");
}

TEST_F(LongLoop, OfFlagsAndFlushes) {
  const Rules rules = expect_bounded(300'000, [&](Ub&, uint32_t i) {
    CrossCoreSetFlag<0, PIPE_MTE3>(1);
    SetFlag<HardEvent::V_S>(static_cast<int32_t>(i));
    WaitFlag<HardEvent::V_S>(static_cast<int32_t>(i));
    DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(cells[uint64_t{i} * 16]);
  });
  EXPECT_THAT(rules, testing::IsSupersetOf({"cross-core-deadlock", "event-limit"}));
}

TEST_F(LongLoop, OfQueuesStillFindsAnEarlyLeak) {
  const Rules rules = expect_bounded(100'000, [&](Ub& ub, uint32_t i) {
    TQue<TPosition::VECIN, 1> queue;
    ub.pipe.InitBuffer(queue, 2, 64);
    LocalTensor<float> tensor = queue.AllocTensor<float>();
    if (i != 5) queue.FreeTensor(tensor);
    ub.pipe.Reset();
  });
  EXPECT_EQ(rules, Rules{"queue-leak?"});
}

TEST_F(LongLoop, ThatIsTimedLosesNoStep) {
  constexpr uint32_t kRounds = 1'000'000;
  device.launch.checks = check::Level::kOff;
  timing::Recording recording;
  device.launch.recording = &recording;
  const auto offset_of = [](uint32_t i) { return (i % 5 + i / 1000 % 3 * 7) * 64; };
  const auto wide = device.output<int32_t>(2048);
  expect_bounded(kRounds, [&](Ub&, uint32_t i) {
    DataCopy(wide[offset_of(i)], values, 8);
    if (i % 100 == 0) SyncAll();
  });
  const timing::Trace trace = std::move(*std::move(recording).finish());
  const std::vector<timing::Access>& accesses = trace.places.at(0).accesses;
  ASSERT_EQ(accesses.size(), kRounds);
  uint32_t wrong = 0;
  for (uint32_t i = 0; i < kRounds; ++i) wrong += accesses[i].address - accesses[0].address != 4 * offset_of(i) ? 1 : 0;
  EXPECT_EQ(wrong, 0U);
  EXPECT_EQ(trace.meeting_arrivals, std::vector<uint32_t>(kRounds / 100, 1));
}

TEST(ManyBlocks, NeedOnlyAFewStacks) {
  Device device;
  device.launch.block_dim = 1000;
  device.launch.jobs = 2;
  const int64_t threads_before = status_number("Threads:");
  std::vector<int64_t> threads(device.launch.block_dim);
  EXPECT_EQ(device.run([&] { threads[GetBlockIdx()] = status_number("Threads:"); }), Rules{});
  EXPECT_GT(std::ranges::min(threads), threads_before);
  // A thread that has been joined may be listed a little longer.
  EXPECT_LT(std::ranges::max(threads), threads_before + 16);
}

// Exits with 2 for a failure of Belay's own.
void launch_with_room_for_three_stacks(bool meets) {
  constexpr rlim_t kStackBytes = rlim_t{256} << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_setattr_default_np(&attributes);
  const rlim_t bytes = static_cast<rlim_t>(status_number("VmSize:")) * 1024 + 3 * kStackBytes + kStackBytes / 2;
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
  const auto totals = kernel::run({.soc = *arch::find_soc("Ascend910B1"),
                                   .block_dim = meets ? 8U : 200U,
                                   .kernel = [=](machine::CoreKind) { meets ? SyncAll() : order_all(); },
                                   .jobs = 8,
                                   .on_finding = [](const Finding&) { std::_Exit(1); }});
  std::_Exit(totals ? 0 : totals.failure().cause == Error::Cause::kOwn ? 2 : 3);
}

TEST(ManyBlocks, RunUnderACapUnlessTheyMustAllLiveAtOnce) {
  EXPECT_EXIT(launch_with_room_for_three_stacks(false), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(launch_with_room_for_three_stacks(true), testing::ExitedWithCode(2), "");
}

TEST(Workspace, IsFilledWhereverItIsFirstReached) {
  constexpr size_t kCount = 1 << 20;
  for (const check::Level checks : {check::Level::kOn, check::Level::kOff}) {
    const auto buffer = *machine::DeviceBuffer::allocate("the workspace", 4 * kCount);
    buffer->fill_on_demand(64);
    Device device;
    device.launch.checks = checks;
    device.launch.buffers.push_back({buffer.get(), isa::Role::kWorkspace});
    auto* raw = reinterpret_cast<uint32_t*>(buffer->device());
    std::vector<uint32_t> seen;
    device.run([&] {
      GlobalTensor<uint32_t> tensor;
      tensor.SetGlobalBuffer(raw);
      tensor.SetValue(100'000, 5);
      RAW_STORE(raw + 200'000, 6U);
      for (const size_t index : {15UL, 16UL, 100'000UL, 100'001UL, kCount - 1}) seen.push_back(RAW_LOAD(raw + index));
      for (const size_t index : {200'000, 200'001, 300'000}) seen.push_back(tensor.GetValue(index));
    });
    constexpr uint32_t kLoud = check::kLoudWord;
    EXPECT_EQ(seen, (std::vector<uint32_t>{0, kLoud, 5, kLoud, kLoud, 6, kLoud, kLoud}));
    EXPECT_EQ(buffer->host()[4 * 600'000], 0);  // never reached, so never paid for
  }
}

}  // namespace
}  // namespace belay::test
