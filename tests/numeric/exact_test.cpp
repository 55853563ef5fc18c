#include "numeric/exact.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>
#include <vector>

namespace belay::numeric {
namespace {

// The edges of each method, the floats nearest to quarter turns, then any bits and usual values in turn.
std::vector<float> arguments() {
  std::vector<float> values{0.0F, -0.0F, 1, -1, 2.5F, -2.5F, 26, 0x1p20F, 3e38F, 1e-40F, INFINITY, -INFINITY, NAN};
  for (int turns = 1; turns < 1 << 22; turns += 1 + turns / 64) values.push_back(turns * std::numbers::pi / 2);
  std::mt19937 random(1);
  while (values.size() < 8191) {
    const auto bits = static_cast<uint32_t>(random());
    const auto usual = static_cast<float>(static_cast<int32_t>(bits)) * (bits % 2 == 0 ? 0x1p-31F : 0x1.6p-28F);
    values.push_back(values.size() % 3 == 0 ? std::bit_cast<float>(bits) : usual);
  }
  return values;
}

TEST(Exact, EveryTargetGivesTheSameBitsWithinOneUnitInTheLastPlace) {
  using enum Exact;
  const std::pair<Exact, long double (*)(long double)> cases[] = {
      {kSin, sinl}, {kCos, cosl}, {kTan, tanl}, {kAsin, asinl}, {kAtan, atanl}, {kErf, erfl}, {kErfc, erfcl}};
  const std::vector<float> x = arguments();
  for (const auto& [function, reference] : cases) {
    std::vector<float> y(x.size());
    evaluate(function, y.data(), x.data(), x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      const long double exact = reference(x[i]);
      const bool is_right = std::isnan(exact)
                                ? std::bit_cast<uint32_t>(y[i]) == 0x7FC00000
                                : std::nextafter(y[i], -INFINITY) < exact && exact < std::nextafter(y[i], INFINITY) &&
                                      std::signbit(y[i]) == std::signbit(exact);
      ASSERT_TRUE(is_right) << static_cast<int>(function) << " of " << x[i] << " is " << y[i] << ", not " << exact;
    }
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      std::vector<float> again(x.size());
      evaluate(function, again.data(), x.data(), x.size());
      hwy::SetSupportedTargetsForTest(0);
      EXPECT_EQ(std::memcmp(again.data(), y.data(), x.size() * sizeof(float)),
                0)  // NOLINT(bugprone-suspicious-memory-comparison)
          << static_cast<int>(function) << " on " << hwy::TargetName(target);
    }
  }
}

}  // namespace
}  // namespace belay::numeric
