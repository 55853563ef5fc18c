#include "findings/statements.h"

#include <algorithm>

namespace belay {
namespace {

using lexer::is_one_of;

// That a statement may have on each side of its line. A table or a lambda can be of any length.
constexpr size_t kMaxFurtherTokens = 200;

// Only a literal can hold blanks, and they must not pass for the gap between two tokens.
void add_token(std::string& pattern, std::string_view token) {
  for (const char c : token) {
    if (static_cast<unsigned char>(c) > ' ') pattern += c;
  }
  pattern += ' ';
}

}  // namespace

std::string pattern_of(std::string_view code) {
  std::string pattern = " ";
  for (const lexer::Token& token : lexer::tokenize(code)) add_token(pattern, token.text);
  return pattern == " " ? "" : pattern;
}

Statements::Statements(std::string text, bool is_cpp)
    : text_(std::move(text)), is_cpp_(is_cpp), tokens_(lexer::tokenize(text_)), patterns_(" "), offsets_{0} {
  for (const lexer::Token& token : tokens_) {
    add_token(patterns_, token.text);
    offsets_.push_back(patterns_.size() - 1);
  }
}

size_t Statements::first_token_from(int line) const {
  return std::ranges::lower_bound(tokens_, line, {}, &lexer::Token::line) - tokens_.begin();
}

// A name that follows a closing bracket or a colon comes after `if (...)`, `for (...)` or a label.
bool Statements::begins_statement(size_t token) const {
  if (token == 0 || tokens_[token - 1].in_directive) return true;
  const std::string_view before = tokens_[token - 1].text;
  // Braces may also hold a list of values.
  if (before == "}") return !is_one_of(tokens_[token].text, {",", ")", ";"});
  if (before == "{")
    return token < 2 || is_one_of(tokens_[token - 2].text, {")", ";", "}", ":", "else", "do", "const"});
  return is_one_of(before, {";", "else"}) ||
         (is_one_of(before, {")", ":"}) && lexer::is_identifier(tokens_[token].text));
}

size_t Statements::end_of_statement(size_t first, size_t least_end) const {
  int depth = 0;
  size_t end = first;
  while (end < std::min(tokens_.size(), least_end + kMaxFurtherTokens) && !tokens_[end].in_directive) {
    const std::string_view text = tokens_[end++].text;
    depth += text == "(" ? 1 : text == ")" ? -1 : 0;
    if (end >= least_end && depth <= 0 && (end == tokens_.size() || begins_statement(end))) break;
  }
  return end;
}

std::string Statements::at(int line) const {
  size_t first = first_token_from(line);
  size_t end = first_token_from(line + 1);
  if (first == end) return "";
  if (is_cpp_ && !tokens_[first].in_directive) {
    const size_t least_first = first - std::min(first, kMaxFurtherTokens);
    while (first > least_first && !begins_statement(first)) --first;
    end = std::max(end, end_of_statement(first, end));
  }
  std::string text(tokens_[first].text);
  for (size_t i = first + 1; i < end; ++i) {
    const std::string_view before = tokens_[i - 1].text;
    if (before.data() + before.size() != tokens_[i].text.data() && before != "(") text += ' ';
    text += tokens_[i].text;
  }
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

bool Statements::has_at(std::string_view pattern, int line) const {
  const size_t begin = offsets_[first_token_from(line)];
  const size_t end = offsets_[first_token_from(line + 1)];
  if (begin == end) return false;
  // One that shares only a space with the line lies beside it.
  const size_t reach = pattern.size() - 2;
  const size_t from = begin - std::min(begin, reach);
  return std::string_view(patterns_).substr(from, end + reach + 1 - from).find(pattern) != std::string_view::npos;
}

size_t Statements::count_above(std::string_view pattern, int line) const {
  const std::string_view above = std::string_view(patterns_).substr(0, offsets_[first_token_from(line)] + 1);
  size_t count = 0;
  for (size_t at = 0; (at = above.find(pattern, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

}  // namespace belay
