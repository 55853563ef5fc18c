#include "cases/case_search.h"

#include <algorithm>
#include <deque>
#include <set>

#include "base/text.h"
#include "cases/kit_file.h"
#include "project/project.h"

namespace belay::cases {
namespace {

// Without zero bytes, so that UTF-16 counts too: such a file is then refused by name, and not passed over.
Result<std::string> first_text(const fs::path& file) {
  std::string text(std::min(BELAY_TRY(file_bytes(file)), kMaxCaseFileBytes), '\0');
  BELAY_TRY(read_file_part(file, 0, {reinterpret_cast<uint8_t*>(text.data()), text.size()}));
  std::erase(text, '\0');
  return text;
}

bool has_any_key(const std::string& text, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(
      keys, [&](std::string_view key) { return text.find(fmt::format("\"{}\"", key)) != std::string::npos; });
}

// No one key decides, since any of them may be misspelt. A file that cannot be read counts.
bool may_hold_cases(const fs::path& file) {
  const auto text = first_text(file);
  if (!text) return true;
  // msopst's own reports name their cases too.
  return has_any_key(*text, {"case_name", "calc_expect_func_file", "data_distribute", "value_range", "fuzz_impl"}) &&
         has_any_key(*text, {"input_desc", "output_desc"}) && !has_any_key(*text, {"report_list"});
}

}  // namespace

Result<std::vector<fs::path>> find_case_files(const fs::path& path) {
  std::error_code failure;
  if (fs::is_regular_file(path, failure)) return std::vector{path};
  if (!fs::is_directory(path, failure))
    return error("cannot read {}: {}", path.string(), failure ? failure.message() : "it is no file and no folder");
  std::vector<fs::path> files;
  std::set<fs::path> seen;
  // Links wait at the back, so that a file goes by its own name where it has one.
  for (std::deque<fs::path> waiting{path}; !waiting.empty();) {
    const fs::path next = std::move(waiting.front());
    waiting.pop_front();
    const bool is_folder = fs::is_directory(next, failure);
    const bool is_json = lower_case(next.extension().string()) == ".json" && fs::is_regular_file(next, failure);
    const bool is_kits = !is_folder && is_kit_file(next);
    if ((!is_folder && !is_json && !is_kits) || !seen.insert(fs::canonical(next, failure)).second) continue;
    if (is_kits || (is_json && may_hold_cases(next))) files.push_back(next);
    if (!is_folder) continue;
    for (fs::directory_iterator entry(next, fs::directory_options::skip_permission_denied, failure), end;
         !failure && entry != end; entry.increment(failure)) {
      if (const std::string name = entry->path().filename(); name.starts_with('.') || name == "third_party") continue;
      std::error_code ignored;
      entry->is_symlink(ignored) ? waiting.push_back(*entry) : waiting.push_front(*entry);
    }
    if (failure) return error("cannot read {}: {}", next.string(), failure.message());
  }
  std::ranges::sort(files);
  return files;
}

bool describes_tensors(const fs::path& file) {
  const auto text = first_text(file);
  return text && has_any_key(*text, {"input_desc", "output_desc", "case_name"});
}

fs::path project_of(const fs::path& case_file) {
  fs::path project = project::project_above(case_file);
  for (fs::path folder = fs::absolute(case_file); project.empty() && folder.has_relative_path();) {
    folder = folder.parent_path();
    project = project::project_above(folder / "any");
  }
  return project;
}

}  // namespace belay::cases
