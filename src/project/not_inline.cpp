#include "project/not_inline.h"

#include <algorithm>

#include "base/text.h"

namespace belay::project {
namespace {

// Authors also have macros for the keywords, such as FORCE_INLINE.
bool has_part(TokenSpan tokens, std::string_view part) {
  return std::ranges::any_of(tokens, [&](const Token& token) {
    return replaced(lower_case(std::string(token.text)), "_", "").find(part) != std::string::npos;
  });
}

// The bracket that opens the parameters. Words such as __attribute__ take brackets too.
size_t parameters_of(TokenSpan heading) {
  size_t at = static_cast<size_t>(std::ranges::find(heading, "__aicore__", &Token::text) - heading.begin());
  for (; at < heading.size(); ++at) {
    if (heading[at].text != "(") continue;
    if (!heading[at - 1].text.starts_with("__")) break;
    at = closing_bracket(heading, at);
  }
  return std::min(at, heading.size());
}

}  // namespace

void NotInlineSearch::read(TokenSpan all, const std::string& file) {
  std::vector<Token> code;
  std::ranges::copy_if(all, std::back_inserter(code), [](const Token& token) { return !token.in_directive; });
  const TokenSpan tokens = code;
  std::vector<TokenSpan> scopes;  // the heading of each open brace
  const auto is_in_class = [&] { return !scopes.empty() && !has_any_word(scopes.back(), {"namespace", "extern"}); };
  for (size_t first = 0, at = 0; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    if (text == "(") at = closing_bracket(tokens, at);
    if (!is_one_of(text, {";", "{", "}"})) continue;
    const TokenSpan heading = tokens.subspan(first, at - first);
    first = at + 1;
    if (text == "{") {
      scopes.push_back(heading);
    } else if (text == ";") {
      read_function(heading, nullptr, is_in_class(), file);
    } else if (!scopes.empty()) {
      const TokenSpan closed = scopes.back();
      scopes.pop_back();
      read_function(closed, &tokens[at], is_in_class(), file);
    }
  }
}

void NotInlineSearch::read_function(TokenSpan heading, const Token* body_end, bool is_in_class,
                                    const std::string& file) {
  const size_t opening = parameters_of(heading);
  if (opening == heading.size() || has_any_word(heading, {"__global__", "__belay_kernel__"})) return;
  const Token& name = heading[opening - 1];
  const TokenSpan keywords = heading.first(opening - 1);
  const bool has_noinline = has_part(keywords, "noinline");
  const bool is_inline = !has_noinline && (has_part(keywords, "inline") || has_any_word(keywords, {"constexpr"}));
  if (body_end == nullptr) {
    if (is_inline) declared_inline_.emplace(name.text);
  } else if (has_noinline || (!is_inline && !is_in_class)) {
    (has_noinline ? with_noinline_ : without_keyword_)
        .push_back({is_identifier(name.text) ? std::string(name.text) : "a function", file, name.line, body_end->line});
  }
}

std::vector<DeviceFunction> NotInlineSearch::functions() const {
  std::vector<DeviceFunction> found = with_noinline_;
  std::ranges::copy_if(without_keyword_, std::back_inserter(found),
                       [&](const DeviceFunction& function) { return !declared_inline_.contains(function.name); });
  return found;
}

std::vector<DeviceFunction> not_inline_functions(const Project& project) {
  NotInlineSearch search;
  for (const SourceFile& file : project.kernel_files) search.read(tokenize(file.text), project.movable_path(file.path));
  return search.functions();
}

std::string source_function_list(const std::vector<DeviceFunction>& functions, std::string_view name) {
  std::string entries;
  for (const auto& [function, file, first_line, last_line] : functions)
    entries += fmt::format("{{\"{}\", {{{}, {}}}, {}}}, ", function, string_literal(file), first_line, last_line);
  return fmt::format("static constexpr ::belay::SourceFunction {}[] = {{{}{{}}}}; ", name, entries);
}

}  // namespace belay::project
