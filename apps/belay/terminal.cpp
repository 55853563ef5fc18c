#include "terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <optional>
#include <utility>

#include "base/text.h"

namespace belay::app {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kProgressInterval = std::chrono::milliseconds(100);

// With their SGR codes. Each begins a line, or follows the place of a finding.
constexpr std::pair<std::string_view, std::string_view> kColouredWords[] = {
    {"error:", "1;31"}, {"warning:", "1;35"}, {"note:", "1;36"}, {"hint:", "1;36"},
    {"PASSED", "1;32"}, {"FAILED", "1;31"},   {"ERROR", "1;33"}, {"INCOMPLETE", "1;33"}};

std::optional<Clock::time_point> progress_shown;

bool is_terminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::string coloured(std::string_view line) {
  const size_t first = line.find_first_not_of(' ');
  const size_t place_end = first == 0 ? line.find(": ") : std::string_view::npos;
  for (const size_t at : {first, place_end == std::string_view::npos ? place_end : place_end + 2}) {
    for (const auto& [word, code] : kColouredWords) {
      if (at == std::string_view::npos || !line.substr(at).starts_with(word)) continue;
      return fmt::format("\033[1m{}\033[{}m{}\033[0m{}", line.substr(0, at), code, word, line.substr(at + word.size()));
    }
  }
  return std::string(line);
}

}  // namespace

void print_report(std::FILE* stream, std::string_view text) {
  clear_progress();
  const char* no_colour = std::getenv("NO_COLOR");
  const bool has_colour = is_terminal(stream) && (no_colour == nullptr || *no_colour == '\0');
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n'))
    lines.push_back(has_colour ? coloured(line) : std::string(line));
  fmt::print(stream, "{}", fmt::join(lines, "\n"));
  std::fflush(stream);
}

void show_progress(std::string_view text) {
  if ((progress_shown && Clock::now() - *progress_shown < kProgressInterval) || !is_terminal(stderr)) return;
  progress_shown = Clock::now();
  // With wrapping off, since a carriage return goes back only one row.
  fmt::print(stderr, "\r\033[K\033[?7l{}\033[?7h", text);
}

void clear_progress() {
  if (std::exchange(progress_shown, std::nullopt)) fmt::print(stderr, "\r\033[K");
}

}  // namespace belay::app
