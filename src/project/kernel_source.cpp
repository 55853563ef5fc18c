#include "project/kernel_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "project/tokens.h"

namespace belay::project {
namespace {

// The name that follows the __global__ at `at`, or 0. Words such as __attribute__ and __mix__ take brackets too.
size_t entry_name_after(TokenSpan tokens, size_t at) {
  int depth = 0;
  for (size_t i = at + 1;
       i + 1 < tokens.size() && tokens[i].text != ";" && tokens[i].text != "{" && !tokens[i].in_directive; ++i) {
    depth += tokens[i].text == "(" ? 1 : tokens[i].text == ")" ? -1 : 0;
    if (depth == 0 && is_identifier(tokens[i].text) && !tokens[i].text.starts_with("__") && tokens[i + 1].text == "(")
      return i;
  }
  return 0;
}

// Some libraries hide __global__ in a header's macro, as in `KERNEL_API void name(GM_ADDR x`.
bool marks_entry(TokenSpan tokens, size_t at) {
  const std::string_view text = tokens[at].text;
  return text == "__global__" || (text.find("KERNEL") != std::string_view::npos && at + 4 < tokens.size() &&
                                  (at == 0 || !tokens[at - 1].text.starts_with("__")) &&
                                  tokens[at + 1].text == "void" && tokens[at + 4].text == "GM_ADDR");
}

// Of the `template <...>` at `at`.
std::vector<TemplateParameter> template_parameters(TokenSpan tokens, size_t at) {
  using enum TemplateParameter;
  std::vector<TemplateParameter> parameters;
  int depth = 0;
  for (size_t i = at + 1; i + 2 < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    depth += text == "<" || text == "(" ? 1 : text == ">" || text == ")" ? -1 : 0;
    if (depth == 0) break;
    if (depth != 1 || (i != at + 1 && text != ",")) continue;
    const bool is_type = tokens[i + 1].text == "typename" || tokens[i + 1].text == "class";
    const bool is_one_word = tokens[i + 2].text.find_first_of(",>(") == 0;
    parameters.push_back(is_type ? kType : is_one_word ? kMacro : kValue);
  }
  return parameters;
}

// What has been seen since the last declaration ended.
struct Heading {
  bool is_template = false;
  bool is_namespace = false;
  bool has_parameters = false;
  std::string scope;
  std::vector<TemplateParameter> parameters;

  void read(std::string_view text) {
    if (is_namespace && is_identifier(text)) scope += fmt::format("{}::", text);
    is_template = is_template || text == "template";
    has_parameters = has_parameters || text == ")";
    is_namespace = is_namespace || text == "namespace";
  }
};

struct Outline {
  std::vector<KernelEntry> entries;
  std::vector<size_t> entry_names;                          // indices of tokens
  std::vector<std::pair<size_t, size_t>> launching_bodies;  // the braces of each function that has <<<>>>
};

Outline outline_of(TokenSpan tokens) {
  struct Brace {
    size_t token;
    std::string scope;
    bool opens_function;
    bool launches = false;
  };
  Outline outline;
  std::vector<Brace> open;
  Heading heading;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (tokens[i].in_directive) continue;
    if (text == "{") open.push_back({i, heading.scope, heading.has_parameters});
    if (text == "}" && !open.empty()) {
      if (open.back().launches) outline.launching_bodies.emplace_back(open.back().token, i);
      open.pop_back();
    }
    if (text == "{" || text == "}" || text == ";") heading = {};
    heading.read(text);
    if (text == "template") heading.parameters = template_parameters(tokens, i);

    if (opens_launch(tokens, i)) {
      const auto function = std::ranges::find(open, true, &Brace::opens_function);
      if (function != open.end()) function->launches = true;
    }
    const size_t name = marks_entry(tokens, i) ? entry_name_after(tokens, i) : 0;
    if (name == 0) continue;
    std::string scope;
    for (const Brace& brace : open) scope += brace.scope;
    outline.entries.push_back(
        {std::string(tokens[name].text), scope, tokens[name].line, heading.is_template, heading.parameters});
    if (!heading.is_template) outline.entry_names.push_back(name);
  }
  return outline;
}

// Whether the last directive before that line is `#ifdef __CCE_KT_TEST__`.
bool is_for_cpu_tests(TokenSpan tokens, int line) {
  auto after = std::ranges::lower_bound(tokens, line, {}, &Token::line);
  while (after != tokens.begin() && !after[-1].in_directive) --after;
  return after - tokens.begin() >= 2 && after[-2].text == "ifdef" && after[-1].text == "__CCE_KT_TEST__";
}

}  // namespace

std::vector<KernelEntry> find_entries(std::string_view source) {
  std::vector<KernelEntry> entries;
  const std::vector<Token> tokens = tokenize(source);
  for (KernelEntry& entry : outline_of(tokens).entries) {
    const auto known = std::ranges::find(entries, entry.name, &KernelEntry::name);
    if (known == entries.end()) {
      entries.push_back(std::move(entry));
    } else if (known->is_template && entry.is_template && is_for_cpu_tests(tokens, known->line)) {
      *known = std::move(entry);
    } else if (known->is_template != entry.is_template) {
      if (entry.is_template) *known = std::move(entry);
      known->has_plain_form = true;
    }
  }
  return entries;
}

std::string to_standard_cpp(std::string_view source) {
  source = without_byte_order_mark(source);  // which is legal only at a file's start
  const std::vector<Token> tokens = tokenize(source);
  const Outline outline = outline_of(tokens);
  const auto offset_of = [&](size_t token) { return static_cast<size_t>(tokens[token].text.data() - source.data()); };

  std::string result(source);
  for (const auto& [open, close] : outline.launching_bodies) {
    for (size_t i = open + 1; i < close; ++i) {
      if (!tokens[i].in_directive) result.replace(offset_of(i), tokens[i].text.size(), blanked(tokens[i].text));
    }
  }
  for (size_t i = outline.entry_names.size(); i-- > 0;) {
    const Token& name = tokens[outline.entry_names[i]];
    const bool has_twin = std::ranges::any_of(
        outline.entries, [&](const KernelEntry& other) { return other.is_template && other.name == name.text; });
    const std::string mark = has_twin ? fmt::format("\n#define {}\n#line {}\n", kPlainEntryMacro, name.line) : "";
    result.insert(offset_of(outline.entry_names[i]), mark + std::string(kEntryPrefix));
  }
  return result;
}

}  // namespace belay::project
