// The conditions under which a tiling function may sink to the device. Each that fails is a sink-registration finding.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

// Whether the operator shows any sign of being meant to sink.
bool wants_to_sink(const Session& session, const BoundOperator& bound);

// All that the host side shows. True if they hold.
bool check_sink_registration(Session& session, const BoundOperator& bound);

// The kernel must be a fused one.
bool check_sink_kernel(Session& session, const BoundOperator& bound, const BuiltKernel& kernel);

// A run-time call may not ask for more workspace than the compile-time call fixed.
bool check_sink_workspace(Session& session, const host::Tiling& compile_time, const host::Tiling& run_time);

}  // namespace belay::engine
