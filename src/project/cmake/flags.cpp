#include "project/cmake/flags.h"

#include <algorithm>

#include "base/text.h"

namespace belay::project::cmake {
namespace {

struct Option {
  std::string_view spelling;
  std::string_view meaning;
  bool takes_path;
};

constexpr Option kOptions[] = {{"-D", "-D", false},           {"-U", "-U", false},     {"-I", "-I", true},
                               {"-isystem", "-I", true},      {"-iquote", "-I", true}, {"-idirafter", "-I", true},
                               {"-include", "-include", true}};

// The C and C++ libraries must behave as they do in Belay's own library, and findings need the files' true names.
constexpr std::string_view kReservedMacros[] = {"_GLIBCXX", "_FORTIFY_SOURCE", "__FILE__"};

}  // namespace

std::vector<std::string> separate_options(const std::vector<std::string>& words, const fs::path& top) {
  std::vector<std::string> options;
  for (std::string_view word : words) {
    if (word.starts_with("SHELL:")) word.remove_prefix(6);
    word = trim(word);
    bool is_quoted = false;
    size_t start = 0;
    for (size_t at = 0; at < word.size(); ++at) {
      const std::string_view rest = word.substr(at);
      if (rest.starts_with(top.native())) {
        at += top.native().size() - 1;
      } else if (rest[0] == '"') {
        is_quoted = !is_quoted;
      } else if (!is_quoted && rest.size() > 2 && std::isspace(static_cast<unsigned char>(rest[0])) != 0 &&
                 rest[1] == '-' && (rest[2] == '-' || std::isalpha(static_cast<unsigned char>(rest[2])) != 0)) {
        options.emplace_back(trim(word.substr(start, at - start)));
        start = at + 1;
      }
    }
    options.emplace_back(word.substr(start));
  }
  return options;
}

Command FlagFilter::pick(const std::vector<std::string>& options, const fs::path& directory) const {
  Command flags;
  for (size_t i = 0; i < options.size(); ++i) {
    const auto* option =
        std::ranges::find_if(kOptions, [&](const Option& each) { return options[i].starts_with(each.spelling); });
    if (option == std::end(kOptions)) continue;
    std::string value(trim(std::string_view(options[i]).substr(option->spelling.size())));
    if (value.empty() && i + 1 < options.size() && !options[i + 1].starts_with('-')) value = options[++i];
    if (value.empty() ||
        std::ranges::any_of(kReservedMacros, [&](std::string_view name) { return value.starts_with(name); }))
      continue;
    if (option->takes_path) {
      if (value.size() > 2 && value.starts_with('"') && value.ends_with('"')) value = value.substr(1, value.size() - 2);
      const fs::path path = (directory / value).lexically_normal();
      const bool is_canns = std::ranges::any_of(
          cann_folders, [&](const fs::path& folder) { return is_inside(path, folder) && !is_inside(top, folder); });
      if (is_canns || (!is_inside(path, top) && std::ranges::count(path, "Ascend") > std::ranges::count(top, "Ascend")))
        continue;
      // A bare name is for the search folders.
      if (option->meaning == "-I" || cache::changed_at_ns(path) != 0)
        value = path.has_filename() ? path : path.parent_path();
    }
    flags.push_back(std::string(option->meaning) + value);
  }
  return flags;
}

}  // namespace belay::project::cmake
