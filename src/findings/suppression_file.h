// The file in which a user accepts findings, as text and as a value. docs/guides/accepting-findings.md has its format.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "findings/rule_levels.h"

namespace belay {

// Belay looks for files of this name by itself.
constexpr std::string_view kSuppressionFileName = "belay.suppressions";
constexpr uint64_t kMaxSuppressionFileBytes = uint64_t{1} << 20;

// It accepts the findings of one rule that fit each of its other members that is not empty.
struct Suppression {
  Rule rule;
  std::string op;
  std::string file;
  std::string source;
  std::string tensor;
  std::string message;
  std::string severity;  // "warning", if it does not accept an error too
  std::string reason;

  int line = 0;         // of its first key
  std::string pattern;  // of `source`
};

struct SuppressionFile {
  fs::path path;  // whole, with no link among its folders
  RuleLevels levels;
  std::vector<Suppression> entries;
};

// As SuppressionFile::path has it. The file need not exist.
fs::path place_of_suppression_file(const fs::path& path);

// An error begins with the path and the line.
Result<SuppressionFile> read_suppression_file(const fs::path& path);

// Adds those that the file lacks at its end, and changes nothing that it holds. Gives how many. Processes take turns.
Result<size_t> append_suppressions(const fs::path& path, std::vector<Suppression> entries);

// Whether `one` accepts all that `other` does, by being the same or by also taking errors.
bool includes(const Suppression& one, const Suppression& other);

}  // namespace belay
