// Each piece of advice, on a slow kernel and on a twin that has taken it.
#include "support/timed.h"

namespace belay::test {
namespace {

using namespace AscendC;

const timing::Advice* advice_on(const timing::Profile& profile, std::string_view kind) {
  const auto found = std::ranges::find(profile.advice, kind, &timing::Advice::kind);
  return found == profile.advice.end() ? nullptr : &*found;
}

// The twin is as quick as promised, or quicker.
void expect_advice(std::string_view kind, const timing::Profile& slow, const timing::Profile& twin) {
  const timing::Advice* advice = advice_on(slow, kind);
  ASSERT_NE(advice, nullptr) << to_text(slow);
  EXPECT_LT(advice->total_us, slow.total_us);
  EXPECT_LT(twin.total_us, 1.02 * advice->total_us) << to_text(slow) << to_text(twin);
  EXPECT_EQ(advice_on(twin, kind), nullptr) << to_text(twin);
}

TEST(Advice, DoubleBuffering) {
  expect_advice("double-buffering", Pipeline{.buffers = 1}.profile(), Pipeline{}.profile());
}

TEST(Advice, NoDoubleBufferingWhereHbmIsTheLimit) {
  const timing::Profile profile = Pipeline{.tiles = 16, .blocks = 48, .buffers = 1}.profile();
  EXPECT_EQ(profile.bottleneck, "hbm");
  EXPECT_EQ(advice_on(profile, "double-buffering"), nullptr) << to_text(profile);
}

TEST(Advice, Barriers) { expect_advice("barriers", Pipeline{.has_barriers = true}.profile(), Pipeline{}.profile()); }

TEST(Advice, SmallTransfers) {
  expect_advice("small-transfers", Pipeline{.tile = 64, .tiles = 2048}.profile(), Pipeline{}.profile());
}

TEST(Advice, UnalignedTransfers) {
  expect_advice("unaligned-transfers", Pipeline{.tile = 1024, .tiles = 128, .skipped = 8}.profile(),
                Pipeline{.tile = 1024, .tiles = 128}.profile());
}

TEST(Advice, IdleCores) {
  expect_advice("idle-cores", Pipeline{.tiles = 480}.profile(), Pipeline{.tiles = 20, .blocks = 24}.profile());
}

TEST(Advice, NoMoreCoresForATinyTensor) {
  const timing::Profile profile = Pipeline{.tile = 256, .tiles = 1}.profile();
  EXPECT_TRUE(profile.advice.empty()) << to_text(profile);
}

TEST(Advice, BankConflicts) {
  int line = 0;
  const auto profile = [&](uint32_t src1) {
    return TimedDevice().profile([&] {
      Duplicate(ub_at(0, 16384), 1.0F, 16384);
      line = __LINE__ + 1;
      for (int i = 0; i < 100; ++i) Add(ub_at(65536, 4096), ub_at(0, 4096), ub_at(src1, 4096), 4096);
    });
  };
  const timing::Profile slow = profile(16384);
  expect_advice("bank-conflicts", slow, profile(16384 + 256));
  EXPECT_EQ(advice_on(slow, "bank-conflicts")->line, line);
  EXPECT_EQ(slow.lines[0].line, line);
}

}  // namespace
}  // namespace belay::test
