// The vendor's recorded tilings, run through our kernels.
#pragma once

#include "support/conv_rows.h"
#include "support/cube_problems.h"
#include "support/recorded_matmul.h"

namespace belay::test {

struct Replayed {
  int right = 0;
  int too_large = 0;
  int not_applicable = 0;
  std::vector<std::string> faults;

  void add(const std::string& id, const std::string& fault) {
    if (fault.empty()) ++right;
    if (!fault.empty()) faults.push_back(id + ": " + fault);
  }
};

constexpr uint64_t kReplayedElements = 400;

// Rows whose tiling breaks a documented rule are left out. An operand in UB is read from global memory instead.
inline Replayed replay_matmuls(const std::vector<Row>& rows, double most_products) {
  Replayed replayed;
  for (const Row& row : rows) {
    const std::string& violations = row.at("violations");
    if (row.at("ret") != "0" || violations.find("align") != std::string::npos) {
      ++replayed.not_applicable;
      continue;
    }
    const tiling::MatmulProblem problem = problem_of(row);
    if (1.0 * problem.shape.m * problem.shape.n * problem.shape.k > most_products) {
      ++replayed.too_large;
      continue;
    }
    const std::string fault = matmul_fault(**arch::find_soc(row.at("soc")), problem, tiling_of(row), kReplayedElements);
    // The vendor tiles types that the 310P cannot multiply.
    if (fault.find(name_of(rule::kUnsupportedDtype)) != std::string::npos && row.at("soc") == "Ascend310P3") {
      ++replayed.not_applicable;
    } else {
      replayed.add(row.at("id"), fault);
    }
  }
  return replayed;
}

// Only A2 and A3 have the kernel, and only for 16-bit types.
inline Replayed replay_convolutions(const std::vector<Row>& rows, double most_products) {
  Replayed replayed;
  for (const Row& row : rows) {
    const arch::Soc& soc = **arch::find_soc(row.at("soc"));
    if (!vendor_solved_conv(row) || soc.arch() != arch::Arch::k2201 || row.at("dtype") == "fp32") {
      ++replayed.not_applicable;
      continue;
    }
    const tiling::ConvTiling t = vendor_conv_tiling(row);
    const double positions = 1.0 * t.batch * t.out_depth * t.in_height * t.in_width;
    if (positions * t.kernel_depth * t.kernel_height * t.kernel_width * t.cin_blocks * t.cout_blocks * 256 >
        most_products) {
      ++replayed.too_large;
      continue;
    }
    replayed.add(row.at("id"), conv_fault(soc, row.at("dtype") == "bf16" ? DataType::kBfloat16 : DataType::kFloat16, t,
                                          kReplayedElements));
  }
  return replayed;
}

}  // namespace belay::test
