// `belay sweep`.
#pragma once

#include "case_options.h"
#include "search/sweep/sweep.h"

namespace belay::app {

class SweepCommand {
 public:
  explicit SweepCommand(CLI::App& parent);

  bool was_chosen() const { return command_->parsed(); }
  int execute(const std::string& command_line) const;

 private:
  Result<runner::SweepRequest> request() const;

  CLI::App* command_;
  CaseOptions options_;
  runner::SweepRequest limits_;
  std::vector<std::string> dimensions_;
  std::string shard_ = "1/1";
};

}  // namespace belay::app
