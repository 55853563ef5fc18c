// What can be told from the tokens of a C++ source.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/lexer.h"

namespace belay::project {

using lexer::Token, lexer::TokenSpan, lexer::tokenize, lexer::is_identifier, lexer::is_one_of, lexer::spells,
    lexer::closing_bracket, lexer::has_word;

inline bool has_any_word(TokenSpan tokens, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return is_one_of(token.text, words); });
}

// The items of a list of parameters. Commas within brackets of any kind part nothing.
std::vector<TokenSpan> split_at_commas(TokenSpan tokens);

// The token that stands for `text`.
std::string string_literal(std::string_view text);

// Spaces in place of all but the line ends.
std::string blanked(std::string_view text);

// Whether the <<< of a launch begins at `at`.
bool opens_launch(TokenSpan tokens, size_t at);

// Whether a source that has this word may use the cube.
bool is_cube_name(std::string_view word);

// The name in each #include, under any condition. With `at_start`, only of those that nothing else comes before.
std::vector<std::string_view> included_names(std::string_view source, bool at_start = false);

// For each call `macro(...)` outside a directive, the text of its arguments.
std::vector<Token> macro_arguments(const std::vector<Token>& tokens, std::string_view macro);

}  // namespace belay::project
