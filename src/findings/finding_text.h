// Findings beside the author's source, as a compiler would show them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "findings/finding.h"

namespace belay {

// Reads each file once. Relative paths start at `root`.
class SourceLines {
 public:
  explicit SourceLines(fs::path root = {}) : root_(std::move(root)) {}

  // Without surrounding blanks; empty if there is no such line.
  std::string_view line(const std::string& file, int number);

 private:
  fs::path root_;
  std::map<std::string, std::vector<std::string>> files_;
};

// Several lines: the message, its source line, the core, each note with its own source line, and the hint.
std::string to_text(const Finding& finding, SourceLines& sources, Style style = {});

}  // namespace belay
