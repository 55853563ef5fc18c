#include "findings/policy.h"

#include <algorithm>

#include "base/installation.h"
#include "findings/ignore_comments.h"
#include "findings/suppression_match.h"

namespace belay {
namespace {

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

}  // namespace

fs::path checkout_of(const fs::path& folder) {
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (is_there(above / ".git")) return above;
  }
  return {};
}

std::vector<fs::path> suppression_files_above(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::path above = folder; !above.empty(); above = above.parent_path()) {
    if (is_there(above / kSuppressionFileName)) files.push_back(above / kSuppressionFileName);
    if (!above.has_relative_path() || is_there(above / ".git")) break;
  }
  if (files.empty()) return files;
  // A project that an executor has sent lies in the cache, and what lies above that is not the sender's.
  const fs::path cache = real_path(cache_directory());
  if (is_inside(folder, cache)) std::erase_if(files, [&](const fs::path& file) { return !is_inside(file, cache); });
  return files;
}

Status Policy::read_files(const fs::path& folder) {
  if (std::ranges::count(searched_folders, folder) != 0) return {};
  // One that cannot be added to is refused before the run, and not after it.
  const bool writes_again = !file_to_write.empty() && is_there(file_to_write);
  if (writes_again && !heeds_author) BELAY_TRY(read_suppression_file(file_to_write));
  const auto read = [&](const fs::path& path, bool is_named) -> Status {
    const fs::path place = place_of_suppression_file(path);
    if (!heeds_author || std::ranges::any_of(files, [&](const ReadFile& file) { return file.contents->path == place; }))
      return {};
    SuppressionFile contents = BELAY_TRY(read_suppression_file(path));
    files.push_back({std::make_shared<const SuppressionFile>(std::move(contents)), is_named});
    return {};
  };
  for (const fs::path& path : named_files) BELAY_TRY(read(path, true));
  for (const fs::path& path : suppression_files_above(folder)) BELAY_TRY(read(path, false));
  if (writes_again) BELAY_TRY(read(file_to_write, true));
  std::ranges::stable_sort(files, std::greater(), [](const ReadFile& file) {
    return file.is_named ? SIZE_MAX : file.contents->path.native().size();
  });
  searched_folders.push_back(folder);
  return {};
}

const LevelChoice* Policy::level_of(Rule rule) const {
  if (levels.contains(rule)) return &levels.at(rule);
  if (!heeds_author) return nullptr;
  if (case_levels.contains(rule)) return &case_levels.at(rule);
  for (const ReadFile& file : files) {
    if (file.contents->levels.contains(rule)) return &file.contents->levels.at(rule);
  }
  return nullptr;
}

// Entries come first, so that one that fits is not called unused.
std::optional<Excuse> Policy::excuse_for(const Finding& finding, SourceLines& sources) const {
  if (heeds_author) {
    if (auto excuse = entry_accepting(finding, *this, sources)) return excuse;
    if (const auto comment = comment_ignoring(finding, sources))
      return Excuse{Excuse::Kind::kComment, comment->file, comment->line, comment->message};
  }
  const LevelChoice* choice = level_of(finding.rule);
  if (choice == nullptr || choice->level != RuleLevel::kIgnore) return std::nullopt;
  return Excuse{Excuse::Kind::kLevel, choice->origin, choice->line, "the rule is turned off by " + choice->origin};
}

Finding Policy::graded(Finding finding) const {
  const LevelChoice* choice = level_of(finding.rule);
  if (choice == nullptr) {
    if (raises_warnings) finding.severity = Severity::kError;
    return finding;
  }
  const Severity chosen = choice->level == RuleLevel::kError ? Severity::kError : Severity::kWarning;
  if (std::exchange(finding.severity, chosen) == chosen) return finding;
  finding.notes.push_back(
      {fmt::format("this is {} by {}{}", chosen == Severity::kError ? "a warning, raised" : "an error, lowered",
                   choice->origin, choice->line == 0 ? "" : fmt::format(":{}", choice->line))});
  return finding;
}

}  // namespace belay
