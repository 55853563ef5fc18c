// How operators are built, run and checked. All of it is the same for each operator of a session.
#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "check/checker.h"
#include "findings/policy.h"
#include "timing/places.h"

namespace belay::engine {

// All the tensors of one case together, and any one workspace.
constexpr uint64_t kMaxCaseBytes = uint64_t{16} << 30;

constexpr uint32_t kMaxRanks = 8;

struct NamedText {
  std::string name;
  std::string text;
};

// What takes the place of the last operator's tiling function's answers.
struct Replay {
  fs::path data_file;
  std::optional<uint32_t> block_dim;
  std::optional<uint64_t> key;
  std::optional<uint64_t> workspace_bytes;
  std::vector<NamedText> fields;

  bool is_wanted() const { return !data_file.empty() || block_dim || key || workspace_bytes || !fields.empty(); }
};

// What is wanted beside an estimate of the time on the chip.
struct Timing {
  bool is_timing_only = false;  // nothing is checked, and nothing computed that the kernel's course does not depend on
  bool is_for_offsets = false;  // a timing-only run that notes how far the kernel gets into each tensor, and no time
  uint64_t most_held_bytes = kMaxCaseBytes;  // of the tensors in a timing-only run
  bool wants_advice = true;
  bool wants_pictures = false;
  bool is_only_drawn = false;                              // the report has the pictures, and no estimate
  timing::Places computed = timing::Places::everything();  // for one attempt at a timing-only run
  std::string trace_file;  // gets the SoC's name and the trace, for bench/fit_rates of the same build
};

struct Settings {
  std::vector<std::string> operators;  // run in this order on one stream; empty for the project's only one
  std::string soc;                     // empty for the operator's own choice
  uint32_t ranks = 0;                  // chips that run the case together; 0 for one that is alone
  uint32_t threads = 0;                // in each block of a SIMT kernel that is launched directly
  bool sink = false;
  bool deterministic = false;  // what GetDeterministic answers; sums must then have a fixed order
  // For GetInputShape and its like, as in an aclnn call. In a graph, the later inputs move up.
  bool absent_inputs_keep_indices = false;
  Replay replay;
  std::optional<Timing> timing;

  check::Level checks = check::Level::kOn;
  bool fast_path = true;
  std::optional<bool> auto_sync;  // else as the project's build files say
  Policy policy;
  std::vector<std::string> partial_outputs;  // that the kernel need not write in full
  bool allows_gaps = false;                  // in any output, since the caller finds out whether anything reads them

  // For a debugger: the author's code is built for one, and runs in this process.
  bool debug = false;
  FindingSink on_finding;  // with `debug`, told of each as it happens
  // The host functions' static variables keep their values from call to call, as they do in a real program. Otherwise
  // each call finds them new, so that no result depends on what ran before.
  bool keeps_host_state = false;
  unsigned jobs = 1;
  double timeout_seconds = 60;            // for each call into the author's code
  int output_descriptor = STDOUT_FILENO;  // takes what that code prints; -1 drops it

  bool is_timing_only() const { return timing && timing->is_timing_only; }
};

}  // namespace belay::engine
