// Just enough of C++'s lexical rules to tell code from comments and literals.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace belay::project {

struct Token {
  std::string_view text;  // a word, a number, a whole literal, or one character of punctuation
  int line = 0;
  bool in_directive = false;
};

using TokenSpan = std::span<const Token>;

// The tokens point into `source`.
std::vector<Token> tokenize(std::string_view source);

bool is_identifier(std::string_view text);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);

// The token that stands for `text`.
std::string string_literal(std::string_view text);

// Spaces in place of all but the line ends.
std::string blanked(std::string_view text);

// Whether `tokens` spell `characters`, one each, from `at` on.
bool spells(TokenSpan tokens, size_t at, std::string_view characters);

// The index of the bracket that closes the one at `opening`, or the number of tokens.
size_t closing_bracket(TokenSpan tokens, size_t opening);

// Whether the <<< of a launch begins at `at`.
bool opens_launch(TokenSpan tokens, size_t at);

// The name in each #include, under any condition. With `at_start`, only of those that nothing else comes before.
std::vector<std::string_view> included_names(std::string_view source, bool at_start = false);

// For each call `macro(...)` outside a directive, the text of its arguments.
std::vector<Token> macro_arguments(const std::vector<Token>& tokens, std::string_view macro);

}  // namespace belay::project
