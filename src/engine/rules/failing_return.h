// Which return statement has made a tiling function fail.
//
// The trail says which statements ran, and not what they returned. So the way from a caller into its helper is read
// from their text.
#pragma once

#include <span>

#include "findings/finding_text.h"
#include "host/trace.h"

namespace belay::engine {

// The innermost first, and then each that has passed the failure on. Empty if the trail is.
std::vector<host::Return> failing_returns(std::span<const host::Return> trail, SourceLines& sources);

}  // namespace belay::engine
