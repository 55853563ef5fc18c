// Fits the cost model's rates to published matmul times, and says how well it predicts a series that it has not seen.
// Argument: matmul_times.csv.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "cost/matmul_cost.h"
#include "support/recorded_matmul.h"

namespace belay::test {
namespace {

using cost::Rates;

// A whole kernel on all cores of a 910B is published at 4.6 us, so a launch takes no longer.
constexpr double kMaxLaunchCycles = 4.6 * 1850;

struct Sample {
  std::string series;
  tiling::Chip chip;
  tiling::MatmulProblem problem;
  tiling::MatmulTiling tiling;
  bool has_library_loop;  // hand-written kernels spend next to nothing on scalar work
  double total_us, cube_us, scalar_us, l1_to_l0_us, memory_to_l1_us;  // 0 where none is published
};

constexpr std::pair<const char*, double Rates::*> kFitted[] = {
    {"launch_cycles", &Rates::launch_cycles},
    {"mmad_cycles", &Rates::mmad_cycles},
    {"l0_load_cycles", &Rates::l0_load_cycles},
    {"l1_load_cycles", &Rates::l1_load_cycles},
    {"l1_row_cycles", &Rates::l1_row_cycles},
    {"l1_bytes_per_cycle", &Rates::l1_bytes_per_cycle},
    {"write_out_cycles", &Rates::write_out_cycles},
    {"write_out_bytes_per_cycle", &Rates::write_out_bytes_per_cycle},
    {"mdl_scalar_cycles", &Rates::mdl_scalar_cycles},
    {"norm_scalar_cycles", &Rates::norm_scalar_cycles},
    {"copy_scalar_cycles", &Rates::copy_scalar_cycles},
    {"l2_miss_bytes_per_cycle", &Rates::l2_miss_bytes_per_cycle},
    {"misaligned_load_factor", &Rates::misaligned_load_factor},
    {"misaligned_write_factor", &Rates::misaligned_write_factor},
    {"interference", &Rates::interference}};

// Empty unless the row has a time and the whole tiling, and does nothing that the model leaves out.
std::optional<Sample> sample_of(const Row& row) {
  const std::string& options = row.at("options");
  if (row.at("quality") != "ok" || row.at("task_us").empty() || row.at("singleCoreM").empty() ||
      row.at("stepKa").empty() || row.at("dtype").starts_with("mx") ||
      options.find("fixpipe_via_ub") != std::string::npos || options.find("vector_dequant") != std::string::npos)
    return {};
  const std::string& chip = row.at("chip");
  Sample sample{row.at("series"), *tiling::find_chip(chip.starts_with("950")   ? "Ascend950PR_9589"
                                                     : chip.starts_with("910") ? "Ascend" + chip
                                                                               : "Ascend910B1")};
  const int32_t cores = number(row, "cores", sample.chip.cube_cores);
  if (cores > 1) sample.chip.cube_cores = cores;
  sample.has_library_loop = row.at("kernel") == "matmul_api" && options.find("const_tiling") == std::string::npos;

  const auto matrix = [&](const std::string& name) {
    return tiling::Matrix{element_named(row.at("dtype")),
                          row.at("format_" + name) == "NZ" ? tiling::Layout::kFractal : tiling::Layout::kRows,
                          {},
                          number(row, "trans_" + name) != 0};
  };
  sample.problem = {.shape = {number(row, "M"), number(row, "N"), number(row, "K")},
                    .a = matrix("a"),
                    .b = matrix("b"),
                    .c = {element_named(row.at("out_dtype"))},
                    .loop = row.at("template") == "NORM" ? tiling::MatmulLoop::kNorm : tiling::MatmulLoop::kMdl};
  const int32_t step_ka = number(row, "stepKa");
  const int32_t step_kb = number(row, "stepKb", number(row, "depthB1", 2 * step_ka) / 2);
  sample.tiling = {0,
                   number(row, "singleCoreM"),
                   number(row, "singleCoreN"),
                   number(row, "singleCoreK", number(row, "K")),
                   number(row, "baseM"),
                   number(row, "baseN"),
                   number(row, "baseK"),
                   1,
                   1,
                   step_ka,
                   step_kb,
                   number(row, "depthA1", 2 * step_ka),
                   number(row, "depthB1", 2 * step_kb),
                   2,
                   2,
                   1};
  const auto time = [&](const char* column) { return row.at(column).empty() ? 0 : std::stod(row.at(column)); };
  std::tie(sample.total_us, sample.cube_us, sample.scalar_us, sample.l1_to_l0_us, sample.memory_to_l1_us) =
      std::tuple(time("task_us"), time("mac_us"), sample.has_library_loop ? time("scalar_us") : 0, time("mte1_us"),
                 time("mte2_us"));
  return sample;
}

tiling::Estimate predict(const Sample& sample, Rates rates) {
  if (!sample.has_library_loop) rates.mdl_scalar_cycles = rates.copy_scalar_cycles = 0;
  return cost::to_estimate(cost::MatmulCost(sample.problem, sample.chip, rates).stages(sample.tiling), sample.chip);
}

// Absolute errors of logarithms, so that one odd series cannot drag the rest. A rate that no time depends on stays near
// what transfers by themselves show.
double loss(const std::vector<Sample>& samples, const Rates& rates, const Rates& prior) {
  const auto gap = [](double predicted, double measured) {
    return measured > 0 ? std::abs(std::log(predicted / measured)) : 0;
  };
  double sum = 0;
  for (const Sample& sample : samples) {
    const tiling::Estimate estimate = predict(sample, rates);
    sum +=
        gap(estimate.total_us, sample.total_us) +
        0.25 * (gap(estimate.cube_us, sample.cube_us) + gap(estimate.scalar_us, sample.scalar_us) +
                gap(estimate.l1_to_l0_us, sample.l1_to_l0_us) + gap(estimate.memory_to_l1_us, sample.memory_to_l1_us));
  }
  for (const auto& [name, rate] : kFitted) sum += 0.3 * std::pow(gap(rates.*rate, prior.*rate), 2);
  return sum;
}

Rates fit(const std::vector<Sample>& samples, const Rates& prior) {
  Rates rates = prior;
  double least = loss(samples, rates, prior);
  for (int round = 0; round < 200; ++round) {
    const double factor = 1 + 0.3 * std::pow(0.98, round);
    for (const auto& [name, rate] : kFitted) {
      for (const double change : {factor, 1 / factor}) {
        Rates changed = rates;
        changed.*rate *= change;
        changed.launch_cycles = std::min(changed.launch_cycles, kMaxLaunchCycles);
        if (const double tried = loss(samples, changed, prior); tried < least)
          std::tie(rates, least) = std::pair(changed, tried);
      }
    }
  }
  return rates;
}

void report(const char* family, const std::vector<Sample>& samples, const Rates& prior) {
  const Rates fitted = fit(samples, prior);
  fmt::print("{}: {} times\n", family, samples.size());
  for (const auto& [name, rate] : kFitted)
    fmt::print("  {:26} fitted {:8.3g}, in use {:8.3g}\n", name, fitted.*rate, cost::rates_of(samples[0].chip).*rate);

  std::set<std::string> all_series;
  for (const Sample& sample : samples) all_series.insert(sample.series);
  std::vector<double> errors;
  for (const std::string& series : all_series) {
    std::vector<Sample> others = samples;
    std::erase_if(others, [&](const Sample& sample) { return sample.series == series; });
    const Rates unseen = fit(others, prior);
    for (const Sample& sample : samples) {
      if (sample.series == series) errors.push_back(std::abs(predict(sample, unseen).total_us / sample.total_us - 1));
    }
  }
  std::ranges::sort(errors);
  fmt::print("  each of {} series left out in turn: median error {:.0f}%, worst {:.0f}%\n", all_series.size(),
             100 * errors[errors.size() / 2], 100 * errors.back());
}

void fit_both_families(const std::vector<Row>& rows) {
  std::vector<Sample> of_910b;
  std::vector<Sample> of_950;
  for (const Row& row : rows) {
    if (const auto sample = sample_of(row)) (sample->chip.architecture == 3510 ? of_950 : of_910b).push_back(*sample);
  }
  report("910B and A3", of_910b, Rates{});
  report("950", of_950, Rates{.float_macs_per_cycle = 256, .l0b_bytes_per_cycle = 256});
}

}  // namespace
}  // namespace belay::test

int main(int argc, char** argv) try {
  const auto rows = belay::test::read_table(argc == 2 ? argv[1] : "");
  if (rows.empty()) throw std::runtime_error("usage: fit_rates matmul_times.csv");
  belay::test::fit_both_families(rows);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
