// The author's kernel, compiled for one case's dtypes and tiling key.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

// For the operator's tiling. Null if the kernel cannot take that: it lacks the key, or its arguments are not the
// OpDef's.
Result<const BuiltKernel*> load_kernel(Session& session, BoundOperator& bound);

// The same kernel with other values in its unset variables. Nothing if it cannot be built so: without optimisation it
// may need a function or a constant that nothing defines.
Step<LoadKernel> rebuild_kernel(Session& session, const BoundOperator& bound, const BuiltKernel& kernel,
                                toolchain::UnsetVariables unset);

// Its tensors must have their memory. False if the run has ended early.
Result<bool> launch_kernel(Session& session, BoundOperator& bound, const BuiltKernel& kernel, uint64_t workspace_bytes);

}  // namespace belay::engine
