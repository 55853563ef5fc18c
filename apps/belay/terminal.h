// What a command prints, and how it ends. Colour and progress are only for a terminal.
#pragma once

#include <cstdio>

#include "base/result.h"
#include "findings/style.h"

namespace belay::app {

constexpr int kExitPassed = 0;
constexpr int kExitFailed = 1;
constexpr int kExitBadInput = 2;

constexpr int exit_status_of(std::string_view status) {
  return status == "failed" ? kExitFailed : status == "error" ? kExitBadInput : kExitPassed;
}

// Writes the error to standard error and, with --json, as the one object on standard output. Gives the exit status.
int refuse(const Error& failure, bool as_json);

// With colour, unless NO_COLOR is set.
Style style_for(std::FILE* stream);
void print_report(std::FILE* stream, std::string_view text);

// One line on standard error, which the next replaces. It may be called often.
void show_progress(std::string_view text);
void clear_progress();

}  // namespace belay::app
