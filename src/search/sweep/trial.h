// What a sweep keeps of one case.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "engine/worker/tasks.h"
#include "report/report.h"

namespace belay::search {

// How near the two sides of one comparison in the author's code have come.
struct Distance {
  uint64_t comparison = 0;
  int64_t nearest = 0;
  uint8_t relations = 0;
};
using Distances = std::vector<Distance>;

struct Trial {
  enum class End : uint8_t {
    kDone,        // with or without findings
    kRefused,     // by the operator
    kError,       // Belay could not run it
    kOutOfSpace,  // there is no such case
    kTooSlow,
  };

  End end = End::kDone;
  std::string reason;  // for a refusal or an error
  std::vector<Finding> findings;
  Ledger ledger;
  uint64_t bytes = 0;  // of the tensors and the user's workspace

  uint64_t most_elements = 0;  // of any one tensor
  bool has_tiling = false;
  uint64_t key = 0;
  uint32_t block_dim = 0;
  std::vector<int64_t> numbers;  // the user's workspace, then the tiling data's whole-number fields

  bool ran_kernel = false;
  std::optional<report::AutoSync> auto_sync;
  double kernel_seconds = 0;
  double compile_seconds = 0;
  std::set<uint64_t> kernel_keys;
  std::set<std::string> compared;            // the outputs that were, unless they are empty
  std::set<std::string> all_nan;             // those whose every expected value is NaN
  bool is_eased = false;                     // some comparison has allowed for values that are not plain
  bool overflows = false;                    // an output differs because a line has made an infinity
  std::vector<engine::CodeCovered> covered;  // of the kernel if it ran, else of the tiling function
  Distances distances;                       // what the laboratory keeps of that
};

// Whether two findings, perhaps at different shapes, are one failure. A hang is caught at any line of its loop, and the
// worst element of an output may come from any store.
inline bool is_same_failure(const Finding& a, const Finding& b) {
  const bool is_anywhere = a.rule == rule::kHang || a.rule == rule::kOutputMismatch;
  return a.rule == b.rule && a.severity == b.severity && a.tensor == b.tensor &&
         (is_anywhere || (a.file == b.file && a.line == b.line));
}

}  // namespace belay::search
