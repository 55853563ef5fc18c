// `belay run` and `belay tile`: their options, and their report.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "runner/request.h"

namespace belay::app {

constexpr int kExitPassed = 0;
constexpr int kExitFailed = 1;
constexpr int kExitBadInput = 2;

// Writes the error to standard error and, with --json, as the one object on standard output.
int refuse(const Error& failure, bool as_json);

class CaseCommand {
 public:
  CaseCommand(CLI::App& parent, bool runs_kernel);
  CaseCommand(const CaseCommand&) = delete;

  bool was_chosen() const { return command_->parsed(); }
  int execute(const std::string& command_line) const;

 private:
  Result<runner::Request> request() const;

  CLI::App* command_;
  bool runs_kernel_;
  runner::Request request_;
  std::string project_;
  std::string save_directory_;
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  std::vector<std::string> ranges_;
  std::vector<std::string> formats_;
  std::vector<std::string> attributes_;
  std::vector<std::string> expectations_;
  bool no_check_ = false;
  bool strict_ = false;
  bool json_ = false;
};

}  // namespace belay::app
