// How a command ends.
#pragma once

#include "base/result.h"

namespace belay::app {

constexpr int kExitPassed = 0;
constexpr int kExitFailed = 1;
constexpr int kExitBadInput = 2;

// Writes the error to standard error and, with --json, as the one object on standard output.
int refuse(const Error& failure, bool as_json);

}  // namespace belay::app
