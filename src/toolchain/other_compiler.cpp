#include "toolchain/other_compiler.h"

#include <algorithm>

#include "base/termination.h"
#include "base/text.h"
#include "toolchain/hooks.h"

namespace belay::toolchain {
namespace {

constexpr int kOldestClang = 14;
constexpr int kNewestClang = 40;

// Every compiler makes these complaints.
constexpr std::string_view kPlainMistakes[] = {
    "fatal error: ", "was not declared",     "has not been declared", "is not a member of",
    "has no member", "does not name a type", "expected ';' before",   "#error"};

std::vector<std::string_view> errors_in(std::string_view output) {
  std::vector<std::string_view> lines = split(output, '\n');
  std::erase_if(lines,
                [](std::string_view line) { return line.starts_with(' ') || line.find("error: ") == line.npos; });
  return lines;
}

// Debian has a plain name only for its default version.
std::optional<Command> installed_clang() {
  for (int version = kNewestClang + 1; version >= kOldestClang; --version) {
    const std::string name = version > kNewestClang ? "clang++" : fmt::format("clang++-{}", version);
    if (process::program_stamp(name) != name) return Command{name};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Command> clang_to_try(const Command& compiler, std::string& errors) {
  const std::vector<std::string_view> found = errors_in(errors);
  if (found.empty() || is_clang(compiler) || was_interrupted() || has_any(found[0], kPlainMistakes))
    return std::nullopt;
  std::optional<Command> clang = installed_clang();
  if (!clang) {
    errors +=
        "note: if CANN compiles this, it may be code that only Clang accepts; run `sudo apt install clang`, and Belay "
        "will use that\n";
  }
  return clang;
}

std::string fewer_errors(std::string of_gcc, std::string of_clang) {
  const size_t count = errors_in(of_clang).size();
  return count != 0 && count < errors_in(of_gcc).size() ? std::move(of_clang) : std::move(of_gcc);
}

}  // namespace belay::toolchain
