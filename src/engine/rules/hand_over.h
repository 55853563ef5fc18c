// What the sources show about the hand-over from tiling function to kernel: the structs, and the order of arguments.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

// False, with a finding, if one of the operator's tiling structs shares its name with a different struct.
bool check_struct_names(Session& session, const host::LibraryDescription& library, const std::string& op_type);

// A kernel whose parameters have the OpDef's names, with an output's among the inputs.
std::optional<Finding> find_misordered_arguments(const project::KernelChoice& kernel, const host::Signature& signature);

// A tiling function that saved another struct than GET_TILING_DATA declares, for a kernel that never names it.
std::optional<Finding> find_wrong_struct(const project::Project& project, const host::LibraryDescription& library,
                                         const std::string& op_type, const host::Tiling& tiling);

// The first use of a macro in the kernel's sources.
std::optional<host::Place> find_in_kernel(const project::Project& project, std::string_view macro);

}  // namespace belay::engine
