#include "project/plain_assignments.h"

#include <fmt/format.h>

#include "base/text.h"
#include "project/tokens.h"

namespace belay::project {
namespace {

std::string_view text_at(TokenSpan tokens, size_t index) { return index < tokens.size() ? tokens[index].text : ""; }

// The first of `ends` outside brackets. Past the tokens if a directive, or the end of an outer bracket, comes first.
size_t find_outside_brackets(TokenSpan tokens, size_t from, std::initializer_list<std::string_view> ends) {
  for (int depth = 0; from < tokens.size() && depth >= 0 && !tokens[from].in_directive; ++from) {
    const std::string_view text = tokens[from].text;
    if (depth == 0 && is_one_of(text, ends)) return from;
    depth += is_one_of(text, {"(", "[", "{"}) ? 1 : is_one_of(text, {")", "]", "}"}) ? -1 : 0;
  }
  return tokens.size();
}

// Past the members and subscripts that begin at `at`.
size_t skip_selectors(TokenSpan tokens, size_t at) {
  while (at < tokens.size()) {
    if (tokens[at].text == "." && is_identifier(text_at(tokens, at + 1))) {
      at += 2;
    } else if (tokens[at].text == "-" && text_at(tokens, at + 1) == ">" && is_identifier(text_at(tokens, at + 2))) {
      at += 3;
    } else if (tokens[at].text == "[") {
      at = find_outside_brackets(tokens, at + 1, {"]"}) + 1;
    } else {
      break;
    }
  }
  return at;
}

bool starts_statement(TokenSpan tokens, size_t at) {
  if (at < 2 || tokens[at].in_directive) return false;
  const Token& before = tokens[at - 1];
  return before.in_directive || is_one_of(before.text, {";", "{", "}", ")", "else"}) ||
         (before.text == ":" && tokens[at - 2].text != ":");
}

void add_results_of_get_tiling_data(TokenSpan tokens, Names& types, Names& variables) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text != "GetTilingData" || text_at(tokens, i + 1) != "<") continue;
    size_t name = i + 2;
    while (text_at(tokens, name + 1) == ":" || text_at(tokens, name) == ":") ++name;
    types.emplace(text_at(tokens, name));
    size_t equals = i;
    while (equals > 0 && !is_one_of(tokens[equals].text, {"=", ";", "{"})) --equals;
    if (equals > 0 && tokens[equals].text == "=") variables.emplace(tokens[equals - 1].text);
  }
}

}  // namespace

Names plain_tiling_variables(const Project& project) {
  Names types;
  Names variables;
  for (const SourceFile& file : project.kernel_files) {
    for (const std::string& type : file.calls_of("REGISTER_TILING_DEFAULT"))
      types.insert(type.substr(type.rfind(':') + 1));
  }
  for (const SourceFile& file : project.host_files) {
    if (file.text.find("GetTilingData") != std::string::npos)
      add_results_of_get_tiling_data(tokenize(file.text), types, variables);
  }
  if (types.empty()) return variables;
  for (const SourceFile& file : project.host_files) {
    const std::vector<Token> tokens = tokenize(file.text);
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (!types.contains(tokens[i].text)) continue;
      size_t name = i + 1;
      while (is_one_of(text_at(tokens, name), {"*", "&", "const"})) ++name;
      if (is_identifier(text_at(tokens, name))) variables.emplace(tokens[name].text);
    }
  }
  return variables;
}

std::string with_checked_assignments(std::string_view source, const Names& variables) {
  if (variables.empty()) return "";
  source = without_byte_order_mark(source);  // which is legal only at a file's start
  const std::vector<Token> tokens = tokenize(source);
  std::string checked;
  const char* copied = source.data();
  for (size_t i = 0; i < tokens.size(); ++i) {
    const size_t variable = tokens[i].text == "this" ? i + 3 : i;
    if (!variables.contains(text_at(tokens, variable)) || !starts_statement(tokens, i)) continue;
    const size_t equals = skip_selectors(tokens, variable + 1);
    if (equals == variable + 1 || text_at(tokens, equals) != "=" || tokens[equals].line != tokens[i].line) continue;
    const size_t end = find_outside_brackets(tokens, equals + 1, {";", ","});
    // A list has no type to pass on, and a zero may stand for a null pointer.
    if (text_at(tokens, end) != ";" || is_one_of(tokens[equals + 1].text, {"=", "{"}) ||
        (end == equals + 2 && is_one_of(tokens[equals + 1].text, {"0", "NULL"})))
      continue;
    const std::string_view field(tokens[i].text.begin(), tokens[equals - 1].text.end());
    checked.append(copied, tokens[equals].text.end());
    checked += fmt::format(" ::belay::host::assigned<decltype({})>({}, __FILE__, {},", field, string_literal(field),
                           tokens[i].line);
    checked.append(tokens[equals].text.end(), tokens[end].text.begin()).push_back(')');
    copied = tokens[end].text.data();
    i = end;
  }
  return checked.empty() ? checked : checked.append(copied, source.end());
}

}  // namespace belay::project
