// Our tilings over the vendor's, by other judges than the model that the tiler minimises: the replay of a kernel that
// follows each, and both with other values for the rates that the fewest published times stand behind.
// Arguments: matmul.csv, and anything to list the problems that lose.
#include "cost/matmul_cost.h"
#include "ratios.h"
#include "support/published/matmul_kernel.h"
#include "support/recorded_matmul.h"
#include "timing/simulation.h"

namespace belay::test {
namespace {

using cost::Rates;

constexpr double kLoss = 1.1;

struct Judge {
  std::string name;
  std::vector<double Rates::*> changed;
  double factor = 1;
  Ratios by_model;
  Ratios by_replay;
};

std::vector<Judge> all_judges() {
  std::vector<Judge> judges{{"the rates in use"}};
  const std::pair<const char*, std::vector<double Rates::*>> uncertain[] = {
      {"starting a core", {&Rates::dispatch_cycles}},
      {"the set-up", {&Rates::matmul_setup_cycles, &Rates::launch_cycles}},
      {"a core's rate from HBM", {&Rates::l2_miss_bytes_per_cycle}},
      {"HBM's bandwidth", {&Rates::hbm_share}},
      {"scalar work", {&Rates::mdl_scalar_cycles, &Rates::norm_scalar_cycles, &Rates::copy_scalar_cycles}},
      {"short and unaligned rows", {&Rates::l1_row_cycles, &Rates::l1_misaligned_cycles}},
      {"starting a copy", {&Rates::l1_load_cycles, &Rates::l0_load_cycles, &Rates::write_out_cycles}},
      {"crowding", {&Rates::crowding_penalty}}};
  for (const auto& [name, rates] : uncertain) {
    for (const double factor : {0.5, 2.0}) judges.push_back({fmt::format("{} x{}", name, factor), rates, factor});
  }
  return judges;
}

std::string text_of(const tiling::MatmulTiling& t) {
  return fmt::format("{} of {}x{}x{}, base {}x{}x{}, steps {} {}, depths {} {}", t.blocks, t.single_m, t.single_n,
                     t.single_k, t.base_m, t.base_n, t.base_k, t.step_ka, t.step_kb, t.depth_a, t.depth_b);
}

// A caller who asks for more blocks than there are cube cores drives the Matmul from vector cores, two to a group.
MatmulKernel kernel_for(const tiling::MatmulProblem& problem, const tiling::MatmulTiling& tiling,
                        const tiling::Chip& chip) {
  if (problem.max_blocks <= chip.cube_cores) return {problem, tiling};
  return {
      .problem = problem, .tiling = tiling, .blocks = divide_up(tiling.blocks, 2), .is_driven_by_vector_cores = true};
}

void compare(const std::vector<Row>& rows, bool lists_losses) {
  std::vector<Judge> judges = all_judges();
  Ratios at_worst;
  for (const Row& row : rows) {
    if (row.at("variant") != "plain" || row.at("ret") != "0") continue;
    const arch::Soc& soc = **arch::find_soc(row.at("soc"));
    const tiling::Chip chip = *tiling::find_chip(row.at("soc"));
    const tiling::MatmulProblem problem = problem_of(row);
    const MatmulKernel ours = kernel_for(problem, plan(problem, chip)->tiling, chip);
    const MatmulKernel theirs = kernel_for(problem, tiling_of(row), chip);
    const timing::Trace our_trace = MatmulRun(soc, ours).trace();
    const timing::Trace their_trace = MatmulRun(soc, theirs).trace();
    double worst = 0;
    std::string losses;
    for (Judge& judge : judges) {
      Rates rates = cost::rates_of(chip);
      for (const auto rate : judge.changed) rates.*rate *= judge.factor;
      const cost::MatmulCost model(problem, chip, rates);
      const double by_model = model.stages(ours.tiling).total / model.stages(theirs.tiling).total;
      const double by_replay = simulate(our_trace, rates).total() / simulate(their_trace, rates).total();
      judge.by_model.add(by_model);
      judge.by_replay.add(by_replay);
      if (std::max(by_model, by_replay) > std::max(kLoss, worst) || (judge.changed.empty() && lists_losses))
        losses += fmt::format("{}: {:.2f} and {:.2f}; ", judge.name, by_model, by_replay);
      worst = std::max({worst, by_model, by_replay});
    }
    at_worst.add(worst);
    if (!lists_losses || worst <= kLoss) continue;
    fmt::print("{} {} {}x{}x{} {} t{:d}{:d}: {}\n  ours {}\n  theirs {}\n", row.at("id"), soc.name, problem.shape.m,
               problem.shape.n, problem.shape.k, name_of(type_of(problem.a.element)), problem.a.transposed,
               problem.b.transposed, losses, text_of(ours.tiling), text_of(theirs.tiling));
  }
  for (const Judge& judge : judges) {
    judge.by_model.print((judge.name + ": model").c_str(), kLoss);
    judge.by_replay.print((judge.name + ": replay").c_str(), kLoss);
  }
  at_worst.print("by the harshest judge of each problem", kLoss);
}

}  // namespace
}  // namespace belay::test

int main(int argc, char** argv) try {
  const auto rows = belay::test::read_table(argc > 1 ? argv[1] : "");
  if (rows.empty()) throw std::runtime_error("usage: matmul_robustness matmul.csv [list]");
  belay::test::compare(rows, argc > 2);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
