// ascendc_config.json, in which a library gives the options of each operator's kernel.
#pragma once

#include "project/cmake/flags.h"

namespace belay::project::cmake {

fs::path kernel_table_of(const fs::path& top);

// Nothing if the library has no such file.
Result<std::vector<KernelOptions>> read_kernel_table(const FlagFilter& filter);

}  // namespace belay::project::cmake
