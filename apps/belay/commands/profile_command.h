// `belay profile`.
#pragma once

#include "case_options.h"
#include "engine/report.h"

namespace belay::app {

// What makes a case a profile.
class ProfileOptions {
 public:
  void add(CLI::App& app);
  Status apply(runner::Request& request) const;
  // Those of --html and --trace.
  std::vector<runner::Destination> files() const { return {{html_file_, "--html"}, {trace_file_, "--trace"}}; }
  Status write_files(const runner::Report& report, const std::string& command_line) const;

 private:
  std::string html_file_;
  std::string trace_file_;
  bool timing_only_ = false;
};

class ProfileCommand {
 public:
  explicit ProfileCommand(CLI::App& parent);

  bool was_chosen() const { return command_->parsed(); }
  int execute(const std::string& command_line) const;

 private:
  CLI::App* command_;
  CaseOptions options_;
  ProfileOptions profile_;
  std::string save_directory_;
};

}  // namespace belay::app
