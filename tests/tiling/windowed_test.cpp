// The tilers of Conv3D and Conv3DBackpropFilter.
#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "support/random_convolutions.h"
#include "tiling/conv_pins.h"

namespace belay::tiling {
namespace {

using test::RandomConvolutions;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

const Chip kChip = *find_chip("Ascend910B1");
const Convolution kLayer{.weight = {256, 128, {3, 3, 3}},
                         .input = {1, 128, {11, 128, 128}},
                         .pad_before = {0, 1, 1},
                         .pad_after = {0, 1, 1}};

std::vector<std::string> broken(const Violations& violations) {
  std::vector<std::string> names;
  for (const Violation& violation : violations) names.emplace_back(violation.constraint);
  return names;
}

template <typename Problem>
class WindowedTiler : public testing::Test {
 protected:
  Problem next() {
    Problem problem{random.next()};
    if constexpr (requires { problem.share; }) problem.share = random.share_of(problem.convolution);
    return problem;
  }

  RandomConvolutions random{7};
};

using Problems = testing::Types<ConvForwardProblem, ConvFilterProblem>;
TYPED_TEST_SUITE(WindowedTiler, Problems);

TYPED_TEST(WindowedTiler, EveryTilingIsLegalAndComesBackFromItsFields) {
  int solved = 0;
  for (int round = 0; round < 2000; ++round) {
    const TypeParam problem = this->next();
    Chip chip = kChip;
    if (round % 4 == 0)
      chip.capacity = {this->random.up_to(1 << 19), 512 << round % 7, 512 << round % 5, 1024 << round % 3, 256};
    const auto chosen = plan(problem, chip);
    if (!chosen) {
      EXPECT_THAT(chosen.reason().text, HasSubstr("in the smallest, L1 needs"));
      continue;
    }
    ++solved;
    ASSERT_THAT(broken(validate(chosen->tiling, problem, chip)), IsEmpty()) << round;
    const auto fields = *fields_of(chosen->tiling, problem, chip);
    ASSERT_THAT(broken(validate(fields, chip)), IsEmpty()) << round;
    EXPECT_EQ(assess(restated(fields).tiling, problem, chip)->estimate.total_us, chosen->estimate.total_us);
  }
  EXPECT_GT(solved, 1700);
}

TYPED_TEST(WindowedTiler, TheQuickSearchComesCloseToTheExhaustiveOne) {
  constexpr int kRounds = 40;
  double log_sum = 0;
  for (int solved = 0; solved < kRounds;) {
    TypeParam problem = this->next();
    const auto quick = plan(problem, kChip);
    if (!quick) continue;
    problem.exhaustive = true;
    const auto best = plan(problem, kChip);
    EXPECT_THAT(broken(validate(best->tiling, problem, kChip)), IsEmpty());
    EXPECT_LE(best->estimate.total_us, quick->estimate.total_us);
    log_sum += std::log(quick->estimate.total_us / best->estimate.total_us);
    ++solved;
  }
  EXPECT_LT(std::exp(log_sum / kRounds), 1.05);
}

TYPED_TEST(WindowedTiler, RunnersUpAreLegalAndNoQuicker) {
  const TypeParam problem{kLayer};
  const ConvBlocksPlan chosen = *plan(problem, kChip);
  const auto others = runners_up(chosen.tiling, problem, kChip);
  EXPECT_EQ(others.size(), kMaxRunnersUp);
  for (const ConvBlocksPlan& other : others) {
    EXPECT_THAT(broken(validate(other.tiling, problem, kChip)), IsEmpty());
    EXPECT_GE(other.estimate.total_us, chosen.estimate.total_us);
  }
}

TYPED_TEST(WindowedTiler, PinsAreKeptOrRefused) {
  const ConvBlocks wanted{32, 48, 64, 6, 3, 1, 2, 1, 1, 2};
  for (const auto& [name, pin, field] : kPinnableFields<ConvBlocks>) {
    TypeParam problem{kLayer};
    problem.pins.*pin = wanted.*field;
    EXPECT_EQ(plan(problem, kChip)->tiling.*field, wanted.*field) << name;
    for (const int64_t value : {int64_t{0}, int64_t{-16}, int64_t{1} << 20, INT64_MAX, INT64_MIN}) {
      problem.pins.*pin = value;
      EXPECT_THAT(plan(problem, kChip).reason().text, HasSubstr("no tiling has the pinned values; in the smallest"));
    }
  }
}

TYPED_TEST(WindowedTiler, WildInputGivesALegalTilingOrAReason) {
  for (int round = 0; round < 3000; ++round) {
    TypeParam problem = this->next();
    auto& [element, weight, input, stride, dilation, before, after] = problem.convolution;
    std::vector<int64_t*> numbers{&weight.out_channels, &weight.in_channels, &input.batch};
    for (ConvAxes* axes : {&weight.kernel, &input.size, &stride, &dilation, &before, &after})
      numbers.insert(numbers.end(), {&axes->depth, &axes->height, &axes->width});
    for (int64_t count = this->random.up_to(3); count > 0; --count) {
      *numbers[this->random.up_to(std::ssize(numbers)) - 1] =
          this->random.one_of({0, -1, 255, 256, 32767, 65535, INT32_MAX - 15, UINT32_MAX, INT64_MAX, INT64_MIN});
    }
    input.channels = weight.in_channels;
    const auto chosen = plan(problem, kChip);
    if (chosen) {
      ASSERT_THAT(broken(validate(*fields_of(chosen->tiling, problem, kChip), kChip)), IsEmpty()) << round;
      EXPECT_TRUE(std::isfinite(chosen->estimate.total_us) && chosen->estimate.total_us > 0);
    } else {
      EXPECT_STRNE(chosen.reason().text, "");
    }
  }
  EXPECT_THAT(plan(TypeParam{kLayer}, Chip{}).reason().text, HasSubstr("must be positive"));
}

TEST(WindowedValidator, NamesEachBrokenRule) {
  const ConvForwardProblem problem{kLayer};
  const ConvBlocks legal{128, 48, 128, 3, 3, 2, 2, 2, 2, 2};
  ASSERT_THAT(broken(validate(legal, problem, kChip)), IsEmpty());
  const std::tuple<int64_t ConvBlocks::*, int64_t, const char*> faults[] = {
      {&ConvBlocks::l0a_buffers, 3, "field-range"}, {&ConvBlocks::base_m, 100, "base-alignment"},
      {&ConvBlocks::base_n, 272, "base-size"},      {&ConvBlocks::base_n, 272, "bias-table-capacity"},
      {&ConvBlocks::step_ka, 75, "step-size"},      {&ConvBlocks::step_kb, 4, "step-window"},
      {&ConvBlocks::base_k, 80, "base-k-window"},   {&ConvBlocks::step_kb, 4, "step-ratio"},
      {&ConvBlocks::step_ka, 1500, "image-index"},  {&ConvBlocks::base_m, 352, "l0a-capacity"},
      {&ConvBlocks::base_n, 352, "l0b-capacity"},   {&ConvBlocks::base_m, 144, "l0c-capacity"},
      {&ConvBlocks::step_ka, 72, "l1-capacity"}};
  for (const auto& [field, value, constraint] : faults) {
    ConvBlocks tiling = legal;
    tiling.*field = value;
    EXPECT_THAT(broken(validate(tiling, problem, kChip)), Contains(constraint));
  }
  EXPECT_THAT(broken(validate(legal, ConvForwardProblem{kLayer, {}, {.base_m = 16}}, kChip)), Contains("pin"));
  EXPECT_THAT(broken(validate(legal, ConvForwardProblem{}, kChip)), Contains("problem"));
  ConvForwardFields fields = *fields_of(legal, problem, kChip);
  ++fields.orgWo;
  EXPECT_THAT(broken(validate(fields, kChip)), testing::ElementsAre("restated-field"));
}

// 128 positions that start anywhere touch two rows of the output, and so four of the input.
TEST(WindowedValidator, CountsWholeRowsOfTheInput) {
  const ConvBlocks tiling{128, 48, 64, 6, 3, 2, 2, 1, 2, 1};
  EXPECT_EQ(assess(tiling, ConvForwardProblem{kLayer}, kChip)->used.l1, 2 * (2 * 4 * 128 * 32) + 144 * 64 * 2 + 64 * 4);
  // 64 columns may lie in two planes, and 144 positions in three rows.
  EXPECT_EQ(assess(tiling, ConvFilterProblem{kLayer}, kChip)->used.l1, 2 * (128 * 288 * 2) + 2 * 5 * 128 * 32);
}

}  // namespace
}  // namespace belay::tiling
