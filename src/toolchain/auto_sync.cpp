#include "toolchain/auto_sync.h"

#include <algorithm>
#include <sstream>

#include "base/text.h"
#include "toolchain/cmake_script.h"

namespace belay::toolchain {
namespace {

// A command's name and then its arguments, in lower case, with quoted lists taken apart.
using Words = std::vector<std::string>;

Words words_of(const CMakeCommand& command) {
  Words words{command.name};
  for (std::string argument : command.arguments) {
    std::ranges::replace(argument, ';', ' ');
    std::ranges::replace(argument, '"', ' ');
    std::istringstream pieces(lower_case(argument));
    for (std::string word; pieces >> word;) words.push_back(word);
  }
  return words;
}

std::optional<bool> setting_in(const Words& words) {
  std::optional<bool> setting;
  for (const std::string& word : words) {
    if (word == "--cce-auto-sync" || word == "--cce-auto-sync=on") setting = true;
    if (word == "--cce-auto-sync=off") setting = false;
  }
  return setting;
}

// Empty for a command that is about all operators, or that names one through a variable.
std::string operator_in(const Words& words) {
  const auto keyword = std::ranges::find(words, "op_name");
  const size_t index = keyword != words.end()                  ? keyword - words.begin() + 1
                       : words[0] == "add_ops_compile_options" ? 1
                       : words[0] == "npu_op_kernel_options"   ? 2
                                                               : words.size();
  return index >= words.size() || words[index] == "all" || words[index].starts_with('$') ? "" : words[index];
}

bool applies_to(const Words& words, const arch::Soc& soc) {
  const auto keyword = std::ranges::find(words, "compute_unit");
  if (keyword == words.end()) return true;
  return std::any_of(keyword + 1, std::find(keyword, words.end(), "options"), [&](const std::string& unit) {
    const auto named = arch::find_soc(unit);
    return unit.starts_with('$') || (named && &(*named)->family == &soc.family);
  });
}

}  // namespace

bool has_auto_sync(const Project& project, std::string_view op_type, const arch::Soc& soc) {
  bool general = true;
  std::optional<bool> own;
  for (const fs::path& directory : {project.root, project.host_directory, project.kernel_directory}) {
    for (const CMakeCommand& command : read_cmake_script(directory)) {
      const Words words = words_of(command);
      const auto setting = setting_in(words);
      if (!setting || !applies_to(words, soc)) continue;
      const std::string named = operator_in(words);
      if (named.empty()) general = *setting;
      if (named == lower_case(op_type)) own = setting;
    }
  }
  return own.value_or(general);
}

}  // namespace belay::toolchain
