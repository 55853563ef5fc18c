// `belay tile matmul` and its like: their options, and their report.
#pragma once

#include <CLI/CLI.hpp>

#include "tiler_front/tiler.h"

namespace belay::app {

using tiler_front::Tiler;
using tiler_front::TilerReport;
using tiler_front::TilerRequest;

class TilerCommand {
 public:
  // Adds its options to `command`, which must then be parsed.
  TilerCommand(Tiler tiler, CLI::App& command);
  TilerCommand(const TilerCommand&) = delete;

  int execute() const;

 private:
  Result<TilerRequest> request() const;
  Status draw(const TilerRequest& request, const TilerReport& report) const;
  int execute_table(const TilerRequest& defaults) const;

  Tiler tiler_;
  std::map<std::string, const CLI::Option*> options_;
  std::string soc_ = "ascend910b";
  std::string table_path_;
  std::string html_file_;
  std::vector<std::string> pins_;
  bool json_ = false;
};

}  // namespace belay::app
