// Measures the convolution tiler on the rows of conv3d_bp_input.csv.
//
//   conv_tiler quality CSV   modelled time against the vendor's tilings and against an exhaustive search
//   conv_tiler call CSV ID...   each row through the CANN API, for callgrind --toggle-collect=measured_call
#include <fmt/format.h>

#include <string>
#include <vector>

#include "arch/soc.h"
#include "ratios.h"
#include "support/conv_rows.h"
#include "support/table.h"

namespace {

using namespace belay;
using test::Ratios;
using test::Row;

Result<std::vector<Row>> read_rows(const char* path) {
  std::vector<Row> rows = test::read_table(path);
  if (rows.empty()) return error("{} has no rows", path);
  return rows;
}

template <typename T>
Result<T> result_of(const tiling::Answer<T>& answer, const Row& row) {
  if (!answer) return error("{}: {}", row.at("id"), answer.reason().text);
  return *answer;
}

Status print_quality(const std::vector<Row>& rows) {
  Ratios to_vendor;
  Ratios to_exhaustive;
  for (const Row& row : rows) {
    if (!test::vendor_solved_conv(row)) continue;
    const tiling::Chip chip = BELAY_TRY(result_of(tiling::find_chip(row.at("soc")), row));
    tiling::ConvProblem problem = test::conv_problem_of(row);
    const tiling::ConvPlan ours = BELAY_TRY(result_of(tiling::plan(problem, chip), row));
    problem.exhaustive = true;
    const tiling::ConvPlan best = BELAY_TRY(result_of(tiling::plan(problem, chip), row));
    const tiling::Estimate vendors = BELAY_TRY(result_of(tiling::estimate(test::vendor_conv_tiling(row), chip), row));
    const double our_us = tiling::estimate(ours.tiling, chip)->total_us;
    to_vendor.add(our_us / vendors.total_us);
    to_exhaustive.add(our_us / tiling::estimate(best.tiling, chip)->total_us);
  }
  to_vendor.print("ours / the vendor's", 1.001);
  to_exhaustive.print("ours / an exhaustive search's", 1.001);
  return {};
}

[[gnu::always_inline]] inline int64_t whole_call(const platform_ascendc::PlatformAscendC& platform,
                                                 const tiling::ConvProblem& problem, std::vector<uint8_t>& buffer) {
  optiling::Conv3DBackpropInputTilingData data;
  ConvBackpropApi::Conv3DBpInputTiling tiler(platform);
  test::call_conv_setters(problem, tiler);
  const int64_t code = tiler.GetTiling(data);
  if (code == 0) data.SaveToBuffer(buffer.data(), buffer.size());
  return code;
}

}  // namespace

extern "C" [[gnu::noinline]] int64_t measured_call(const platform_ascendc::PlatformAscendC& platform,
                                                   const tiling::ConvProblem& problem, std::vector<uint8_t>& buffer) {
  return whole_call(platform, problem, buffer);
}

namespace {

Status call(const std::vector<Row>& rows, std::string_view id) {
  const auto row = std::ranges::find_if(rows, [&](const Row& candidate) { return candidate.at("id") == id; });
  if (row == rows.end()) return error("there is no row {}", id);
  fe::PlatFormInfos info(*BELAY_TRY(arch::find_soc(row->at("soc"))));
  const platform_ascendc::PlatformAscendC platform(&info);
  const tiling::ConvProblem problem = test::conv_problem_of(*row);
  std::vector<uint8_t> buffer(optiling::Conv3DBackpropInputTilingData().GetDataSize());
  whole_call(platform, problem, buffer);  // lets the dynamic linker bind everything first
  fmt::print("{}: GetTiling answered {}\n", id, measured_call(platform, problem, buffer));
  return {};
}

Status run(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "quality" && argc == 3) return print_quality(BELAY_TRY(read_rows(argv[2])));
  if (mode != "call" || argc < 4) return error("usage: conv_tiler quality CSV | conv_tiler call CSV ID...");
  const std::vector<Row> rows = BELAY_TRY(read_rows(argv[2]));
  for (int i = 3; i < argc; ++i) BELAY_TRY(call(rows, argv[i]));
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Status status = run(argc, argv);
    if (status) return 0;
    fmt::print(stderr, "{}\n", status.failure().message);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "the table lacks a column or a number: %s\n", failure.what());
  }
  return 2;
}
