// Where one launch's time goes. Every time here is a model's estimate.
#pragma once

#include <string>
#include <vector>

#include "timing/simulation.h"

namespace belay::timing {

// As the profiler's columns have them, in the order of isa::kPipes.
constexpr std::array<std::string_view, isa::kPipes.size()> kPipeNames{"scalar", "vector", "cube",   "mte1",
                                                                      "mte2",   "mte3",   "fixpipe"};

struct CoreTime {
  std::string name;
  bool is_cube = false;
  double end_us = 0;
  PerPipe busy_us{};
};

struct LineTime {
  std::string file;
  int line = 0;
  std::string api;
  std::string pipe;
  double busy_us = 0;  // on an average core
  uint64_t executions = 0;
};

// Why the busiest pipe stands still.
struct Stall {
  std::string file;
  int line = 0;
  std::string api;
  std::string pipe;     // the busiest one, or the scalar pipe, which issues its work
  std::string awaited;  // a pipe's name, "all" or "cores"
  double us = 0;        // on an average core
};

struct Advice {
  std::string kind;
  std::string message;
  std::string file;
  int line = 0;
  double total_us = 0;  // after the change
};

struct Profile {
  double total_us = 0;
  double low_us = 0;  // four in five published times lie between these
  double high_us = 0;
  double launch_us = 0;
  std::string caveat;  // empty if published times cover what the kernel does

  std::string bottleneck;  // a pipe's name, "hbm", "launch" or "waiting"
  std::vector<CoreTime> cores;
  size_t slowest_core = 0;
  uint32_t blocks = 0;
  uint32_t resident_blocks = 0;
  double balance = 1;  // the cores' mean time over the slowest's, among those of its kind

  double global_bytes = 0;  // that the cores move to and from global memory
  double hbm_bytes = 0;     // the part that L2 does not absorb
  double hbm_busy_us = 0;
  double bank_conflict_us = 0;  // on an average core

  std::vector<LineTime> lines;  // the costliest first
  std::vector<Stall> stalls;    // the longest first; only if the bottleneck is "waiting"
  std::vector<Advice> advice;   // the best first

  // Of the cube cores or of the vector cores; null if the launch has none.
  const CoreTime* slowest_of(bool is_cube) const;
};

// The trace may be a part of a kernel that takes `total_us`.
cost::KernelClass class_of(const Trace& trace, const Schedule& schedule, double total_us);

Profile profile_of(const Trace& trace, bool wants_advice = true);
// The best first. Each comes from replaying the trace with that one change, but for the advice on idle cores.
std::vector<Advice> advice_for(const Trace& trace, const cost::Rates& rates, const Schedule& schedule);

std::string time_text(double us);
std::string describe(const Stall& stall);
std::string to_text(const Profile& profile);

}  // namespace belay::timing
