// A kernel that a program would launch with <<<>>>, as an operator.
//
// Its pointers are the tensors. Its other parameters are the attributes, with one for each number in a struct, and
// they are the fields of its tiling too. So all that works on operators works on it.
#pragma once

#include "engine/graph.h"
#include "engine/session.h"
#include "toolchain/variable_checks.h"

namespace belay::engine {

constexpr const char* kBlockDimAttribute = "block_dim";

// Each stands in for the step of that name in host_library.h or kernel_library.h.
Result<BuiltHost> describe_direct_kernel(Session& session);
Result<host::Tiling> pack_direct_arguments(const Session& session, const BoundOperator& bound);
Result<BuiltKernel> build_direct_kernel(const Session& session, const BoundOperator& bound,
                                        toolchain::UnsetVariables unset);

}  // namespace belay::engine
