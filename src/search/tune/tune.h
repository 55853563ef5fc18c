// Searches a tiling's fields and block count for the quickest that is still right.
#pragma once

#include <functional>

#include "cases/run_case.h"

namespace belay::search {

// Stands for the block count among the fields.
constexpr std::string_view kBlockDimName = "block_dim";

struct TuneRequest {
  cases::Request base;
  std::vector<cases::NamedText> varied;   // each a field and its values, written as a sweep's dimension is
  std::vector<cases::NamedText> derived;  // each a field and a formula of whole numbers over the others
  uint64_t most_candidates = 200;
  double budget_seconds = 60;
  // Told how many have been tried and how many will be. False ends the search.
  std::function<bool(uint64_t tried, uint64_t planned)> on_progress;
};

struct Candidate {
  std::vector<std::pair<std::string, int64_t>> values;  // the varied, then the derived
  std::string command;                                  // that profiles it
  std::optional<timing::Profile> profile;               // if it is kept
  Finding fault;                                        // if it is not
};

struct TuneReport {
  report::Report baseline;  // under the tiling function's own tiling; if that fails, nothing is searched
  double space_size = 0;
  std::vector<Candidate> kept;  // the quickest first
  std::vector<Candidate> rejected;
};

Result<TuneReport> tune(const TuneRequest& request);

std::string to_text(const TuneReport& report, const std::string& command, Style style);
report::Json json_of(const TuneReport& report, const std::string& command);

}  // namespace belay::search
