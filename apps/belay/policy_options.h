// The options that accept findings and give rules their levels.
#pragma once

#include <CLI/CLI.hpp>

#include "findings/policy.h"

namespace belay::app {

class PolicyOptions {
 public:
  PolicyOptions() = default;
  PolicyOptions(const PolicyOptions&) = delete;

  void add(CLI::App& app);
  // For a command whose other arguments are the compiler's. Gives those.
  Result<std::vector<std::string>> take_from(const std::vector<std::string>& arguments);

  // `policy`, with what the options say in place of what it said.
  Result<Policy> over(Policy policy) const;

  std::vector<std::string> named_files;
  std::string file_to_write;

 private:
  std::array<std::vector<std::string>, kRuleLevels.size()> rules_by_level_;
  std::string reason_;
  bool no_suppressions_ = false;
};

}  // namespace belay::app
