// The examples at the end of each --help.
#pragma once

#include <CLI/CLI.hpp>

namespace belay::app {

// To the command and its subcommands, after what their footers already say.
void add_examples(CLI::App& command);

}  // namespace belay::app
