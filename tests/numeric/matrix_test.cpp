// The cube's inner loops against scalar references, on every SIMD target.
#include "numeric/matrix.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <cstring>
#include <random>
#include <vector>

namespace belay::numeric {
namespace {

class MatrixOnTarget : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(All, MatrixOnTarget, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(MatrixOnTarget, APanelHasTheBitsOfFusedStepsInOrder) {
  std::mt19937 random(1);
  const auto floats = [&](size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = std::normal_distribution<float>()(random);
    return values;
  };
  for (size_t rows = 1; rows <= 33; ++rows) {
    const size_t depth = 1 + random() % 40;
    const size_t pitch = depth + 3;
    const std::vector<float> a = floats(rows * pitch);
    const std::vector<float> b = floats(depth * kPanelColumns);
    std::vector<float> found = floats((rows + 1) * kPanelColumns);
    std::vector<float> expected = found;
    for (size_t i = 0; i < rows * kPanelColumns; ++i) {
      for (size_t step = 0; step < depth; ++step)
        expected[i] =
            std::fma(a[i / kPanelColumns * pitch + step], b[step * kPanelColumns + i % kPanelColumns], expected[i]);
    }
    multiply_panel(found.data(), a.data(), pitch, b.data(), rows, depth);
    ASSERT_EQ(found, expected) << rows << " rows";
  }
}

TEST_P(MatrixOnTarget, TransposesLanesOfEachSize) {
  constexpr size_t kRows = 32;
  constexpr size_t kColumns = 16;
  constexpr size_t kPitchBytes = 160;
  std::mt19937 random(2);
  std::vector<uint8_t> src(kRows * kPitchBytes);
  for (uint8_t& byte : src) byte = static_cast<uint8_t>(random());
  for (const size_t lane_bytes : {1, 2, 4}) {
    std::vector<uint8_t> found(kColumns * kPitchBytes);
    std::vector<uint8_t> expected = found;
    for (size_t row = 0; row < kRows; ++row) {
      for (size_t column = 0; column < kColumns; ++column)
        std::memcpy(&expected[column * kPitchBytes + row * lane_bytes], &src[row * kPitchBytes + column * lane_bytes],
                    lane_bytes);
    }
    transpose(lane_bytes, found.data(), kPitchBytes, src.data(), kPitchBytes, kRows, kColumns);
    EXPECT_EQ(found, expected) << lane_bytes;
  }
}

}  // namespace
}  // namespace belay::numeric
