// The code of a source file apart from its layout, so that a place in it can be named without a line number.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/lexer.h"

namespace belay {

// The tokens of some code, with one space before, between and after them. Reformatting and comments do not change it.
// Empty if the text has no code.
std::string pattern_of(std::string_view code);

class Statements {
 public:
  // In other languages than C++, such as CMake's, each line counts as a statement.
  Statements(std::string text, bool is_cpp);
  Statements(const Statements&) = delete;

  // The statements that have a part on this line, written on one line. Empty if it has no code.
  std::string at(int line) const;

  bool has(std::string_view pattern) const { return patterns_.find(pattern) != std::string::npos; }
  // Whether the pattern occurs with a part of it on this line.
  bool has_at(std::string_view pattern, int line) const;
  // How often it occurs wholly above this line.
  size_t count_above(std::string_view pattern, int line) const;

 private:
  size_t first_token_from(int line) const;
  bool begins_statement(size_t token) const;
  size_t end_of_statement(size_t first, size_t least_end) const;

  std::string text_;
  bool is_cpp_;
  std::vector<lexer::Token> tokens_;
  std::string patterns_;         // the pattern of the whole file
  std::vector<size_t> offsets_;  // in it, of the space before each token and of the last space
};

}  // namespace belay
