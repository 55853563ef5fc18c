// A kernel's libraries in the worker, and how its cores call them.
#pragma once

#include <vector>

#include "engine/worker/tasks.h"
#include "machine/launch.h"

namespace belay::engine {

Result<KernelTraits> traits_of(const LoadKernel& sides);

// Gives the launch all that comes from the kernel: its code, its type and its switches. `pointers` has the arguments of
// each rank, which end with the user's workspace and the tiling data, and must outlive the launch.
Status attach_kernel(const LoadKernel& sides, std::vector<std::vector<uint8_t*>>& pointers,
                     std::span<const uint8_t> tiling_data, machine::Launch& launch);

}  // namespace belay::engine
