// Many shapes of one case: chosen with the tiling function as a guide, run, and shrunk to the smallest that fail.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "cases/run_case.h"
#include "cases/value_style.h"
#include "search/sweep/coverage.h"
#include "search/sweep/dimension.h"

namespace belay::search {

using cases::Goal, cases::Request, cases::Workbench;

// A tensor whose shape may use the dimensions' names.
struct Pattern {
  cases::TensorSpec spec;
  bool has_any_dtype = false;      // it stands for each of the OpDef's combinations
  std::vector<std::string> shape;  // expressions; empty if `spec` has the shape
};

// As parse_input and parse_output read a tensor, with the dimensions' names, and with the dtype `any`.
Result<Pattern> parse_pattern(const cases::NamedText& named, bool is_input, const std::vector<Dimension>& dimensions);

// For each call into the operator, unless the user says otherwise.
constexpr double kSweepTimeoutSeconds = 10;

struct SweepProgress {
  std::string_view activity;
  uint64_t shapes_tiled = 0;
  uint64_t shapes_run = 0;
  uint64_t shapes_planned = 0;  // 0 until the plan is made
  uint64_t failures = 0;
};

struct SweepRequest {
  // What all the cases share. Without a SoC, each count of cores of each family that the operator registers is swept.
  // Attributes, values and expectations may use the dimensions' names.
  Request base;
  // With no inputs at all, each required one has any dtype and the dimensions as its shape.
  std::vector<Pattern> inputs;
  std::vector<Pattern> outputs;
  std::vector<cases::NamedText> ranges;  // LOW..HIGH, where each end may use the dimensions
  // In place of the patterns: a pickled function of the dimensions, which gives the tensors and the attributes.
  std::optional<cases::Expected> launch;
  std::vector<Dimension> dimensions;

  uint64_t shapes = 600;                        // to run, at most, for each SoC and combination
  uint64_t memory_bytes = uint64_t{256} << 20;  // a shape whose tensors take more is only tiled
  double budget_seconds = 60;
  uint64_t shard_index = 0;  // this sweep runs every shard_count-th shape of the plan
  uint64_t shard_count = 1;

  // Called often. If it returns false, the sweep ends with what it has.
  std::function<bool(const SweepProgress&)> on_progress;

  // Tells the base which tensors the patterns have.
  void name_tensors();
};

// A SoC, and a dtype for each tensor that has `any`.
struct Variant {
  std::string soc;
  std::map<std::string, DataType> dtypes;
  bool is_sibling = false;  // of another, from which only its count of cores differs; it gets fewer shapes

  bool operator==(const Variant&) const = default;
};

// "Ascend910B1, x=float16"
std::string to_string(const Variant& variant);

// One shape of one variant.
struct Site {
  size_t variant = 0;
  Point point;

  bool operator==(const Site&) const = default;
  bool operator<(const Site& other) const { return std::tie(variant, point) < std::tie(other.variant, other.point); }
};

// What a case has beside its shape.
struct Manner {
  // The style of each input that the user has left free, and plain for those that are not here. Nothing for the usual:
  // mixed values, and then plain ones if the first leave a doubt.
  std::optional<std::map<std::string, std::string>> values;
  bool is_offsets_only = false;

  static Manner plain() { return {std::map<std::string, std::string>()}; }
  static Manner offsets_only() { return {plain().values, true}; }
  // An empty style is plain.
  Manner with(const std::string& input, const std::string& style) const;
  cases::Spread spread() const;  // the least ordinary

  bool operator==(const Manner&) const = default;
  bool operator<(const Manner& other) const {
    return std::tie(values, is_offsets_only) < std::tie(other.values, other.is_offsets_only);
  }
};

// All the findings of one rule on one line.
struct Failure {
  Finding finding;  // at `site`
  Site site;        // the smallest that was found
  std::string command;
  uint64_t shape_count = 0;  // of those that were tried
  std::set<size_t> variants;
  Manner manner;
  std::string values;  // in words, unless plain ones fail too
};

// Shapes that the operator declines, or that Belay could not run, with no other tried between them.
struct ShapeRange {
  Site first;
  Point last;
  uint64_t shape_count = 0;
  std::string reason;  // the first's
};

// Why a sweep that found no error has not passed.
struct Shortfall {
  std::string cause;  // budget, interrupted, nothing-run or all-nan
  std::string reason;
  std::string output;  // for all-nan
};

struct SweepReport {
  fs::path project_root;
  std::string op_type;
  std::vector<Dimension> dimensions;
  std::vector<Variant> variants;
  std::map<size_t, report::AutoSync> auto_sync;  // by variant, for those that reached a kernel
  uint64_t seed = 0;

  uint64_t shapes_tiled = 0;
  uint64_t shapes_run = 0;          // with the kernel, shrinking included
  uint64_t shapes_compared = 0;     // among those run
  uint64_t shapes_past_memory = 0;  // among those tiled
  uint64_t shapes_for_offsets = 0;  // among those: their kernels ran without values
  uint64_t extreme_runs = 0;
  uint64_t shapes_too_slow = 0;  // whose kernels outlasted the timeout, as their size foretold
  uint64_t shapes_left = 0;      // of the plan, when the time ran out
  bool is_complete = true;       // something ran, and the time budget cut nothing short
  double seconds = 0;
  double run_seconds = 0;  // of `seconds`: running the plan, with its compiling

  std::map<uint64_t, uint64_t> runs_by_key;  // has every key that a shape reached
  std::set<uint64_t> keys_never_reached;     // of those that the kernel has a branch for
  std::vector<ShapeRange> refused;
  std::vector<ShapeRange> errors;  // one for each reason, such as a kernel that does not compile for a key
  std::vector<Failure> failures;   // errors before warnings, then smallest first
  std::set<std::string> outputs_compared;
  std::vector<Shortfall> shortfalls;
  Ledger ledger;
  Coverage coverage;
  std::set<std::string> omissions;  // the steps after the plan that were left out or cut short, in words

  std::vector<Finding> findings() const;
  // "failed" after an error finding; else "error" if it has errors or shortfalls; else "passed".
  std::string_view status() const;
};

// A fault in the operator is a failure in the report. Bad input is an error, and so is a sweep in which every
// shape meets one.
Result<SweepReport> sweep(const SweepRequest& request);

// Every shard tiles the same shapes and makes the same plan, and then runs its own part. It is an error only if each
// is.
Result<SweepReport> merge_shards(std::vector<Result<SweepReport>> shards);

std::string to_text(const SweepReport& report, Style style);
report::Json json_of(const SweepReport& report, const std::string& command);
std::vector<report::Verdict> verdicts_of(const SweepReport& report, const std::string& command);

}  // namespace belay::search
