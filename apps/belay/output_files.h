// Files that options name, for the command line and for Python.
#pragma once

#include "cases/destinations.h"
#include "report/report.h"

namespace belay::app {

// Writes the file, with its folder; "-" is standard output.
Status deliver(const std::string& file, const std::string& text);

// Refuses a destination that would replace a file that must stay, or that meets another or a saved output.
// `files_read` is called only if one of them exists.
Status check_files(std::vector<cases::Destination> destinations, const fs::path& save_directory,
                   const std::function<std::vector<fs::path>()>& files_read);

// Where a profile is drawn.
struct PictureFiles {
  std::string html;
  std::string trace;

  std::vector<cases::Destination> destinations() const;
  Status ask_for(cases::Request& request) const;
  Status write(const report::Report& report, const std::string& command_line) const;
};

}  // namespace belay::app
