// The cube's inner loops against scalar references, on every SIMD target.
#include "numeric/matrix.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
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

TEST_P(MatrixOnTarget, AProductHasTheBitsOfFusedStepsInOrder) {
  std::mt19937 random(1);
  const auto floats = [&](size_t count, uint32_t kept_bits) {
    std::vector<float> values(count);
    for (float& value : values)
      value = std::bit_cast<float>(std::bit_cast<uint32_t>(std::normal_distribution<float>()(random)) & kept_bits);
    return values;
  };
  for (size_t rows = 1; rows <= 33; ++rows) {
    for (const bool is_half : {false, true}) {
      const uint32_t kept_bits = is_half ? 0xFFFFE000 : UINT32_MAX;
      const size_t depth = 1 + random() % 40;
      const size_t groups = 1 + random() % 7;
      const size_t pitch = (rows + 1) * kPanelColumns;
      const size_t b_pitch = (depth + 3) * kPanelColumns;
      const std::vector<float> a = floats(3 * pitch, kept_bits);
      const std::vector<float> b = floats(groups * b_pitch, kept_bits);
      std::vector<float> found = floats((groups + 1) * pitch, UINT32_MAX);
      std::vector<float> expected = found;
      for (size_t i = 0; i < rows * groups * 16; ++i) {
        const size_t row = i % rows;
        const size_t column = i / rows;
        float& sum = expected[column / 16 * pitch + row * 16 + column % 16];
        for (size_t k = 0; k < depth; ++k)
          sum = std::fma(a[k / 16 * pitch + row * 16 + k % 16], b[column / 16 * b_pitch + k * 16 + column % 16], sum);
      }
      multiply({found.data(), pitch, a.data(), pitch, b.data(), b_pitch, rows, groups * 16, depth, is_half});
      ASSERT_EQ(found, expected) << rows << " rows";
    }
  }
}

TEST_P(MatrixOnTarget, TransposesLanesOfEachSize) {
  constexpr size_t kRows = 32;
  constexpr size_t kPitchBytes = 160;
  std::mt19937 random(2);
  std::vector<uint8_t> src(kRows * kPitchBytes);
  for (uint8_t& byte : src) byte = static_cast<uint8_t>(random());
  for (const auto& [lane_bytes, columns] : {std::pair<size_t, size_t>{1, 16}, {1, 32}, {2, 8}, {2, 16}, {4, 16}}) {
    std::vector<uint8_t> found(columns * kPitchBytes);
    std::vector<uint8_t> expected = found;
    for (size_t row = 0; row < kRows; ++row) {
      for (size_t column = 0; column < columns; ++column)
        std::memcpy(&expected[column * kPitchBytes + row * lane_bytes], &src[row * kPitchBytes + column * lane_bytes],
                    lane_bytes);
    }
    transpose(lane_bytes, found.data(), kPitchBytes, src.data(), kPitchBytes, kRows, columns);
    EXPECT_EQ(found, expected) << lane_bytes;
  }
}

TEST_P(MatrixOnTarget, TransposesARunOfFractals) {
  std::vector<uint16_t> src(3 * 256);
  std::iota(src.begin(), src.end(), 1);
  std::vector<uint16_t> found(3 * 512);
  std::vector<uint16_t> expected = found;
  for (size_t i = 0; i < src.size(); ++i) expected[i / 256 * 512 + i % 16 * 16 + i % 256 / 16] = src[i];
  transpose_fractals(reinterpret_cast<uint8_t*>(found.data()), 1024, reinterpret_cast<uint8_t*>(src.data()), 512, 3);
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace belay::numeric
