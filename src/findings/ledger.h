// What a policy did in a run, or in many. Reports show it, so that nothing is turned off in silence.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "findings/finding_text.h"
#include "findings/suppression_file.h"

namespace belay {

// What turns a finding off.
struct Excuse {
  enum class Kind : uint8_t { kComment, kEntry, kLevel };

  Kind kind = Kind::kLevel;
  std::string origin;  // the comment's source file, the whole path of a suppression file, a case file or an option
  int line = 0;        // 0 for the last two
  std::string reason;
};

struct Suppressed {
  Finding finding;
  Excuse excuse;
};

struct UnusedEntry {
  std::string file;  // the whole path of the suppression file
  int line = 0;
  Rule rule;
  std::string cause;
  bool is_stale = false;  // its file or its source text is gone, so no other run can need it either
};

struct Ledger {
  // Each keeps one of all that are the same. An entry that one run has used is not unused.
  void add(Suppressed one);
  void add(UnusedEntry entry);
  void add(Suppression draft);
  void add(const Ledger& other);

  // For a run that has left a part of the code or of the checks out, and so cannot tell what is needed.
  void keep_only_stale();

  std::vector<Suppressed> suppressed;
  std::vector<UnusedEntry> unused;
  // Only if the policy has a file to write: the entries that would accept the findings, and the rules that get none.
  std::vector<Suppression> drafts;
  std::set<Rule> undrafted;
};

// For findings of several projects or programs, whose paths each begin at a root of their own.
void make_paths_whole(Finding& finding, const SourceLines& sources);
Ledger with_whole_paths(Ledger ledger, const SourceLines& sources);

// The count of what was turned off, by its origin, and a note for each unused entry. `prefix` begins the count's line.
std::string to_text(const Ledger& ledger, Style style = {}, std::string_view prefix = "");

// Lines that tell the user how many entries a file has got, and which rules get none.
std::string drafts_text(const Ledger& ledger, size_t added_count, const fs::path& file);
// Adds the drafts to the file, and gives those lines.
Result<std::string> write_drafts(const Ledger& ledger, const fs::path& file);

}  // namespace belay
