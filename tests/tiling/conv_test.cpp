#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "arch/soc.h"
#include "belay/tiling/conv3d_backprop_input.h"
#include "support/conv_rows.h"
#include "support/reference.h"
#include "tiling/chip.h"
#include "tiling/conv_pins.h"

namespace belay::tiling {
namespace {

using testing::HasSubstr;

Chip a2() { return *find_chip("Ascend910B1"); }

// The manual's example.
ConvProblem example() {
  return {.weight = {256, 128, {3, 3, 3}},
          .grad_output = {1, 256, {9, 128, 128}},
          .input = ConvShape{1, 128, {11, 128, 128}},
          .pad_before = {0, 1, 1},
          .pad_after = {0, 1, 1}};
}

std::string text_of(const Violations& violations) {
  std::string text;
  for (const Violation& violation : violations)
    text += fmt::format("[{}] {}\n", violation.constraint, violation.reason.text);
  return text;
}

std::string refusal_of(const ConvProblem& problem, const Chip& chip = a2()) {
  const auto plan = tiling::plan(problem, chip);
  return plan ? "" : plan.reason().text;
}

double time_us(const ConvTiling& tiling, const Chip& chip = a2()) { return estimate(tiling, chip)->total_us; }

class RandomConvs {
 public:
  explicit RandomConvs(uint32_t seed) : random_(seed) {}

  int64_t up_to(int64_t most) { return 1 + static_cast<int64_t>(random_() % most); }
  int64_t one_of(const std::vector<int64_t>& values) { return values[random_() % values.size()]; }

  // Valid, but perhaps too large for L1.
  ConvProblem problem() {
    ConvProblem problem{.element = static_cast<ConvElement>(up_to(3) - 1),
                        .weight = {up_to(one_of({8, 64, 600})), up_to(one_of({8, 64, 600}))}};
    problem.grad_output = {up_to(4), problem.weight.out_channels};
    for (const auto part : {&ConvAxes::depth, &ConvAxes::height, &ConvAxes::width}) {
      const int64_t kernel = one_of({1, 1, 2, 3, 3, 3, 4, 5, 6, 7, 11, 16});
      const int64_t stride = std::min(one_of({1, 1, 2, 3}), part == &ConvAxes::depth ? kernel : 3);
      problem.weight.kernel.*part = kernel;
      problem.stride.*part = stride;
      problem.dilation.*part = one_of({1, 1, 1, 2, 4});
      problem.pad_before.*part = up_to((kernel + 1) / 2) - 1;
      problem.pad_after.*part = up_to((kernel + 1) / 2) - 1;
      problem.output_padding.*part = up_to(stride) - 1;
      problem.grad_output.size.*part = up_to(one_of({4, 40, 40, 200, 1500}));
    }
    return problem;
  }

