// The published times that a kernel here can stand for, each with its trace.
#pragma once

#include <numeric>
#include <optional>

#include "base/text.h"
#include "support/published/matmul_kernel.h"
#include "support/published/vector_kernels.h"
#include "support/recorded_matmul.h"
#include "timing/simulation.h"

namespace belay::test {

struct Sample {
  enum class Measure : uint8_t { kTask, kSlowestCore, kMeanCore, kVectorPipe };

  std::string series;
  std::string name;
  timing::Trace trace;
  double repetitions = 1;  // the trace is this part of the kernel
  Measure measure = Measure::kTask;
  double us = 0;
  timing::PerPipe pipe_us{};  // means over the cores; 0 where none is published
};

// A kernel on one core that takes longer than this is the same thing over and over, so a part of it is traced.
constexpr double kLongestTracedUs = 1e5;

inline double decimal(const Row& row, const char* column) {
  return row.at(column).empty() ? 0 : std::stod(row.at(column));
}

inline const arch::Soc& soc_of(const Row& row, bool has_20_cores = false) {
  const std::string& chip = row.at("chip");
  return **arch::find_soc(chip.starts_with("950")   ? "Ascend950PR_9589"
                          : chip.starts_with("910") ? "Ascend" + chip
                          : has_20_cores            ? "Ascend910B3"
                                                    : "Ascend910B1");
}

inline bool mentions(const Row& row, std::string_view option) {
  return row.at("options").find(option) != std::string::npos;
}

// The number after `name` in the options.
inline uint64_t option_value(const Row& row, const std::string& name, uint64_t otherwise = 0) {
  const size_t at = row.at("options").find(name);
  return at == std::string::npos ? otherwise : std::stoull(row.at("options").substr(at + name.size()), nullptr, 0);
}

// What the source leaves to the vendor's tiler is filled in as that would: two buffers each, in half of L1.
inline tiling::MatmulTiling published_tiling(const Row& row, const arch::Soc& soc, DataType type) {
  tiling::MatmulTiling t{.single_m = number(row, "singleCoreM"),
                         .single_n = number(row, "singleCoreN"),
                         .single_k = number(row, "singleCoreK", number(row, "K"))};
  t.base_m = number(row, "baseM", t.single_m);
  t.base_n = number(row, "baseN", t.single_n);
  t.base_k = number(row, "baseK", std::min(t.single_k, 256));
  const auto fitting =
      soc.core().l1_bytes / 4 / size_bytes(type, uint64_t{1} * std::max(t.base_m, t.base_n) * t.base_k);
  t.step_m = number(row, "stepM", 1);
  t.step_n = number(row, "stepN", 1);
  t.step_ka = number(row, "stepKa", static_cast<int32_t>(std::min(fitting, divide_up(t.single_k, t.base_k))));
  t.step_kb = number(row, "stepKb", number(row, "depthB1", 2 * t.step_ka) / 2);
  t.depth_a = number(row, "depthA1", 2 * t.step_m * t.step_ka);
  t.depth_b = number(row, "depthB1", 2 * t.step_n * t.step_kb);
  t.l0a_buffers = t.l0b_buffers = 2;
  t.l0c_buffers = 1;
  return t;
}

// Nothing for a row that is suspect, lacks its shares, or has types or a data path that Belay lacks.
inline std::optional<Sample> matmul_sample(const Row& row) {
  if (row.at("quality") != "ok" || row.at("singleCoreM").empty() || row.at("dtype").starts_with("mx") ||
      mentions(row, "fixpipe_via_ub"))
    return {};
  const arch::Soc& soc = soc_of(row, row.at("cores") == "20");
  const auto matrix = [&](const std::string& name) {
    return tiling::Matrix{element_named(row.at("dtype").empty() ? "fp16" : row.at("dtype")),
                          row.at("format_" + name) == "NZ" ? tiling::Layout::kFractal : tiling::Layout::kRows,
                          {},
                          number(row, "trans_" + name) != 0};
  };
  const bool is_library = row.at("kernel") == "matmul_api";
  const std::string accumulator = row.at("dtype") == "int8" ? "int32" : "fp32";
  MatmulKernel kernel{.problem = {.shape = {number(row, "M"), number(row, "N"), number(row, "K")},
                                  .a = matrix("a"),
                                  .b = matrix("b"),
                                  .c = {element_named(row.at("out_dtype").empty() ? accumulator : row.at("out_dtype"))},
                                  .loop = is_library && row.at("template") != "MDL" ? tiling::MatmulLoop::kNorm
                                                                                    : tiling::MatmulLoop::kMdl},
                      .blocks = static_cast<uint64_t>(number(row, "cores", static_cast<int32_t>(soc.cube_cores))),
                      .band_shares = option_value(row, "swizzle="),
                      .bands_cut_n = mentions(row, "swizzle=") &&
                                     (mentions(row, ":") ? mentions(row, ":1") : number(row, "M") <= number(row, "N")),
                      .passes = static_cast<uint64_t>(number(row, "l2_split", 1)),
                      .is_handwritten = !is_library,
                      .has_constant_tiling = mentions(row, "const_tiling"),
                      .staggers_loads = mentions(row, "k_reorder"),
                      .is_driven_by_vector_cores = mentions(row, "mix"),
                      .dequantises_on_vector_cores = mentions(row, "vector_dequant")};
  kernel.tiling = published_tiling(row, soc, type_of(kernel.problem.a.element));

  Sample sample{row.at("series"), row.at("case"), {}, 1, Sample::Measure::kTask, decimal(row, "task_us")};
  if (sample.us == 0) {
    sample.measure = row.at("aic_stat") == "mean" ? Sample::Measure::kMeanCore : Sample::Measure::kSlowestCore;
    sample.us = decimal(row, "aic_us");
  }
  if (sample.us > kLongestTracedUs) {
    sample.repetitions = 8;
    kernel.tiling.single_m = kernel.problem.shape.m /= 8;
  }
  // A handwritten kernel's scalar time is its author's, and under a unit flag Fixpipe's includes waiting.
  sample.pipe_us = {
      is_library ? decimal(row, "scalar_us") : 0,
      0,
      decimal(row, "mac_us"),
      decimal(row, "mte1_us"),
      decimal(row, "mte2_us"),
      0,
      is_library && row.at("template") == "MDL" && row.at("unitflag") != "1" ? decimal(row, "fixpipe_us") : 0};
  sample.trace = MatmulRun(soc, kernel).trace();
  return sample;
}

// Nothing for a row without sizes, or of register-level code.
inline std::optional<Sample> kernel_sample(const Row& row) {
  constexpr double kTicksPerUs = 50;
  const std::string& op = row.at("op");
  const arch::Soc& soc = soc_of(row);
  const auto sides = [&](const char* column) {
    std::vector<uint64_t> numbers;
    for (const std::string_view side : split(row.at(column), 'x'))
      numbers.push_back(parse_number<uint64_t>(side).value_or(0));
    return numbers;
  };
  const std::vector<uint64_t> shape = sides("shape");
  const std::vector<uint64_t> tile = sides("tile");
  const auto cores = static_cast<uint64_t>(number(row, "cores"));
  Sample sample{
      row.at("series"),
      row.at("scenario"),
      {},
      1,
      Sample::Measure::kTask,
      decimal(row, "task_us"),
      {decimal(row, "scalar_us"), decimal(row, "vec_us"), 0, 0, decimal(row, "mte2_us"), decimal(row, "mte3_us")}};
  if (op == "Add" && !tile.empty()) {
    if (sample.us > kLongestTracedUs) sample.repetitions = 256;
    // On the 950 one sample takes the few KiB of UB that the compiler usually keeps.
    const uint64_t most_tile = round_down(soc.core().ub_bytes / 6 / (number(row, "double_buffer") + 1), 256);
    sample.trace = SumKernel{shape[0] / static_cast<uint64_t>(sample.repetitions),
                             shape[1],
                             cores,
                             static_cast<uint32_t>(std::min(tile[0], most_tile)),
                             number(row, "double_buffer") + 1,
                             mentions(row, "l2_bypass"),
                             mentions(row, "scalar_loop"),
                             mentions(row, "bank_offset")}
                       .trace(soc);
  } else if (op.starts_with("GM->")) {
    using Order = LoadKernel::Order;
    sample.trace = LoadKernel{shape[0],
                              shape[1],
                              cores,
                              tile[0],
                              tile[1],
                              op != "GM->UB",
                              mentions(row, "4 passes") ? 4U : 1U,
                              mentions(row, "quarter") ? 4U : 1U,
                              mentions(row, "same order") ? Order::kAllInStep
                              : mentions(row, "rotated")  ? Order::kAllRotated
                                                          : Order::kOwnRows}
                       .trace(soc);
  } else if (op.starts_with("Add x")) {
    const auto value = [&](const char* name, uint64_t otherwise = 0) {
      return static_cast<uint32_t>(option_value(row, name, otherwise));
    };
    sample.measure = Sample::Measure::kVectorPipe;
    sample.us = decimal(row, "ticks") / kTicksPerUs;
    sample.trace = BankKernel{static_cast<uint32_t>(shape[0]),
                              static_cast<uint32_t>(std::stoul(op.substr(op.find('x') + 1))),
                              value("src0="),
                              value("src1="),
                              value("dst="),
                              static_cast<uint8_t>(value("src0BlkStride=", 1)),
                              static_cast<uint8_t>(value("src0RepStride=", 8))}
                       .trace(soc);
  } else {
    return {};
  }
  return sample;
}

struct Prediction {
  double us = 0;
  timing::PerPipe pipe_us{};
};

inline Prediction predict(const Sample& sample, const cost::Rates& rates) {
  const timing::Layout& layout = sample.trace.layout;
  const timing::Schedule schedule = simulate(sample.trace, rates);
  const double scale = sample.repetitions / layout.soc->cube_mhz;
  Prediction prediction;
  double mean_end = 0;
  const double cores = std::min(layout.blocks, layout.resident_blocks);
  for (size_t place = 0; place < schedule.places.size(); place += layout.cores_per_block()) {
    mean_end += schedule.places[place].end / cores;
    for (size_t pipe = 0; pipe < isa::kPipes.size(); ++pipe)
      prediction.pipe_us[pipe] += scale * schedule.places[place].busy[pipe] / cores;
  }
  switch (sample.measure) {
    case Sample::Measure::kTask:
      prediction.us =
          (schedule.launch + sample.repetitions * (schedule.total() - schedule.launch)) / layout.soc->cube_mhz;
      break;
    case Sample::Measure::kSlowestCore: prediction.us = scale * (schedule.total() - schedule.launch); break;
    case Sample::Measure::kMeanCore: prediction.us = scale * mean_end; break;
    case Sample::Measure::kVectorPipe: prediction.us = prediction.pipe_us[isa::index_of(isa::Pipe::kVector)]; break;
  }
  return prediction;
}

}  // namespace belay::test
