// The calls by which a project gives its kernels options.
#pragma once

#include "project/cmake/configure.h"
#include "project/cmake/flags.h"

namespace belay::project::cmake {

bool is_about_kernels(const Call& call, const Configuration& configuration, const fs::path& root);

// `words` are the call's, with their generator expressions worked out.
KernelOptions kernel_options_of(const Call& call, const std::vector<std::string>& words, const FlagFilter& filter,
                                std::vector<Assumption>& assumptions);

}  // namespace belay::project::cmake
