// The tilers' model against the timing reader, on the tilings that the tiler chooses for seeded random problems.
#include <random>

#include "ratios.h"
#include "support/published/matmul_kernel.h"
#include "tiling/chip.h"
#include "timing/profile.h"

namespace belay::test {
namespace {

constexpr int kProblems = 300;

// From 16 to 8192, evenly by logarithm. A third are powers of two, a third multiples of 16, and a third anything.
int32_t random_side(std::mt19937& random) {
  const double side = std::exp2(4 + 9 * std::ldexp(random(), -32));
  const auto whole = static_cast<uint32_t>(side);
  return static_cast<int32_t>(std::array{std::bit_ceil(whole), whole / 16 * 16, whole}[random() % 3]);
}

void compare(const char* soc_name, bool lists_misses) {
  using tiling::Element;
  const arch::Soc& soc = **arch::find_soc(soc_name);
  const tiling::Chip chip = tiling::chip_of(soc);
  std::mt19937 random(1);
  Ratios ratios;
  int within = 0;
  for (int i = 0; i < kProblems; ++i) {
    const Element element =
        std::array{Element::kFloat16, Element::kFloat16, Element::kFloat32, Element::kInt8}[random() % 4];
    const tiling::Matrix sums{element == Element::kInt8 ? Element::kInt32 : Element::kFloat32};
    MatmulKernel kernel{{.shape = {random_side(random), random_side(random), random_side(random)},
                         .a = {element, {}, {}, random() % 4 == 0},
                         .b = {element, {}, {}, random() % 2 == 0},
                         .c = sums,
                         .has_bias = random() % 2 == 0,
                         .bias = sums,
                         .loop = random() % 4 == 0 ? tiling::MatmulLoop::kNorm : tiling::MatmulLoop::kMdl}};
    tiling::MatmulProblem& problem = kernel.problem;
    problem.max_blocks = random() % 8 == 0 ? 1 : chip.cube_cores;
    const tiling::MatmulPlan plan = *tiling::plan(problem, chip);
    const tiling::MatmulTiling& t = kernel.tiling = plan.tiling;
    const double read_us = timing::profile_of(MatmulRun(soc, kernel).trace(), false).total_us;
    const double ratio = plan.estimate.total_us / read_us;
    ratios.add(ratio);
    const bool agrees = std::abs(ratio - 1) <= 0.1;
    within += agrees ? 1 : 0;
    if (agrees || !lists_misses) continue;
    fmt::print(
        "  {:.2f} of {:.1f} us: {}x{}x{}, {} bits, transposed {:d}{:d}, {}; {} of {}x{}, base {}x{}x{}, steps {} {} {} "
        "{}, depths {} {}, L0C {}; {}\n",
        ratio, read_us, problem.shape.m, problem.shape.n, problem.shape.k, size_bits(type_of(element)),
        problem.a.transposed, problem.b.transposed, problem.loop == tiling::MatmulLoop::kMdl ? "mdl" : "norm", t.blocks,
        t.single_m, t.single_n, t.base_m, t.base_n, t.base_k, t.step_m, t.step_n, t.step_ka, t.step_kb, t.depth_a,
        t.depth_b, t.l0c_buffers, plan.estimate.bottleneck);
  }
  ratios.print(fmt::format("{}: tile / profile", soc_name).c_str(), 1.1);
  fmt::print("  {} of {} agree within 10%\n", within, kProblems);
}

}  // namespace
}  // namespace belay::test

// With any argument, it lists those that disagree.
int main(int argc, char** /*argv*/) try {
  for (const char* soc : {"Ascend910B1", "Ascend950PR_9589"}) belay::test::compare(soc, argc > 1);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
