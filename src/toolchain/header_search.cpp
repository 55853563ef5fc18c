#include "toolchain/header_search.h"

#include <algorithm>

#include "base/text.h"

namespace belay::toolchain {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Whatever stands in quotes or angle brackets, with its opening mark.
std::vector<std::string_view> bracketed_in(std::string_view text) {
  std::vector<std::string_view> found;
  for (size_t at = 0; (at = text.find_first_of("\"<", at)) != kNowhere; ++at) {
    const size_t end = text.find_first_of(text[at] == '<' ? "<>\"\n" : "\"\n", at + 1);
    if (end == kNowhere || text[end] != (text[at] == '<' ? '>' : '"')) continue;
    if (end > at + 1) found.push_back(text.substr(at, end - at));
    at = end;
  }
  return found;
}

// A dependency file drops the ./ from a path. With it, each file has a folder, and starts as its search folder does.
std::string anchored(std::string_view path) {
  return fmt::format("{}{}", path.empty() || path == "." || path.starts_with('/') || path.starts_with("./") ? "" : "./",
                     path);
}

// Most strings in macros are messages.
bool may_name_header(std::string_view name) {
  return name.find('.') != kNowhere && name.find_first_of("%\\:,") == kNowhere && !name.ends_with('.');
}

size_t end_of_directive(std::string_view text, size_t at) {
  while ((at = text.find_first_of("\r\n", at)) != kNowhere && text[at - 1] == '\\')
    at += text.substr(at).starts_with("\r\n") ? 2 : 1;
  return std::min(at, text.size());
}

}  // namespace

HeaderSearch::HeaderSearch(std::string_view verbose_output, const fs::path& directory) : beside_includers_{directory} {
  constexpr std::string_view kMissing = "ignoring nonexistent directory \"";
  bool is_in_list = false;
  for (const std::string_view line : split(verbose_output, '\n')) {
    if (line.starts_with(kMissing))
      folders_.insert(anchored(line.substr(kMissing.size(), line.size() - kMissing.size() - 1)));
    if (is_in_list && line.starts_with(' ')) folders_.insert(anchored(line.substr(1)));
    if (!line.starts_with(' ')) is_in_list = line.ends_with("search starts here:");
  }
}

void HeaderSearch::add_command_line(const Command& flags) {
  for (const std::string_view flag : flags) {
    if (flag.starts_with("-D")) add_directive(fmt::format("define {}", flag), {});
    if (flag.starts_with("-include")) add_directive(fmt::format("include \"{}\"", flag.substr(8)), ".");
  }
}

void HeaderSearch::add_source(std::string_view text, const fs::path& spelling) {
  const fs::path file = anchored(spelling.native());
  const fs::path beside = file.parent_path();
  for (size_t at = 0; (at = text.find('#', at)) != kNowhere;) {
    const size_t end = end_of_directive(text, ++at);
    add_directive(trim(text.substr(at, end - at)), beside);
    at = end;
  }
  // A macro may have pasted its name together.
  for (const std::string& folder : folders_) {
    const std::string prefix = fs::path(folder) / "";
    if (file.native().starts_with(prefix)) found_names_.insert(file.native().substr(prefix.size()));
  }
}

void HeaderSearch::add_directive(std::string_view directive, const fs::path& folder) {
  const bool is_definition = directive.starts_with("define");
  const bool is_include = directive.starts_with("include");
  if (!is_definition && !is_include && !directive.starts_with("if") && !directive.starts_with("elif")) return;
  const std::vector<std::string_view> found = bracketed_in(directive);
  const bool asks = directive.find("__has_include") != kNowhere;
  for (const std::string_view marked : found) {
    const std::string_view name = marked.substr(1);
    if (!is_include && !asks && !may_name_header(name)) continue;
    (is_definition ? names_in_macros_ : names_).emplace(name);
    if (!is_definition && marked[0] == '"' && !folder.empty()) beside_includers_.add(folder, name);
  }
  if (!folder.empty() && (is_include ? found.empty() : !is_definition && directive.find('(') != kNowhere))
    folders_with_macros_.insert(folder);
}

cache::Places HeaderSearch::places() const {
  cache::Places all = beside_includers_;
  std::set<std::string> computed = names_in_macros_;
  std::ranges::set_difference(found_names_, names_, std::inserter(computed, computed.end()));
  for (const std::string& folder : folders_) {
    for (const auto* names : {&names_, &std::as_const(computed)}) {
      for (const std::string& name : *names) all.add(folder, name);
    }
  }
  for (const std::string& folder : folders_with_macros_) {
    for (const std::string& name : computed) all.add(folder, name);
  }
  return all;
}

}  // namespace belay::toolchain
