#include "belay/tiling/matmul.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "arch/soc.h"
#include "support/recorded_matmul.h"
#include "support/reference.h"
#include "tiling/chip.h"

namespace belay::test {
namespace {

using namespace tiling;
using testing::HasSubstr;

const Chip k910B = *find_chip("Ascend910B1");

std::string faults_of(const MatmulTiling& tiling, const MatmulProblem& problem, const Chip& chip) {
  std::string text;
  for (const Violation& violation : validate(tiling, problem, chip)) text += std::string(violation.reason.text) + "\n";
  return text;
}

class RandomProblems {
 public:
  Chip chip() { return chip_of(arch::all_socs()[below(static_cast<int32_t>(arch::all_socs().size()))]); }

  MatmulProblem plain(const Chip& chip) {
    using enum Element;
    const Element element = chip.architecture == 3510 && one_in(5)
                                ? (one_in(2) ? kFloat8 : kFloat4)
                                : std::array{kFloat16, kBfloat16, kFloat32, kInt8, kInt4}[below(5)];
    MatmulProblem problem{.shape = {size(), size(), size()},
                          .a = {element, {}, {}, one_in(2)},
                          .b = {element, {}, {}, one_in(2)},
                          .c = {one_in(2) ? kFloat16 : kFloat32},
                          .has_bias = one_in(2),
                          .has_scale_vector = one_in(4),
                          .loop = one_in(4) ? MatmulLoop::kNorm : MatmulLoop::kMdl,
                          .max_blocks = 1 + below(chip.max_blocks),
                          .may_split_k = one_in(4)};
    if ((element == kFloat8 || element == kFloat4) && one_in(2)) problem.mode = MatmulMode::kMicroscaled;
    if (element == kInt8 && one_in(8)) problem.mode = MatmulMode::kSparse;
    return problem;
  }

  // Often impossible.
  MatmulProblem constrained(const Chip& chip) {
    MatmulProblem problem = plain(chip);
    for (Matrix* matrix : {&problem.a, &problem.b}) {
      if (one_in(6)) matrix->layout = Layout::kFractal;
      if (one_in(10)) matrix->position = Position::kL1;
    }
    for (int64_t* bytes : {&problem.space.l1, &problem.space.l0c, &problem.space.ub, &problem.space.bias_table}) {
      if (one_in(5)) *bytes = below(1 << below(20));
    }
    auto& bounds = problem.bounds;
    for (Range* base : {&bounds.base_m, &bounds.base_n, &bounds.base_k}) {
      if (one_in(4)) *base = one_in(10) ? range(size()) : range(16 * (1 + below(16)));
    }
    for (Range* single : {&bounds.single_m, &bounds.single_n, &bounds.single_k}) {
      if (one_in(8)) *single = range(size());
    }
    if (one_in(6)) problem.single_multiple = {1 + below(100), one_in(2) ? size() : 64, 1 + below(100)};
    if (one_in(4)) bounds.order = Range::exactly(below(2));
    return problem;
  }

  int32_t below(int32_t limit) { return static_cast<int32_t>(random_() % limit); }

 private:
  bool one_in(int32_t count) { return below(count) == 0; }
  int32_t size() {
    return one_in(30) ? INT32_MAX - below(100) : one_in(2) ? 64 << below(9) : 1 + below(1 << below(16));
  }
  Range range(int32_t value) {
    return one_in(2) ? Range::exactly(value) : one_in(2) ? Range{value, INT32_MAX} : Range{0, value};
  }

