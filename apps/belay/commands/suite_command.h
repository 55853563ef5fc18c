// `belay test`, and `belay run --cases`.
#pragma once

#include "case_options.h"

namespace belay::app {

// Returns the exit status.
int run_cases(const CaseOptions& options, const std::vector<std::string>& paths, const std::vector<std::string>& names,
              const std::string& command_line);

class TestCommand {
 public:
  explicit TestCommand(CLI::App& parent);

  bool was_chosen() const { return command_->parsed(); }
  int execute(const std::string& command_line) const;

 private:
  CLI::App* command_;
  CaseOptions options_;
  std::vector<std::string> paths_;
  std::vector<std::string> names_;
};

}  // namespace belay::app
