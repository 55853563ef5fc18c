// A tiling is proved when a kernel that obeys it gives the direct sum inside the chip's buffers.
#include <gmock/gmock.h>

#include "support/reference.h"
#include "support/replay.h"

namespace belay::test {
namespace {

using namespace tiling;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}
  int32_t between(int32_t low, int32_t high) { return low + static_cast<int32_t>(random_() % (high - low + 1)); }
  bool coin() { return between(0, 1) == 1; }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

 private:
  std::mt19937 random_;
};

MatmulProblem random_matmul(Dice& dice, const arch::Soc& soc) {
  using enum Element;
  const Element element = soc.arch() == arch::Arch::k2002   ? dice.one_of({kFloat16, kInt8})
                          : soc.arch() == arch::Arch::k2201 ? dice.one_of({kFloat16, kBfloat16, kFloat32, kInt8, kInt4})
                                                            : dice.one_of({kFloat16, kBfloat16, kFloat32, kInt8});
  const bool is_whole = element == kInt8 || element == kInt4;
  const bool is_fractal = dice.between(0, 4) == 0;
  const int32_t unit = is_fractal ? 64 : element == kInt4 ? 2 : 1;
  const auto length = [&] {
    return static_cast<int32_t>(round_up(dice.between(1, dice.one_of({20, 150, 600})), unit));
  };
  const auto layout = [&] { return is_fractal && dice.coin() ? Layout::kFractal : Layout::kRows; };
  MatmulProblem problem{.shape = {length(), length(), length()},
                        .a = {element, layout(), Position::kGlobal, element != kInt4 && dice.coin()},
                        .b = {element, layout(), Position::kGlobal, dice.coin()},
                        .c = {is_whole ? kInt32 : dice.one_of({kFloat32, kFloat16})},
                        .has_bias = dice.coin(),
                        .bias = {is_whole ? kInt32 : kFloat32},
                        .loop = dice.one_of({MatmulLoop::kMdl, MatmulLoop::kNorm}),
                        .max_blocks = dice.between(1, 8),
                        .may_split_k = dice.coin()};
  if (soc.arch() == arch::Arch::k3002) problem.loop = MatmulLoop::kNorm;
  if (soc.arch() == arch::Arch::k2002) {
    problem.a.transposed &= element != kInt8;
    problem.shape.n = static_cast<int32_t>(round_up(problem.shape.n, 16));
  }
  // A small L1 makes small problems take several steps.
  if (dice.coin()) problem.space.l1 = dice.one_of({16, 32, 64}) * 1024;
  return problem;
}

TEST(CubeTilings, OurMatmulTilingsGiveTheDirectSum) {
  Dice dice(1);
  for (int i = 0; i < 160; ++i) {
    const char* name = dice.one_of({"Ascend910B1", "Ascend910B4", "Ascend310B1", "Ascend950PR_9599", "Ascend310P3"});
    const arch::Soc& soc = **arch::find_soc(name);
    const MatmulProblem problem = random_matmul(dice, soc);
    const auto chosen = plan(problem, *find_chip(name));
    ASSERT_TRUE(chosen) << i << ": " << chosen.reason().text;
    EXPECT_EQ(matmul_fault(soc, problem, chosen->tiling, 150), "") << "problem " << i;
  }
}

TEST(CubeTilings, ATransposedVectorOfBytesTakesNoMoreL1ThanItsBlocks) {
  const MatmulProblem problem{.shape = {1, 512, 8192},
                              .a = {Element::kInt8, {}, {}, true},
                              .b = {Element::kInt8, {}, {}, true},
                              .c = {Element::kInt32}};
  MatmulTiling tiling = plan(problem, *find_chip("Ascend910B1"))->tiling;
  tiling.base_m = 16;
  tiling.base_n = 256;
  tiling.base_k = 128;
  tiling.step_m = tiling.step_n = 1;
  tiling.step_ka = tiling.depth_a = 64;  // 128 KiB
  tiling.step_kb = 4;
  tiling.depth_b = 12;  // 384 KiB
  EXPECT_EQ(matmul_fault(**arch::find_soc("Ascend910B1"), problem, tiling, 150), "");
}