  std::mt19937 random_{7};
};

TEST(MatmulTiler, SolvesEveryUnconstrainedProblemOnEverySoc) {
  RandomProblems random;
  for (int i = 0; i < 20000; ++i) {
    const Chip chip = random.chip();
    const MatmulProblem problem = random.plain(chip);
    const auto answer = plan(problem, chip);
    ASSERT_TRUE(answer) << i << ": " << answer.reason().text;
    ASSERT_EQ(faults_of(answer->tiling, problem, chip), "") << i;
    ASSERT_EQ(answer->tiling.blocks, answer->grid.m * answer->grid.n * answer->grid.k) << i;
    ASSERT_TRUE(std::isfinite(answer->estimate.total_us) && answer->estimate.total_us >= answer->estimate.cube_us) << i;
    ASSERT_LE(answer->used.ub, chip.capacity.ub) << i;
  }
}

TEST(MatmulTiler, HonoursOrRefusesWhatTheCallerFixed) {
  RandomProblems random;
  int solved = 0;
  for (int i = 0; i < 20000; ++i) {
    const Chip chip = random.chip();
    const MatmulProblem problem = random.constrained(chip);
    const auto answer = plan(problem, chip);
    if (!answer) {
      ASSERT_GT(std::string_view(answer.reason().text).size(), 20U) << i;
      continue;
    }
    ++solved;
    ASSERT_EQ(faults_of(answer->tiling, problem, chip), "") << i;
  }
  EXPECT_GT(solved, 4000);
}

TEST(MatmulTiler, FindsAgainAnyOfItsOwnTilingsFromPinnedFields) {
  RandomProblems random;
  for (int i = 0; i < 300; ++i) {
    const Chip chip = random.chip();
    MatmulProblem problem = random.plain(chip);
    const MatmulTiling known = plan(problem, chip)->tiling;
    std::string pins;
    for (size_t choice = 0; choice < std::size(kMatmulChoices<Range>); ++choice) {
      const auto [name, member] = kMatmulChoices<int32_t>[choice];
      Range& bound = problem.bounds.*kMatmulChoices<Range>[choice].member;
      if (random.below(3) == 0) bound = Range::exactly(known.*member);
      pins += fmt::format(" {}{}{}", name, bound.is_free() ? '~' : '=', known.*member);
    }
    const auto answer = plan(problem, chip);
    EXPECT_EQ(answer ? faults_of(answer->tiling, problem, chip) : answer.reason().text, "") << i << pins;
  }
}

TEST(MatmulTiler, PrefersSharesThatDivideTheMatrixIntoWholeBaseBlocks) {
  for (const int32_t blocks : {2, 4, 8, 16}) {
    const MatmulTiling tiling = plan({.shape = {2048, 1024, 512}, .max_blocks = blocks}, k910B)->tiling;
    EXPECT_EQ(tiling.blocks, blocks);
    EXPECT_THAT((std::array{2048 % tiling.single_m, 1024 % tiling.single_n, tiling.single_m % tiling.base_m,
                            tiling.single_n % tiling.base_n}),
                testing::Each(0));
  }
  const MatmulProblem fixed{.shape = {1024, 640, 256},
                            .max_blocks = 2,
                            .bounds = {.base_m = Range::exactly(256), .base_n = Range::exactly(128)}};
  EXPECT_EQ(plan(fixed, k910B)->tiling.single_n, 640);
}

TEST(MatmulTiler, GoesMFirstWhenTheKernelPlacesTheBlocksOfC) {
  RandomProblems random;
  int n_first_in_global = 0;
  for (int i = 0; i < 200; ++i) {
    MatmulProblem problem = random.plain(k910B);
    n_first_in_global += plan(problem, k910B)->tiling.order;
    problem.c.position = Position::kUb;
    EXPECT_EQ(plan(problem, k910B)->tiling.order, 0);
    problem.bounds.order = Range::exactly(1);
    EXPECT_EQ(plan(problem, k910B)->tiling.order, 1);
  }
  EXPECT_GT(n_first_in_global, 0);
}

TEST(MatmulTiler, MeetsTheOtherSchedulesOrRefuses) {
  RandomProblems random;
  std::array<int, 3> solved{};
  for (int i = 0; i < 600; ++i) {
    const Chip chip = random.chip();
    MatmulProblem problem = random.constrained(chip);
    problem.schedule = i % 2 == 0 ? MatmulSchedule::kOuterProduct : MatmulSchedule::kThreeByThree;
    const auto answer = plan(problem, chip);
    if (!answer) continue;
    ++solved[static_cast<size_t>(problem.schedule)];
    ASSERT_EQ(faults_of(answer->tiling, problem, chip), "") << i;
  }
  EXPECT_GT(std::min(solved[1], solved[2]), 20);
}

TEST(MatmulTiler, SplitsKOnlyWhereThatIsAllowed) {
  MatmulProblem problem{.shape = {16, 16, 65536}, .max_blocks = 24};
  EXPECT_EQ(plan(problem, k910B)->grid.k, 1);
  problem.may_split_k = true;
  EXPECT_GT(plan(problem, k910B)->grid.k, 8);
  problem.has_bias = true;
  EXPECT_EQ(plan(problem, k910B)->grid.k, 1);
}

TEST(MatmulTiler, RefusesAFixedShareOfKWhoseSumsCannotBeAdded) {
  MatmulProblem problem{.shape = {16, 32, 4096}, .a = {Element::kInt8}, .b = {Element::kInt8}, .c = {Element::kInt32}};
  problem.max_blocks = 8;
  problem.may_split_k = true;
  problem.bounds.single_k = Range::exactly(1024);
  EXPECT_EQ(plan(problem, k910B)->grid.k, 4);
  EXPECT_THAT(plan(problem, *find_chip("Ascend310P3")).reason().text, HasSubstr("partial sums of int32"));
  problem.c.element = Element::kInt8;
  EXPECT_THAT(plan(problem, k910B).reason().text, HasSubstr("quantised C"));
}

TEST(MatmulTiler, StartsFewCoresForASmallProblemUnlessTheCallerCountedThem) {
  MatmulProblem problem{.shape = {128, 128, 128}, .max_blocks = 24};
  EXPECT_LE(plan(problem, k910B)->tiling.blocks, 6);
  problem.max_blocks = 8;
  EXPECT_EQ(plan(problem, k910B)->tiling.blocks, 8);
}

TEST(MatmulTiler, KeepsASmallOperandWholeThatTheKernelPutsInL1) {
  const Matrix in_l1{Element::kFloat16, Layout::kFractal, Position::kL1};
  for (const Chip& chip : {k910B, *find_chip("Ascend950PR_9599")}) {
    const int32_t cores = chip.cube_cores;
    EXPECT_EQ(plan({.shape = {64, 64, 64}, .a = in_l1, .max_blocks = cores}, chip)->tiling.single_m, 64);
    EXPECT_EQ(plan({.shape = {64, 64, 64}, .b = in_l1, .max_blocks = cores}, chip)->tiling.single_n, 64);
  }
}

TEST(MatmulTiler, GivesACInUbOneColumnOfBaseBlocksWhereThatIsCheap) {
  const MatmulTiling tiling =
      plan({.shape = {640, 1024, 512}, .c = {Element::kFloat32, {}, Position::kUb}, .max_blocks = 48}, k910B)->tiling;
  EXPECT_EQ(tiling.base_n, tiling.single_n);
}

TEST(MatmulTiler, CopiesLongerRowsWhereTheyStartInsideALine) {
  const auto row_elements = [](int32_t k) {
    const MatmulTiling tiling = plan({.shape = {1536, 64, k}}, k910B)->tiling;
    return tiling.base_k * tiling.step_ka;
  };
  EXPECT_GE(row_elements(1281), 2 * row_elements(1280));
}

TEST(MatmulTiler, GivesTheNumbersOfWhatItRefuses) {
  const auto reason = [](const MatmulProblem& problem) { return std::string(plan(problem, k910B).reason().text); };
  const Extent shape{1024, 1024, 1024};
  EXPECT_THAT(reason({.shape = shape, .bounds = {.base_m = Range::exactly(512), .base_n = Range::exactly(512)}}),
              HasSubstr("needs 1048576 bytes of L0C, and there are 131072"));
  EXPECT_THAT(reason({.shape = shape, .bounds = {.base_m = Range::exactly(17)}}),
              HasSubstr("baseM must be a positive multiple of 16, and is fixed at 17"));
  EXPECT_THAT(reason({.shape = {12, 64, 64}, .bounds = {.base_m = Range::exactly(32)}}), HasSubstr("rounds up to 16"));
  EXPECT_THAT(reason({.shape = shape, .max_blocks = 24, .bounds = {.single_m = Range::exactly(16)}}),
              HasSubstr("64 x 1 x 1 blocks, and the limit is 24"));
  EXPECT_THAT(reason({.shape = shape, .a = {Element::kInt8}}), HasSubstr("int8 by float16"));
  EXPECT_THAT(plan({.shape = shape}, Chip{}).reason().text, HasSubstr("find_chip"));
}

TEST(MatmulValidator, NamesEachBrokenConstraint) {
  const MatmulProblem problem{.shape = {1024, 1024, 1024}, .has_bias = true, .max_blocks = 4};
  const MatmulTiling legal{4, 512, 512, 1024, 128, 256, 64, 1, 1, 4, 4, 8, 8, 2, 2, 1, kMFirst};
  EXPECT_EQ(faults_of(legal, problem, k910B), "");
  const auto broken_by = [&](auto change) {
    MatmulTiling tiling = legal;
    MatmulProblem changed = problem;
    change(tiling, changed);
    std::string constraints;
    for (const Violation& violation : validate(tiling, changed, k910B))
      constraints += std::string(constraints.empty() ? "" : " ") + violation.constraint;
    return constraints;
  };
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.base_k = 0; }), "positive");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.l0a_buffers = 3; }), "buffer-count");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.order = 2; }), "iterate-order");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.single_k = 1040; }), "single-size");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.blocks = 3; }), "block-count");
  EXPECT_EQ(broken_by([](auto&, auto& p) { p.max_blocks = 3; }), "core-count");
  EXPECT_EQ(broken_by([](auto&, auto& p) { p.shape = {512, 1024, 2048}, p.may_split_k = true; }), "split-k");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.base_m = 120; }), "base-alignment");
  EXPECT_EQ(broken_by([](auto& t, auto& p) { t.single_m = 520, p.a.layout = Layout::kFractal; }), "nz-alignment");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.depth_a = 6; }), "depth");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.step_m = 2; }), "mdl-step");
  EXPECT_EQ(broken_by([](auto& t, auto& p) { t.step_m = 2, p.loop = MatmulLoop::kNorm; }), "");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.step_ka = t.depth_a = 3; }), "mdl-k-copies");
  EXPECT_EQ(broken_by([](auto&, auto& p) { p.a.position = Position::kL1; }), "l1-operand");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.base_m = 272, t.base_n = 16; }), "l0a-capacity");
  EXPECT_EQ(broken_by([](auto&, auto& p) { p.schedule = MatmulSchedule::kThreeByThree; }), "schedule");
  EXPECT_EQ(broken_by([](auto&, auto& p) { p.schedule = MatmulSchedule::kOuterProduct; }), "schedule schedule");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.base_k = 80; }), "l0b-capacity");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.l0c_buffers = 2; }), "l0c-capacity");
  EXPECT_EQ(broken_by([](auto&, auto& p) { p.space.l1 = 394239; }), "l1-capacity");
  EXPECT_EQ(broken_by([](auto&, auto& p) { p.space.l1 = 394240; }), "");
  EXPECT_EQ(broken_by([](auto& t, auto&) { t.base_m = 16, t.base_n = 272, t.base_k = 32; }), "bias-table-capacity");
  EXPECT_EQ(broken_by([](auto&, auto& p) { p.bounds.base_m = Range::exactly(256); }), "bound");
  EXPECT_THAT(broken_by([](auto& t, auto&) { t.base_m = t.base_k = t.depth_a = t.step_m = t.step_ka = INT32_MAX; }),
              HasSubstr("l1-capacity"));
}

