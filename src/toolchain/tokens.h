// Just enough of C++'s lexical rules to tell code from comments and literals.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace belay::toolchain {

struct Token {
  std::string_view text;  // a word, a number, a whole literal, or one character of punctuation
  int line = 0;
  bool in_directive = false;
};

// The tokens point into `source`.
std::vector<Token> tokenize(std::string_view source);

bool is_identifier(std::string_view text);

// The token that stands for `text`.
std::string string_literal(std::string_view text);

// Spaces in place of all but the line ends.
std::string blanked(std::string_view text);

// For each call `macro(...)` outside a directive, the text of its arguments.
std::vector<Token> macro_arguments(const std::vector<Token>& tokens, std::string_view macro);

}  // namespace belay::toolchain
