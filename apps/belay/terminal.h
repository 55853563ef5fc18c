// Colour and progress, both only on a terminal.
#pragma once

#include <cstdio>
#include <string_view>

namespace belay::app {

// Colours the severities and verdicts of a report in text, unless NO_COLOR is set.
void print_report(std::FILE* stream, std::string_view text);

// One line on standard error, which the next replaces. It may be called often.
void show_progress(std::string_view text);
void clear_progress();

}  // namespace belay::app
