#include "project/cmake/operators.h"

#include <algorithm>

#include "base/text.h"
#include "project/library_folders.h"

namespace belay::project::cmake {
namespace {

bool is_keyword(const std::string& word) { return word == upper_case(word); }

// add_modules_sources(... DEPENDENCIES a b ...) and set(x_depends group/a group/b CACHE ...).
std::vector<std::string> names_in(const Call& call) {
  const std::vector<std::string> words = call.words();
  auto first = std::ranges::find(words, "DEPENDENCIES");
  if (call.name == "set" && !words.empty() && words[0].ends_with("_depends")) {
    first = words.begin();
  } else if (first == words.end() || !call.name.ends_with("sources")) {
    return {};
  }
  return {first + 1, std::find_if(first + 1, words.end(), is_keyword)};
}

}  // namespace

bool is_in_library(const std::vector<Call>& calls, const fs::path& root) {
  return std::ranges::any_of(calls, [&](const Call& call) {
    return (call.name == "belay:package" && call.arguments.at(0) == "OPBASE") ||
           (call.name.find("modules_sources") != std::string::npos && is_inside(call.directory, root));
  });
}

std::vector<fs::path> dependencies_of(const std::vector<fs::path>& known, const std::vector<Call>& calls,
                                      const fs::path& top) {
  std::vector<fs::path> found;
  for (const fs::path& root : known) {
    if (const fs::path common = root.parent_path() / "common";
        root.parent_path() != top && cache::changed_at_ns(common / "op_host/CMakeLists.txt") != 0 &&
        std::ranges::any_of(calls, [](const Call& call) {
          return call.name == "list" && std::ranges::count(call.arguments, "ASCEND_COMPILE_OPS") != 0;
        }))
      add_once(found, common);
    for (const Call& call : calls) {
      if (!is_inside(call.place.file, root)) continue;
      for (const std::string& name : names_in(call)) {
        const std::vector<fs::path> named = operators_named(replaced(name, ".", "/"), root, top);
        if (!named.empty()) add_once(found, named[0]);
      }
    }
  }
  std::erase_if(found, [&](const fs::path& folder) { return std::ranges::count(known, folder) != 0; });
  return found;
}

std::string list_of_names(const std::vector<fs::path>& operators) {
  return fmt::to_string(fmt::join(mapped(operators,
                                         [](const fs::path& root) {
                                           const std::string name = root.filename();
                                           return name == "common" ? root.parent_path().filename().string() + ".common"
                                                                   : name;
                                         }),
                                  ";"));
}

}  // namespace belay::project::cmake
