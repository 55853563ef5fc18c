// What came of one case.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/finding.h"
#include "host/call.h"
#include "machine/launch.h"

namespace belay::runner {

struct Comparison {
  struct Mismatch {
    Shape index;
    std::string actual;
    std::string expected;
  };

  double rtol = 0;
  double atol = 0;
  uint64_t mismatches = 0;
  double largest_error = 0;  // absolute, among finite values
  Mismatch first;
};

struct TensorReport {
  std::string name;
  TensorType type;
  std::optional<Comparison> comparison;
  fs::path saved_as;
};

struct OperatorReport {
  std::string type;
  std::optional<host::Tiling> compile_time_tiling;  // of a sunk operator
  std::optional<host::Tiling> tiling;               // what the kernel launches from
  std::optional<machine::LaunchTotals> launch;
};

struct Report {
  fs::path project_root;
  std::string soc;
  std::vector<OperatorReport> operators;
  std::vector<TensorReport> outputs;
  std::vector<Finding> findings;

  bool passed() const { return !has_error(findings); }
};

// One object, in the format that docs/command-line.md describes. `command` is the shell command that repeats the case.
std::string to_json(const Report& report, const std::string& command);
std::string to_json(const Error& failure);

std::string to_text(const Report& report, const std::string& command);

// Whether a field lies inside the bytes that the tiling function stored.
inline bool is_stored(const host::Field& field, std::span<const uint8_t> bytes) {
  return field.offset_bytes + field.bytes <= bytes.size();
}

}  // namespace belay::runner
