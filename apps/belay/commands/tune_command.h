// `belay tune`.
#pragma once

#include "case_options.h"
#include "search/tune/tune.h"

namespace belay::app {

class TuneCommand {
 public:
  explicit TuneCommand(CLI::App& parent);

  bool was_chosen() const { return command_->parsed(); }
  int execute(const std::string& command_line) const;

 private:
  Result<runner::TuneRequest> request() const;

  CLI::App* command_;
  CaseOptions options_;
  runner::TuneRequest limits_;
  std::vector<std::string> varied_;
  std::vector<std::string> derived_;
};

}  // namespace belay::app
