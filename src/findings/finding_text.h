// Findings beside the author's source, as a compiler would show them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "findings/finding.h"

namespace belay {

class Statements;

// As the compiler counts them: a line ends at LF, CRLF or a lone CR. Each is without surrounding blanks.
std::vector<std::string> lines_of(std::string_view text);

// Reads each file once. Relative paths start at `root`, or else at the first of `other_roots` that has the file.
class SourceLines {
 public:
  explicit SourceLines(fs::path root = {}, std::vector<fs::path> other_roots = {})
      : root_(std::move(root)), other_roots_(std::move(other_roots)) {}

  const fs::path& root() const { return root_; }
  void look_first_in(const fs::path& other_root) { other_roots_.insert(other_roots_.begin(), other_root); }
  // The root, for no file.
  fs::path whole_path(const std::string& file) const;

  // Without surrounding blanks; empty if there is no such line.
  std::string_view line(const std::string& file, int number);
  // Both are empty if the file cannot be read.
  const std::vector<std::string>& lines(const std::string& file);
  const Statements& statements(const std::string& file);

 private:
  fs::path root_;
  std::vector<fs::path> other_roots_;
  std::map<std::string, std::shared_ptr<const Statements>> statements_;
  std::map<std::string, std::vector<std::string>> files_;
};

// Several lines: the message, its source line, the core, each note with its own source line, and the hint.
std::string to_text(const Finding& finding, SourceLines& sources, Style style = {});

}  // namespace belay
