// `belay run` and `belay tile`: their options, and their report.
#pragma once

#include <string>

#include "case_options.h"
#include "exit_status.h"

namespace belay::app {

class CaseCommand {
 public:
  CaseCommand(CLI::App& parent, bool runs_kernel);
  CaseCommand(const CaseCommand&) = delete;

  bool was_chosen() const { return command_->parsed(); }
  int execute(const std::string& command_line) const;

 private:
  CLI::App* command_;
  bool runs_kernel_;
  CaseOptions options_;
  std::string save_directory_;
  std::vector<std::string> case_files_;
  std::vector<std::string> case_names_;
  bool debug_ = false;
};

}  // namespace belay::app
