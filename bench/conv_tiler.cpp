// Measures the convolution tiler on the rows of conv3d_bp_input.csv.
//
//   conv_tiler quality CSV   modelled time against the vendor's tilings and against an exhaustive search
//   conv_tiler call CSV ID   one row through the CANN API, for callgrind --toggle-collect=measured_call
#include <fmt/format.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "support/conv_rows.h"

namespace {

using namespace belay;
using Row = std::map<std::string, std::string>;

Result<std::vector<Row>> read_rows(const char* path) {
  const std::string text = BELAY_TRY(read_file(path));
  const auto lines = split(trim(text), '\n');
  if (lines.size() < 2) return error("{} has no rows", path);
  const auto columns = split(trim(lines[0]), ',');
  std::vector<Row> rows;
  for (size_t line = 1; line < lines.size(); ++line) {
    const auto cells = split(trim(lines[line]), ',');
    if (cells.size() != columns.size()) return error("{}:{}: expected {} cells", path, line + 1, columns.size());
    Row& row = rows.emplace_back();
    for (size_t column = 0; column < columns.size(); ++column) row[std::string(columns[column])] = cells[column];
  }
  return rows;
}

// Our time over another's.
class Ratios {
 public:
  void add(const std::string& id, double ratio) {
    log_sum_ += std::log(ratio);
    ++count_;
    if (ratio > 1 + 1e-9) ++slower_;
    if (ratio <= worst_) return;
    worst_ = ratio;
    worst_id_ = id;
  }

  void print(const char* other) const {
    fmt::print("our modelled time over {}: geometric mean {:.4f}, worst {:.4f} ({}), slower on {} of {} rows\n", other,
               std::exp(log_sum_ / count_), worst_, worst_id_, slower_, count_);
  }

 private:
  double log_sum_ = 0;
  int count_ = 0;
  int slower_ = 0;
  double worst_ = 0;
  std::string worst_id_;
};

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
    to_vendor.add(row.at("id"), our_us / vendors.total_us);
    to_exhaustive.add(row.at("id"), our_us / tiling::estimate(best.tiling, chip)->total_us);
  }
  to_vendor.print("the vendor's");
  to_exhaustive.print("an exhaustive search's");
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
  const auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance(row->at("soc").c_str());
  if (platform == nullptr) return error("unknown SoC {}", row->at("soc"));
  const tiling::ConvProblem problem = test::conv_problem_of(*row);
  std::vector<uint8_t> buffer(optiling::Conv3DBackpropInputTilingData().GetDataSize());
  whole_call(*platform, problem, buffer);  // lets the dynamic linker bind everything first
  fmt::print("{}: GetTiling answered {}\n", id, measured_call(*platform, problem, buffer));
  return {};
}

Status run(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "quality" && argc == 3) return print_quality(BELAY_TRY(read_rows(argv[2])));
  if (mode == "call" && argc == 4) return call(BELAY_TRY(read_rows(argv[2])), argv[3]);
  return error("usage: conv_tiler quality CSV | conv_tiler call CSV ID");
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
