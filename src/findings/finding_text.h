// Findings beside the author's source: shown as a compiler would, and turned off by a comment.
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
std::string to_text(const Finding& finding, SourceLines& sources);

// Whether a comment `belay: ignore RULE, ...` names the finding's rule, on its line or alone on the line above.
bool is_ignored_by_comment(const Finding& finding, SourceLines& sources);

}  // namespace belay