TEST(CubeTilings, OurConvolutionTilingsGiveTheDirectSum) {
  Dice dice(2);
  for (int solved = 0; solved < 60;) {
    const auto axes = [&](int32_t low, int32_t high) {
      return ConvAxes{dice.between(low, high), dice.between(low, high), dice.between(low, high)};
    };
    ConvProblem problem{.element = dice.one_of({ConvElement::kFloat16, ConvElement::kBFloat16}),
                        .weight = {dice.between(1, 70), dice.between(1, 70), axes(1, 4)},
                        .stride = axes(1, 3),
                        .dilation = axes(1, 2),
                        .pad_before = axes(0, 1),
                        .pad_after = axes(0, 1)};
    problem.grad_output = {dice.between(1, 2),
                           problem.weight.out_channels,
                           {dice.between(1, 3), dice.between(1, 12), dice.between(1, 25)}};
    problem.output_padding = {dice.between(0, 1), 0, dice.between(0, 1)};
    const auto chosen = plan(problem, *find_chip("ascend910b"));
    if (!chosen) continue;  // padding beyond the kernel, and the like
    const DataType type = problem.element == ConvElement::kFloat16 ? DataType::kFloat16 : DataType::kBfloat16;
    ConvTiling tiling = chosen->tiling;
    if (dice.coin()) tiling.share_m = uint64_t{tiling.in_width} * dice.between(1, 3);
    EXPECT_EQ(conv_fault(**arch::find_soc("ascend910b"), type, tiling, 150), "") << "problem " << solved;
    ++solved;
  }
}

TEST(CubeTilings, TheVendorsSmallMatmulTilingsGiveTheDirectSum) {
  BELAY_ROWS_OR_SKIP(rows, "matmul.csv");
  const Replayed replayed = replay_matmuls(rows, 1e6);
  EXPECT_THAT(replayed.faults, testing::IsEmpty());
  EXPECT_GT(replayed.right, 100);
}

TEST(CubeTilings, TheVendorsSmallConvolutionTilingsGiveTheDirectSum) {
  BELAY_ROWS_OR_SKIP(rows, "conv3d_bp_input.csv");
  const Replayed replayed = replay_convolutions(rows, 4e8);
  EXPECT_THAT(replayed.faults, testing::IsEmpty());
  EXPECT_GT(replayed.right, 10);
}

TEST(CubeTilings, AMatmulTilingThatOverfillsABufferFails) {
  const arch::Soc& soc = **arch::find_soc("Ascend910B1");
  const MatmulProblem problem{.shape = {256, 256, 256}, .has_bias = true};
  const MatmulTiling legal{1, 256, 256, 256, 128, 256, 64, 1, 1, 2, 2, 4, 4, 2, 2, 1, kMFirst};
  EXPECT_EQ(matmul_fault(soc, problem, legal, 50), "");
  const auto with = [&](int32_t MatmulTiling::*field, int32_t value) {
    MatmulTiling edited = legal;
    edited.*field = value;
    const std::string fault = matmul_fault(soc, problem, edited);
    EXPECT_THAT(fault, testing::HasSubstr("[cube-tiling-invalid]"));
    return fault;
  };
  EXPECT_THAT(with(&MatmulTiling::base_k, 128), testing::HasSubstr("L0B needs 131072 bytes"));
  EXPECT_THAT(with(&MatmulTiling::l0c_buffers, 2), testing::HasSubstr("L0C needs 262144 bytes"));
  EXPECT_THAT(with(&MatmulTiling::depth_b, 16), testing::HasSubstr("needs 590848 bytes of L1"));
  EXPECT_THAT(with(&MatmulTiling::depth_a, 1), testing::HasSubstr("depthA1 is 1"));
  EXPECT_THAT(with(&MatmulTiling::step_m, 2), testing::HasSubstr("stepM is 2"));
  EXPECT_THAT(with(&MatmulTiling::base_m, 24), testing::HasSubstr("multiples of 16"));
}

TEST(CubeTilings, AConvolutionTilingThatOverfillsABufferFails) {
  const ConvProblem problem{.weight = {32, 32, {1, 3, 3}}, .grad_output = {1, 32, {1, 30, 30}}};
  ConvTiling tiling = plan(problem, *find_chip("ascend910b"))->tiling;
  EXPECT_THAT(conv_fault(**arch::find_soc("ascend950"), DataType::kFloat16, tiling),
              testing::HasSubstr("[unsupported-api]"));
  tiling.base_m = 2048;
  EXPECT_THAT(conv_fault(**arch::find_soc("ascend910b"), DataType::kFloat16, tiling), testing::HasSubstr("L0A needs"));
}

}  // namespace
}  // namespace belay::test
