#include "terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <optional>
#include <utility>

#include "base/environment.h"
#include "report/json.h"

namespace belay::app {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kProgressInterval = std::chrono::milliseconds(100);

std::optional<Clock::time_point> progress_shown;

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb"; }

}  // namespace

int refuse(const Error& failure, bool as_json) {
  clear_progress();
  fmt::print(stderr, "belay: {}\n", failure.message);
  if (as_json) fmt::print("{}", report::dump(report::json_of(failure)));
  return kExitBadInput;
}

Style style_for(std::FILE* stream) { return {is_terminal(stream) && environment("NO_COLOR").empty()}; }

void print_report(std::FILE* stream, std::string_view text) {
  clear_progress();
  fmt::print(stream, "{}", text);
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
