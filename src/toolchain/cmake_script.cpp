#include "toolchain/cmake_script.h"

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace belay::toolchain {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kMaxArgumentBytes = size_t{1} << 16;

// Quotes inside a word, as in NAME="a b", belong to it.
size_t word_length(std::string_view text) {
  bool is_quoted = false;
  size_t length = 0;
  for (; length < text.size(); ++length) {
    if (!is_quoted && std::string_view(" \t\r\n()#").find(text[length]) != kNowhere) break;
    if (text[length] == '"') is_quoted = !is_quoted;
    if (text[length] == '\\') ++length;
  }
  return std::min(length, text.size());
}

// Innermost first. What has been put in is not looked at again.
void replace_each(std::string& text, std::string_view opening, char closing,
                  const std::function<std::string(const std::string&)>& evaluate) {
  for (size_t at = text.rfind(opening); at != kNowhere && text.size() < kMaxArgumentBytes;
       at = at == 0 ? kNowhere : text.rfind(opening, at - 1)) {
    const size_t end = text.find(closing, at);
    if (end != kNowhere)
      text.replace(at, end + 1 - at, evaluate(text.substr(at + opening.size(), end - at - opening.size())));
  }
}

std::string generate(const std::string& expression) {
  const size_t colon = expression.find(':');
  const std::string name = expression.substr(0, colon);
  std::string rest = expression.substr(colon + 1);
  if (name == "1" || name == "BUILD_INTERFACE") return rest;
  if (name == "COMPILE_LANGUAGE") return rest == "CXX" ? "1" : "0";
  if (name == "BOOL") return rest == "1" || lower_case(rest) == "on" || lower_case(rest) == "true" ? "1" : "0";
  const std::vector<std::string_view> parts = split(rest, ',');
  return name == "IF" && parts.size() == 3 ? std::string(parts[parts[0] == "1" ? 1 : 2]) : "";
}

}  // namespace

std::vector<CMakeCommand> parse_cmake(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<CMakeCommand> commands;
  CMakeCommand command;
  int brackets = 0;
  int blocks = 0;
  while (!text.empty()) {
    size_t length = word_length(text);
    if (std::string_view word = text.substr(0, length); length != 0 && brackets == 0) {
      command = {.name = lower_case(word)};
    } else if (length != 0) {
      if (word.size() >= 2 && word.starts_with('"') && word.ends_with('"')) word = word.substr(1, word.size() - 2);
      command.arguments.emplace_back(word);
    } else if (text[0] == '#') {
      length = text.starts_with("#[[") ? text.find("]]") : text.find_first_of("\r\n");
    } else {
      length = 1;
      if (text[0] == '(') ++brackets;
      if (text[0] == ')' && brackets > 0 && --brackets == 0) {
        for (const std::string block : {"if", "foreach", "while", "function", "macro"})
          blocks += command.name == block ? 1 : command.name == "end" + block ? -1 : 0;
        command.is_conditional = blocks > 0;
        commands.push_back(command);
      }
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return commands;
}

std::vector<CMakeCommand> read_cmake_script(const fs::path& directory) {
  if (directory.empty()) return {};
  const auto text = read_file(directory / "CMakeLists.txt");
  return text ? parse_cmake(*text) : std::vector<CMakeCommand>{};
}

std::vector<std::string> expand(const std::vector<std::string>& arguments, const CMakeVariables& variables) {
  std::vector<std::string> words;
  for (std::string argument : arguments) {
    for (size_t at = 0; (at = argument.find("\\\"", at)) != kNowhere;) argument.erase(at, 1);
    replace_each(argument, "${", '}',
                 [&](const std::string& name) { return variables.contains(name) ? variables.at(name) : ""; });
    replace_each(argument, "$<", '>', generate);
    for (const std::string_view word : split(argument, ';')) {
      if (!word.empty()) words.emplace_back(word);
    }
  }
  return words;
}

}  // namespace belay::toolchain
