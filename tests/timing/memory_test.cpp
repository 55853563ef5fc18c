// L2 and HBM, and the model against published times.
#include <list>

#include "support/published/samples.h"
#include "support/timed.h"
#include "timing/l2_cache.h"

namespace belay::test {
namespace {

const arch::Soc& a2() { return **arch::find_soc("Ascend910B1"); }

timing::Profile profile_of(const LoadKernel& kernel) { return timing::profile_of(kernel.trace(a2())); }

TEST(Timing, HbmLimitsManyCoresAndNotOne) {
  const timing::Profile many = profile_of({6144, 8192, 48, 8, 8192});
  EXPECT_EQ(many.bottleneck, "hbm");
  EXPECT_EQ(many.hbm_bytes, 6144.0 * 8192 * 2);
  EXPECT_NEAR(many.hbm_bytes / (many.total_us - many.launch_us), 1.5e6, 0.15e6);
  EXPECT_EQ(profile_of({6144, 8192, 1, 8, 8192}).bottleneck, "mte2");
}

TEST(Timing, L2ServesWhatFitsInIt) {
  EXPECT_EQ(profile_of({6144, 8192, 48, 8, 8192, false, 3}).hbm_bytes, 6144.0 * 8192 * 2);
  EXPECT_EQ(profile_of({24576, 8192, 48, 8, 8192, false, 3}).hbm_bytes, 3 * 24576.0 * 8192 * 2);
}

TEST(Timing, LoadsThatBypassL2LeaveItToTheStores) {
  SumKernel sum{8192, 8192, 48, 16384, 2};
  const double inputs_bytes = 2 * 8192.0 * 8192 * 2;
  EXPECT_GT(timing::profile_of(sum.trace(a2())).hbm_bytes, 1.2 * inputs_bytes);
  sum.bypasses_l2 = true;
  EXPECT_EQ(timing::profile_of(sum.trace(a2())).hbm_bytes, inputs_bytes);
}

// The model keeps ages only by epoch; a list keeps them exactly.
TEST(Timing, L2MissesAboutAsOftenAsAnExactLeastRecentlyUsedCache) {
  constexpr uint64_t kRowBytes = 1 << 16;
  const uint64_t held_rows = a2().l2_bytes / kRowBytes;
  timing::Trace trace{{&a2()}, {{.action = timing::Action::kLoadToUb, .rows = {1, kRowBytes}}}, {{}}};
  std::mt19937 random(1);
  std::list<uint64_t> ages;
  std::map<uint64_t, std::list<uint64_t>::iterator> held;
  double exact_bytes = 0;
  for (int i = 0; i < 30000; ++i) {
    const uint64_t row = random() % (random() % 2 == 0 ? held_rows / 4 : 2 * held_rows);
    trace.places[0].steps.push_back(0);
    trace.places[0].accesses.push_back({row * kRowBytes});
    if (held.contains(row)) ages.erase(held[row]);
    exact_bytes += held.contains(row) ? 0 : kRowBytes;
    held[row] = ages.insert(ages.end(), row);
    if (ages.size() <= held_rows) continue;
    held.erase(ages.front());
    ages.pop_front();
  }
  follow_through_l2(trace);
  double fetched_bytes = 0;
  for (const timing::Access& access : trace.places[0].accesses) fetched_bytes += access.fetched_bytes;
  EXPECT_NEAR(fetched_bytes / exact_bytes, 1, 0.01);
}

TEST(Timing, CoresThatLoadTheSameRowsTogetherSlowOneAnother) {
  LoadKernel kernel{6144, 512, 48, 128, 64};
  kernel.order = LoadKernel::Order::kAllRotated;
  const double rotated_us = profile_of(kernel).total_us;
  kernel.order = LoadKernel::Order::kAllInStep;
  EXPECT_GT(profile_of(kernel).total_us, 1.2 * rotated_us);
}

// These are the times that the rates were fitted to, so this guards against drift; bench/fit_rates judges the model.
TEST(Timing, TheRatesInUseGiveThePublishedKernelTimes) {
  const std::vector<Row> rows = read_table(fs::path(BELAY_SOURCE_DIR) / "../shared/measurements/kernel_times.csv");
  if (rows.empty()) GTEST_SKIP() << "the published times are absent";
  std::vector<double> errors;
  for (const Row& row : rows) {
    if (const auto sample = kernel_sample(row))
      errors.push_back(
          std::abs(predict(*sample, cost::rates_of(sample->trace.layout.soc->arch())).us / sample->us - 1));
  }
  ASSERT_GT(errors.size(), 40);
  std::ranges::sort(errors);
  EXPECT_LT(errors[errors.size() / 2], 0.1);
}

}  // namespace
}  // namespace belay::test
