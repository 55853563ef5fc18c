#include "project/library_folders.h"

#include <algorithm>

#include "base/text.h"
#include "project/tokens.h"

namespace belay::project {
namespace {

// The order in which Belay runs the most of their code.
constexpr std::string_view kFamilies[] = {"ascend910b", "ascend910_93", "ascend950", "ascend310p", "ascend310b"};
// The folders of the libraries' code for one architecture.
constexpr std::pair<std::string_view, arch::Arch> kArchFolders[] = {{"arch20", arch::Arch::k2002},
                                                                    {"arch22", arch::Arch::k2201},
                                                                    {"arch32", arch::Arch::k2201},
                                                                    {"arch35", arch::Arch::k3510}};

size_t shared_parts(const fs::path& a, const fs::path& b) {
  return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

}  // namespace

std::vector<fs::path> subdirectories(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.is_directory(ignored)) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

std::vector<fs::path> operators_named(const std::string& name, const fs::path& root, const fs::path& top) {
  std::vector<fs::path> groups{root.parent_path(), top};
  for (const fs::path& holder : {top, top / "experimental", root.parent_path() / "3rd"}) {
    groups.push_back(holder);
    std::ranges::copy(subdirectories(holder), std::back_inserter(groups));
  }
  std::vector<fs::path> found;
  for (const fs::path& group : groups) {
    std::error_code ignored;
    const bool is_built = !is_one_of(group.filename().native(), {"build", "third_party"});
    if (is_built && fs::is_directory(group / name, ignored)) add_once(found, group / name);
  }
  std::ranges::stable_sort(found, std::greater(), [&](const fs::path& folder) {
    return std::pair(is_experimental(root, top) || !is_experimental(folder, top), shared_parts(folder, root));
  });
  return found;
}

bool is_experimental(const fs::path& root, const fs::path& top) { return is_inside(root, top / "experimental"); }

bool lies_in_other_arch(const fs::path& file, const arch::Soc& soc) {
  return std::ranges::any_of(kArchFolders, [&](const auto& row) {
    return file.parent_path().filename() == row.first && soc.arch() != row.second;
  });
}

std::vector<std::string> families_named_by(const fs::path& root) {
  std::string text;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(root / "op_host", ignored)) {
    const auto source = entry.is_regular_file(ignored) ? read_file(entry.path()) : Error();
    if (source && source->find("AddConfig") != std::string::npos) text += *source;
  }
  // A macro may hide the calls.
  if (text.empty()) {
    for (const fs::path& folder : subdirectories(root / "op_host/config")) text += fmt::format("{}\"", folder.string());
  }
  text = replaced(text, "ascend910_95\"", "ascend950\"");
  std::vector<std::string> named;
  for (const std::string_view family : kFamilies) {
    if (text.find(fmt::format("{}\"", family)) != std::string::npos) named.emplace_back(family);
  }
  return named;
}

}  // namespace belay::project
