// What came of one case.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/graph.h"
#include "engine/rules/special_values.h"
#include "report/comparison.h"
#include "report/json.h"
#include "report/verdict.h"

namespace belay::report {

using engine::AutoSync, engine::OperatorReport;

struct TensorReport {
  std::string name;
  TensorType type;
  std::shared_ptr<const engine::SharedBuffer> buffer;
  std::optional<Comparison> comparison;
  bool expects_only_nan = false;  // and so has no comparison
  fs::path saved_as;
  engine::SpecialCounts special_counts;
  std::optional<engine::SpecialLine> special_origin;

  std::span<const uint8_t> bytes() const { return buffer->bytes().first(type.bytes()); }
};

struct Report {
  fs::path project_root;
  std::string soc;
  std::vector<OperatorReport> operators;
  std::vector<TensorReport> outputs;
  std::vector<Finding> findings;
  Ledger ledger;
  uint64_t tensor_bytes = 0;
  uint64_t most_elements = 0;    // of any one tensor
  std::optional<Error> refusal;  // by the OpDef or InferShape; under a judge, the harness's failure
  std::optional<Judgement> judgement;
  // If the request asks for them.
  std::vector<TensorReport> inputs;
  std::vector<TensorReport> expected;

  // Why the case has no verdict, which for a case on its own is bad input: it was refused, or a comparison is void.
  std::optional<Error> error() const;
  bool passed() const { return !has_error(findings) && !error(); }
};

// Why an output whose expected values are all NaN has no verdict.
Error all_nan_error(const std::string& output);

// `command` is the shell command that repeats the case.
Json json_of(const Report& report, const std::string& command);
Json json_of(const AutoSync& mode);
// Unless it `is_verbose`, the report of a run leaves out the tiling's fields. `more` follows the operators.
std::string to_text(const Report& report, const std::string& command, Style style = {}, bool is_verbose = false,
                    std::string_view more = {});
// Such as "Exp makes the first infinity here".
std::string origin_text(const engine::SpecialLine& origin);

// One line.
std::string to_text(const AutoSync& mode);

// The last lines of a report in text: the way to an explanation, the verdict and the counts.
std::string summary_text(const std::vector<Finding>& findings, Style style);

// Marks the verdict if the case ran and an output had no expected values.
void note_uncompared(Verdict& verdict, const Report& report);

}  // namespace belay::report
