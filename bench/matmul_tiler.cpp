// The matmul tiler against the vendor's recorded answers. All times are the cost model's.
#include <fmt/format.h>

#include <algorithm>

#include "arch/soc.h"
#include "cost/matmul_cost.h"
#include "ratios.h"
#include "support/recorded_matmul.h"

// The whole of one call through the CANN-spelled API, for callgrind's --toggle-collect and --dump-after.
extern "C" [[gnu::noinline]] int64_t measured_call(const belay::test::RecordedCalls& calls,
                                                   const platform_ascendc::PlatformAscendC& platform, uint8_t* bytes,
                                                   size_t capacity) {
  optiling::TCubeTiling cube;
  const int64_t status = calls.get_tiling(platform, cube);
  cube.SaveToBuffer(bytes, capacity);
  return status;
}

namespace belay::test {
namespace {

using namespace tiling;

void compare_with_vendor(const std::vector<Row>& rows) {
  Ratios over_vendor;
  Ratios after_launch;
  Ratios over_exhaustive;
  for (const Row& row : rows) {
    if (row.at("variant") != "plain" || row.at("ret") != "0") continue;
    const Chip chip = *find_chip(row.at("soc"));
    MatmulProblem problem = problem_of(row);
    const double ours_us = plan(problem, chip)->estimate.total_us;
    const double vendor_us = assess(tiling_of(row), problem, chip)->estimate.total_us;
    const double launch_us = cost::MatmulCost(problem, chip, cost::rates_of(chip)).start_cycles(1) / chip.cube_mhz;
    over_vendor.add(ours_us / vendor_us);
    after_launch.add((ours_us - launch_us) / (vendor_us - launch_us));
    problem.exhaustive = true;
    over_exhaustive.add(ours_us / plan(problem, chip)->estimate.total_us);
  }
  over_vendor.print("ours / the vendor's", 1.1);
  after_launch.print("the same without the launch", 1.1);
  over_exhaustive.print("ours / exhaustive search", 1.1);
}

// The tuner's shares are tiles that it deals out in turn, which TCubeTiling cannot say; its base blocks can be
// compared.
void compare_with_tuner(const std::vector<Row>& rows) {
  Ratios with_tuned_base;
  int same_base = 0;
  for (const Row& row : rows) {
    const auto chip = find_chip("Ascend" + row.at("chip"));
    if (!chip || row.at("tilingEnable") != "0")
      continue;  // the others are kernels that split K or keep an operand whole
    const auto matrix = [&](const std::string& name) {
      return Matrix{element_named(row.at("dtype")),
                    row.at("format_" + name) == "NZ" ? Layout::kFractal : Layout::kRows,
                    {},
                    number(row, "trans_" + name) != 0};
    };
    MatmulProblem problem{.shape = {number(row, "M"), number(row, "N"), number(row, "K")},
                          .a = matrix("a"),
                          .b = matrix("b"),
                          .c = {element_named(row.at("out_dtype"))},
                          .max_blocks = chip->cube_cores};
    const auto ours = plan(problem, *chip);
    const MatmulTiling tuned = tiling_of(row, "");
    problem.bounds = {.base_m = Range::exactly(tuned.base_m),
                      .base_n = Range::exactly(tuned.base_n),
                      .base_k = Range::exactly(tuned.base_k)};
    const auto theirs = plan(problem, *chip);
    if (!ours || !theirs) continue;
    with_tuned_base.add(theirs->estimate.total_us / ours->estimate.total_us);
    same_base +=
        std::minmax(ours->tiling.base_m, ours->tiling.base_n) == std::minmax(tuned.base_m, tuned.base_n) ? 1 : 0;
  }
  with_tuned_base.print("with the auto-tuner's base block / with ours", 1.1);
  fmt::print("baseM and baseN are the auto-tuner's, either way round, on {} rows\n", same_base);
}

void call_twice(const std::vector<Row>& rows, const std::vector<std::string>& ids) {
  for (const std::string& id : ids) {
    const auto row = std::ranges::find(rows, id, [](const Row& each) { return each.at("id"); });
    if (row == rows.end()) throw std::runtime_error("no row " + id);
    fe::PlatFormInfos info(**arch::find_soc(row->at("soc")));
    const platform_ascendc::PlatformAscendC platform(&info);
    const RecordedCalls calls(*row);
    uint8_t bytes[256];
    optiling::TCubeTiling warming;
    calls.get_tiling(platform, warming);
    warming.SaveToBuffer(bytes, sizeof(bytes));
    fmt::print("{} {}\n", id, measured_call(calls, platform, bytes, sizeof(bytes)));
  }
}

}  // namespace
}  // namespace belay::test

int main(int argc, char** argv) try {
  using namespace belay::test;
  const std::string command = argc > 2 ? argv[1] : "";
  const auto rows = read_table(argc > 2 ? argv[2] : "");
  if (!rows.empty() && command == "quality") {
    compare_with_vendor(rows);
  } else if (!rows.empty() && command == "tuned") {
    compare_with_tuner(rows);
  } else if (!rows.empty() && command == "call") {
    call_twice(rows, {argv + 3, argv + argc});
  } else {
    throw std::runtime_error("usage: matmul_tiler quality|call matmul.csv [ID...], or tuned matmul_tuned_choices.csv");
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