TEST(MatmulCost, RanksWhatPublishedTimesRank) {
  const MatmulProblem problem{.shape = {8192, 8192, 8192}, .b = {.transposed = true}, .max_blocks = 24};
  const auto estimate = [&](int32_t base_m, int32_t base_n, int32_t step, int32_t depth) {
    return assess({24, 2048, 1536, 8192, base_m, base_n, 64, 1, 1, step, step, depth, depth, 2, 2, 1}, problem, k910B)
        ->estimate;
  };
  EXPECT_GT(estimate(64, 64, 1, 1).total_us, 2 * estimate(128, 256, 1, 1).total_us);
  EXPECT_GT(estimate(128, 256, 1, 1).total_us, estimate(128, 256, 1, 2).total_us);
  EXPECT_GT(estimate(128, 256, 1, 2).total_us, estimate(128, 256, 4, 8).total_us);
  EXPECT_STREQ(estimate(128, 256, 1, 2).bottleneck, "memory-to-l1");
  EXPECT_FALSE(assess({}, problem, k910B));
}

TEST(RecordedMatmul, WeSolveWhatTheVendorSolvesAndAgreeOnItsBanksAndFaults) {
  BELAY_ROWS_OR_SKIP(rows, "matmul.csv");
  for (const Row& row : rows) {
    SCOPED_TRACE(row.at("id"));
    const Chip chip = *find_chip(row.at("soc"));
    MatmulProblem problem = problem_of(row);
    const auto ours = plan(problem, chip);
    EXPECT_EQ(ours ? faults_of(ours->tiling, problem, chip) : "", "");
    if (row.at("ret") != "0") continue;
    // Where the vendor changes the baseK that it was given, we honour it or refuse.
    if (row.at("violations").find("fix_k_changed") != std::string::npos) problem.bounds.base_k = {};
    EXPECT_TRUE(plan(problem, chip));
    EXPECT_TRUE(row.at("violations").empty() || row.at("violations") == "fix_k_changed" ||
                !validate(tiling_of(row), problem, chip).empty());
    EXPECT_TRUE(row.at("l1_bank_opt").empty() ||
                can_separate_l1_banks(tiling_of(row), problem, chip) == (row.at("l1_bank_opt") == "1"));
  }
}

