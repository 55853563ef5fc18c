// Runs any command on what looks like a CANN machine, and gathers the findings of all its processes.
#pragma once

#include "cases/request.h"
#include "process/child.h"
#include "report/verdict.h"
#include "scaffold/aclnn_package.h"

namespace belay::suite {

struct WatchRequest {
  process::Command command;
  scaffold::AclnnRequest package;  // without a home
  cases::Request conduct;
  // Where the user has chosen none, the variables that Belay finds hold.
  bool chooses_jobs = false;
  bool chooses_timeout = false;
  bool chooses_seed = false;
};

struct Watched {
  int status = 0;  // the command's own; 128 plus the signal if one ended it
  report::Verdict verdict;
  std::vector<Finding> hidden;  // those of its findings that were printed where the user may not look
};

// The command gets this process's streams, and its interrupts.
Result<Watched> watch_command(const WatchRequest& request);

}  // namespace belay::suite
