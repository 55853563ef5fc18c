#include "project/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

namespace belay::project {

std::vector<TokenSpan> split_at_commas(TokenSpan tokens) {
  std::vector<TokenSpan> items;
  size_t first = 0;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    depth += tokens[i].text == "<" ? 1 : tokens[i].text == ">" && depth > 0 ? -1 : 0;
    if (is_one_of(tokens[i].text, {"(", "[", "{"})) {
      i = closing_bracket(tokens, i);
    } else if (depth == 0 && tokens[i].text == ",") {
      items.push_back(tokens.subspan(first, i - first));
      first = i + 1;
    }
  }
  if (first < tokens.size()) items.push_back(tokens.subspan(first));
  return items;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text)
    literal += c == '"' || c == '\\' || c == '\n' || c == '\r' ? fmt::format("\\{:03o}", c) : std::string(1, c);
  return literal + '"';
}

std::string blanked(std::string_view text) {
  std::string blanks(text);
  for (char& c : blanks) c = c == '\n' ? c : ' ';
  return blanks;
}

bool is_cube_name(std::string_view word) {
  return is_one_of(word, {"Mmad", "MmadImpl", "MmadWithSparse", "mad", "LoadData", "LoadDataWithTranspose", "Fixpipe",
                          "MatmulImpl", "Conv3D", "Conv3DBackpropFilter", "Conv3DBackpropInput"});
}

// Formatters turn <<< into << <, so spaces do not count.
bool opens_launch(TokenSpan tokens, size_t at) {
  return at > 0 && spells(tokens, at, "<<<") && tokens[at - 1].text != "operator";
}

std::vector<std::string_view> included_names(std::string_view source, bool at_start) {
  std::vector<std::string_view> names;
  const std::vector<Token> tokens = tokenize(source);
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].text == "#" && tokens[i + 1].text == "include") {
      const std::string_view rest = source.substr(tokens[i + 2].text.data() - source.data() + 1);
      names.push_back(rest.substr(0, rest.find_first_of("\">\n")));
    } else if (at_start && (tokens[i].text == "#" || !tokens[i].in_directive)) {
      break;
    }
  }
  return names;
}

std::vector<Token> macro_arguments(const std::vector<Token>& tokens, std::string_view macro) {
  std::vector<Token> calls;
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].text != macro || tokens[i].in_directive || tokens[i + 1].text != "(") continue;
    const size_t close = closing_bracket(tokens, i + 1);
    if (close == i + 2 || close == tokens.size()) continue;
    calls.push_back({{tokens[i + 2].text.begin(), tokens[close - 1].text.end()}, tokens[i].line});
  }
  return calls;
}

}  // namespace belay::project
