// All that decides whether a finding is shown, and at which severity.
#pragma once

#include <memory>
#include <optional>

#include "findings/finding_text.h"
#include "findings/ledger.h"

namespace belay {

struct Policy {
  struct ReadFile {
    std::shared_ptr<const SuppressionFile> contents;
    bool is_named = false;  // by the user; Belay has found the others
  };

  // Reads the named files, and each belay.suppressions from `folder` up to the top of its checkout. What has been read
  // is not read again, so a copy that is made afterwards serves many cases.
  Status read_files(const fs::path& folder);

  // Null if the rule keeps its own severities.
  const LevelChoice* level_of(Rule rule) const;
  // Nothing if the finding is to be shown.
  std::optional<Excuse> excuse_for(const Finding& finding, SourceLines& sources) const;
  // At the severity that it is shown with.
  Finding graded(Finding finding) const;

  // What the user asks for.
  RuleLevels levels;
  bool raises_warnings = false;  // to errors, unless their rule has a level
  std::vector<fs::path> named_files;
  fs::path file_to_write;  // it is read too, if it exists
  std::string reason;      // for the entries that are written

  // If false, nothing counts that the code's author can have written: comments, suppression files and `case_levels`.
  bool heeds_author = true;
  RuleLevels case_levels;

  std::vector<std::string> operators;  // the types of those that are run
  std::vector<ReadFile> files;         // those that win come first
  std::vector<fs::path> searched_folders;
};

// The belay.suppressions in `folder` and above it, the nearest first.
std::vector<fs::path> suppression_files_above(const fs::path& folder);

// The nearest folder, from this one up, that has .git. Empty if there is none.
fs::path checkout_of(const fs::path& folder);

}  // namespace belay
