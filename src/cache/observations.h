// What a cached result rests on: files, the names in folders, and environment variables, each with what was seen.
//
// Most carry the time at which their file or folder last changed, so that looking again costs one stat for each. Only
// the contents decide, though: a checkout that is restored with new times still finds its results.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/file.h"

namespace belay::cache {

// When its contents or its status last changed, which no copy or `touch` can set back. 0 if it is not there.
int64_t changed_at_ns(const fs::path& path);

// The files and folders that match. With `is_recursive`, the last part is matched at any depth.
std::vector<std::string> matches_of(const std::string& pattern, bool is_recursive);

// Gathers paths whose existence matters, as few names in few folders: a missing folder stands for all below it.
struct Places {
  void add(fs::path folder, const fs::path& relative_path);

  fs::path base;  // of the folders that are relative
  std::map<std::string, std::set<std::string>> names_by_folder;
};

class Observations {
 public:
  enum class Change : uint8_t { kNone, kTimes, kContents };

  Observations() = default;
  // A relative path is one below `base`. It stays relative, so that what was seen can be compared with another
  // checkout.
  explicit Observations(fs::path base) : base_(std::move(base)) {}

  // Its contents, or that it is absent.
  void add_file(const fs::path& path) { add(Kind::kFile, path); }
  // Which of the names are files, and which are folders.
  void add_places(const Places& places);
  void add_matches(const std::string& pattern, bool is_recursive) {
    add(is_recursive ? Kind::kMatchesBelow : Kind::kMatches, pattern);
  }
  // The empty name stands for the whole environment.
  void add_variable(const std::string& name) { add(Kind::kVariable, name); }
  // The other must have the same base.
  void add_all(const Observations& other) { items_.insert(other.items_.begin(), other.items_.end()); }

  // Looks at everything again, apart from paths with one of the prefixes, and keeps what it sees now.
  Change renew(const std::vector<std::string>& skipped_prefixes = {});

  // Whether a file that was seen has been saved or removed since, so that a tool may have seen it otherwise.
  bool has_changed_since(int64_t time_ns) const;

  // Of all that was seen, without the times.
  std::string digest() const;

  std::string to_text() const;
  static Observations parse(std::string_view text, const fs::path& base);

 private:
  enum class Kind : char { kFile = 'f', kNames = 'n', kMatches = 'm', kMatchesBelow = 'b', kVariable = 'v' };

  struct Question {
    Kind kind;
    std::string subject;
    std::string names;  // joined by slashes

    auto operator<=>(const Question&) const = default;
  };

  struct Answer {
    uint64_t stamp = 0;  // 0 if the time tells nothing
    std::string seen;
  };

  void add(Kind kind, std::string subject, std::string names = "");
  uint64_t stamp_of(const Question& question) const;
  std::string look_at(const Question& question) const;

  fs::path base_;
  std::map<Question, Answer> items_;
};

}  // namespace belay::cache