 private:
  std::mt19937 random_;
};

TEST(ConvTiler, EveryTilingIsLegalOnEverySocAndEveryRefusalIsForced) {
  RandomConvs random(1);
  int solved = 0;
  int refused = 0;
  for (const arch::Soc& soc : arch::all_socs()) {
    const Chip chip = chip_of(soc);
    for (int i = 0; i < 100; ++i) {
      ConvProblem problem = random.problem();
      if (const auto plan = tiling::plan(problem, chip)) {
        ++solved;
        ASSERT_EQ(text_of(validate(plan->tiling, problem, chip)), "") << soc.name << " case " << i;
      } else {
        ++refused;
        ASSERT_THAT(plan.reason().text, HasSubstr("L1 needs")) << soc.name << " case " << i;
      }
    }
  }
  EXPECT_GT(solved, 5 * refused);
  EXPECT_GT(refused, 0);
}

TEST(ConvTiler, FindsATilingWheneverOneFitsSmallBuffers) {
  RandomConvs random(2);
  for (int i = 0; i < 1000; ++i) {
    Chip chip = a2();
    chip.capacity = {random.up_to(200000), random.up_to(4096), random.up_to(4096), random.up_to(16384)};
    ConvProblem problem = random.problem();
    const auto plan = tiling::plan(problem, chip);
    problem.exhaustive = true;
    ASSERT_EQ(bool{plan}, bool{tiling::plan(problem, chip)}) << "case " << i;
    if (plan) {
      ASSERT_EQ(text_of(validate(plan->tiling, problem, chip)), "") << "case " << i;
    }
  }
}

TEST(ConvTiler, StaysWithinThreePercentOfAnExhaustiveSearchOnAverage) {
  RandomConvs random(3);
  double sum = 0;
  int count = 0;
  while (count < 200) {
    ConvProblem problem = random.problem();
    const auto quick = tiling::plan(problem, a2());
    if (!quick) continue;
    problem.exhaustive = true;
    const ConvTiling best = tiling::plan(problem, a2())->tiling;
    ASSERT_EQ(text_of(validate(best, problem, a2())), "");
    const double ratio = time_us(quick->tiling) / time_us(best);
    ASSERT_GE(ratio, 1 - 1e-9);
    sum += ratio;
    ++count;
  }
  EXPECT_LT(sum / count, 1.03);
}

TEST(ConvTiler, HonoursOrRefusesPins) {
  RandomConvs random(4);
  int honoured = 0;
  for (int i = 0; i < 300; ++i) {
    ConvProblem problem = random.problem();
    for (int pins = 0; pins < 2; ++pins)
      problem.pins.*kPinnableFields<ConvTiling>[random.up_to(10) - 1].pin = random.one_of({1, 1, 2, 2, 3, 16, 48, 64});
    if (const auto plan = tiling::plan(problem, a2())) {
      ++honoured;
      ASSERT_EQ(text_of(validate(plan->tiling, problem, a2())), "") << "case " << i;
    } else {
      ASSERT_THAT(plan.reason().text, HasSubstr("no tiling has the pinned values; in the smallest")) << "case " << i;
    }
  }
  EXPECT_GT(honoured, 20);
}

TEST(ConvTiler, SaysWhyAPinIsRefused) {
  ConvProblem problem = example();
  problem.pins = {.base_m = 100};
  EXPECT_THAT(refusal_of(problem), HasSubstr("baseM is 100, not a multiple of 16"));
  problem.pins = {.base_m = 512, .base_n = 128};
  EXPECT_THAT(refusal_of(problem), HasSubstr("L0C needs 262144 bytes"));
  problem.pins = {.step_ka = -1};
  EXPECT_THAT(refusal_of(problem), HasSubstr("stepKa is pinned to -1"));
}

TEST(ConvTiler, SurvivesExtremeNumbersInAnyTwoPlaces) {
  RandomConvs random(5);
  for (int i = 0; i < 5000; ++i) {
    ConvProblem problem = example();
    if (i % 2 == 0) problem.input.reset();
    std::vector<int64_t*> numbers{&problem.weight.in_channels, &problem.weight.out_channels,
                                  &problem.grad_output.batch};
    for (ConvAxes* axes : {&problem.weight.kernel, &problem.grad_output.size, &problem.stride, &problem.dilation,
                           &problem.pad_before, &problem.pad_after, &problem.output_padding,
                           problem.input ? &problem.input->size : &problem.grad_output.size})
      numbers.insert(numbers.end(), {&axes->depth, &axes->height, &axes->width});
    for (int changes = 0; changes < 2; ++changes)
      *numbers[random.up_to(static_cast<int64_t>(numbers.size())) - 1] =
          random.one_of({INT64_MIN, -1, 0, 1, 63, 255, 32767, INT32_MAX, UINT32_MAX - 15, UINT32_MAX, INT64_MAX});
    problem.grad_output.channels = problem.weight.out_channels;
    if (const auto plan = tiling::plan(problem, a2())) {
      ASSERT_EQ(text_of(validate(plan->tiling, problem, a2())), "") << "case " << i;
      ASSERT_TRUE(std::isfinite(time_us(plan->tiling)));
    } else {
      ASSERT_STRNE(plan.reason().text, "");
    }
  }
}

TEST(ConvTiler, RefusesOutputPaddingThatNoInputCouldGive) {
  ConvProblem problem = example();
  problem.input.reset();
  problem.stride = {1, 2, 2};
  problem.output_padding = {0, 1, 2};
  EXPECT_THAT(refusal_of(problem), HasSubstr("the output padding in width is 2"));
  problem.output_padding.width = 0;
  const ConvTiling tiling = tiling::plan(problem, a2())->tiling;
  EXPECT_EQ(tiling.in_height, 256);
  EXPECT_EQ(tiling.in_width, 255);
}

TEST(ConvTiler, DerivesTheForwardShape) {
  ConvProblem problem = example();
  problem.stride = {2, 2, 3};
  const ConvShape shape = *conv_forward_shape(problem);
  EXPECT_THAT((std::vector{shape.batch, shape.channels, shape.size.depth, shape.size.height, shape.size.width}),
              testing::ElementsAre(1, 256, 5, 64, 43));
  problem.input->size.depth = 2;
  EXPECT_THAT(conv_forward_shape(problem).reason().text, HasSubstr("less than the 3 that the kernel spans"));
}

TEST(ConvTiler, RefusesAnEmptyChip) { EXPECT_THAT(refusal_of(example(), Chip{}), HasSubstr("0 cube cores")); }

TEST(ConvTiler, RunnersUpAreLegalAndNoFasterThanThePlan) {
  double previous_us = time_us(tiling::plan(example(), a2())->tiling);
  const RunnersUp<ConvPlan> others = runners_up(example(), a2());
  EXPECT_EQ(others.size(), 3);
  for (const ConvPlan& other : others) {
    EXPECT_EQ(text_of(validate(other.tiling, example(), a2())), "");
    EXPECT_GE(other.estimate.total_us, previous_us);
    previous_us = other.estimate.total_us;
  }
}

TEST(ConvTiler, AnyTilingGetsTheSamePlanAndRunnersUpAsAMatmulDoes) {
  const ConvPlan chosen = *tiling::plan(example(), a2());
  EXPECT_EQ(chosen.estimate.total_us, time_us(chosen.tiling));
  EXPECT_EQ(chosen.used.l1, buffer_use(chosen.tiling)->l1);

  ConvTiling other = runners_up(chosen.tiling, example(), a2())[0].tiling;
  EXPECT_EQ(runners_up(other, example(), a2())[0].estimate.total_us, chosen.estimate.total_us);
  other.share_depths = 4;
  const ConvPlan assessed = *assess(other, example(), a2());
  EXPECT_EQ(assessed.split.depth, 3);
  EXPECT_EQ(assessed.estimate.total_us, time_us(other));
  EXPECT_THAT(assess(ConvTiling{}, example(), a2()).reason().text, HasSubstr("batch is 0"));
  EXPECT_FALSE(assess(other, ConvProblem{}, a2()));
}

// Fully pinned, so that the cases below do not depend on the cost model.
ConvProblem pinned_example() {
  ConvProblem problem = example();
  problem.pins = {256, 48, 128, 6, 6, 2, 2, 1, 2, 2};
  return problem;
}

TEST(ConvCost, CountsBuffersByHand) {
  const BufferBytes used = *buffer_use(tiling::plan(pinned_example(), a2())->tiling);
  // Two rows and a halo of two, for two blocks of channels; and six base blocks of weights. Both twice.
  EXPECT_EQ(used.l1, 2 * (4 * 128 * 2 * 32) + 2 * (6 * 48 * 128 * 2));
  EXPECT_EQ(used.l0a, 2 * 256 * 48 * 2);
  EXPECT_EQ(used.l0b, 2 * 48 * 128 * 2);
  EXPECT_EQ(used.l0c, 256 * 128 * 4);
}

TEST(ConvCost, ChargesForSmallBlocksAndSingleBuffers) {
  const ConvTiling tiling = tiling::plan(pinned_example(), a2())->tiling;
  for (const auto field : {&ConvTiling::base_m, &ConvTiling::base_n, &ConvTiling::step_ka, &ConvTiling::step_kb,
                           &ConvTiling::l0a_buffers, &ConvTiling::l1a_buffers, &ConvTiling::l1b_buffers}) {
    ConvTiling halved = tiling;
    halved.*field /= 2;
    EXPECT_GT(time_us(halved), time_us(tiling));
  }
  EXPECT_THAT(estimate(ConvTiling{}, a2()).reason().text, HasSubstr("batch is 0"));
}

TEST(ConvValidator, NamesEachBrokenConstraintAndPassesItsTwin) {
  struct Case {
    const char* report;
    std::function<void(ConvTiling&)> damage;
  };
  const Case cases[] = {
      {"[field-range] baseK is 0", [](auto& t) { t.base_k = 0; }},
      {"[field-range] al1Pbuffer is 3", [](auto& t) { t.l1a_buffers = 3; }},
      {"[channel-blocks] cin1 is 9; it must be 8", [](auto& t) { t.cin_blocks = 9; }},
      {"[share-reduction] singleCoreCout is 128; it must be 256", [](auto& t) { t.share_cout = 128; }},
      {"[shape] the input's depth is 12", [](auto& t) { t.in_depth = 12; }},
      {"[padding] the padding in height is 3 and 1", [](auto& t) { t.pad_up = 3; }},
      {"[depth-stride] strideD is 4, more than dk, 3", [](auto& t) { t.stride_depth = 4; }},
      {"[backprop-padding] backpropPadLeft is 0; it must be 1", [](auto& t) { t.backprop_pad_left = 0; }},
      {"[clear-output] initOutputFlag is 0; it must be 1", [](auto& t) { t.dilation_depth = 2; }},
      {"[fixed-field] stepM is 2", [](auto& t) { t.step_m = 2; }},
      {"[share-rows] singleCoreM is 1000, which is not whole rows of 128", [](auto& t) { t.share_m = 1000; }},
      {"[share-rows] singleCoreM is 16512, and a slice has only 16384", [](auto& t) { t.share_m += 128; }},
      {"[share-depths] singleCoreDin is 12", [](auto& t) { t.share_depths = 12; }},
      {"[share-channels] singleCoreCin is 128, but singleCoreCin1 is 4", [](auto& t) { t.share_cin_blocks = 4; }},
      {"[base-alignment] baseN is 120", [](auto& t) { t.base_n = 120; }},
      {"[base-size] baseM is 256, and singleCoreM only 128", [](auto& t) { t.share_m = 128; }},
      {"[base-k-window] baseK is 32", [](auto& t) { t.base_k = 32; }},
      {"[step-window] stepKb * baseK is 2 * 48", [](auto& t) { t.step_kb = 2; }},
      {"[step-size] stepKa is 54, and K has only 48", [](auto& t) { t.step_ka = 54; }},
      {"[step-ratio] stepKa is 9 and stepKb 6", [](auto& t) { t.step_ka = 9; }},
      {"[l0a-capacity] L0A needs 147456 bytes", [](auto& t) { t.base_k = 144; }},
      {"[l0b-capacity] L0B needs 73728 bytes", [](auto& t) { t.base_k = 144; }},
      {"[l0c-capacity] L0C needs 262144 bytes", [](auto& t) { t.l0c_buffers = 2; }},
      {"[l1-capacity] L1 needs 671744 bytes", [](auto& t) { t.step_ka = 48; }},
      {"[restated-field] batch is 2, but the problem gives 1", [](auto& t) { t.batch = 2; }},
      {"[pin] stepKa is 12, but is pinned to 6", [](auto& t) { t.step_ka = 12; }}};
  const ConvProblem problem = pinned_example();
  const ConvTiling twin = tiling::plan(problem, a2())->tiling;
  EXPECT_EQ(text_of(validate(twin, problem, a2())), "");
  for (const Case& broken : cases) {
    ConvTiling tiling = twin;
    broken.damage(tiling);
    EXPECT_THAT(text_of(validate(tiling, problem, a2())), HasSubstr(broken.report));
  }
  EXPECT_THAT(text_of(validate(twin, ConvProblem{}, a2())), HasSubstr("[problem]"));
}

TEST(ConvValidator, SurvivesAnyNumbersInTheFields) {
  RandomConvs random(6);
  const ConvTiling legal = tiling::plan(example(), a2())->tiling;
  for (int i = 0; i < 3000; ++i) {
    ConvTiling tiling = legal;
    for_each_conv_field(tiling, [&](const char* /*name*/, auto& field) {
      if (random.up_to(25) == 1) field = random.one_of({0, 1, 63, 255, 4095, INT32_MAX, UINT32_MAX, INT64_MAX, -1});
    });
    const bool out_of_range = text_of(validate(tiling, a2())).starts_with("[field-range]");
    const auto time = estimate(tiling, a2());
    ASSERT_EQ(out_of_range, !time);
    ASSERT_TRUE(out_of_range || std::isfinite(time->total_us));
  }
}

TEST(ConvReference, TheVendorsTilingsPassTheValidatorAndCanBePinned) {
  BELAY_ROWS_OR_SKIP(rows, "conv3d_bp_input.csv");
  for (const auto& row : rows) {
    if (!test::vendor_solved_conv(row)) continue;
    const Chip chip = *find_chip(row.at("soc"));
    const ConvTiling vendors = test::vendor_conv_tiling(row);
    ConvProblem problem = test::conv_problem_of(row);
    for (const auto& field : kPinnableFields<ConvTiling>) problem.pins.*field.pin = vendors.*field.field;
    EXPECT_EQ(text_of(validate(vendors, problem, chip)), "") << row.at("id");
    EXPECT_EQ(refusal_of(problem, chip), "") << row.at("id");
  }
}

TEST(ConvReference, WeSolveWhatTheVendorSolvesAndAreNoSlower) {
  BELAY_ROWS_OR_SKIP(rows, "conv3d_bp_input.csv");
  for (const auto& row : rows) {
    SCOPED_TRACE(row.at("id"));
    const Chip chip = *find_chip(row.at("soc"));
    const ConvProblem problem = test::conv_problem_of(row);
    const auto plan = tiling::plan(problem, chip);
    ASSERT_EQ(bool{plan}, test::vendor_solved_conv(row));
    if (!plan) continue;
    EXPECT_EQ(text_of(validate(plan->tiling, problem, chip)), "");
    EXPECT_LE(time_us(plan->tiling, chip), time_us(test::vendor_conv_tiling(row), chip) * (1 + 1e-9));
  }
}

}  // namespace
}  // namespace belay::tiling
