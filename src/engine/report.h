// What came of one case.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/file.h"
#include "cases/expect/comparison.h"
#include "engine/request.h"
#include "findings/finding.h"
#include "host/call.h"
#include "machine/launch.h"
#include "report/verdict.h"
#include "timing/pictures.h"

namespace belay::runner {

struct TensorReport {
  std::string name;
  TensorType type;
  std::optional<Comparison> comparison;
  bool expects_only_nan = false;  // and so has no comparison
  fs::path saved_as;
};

struct AutoSync {
  bool is_on = true;
  std::string origin;  // "default", "assumed", "--auto-sync", or a CMake file and line
};

struct OperatorReport {
  std::string type;
  std::optional<AutoSync> auto_sync;                // unless it was only tiled
  std::optional<host::Tiling> compile_time_tiling;  // of a sunk operator
  std::optional<host::Tiling> tiling;               // what the kernel launches from
  std::optional<machine::LaunchTotals> launch;
  std::optional<timing::Profile> profile;
  std::optional<timing::Pictures> pictures;
};

struct Report {
  fs::path project_root;
  std::string soc;
  std::vector<OperatorReport> operators;
  std::vector<TensorReport> outputs;
  std::vector<Finding> findings;
  size_t turned_off_count = 0;
  uint64_t tensor_bytes = 0;
  std::set<uint64_t> kernel_keys;  // that the last kernel has branches for
  std::optional<Error> refusal;    // by the OpDef or InferShape

  // Why the case has no verdict, which for a case on its own is bad input: it was refused, or a comparison is void.
  std::optional<Error> error() const;
  bool passed() const { return !has_error(findings) && !error(); }
};

// One object, in the format that docs/command-line.md describes. `command` is the shell command that repeats the case.
std::string to_json(const Report& report, const std::string& command);
std::string to_json(const Error& failure);

std::string to_text(const Report& report, const std::string& command);

// One line.
std::string to_text(const AutoSync& mode);

// The last lines of a report in text: the way to an explanation, the verdict and the counts.
std::string summary_text(const std::vector<Finding>& findings);

// Marks the verdict if the case ran and an output had no expected values.
void note_uncompared(Verdict& verdict, const Report& report);

Verdict verdict_of(const Report& report, const Request& request, const std::string& command);

}  // namespace belay::runner