TEST(MatmulTiler, OfTilingsThatAreAlikeItTakesTheOneWithSlack) {
  const Matrix half{Element::kFloat16};
  const Matrix transposed{Element::kFloat16, {}, {}, true};
  // Sixteen cores fill HBM only if each gets as much as the model says.
  const MatmulProblem decoding{.shape = {1, 8192, 28672}, .a = half, .b = transposed, .max_blocks = 24};
  EXPECT_EQ(plan(decoding, k910B)->tiling.blocks, 24);
  EXPECT_GT(plan({.shape = {128, 256, 256}, .a = transposed, .b = half, .max_blocks = 24}, k910B)->tiling.blocks, 1);
  EXPECT_GE(plan({.shape = {1500, 96, 1500}, .a = half, .b = half, .max_blocks = 1}, k910B)->tiling.base_m, 64);
}

TEST(MatmulTiler, AnOperandThatL2CannotHoldIsGoneThroughOnce) {
  const Matrix half{Element::kFloat16};
  const auto order = [&](Extent shape) {
    return plan({.shape = shape, .a = half, .b = half, .max_blocks = 1}, k910B)->tiling.order;
  };
  EXPECT_EQ(order({32768, 2048, 8192}), kNFirst);
  EXPECT_EQ(order({2048, 32768, 8192}), kMFirst);
}

TEST(RecordedMatmul, PlainRowsAreNearTheExhaustiveSearchAndNeverFarBehindTheVendor) {
  BELAY_ROWS_OR_SKIP(rows, "matmul.csv");
  double ratio_sum = 0;
  int count = 0;
  for (const Row& row : rows) {
    if (row.at("variant") != "plain" || row.at("ret") != "0") continue;
    const Chip chip = *find_chip(row.at("soc"));
    const MatmulProblem problem = problem_of(row);
    const double ours_us = plan(problem, chip)->estimate.total_us;
    MatmulProblem thorough = problem;
    thorough.exhaustive = true;
    const auto best = plan(thorough, chip);
    EXPECT_EQ(faults_of(best->tiling, problem, chip), "") << row.at("id");
    const double vendor_us = assess(tiling_of(row), problem, chip)->estimate.total_us;
    EXPECT_LT(ours_us, 1.1 * vendor_us) << row.at("id");
    ratio_sum += ours_us / best->estimate.total_us;
    ++count;
  }
  EXPECT_LT(ratio_sum / count, 1.03);
}

}  // namespace
}  // namespace belay::test
