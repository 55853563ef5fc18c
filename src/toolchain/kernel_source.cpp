#include "toolchain/kernel_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "toolchain/tokens.h"

namespace belay::toolchain {
namespace {

using Tokens = std::vector<Token>;

// Whether tokens from `at` on spell `text` with nothing between them.
bool spells(const Tokens& tokens, size_t at, std::string_view text) {
  return at + text.size() <= tokens.size() &&
         std::string_view(tokens[at].text.begin(), tokens[at + text.size() - 1].text.end()) == text;
}

// The name that follows the __global__ at `at`, or 0. Words such as __attribute__ and __mix__ take brackets too.
size_t entry_name_after(const Tokens& tokens, size_t at) {
  int depth = 0;
  for (size_t i = at + 1;
       i + 1 < tokens.size() && tokens[i].text != ";" && tokens[i].text != "{" && !tokens[i].in_directive; ++i) {
    depth += tokens[i].text == "(" ? 1 : tokens[i].text == ")" ? -1 : 0;
    if (depth == 0 && is_identifier(tokens[i].text) && !tokens[i].text.starts_with("__") && tokens[i + 1].text == "(")
      return i;
  }
  return 0;
}

// What has been seen since the last declaration ended.
struct Heading {
  bool is_template = false;
  bool is_namespace = false;
  std::string scope;

  void read(std::string_view text) {
    if (is_namespace && is_identifier(text)) scope += fmt::format("{}::", text);
    is_template = is_template || text == "template";
    is_namespace = is_namespace || text == "namespace";
  }
};

struct Declared {
  KernelEntry entry;
  size_t token;
};

std::vector<Declared> find_declarations(const Tokens& tokens) {
  std::vector<Declared> declarations;
  std::vector<std::string> scopes;
  Heading heading;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (tokens[i].in_directive) continue;
    if (text == "{") scopes.push_back(heading.scope);
    if (text == "}" && !scopes.empty()) scopes.pop_back();
    if (text == "{" || text == "}" || text == ";") heading = {};
    heading.read(text);
    const size_t name = text == "__global__" ? entry_name_after(tokens, i) : 0;
    if (name == 0) continue;
    declarations.push_back({{std::string(tokens[name].text), fmt::to_string(fmt::join(scopes, "")), tokens[name].line,
                             heading.is_template},
                            name});
  }
  return declarations;
}

}  // namespace

std::vector<KernelEntry> find_entries(std::string_view source) {
  std::vector<KernelEntry> entries;
  for (Declared& declared : find_declarations(tokenize(source))) {
    if (std::ranges::count(entries, declared.entry.name, &KernelEntry::name) == 0)
      entries.push_back(std::move(declared.entry));
  }
  return entries;
}

std::string to_standard_cpp(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);  // a byte order mark is legal only at a file's start
  const Tokens tokens = tokenize(source);
  const std::vector<Declared> declarations = find_declarations(tokens);
  std::string result;
  const char* copied = source.data();
  const auto replace = [&](size_t at, size_t characters, std::string_view text) {
    result.append(copied, tokens[at].text.data()).append(text);
    copied = tokens[at].text.data() + characters;
  };

  bool in_launch = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const bool is_launched = spells(tokens, i + 1, "<<<");
    const auto is_this_entry = [&](const Declared& declared) {
      return !declared.entry.is_template &&
             (declared.token == i || (is_launched && declared.entry.name == tokens[i].text));
    };
    if (std::ranges::any_of(declarations, is_this_entry)) {
      replace(i, 0, kEntryPrefix);
    } else if (!in_launch && i > 0 && tokens[i - 1].text != "operator" && spells(tokens, i, "<<<")) {
      replace(i, 3, " * ::belay::kernel::DirectLaunch(");
      in_launch = true;
    } else if (in_launch && spells(tokens, i, ">>>") && i + 3 < tokens.size() && tokens[i + 3].text == "(") {
      replace(i, 3, ")");
      in_launch = false;
    }
  }
  return result.append(copied, source.data() + source.size());
}

}  // namespace belay::toolchain
