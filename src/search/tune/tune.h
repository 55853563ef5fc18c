// Searches a tiling's fields, its key and block count, and the sources' macros for the quickest that is still right.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cases/run_case.h"
#include "search/sweep/sweep.h"

namespace belay::search {

// These stand among the fields.
constexpr std::string_view kBlockDimName = "block_dim";
constexpr std::string_view kTilingKeyName = "tiling_key";

struct TuneRequest {
  // Only its case and its dimensions count. Without dimensions there is one shape.
  SweepRequest cases;
  std::vector<cases::NamedText> varied;   // each a field and its values, written as a sweep's dimension is
  std::vector<cases::NamedText> macros;   // likewise, or a list of any words
  std::vector<cases::NamedText> derived;  // each a field and a formula of whole numbers over the others
  uint64_t most_candidates = 200;
  double budget_seconds = 60;
  // Told how many have been tried and how many will be. False ends the search.
  std::function<bool(uint64_t tried, uint64_t planned)> on_progress;
};

// One candidate at one shape.
struct Attempt {
  std::vector<cases::NamedText> values;    // the macros, the varied, then the derived
  std::string command;                     // that profiles it
  std::optional<timing::Profile> profile;  // if it passes
  Finding fault;                           // if it does not
};

struct Candidate {
  std::vector<Attempt> attempts;  // by shape
  double total_us = INFINITY;     // the geometric mean, if each passes

  // The first that fails, or else the first.
  const Attempt& telling() const;
};

struct TunedShape {
  std::string name;  // such as "n=1000"; empty if there is only one
  cases::Request request;
  report::Report baseline;  // under the tiling function's own tiling
};

struct TuneReport {
  std::vector<TunedShape> shapes;  // they end with one that fails, and then nothing is searched
  double space_size = 0;
  std::vector<Candidate> kept;  // the quickest first
  std::vector<Candidate> rejected;

  const TunedShape& telling() const { return shapes.back().baseline.passed() ? shapes.front() : shapes.back(); }
};

Result<TuneReport> tune(const TuneRequest& request);

std::string to_text(const TuneReport& report, const std::string& command, Style style);
report::Json json_of(const TuneReport& report, const std::string& command);

}  // namespace belay::search
