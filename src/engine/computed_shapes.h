// Outputs with OutputShapeDependOnCompute. Their kernel has one more argument after its outputs, and writes their
// shapes there.
#pragma once

#include <memory>

#include "engine/graph.h"

namespace belay::engine {

// Whether the kernel has that argument.
bool reports_shapes(const BoundOperator& bound);

// The kernel's arguments before its workspace and tiling data, that one included.
size_t tensor_argument_count(const BoundOperator& bound);

// The memory behind that argument.
Result<std::shared_ptr<SharedBuffer>> allocate_shape_report(const BoundOperator& bound);

// Gives each such output the shape that the kernel wrote. One that is missing or too large is a finding at `entry`.
void adopt_reported_shapes(Session& session, const BoundOperator& bound, const SharedBuffer& report,
                           const host::Place& entry);

}  // namespace belay::engine
