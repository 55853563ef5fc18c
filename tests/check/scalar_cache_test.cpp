// The scalar unit's cache of global memory.
#include "check/twins.h"
#include "support/raw.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

const Rules kCacheLine{"gm-scalar-cacheline"};

class ScalarCache : public Twins {
 protected:
  ScalarCache() { device.launch.block_dim = 2; }

  void flush(uint64_t index, bool is_wanted = true) const {
    if (is_wanted) DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(cells[index]);
  }
  void copy_out(Ub& ub, uint64_t index, int32_t count = 8) const {
    store_exactly(cells[index], ub.filled<int32_t>(16, 7), count);
  }
  static bool is_first() { return GetBlockIdx() == 0; }
  static uint64_t own() { return 64 * GetBlockIdx(); }

  GlobalTensor<int32_t> cells = device.output<int32_t>(256);
};

TEST_F(ScalarCache, CoresMayNotShareALineThroughRawPointers) {
  expect_twins(kCacheLine, [&](Ub&, bool faulty) {
    RAW_STORE(cells.GetPhyAddr(GetBlockIdx() * (faulty ? 15 : 16)), 1);
    flush(GetBlockIdx() * (faulty ? 15 : 16));
  });
}

TEST_F(ScalarCache, CoresMayTakeTurnsWithALine) {
  expect_twins(kCacheLine, [&](Ub&, bool faulty) {
    if (!is_first() && faulty) cells.GetValue(5);
    if (is_first()) cells.SetValue(0, 1);
    flush(0, is_first());
    SyncAll();
    if (!is_first()) cells.SetValue(1, 2);
  });
}

TEST_F(ScalarCache, ACopyOnTheSameCoreNeedsTheFlushToo) {
  expect_twins(kCacheLine, [&](Ub& ub, bool faulty) {
    cells.SetValue(own(), 1);
    if (!faulty) DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(cells[200]);
    DataCopy(ub.fresh<int32_t>(8), cells[own()], 8);
  });
}

TEST_F(ScalarCache, TheFlushMustComeBeforeTheSignal) {
  expect_twins(kCacheLine, [&](Ub&, bool faulty) {
    if (is_first()) cells.SetValue(32, 1);
    flush(32, !faulty);
    CrossCoreSetFlag<0, PIPE_MTE3>(1);
    flush(32);
    CrossCoreWaitFlag(1);
    cells.GetValue(32);
  });
  EXPECT_THAT(device.findings[0].hint, HasSubstr("before the signal"));
}

TEST_F(ScalarCache, ALineStaysStaleUntilItIsDropped) {
  for (const int32_t writer : {0, 1}) {
    expect_twins(kCacheLine, [&](Ub& ub, bool faulty) {
      if (is_first()) RAW_LOAD(cells.GetPhyAddr(15));
      if (GetBlockIdx() == writer) copy_out(ub, 0);
      SyncAll();
      flush(0, !faulty);
      if (is_first()) RAW_LOAD(cells.GetPhyAddr(0));
    });
    EXPECT_THAT(said(), HasSubstr("stale line"));
  }
}

// The other core's store has come first in this run, but need not on the chip.
TEST_F(ScalarCache, ALineMayHaveBeenLoadedBeforeAnUnorderedStore) {
  expect_twins(kCacheLine, [&](Ub& ub, bool faulty) {
    is_first() ? copy_out(ub, 0) : static_cast<void>(cells.GetValue(15));
    SyncAll();
    flush(0, !faulty);
    if (!is_first()) cells.GetValue(0);
  });
}

TEST_F(ScalarCache, APollMustDropTheLine) {
  expect_twins(kCacheLine, [&](Ub&, bool faulty) {
    if (!is_first()) return WriteGmByPassDCache(cells.GetPhyAddr(0), 1);
    while (RAW_LOAD(cells.GetPhyAddr(0)) == 0) flush(0, !faulty);
    if (!faulty) cells.GetValue(0);
  });
}

TEST_F(ScalarCache, AStaleLineIsWrittenBackOverACopy) {
  expect_twins(kCacheLine, [&](Ub& ub, bool faulty) {
    cells.GetValue(own() + 15);
    copy_out(ub, own());
    flush(own(), !faulty);
    cells.SetValue(own() + 8, 1);
  });
  EXPECT_THAT(said(), HasSubstr("over bytes 0 to 32"));
}

TEST_F(ScalarCache, ADirtyLineIsWrittenBackOverALaterCopy) {
  for (const int32_t copier : {0, 1}) {
    expect_twins(kCacheLine, [&](Ub& ub, bool faulty) {
      if (is_first()) cells.SetValue(15, 1);
      flush(0, !faulty);
      SyncAll();
      if (GetBlockIdx() == copier) copy_out(ub, 0);
    });
  }
}

TEST_F(ScalarCache, ATailMayFollowTheCoresOwnCopyButNotAnothers) {
  expect_twins(kCacheLine, [&](Ub& ub, bool faulty) {
    if (is_first()) copy_out(ub, 0);
    if (is_first() != faulty) cells.SetValue(8, 1);
  });
}

TEST_F(ScalarCache, AFlushDoesNotExcuseARaceOnAFloat) {
  const auto sum = device.global(std::vector{1.5F}, isa::Role::kOutput);
  expect_twins({"gm-core-race", "gm-scalar-cacheline"}, [&](Ub&, bool faulty) {
    if (!is_first() && !faulty) SyncAll();
    RAW_STORE(sum.GetPhyAddr(0), RAW_LOAD(sum.GetPhyAddr(0)) + 1);
    DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(sum);
    if (is_first() && !faulty) SyncAll();
  });
}

}  // namespace
}  // namespace belay::test
