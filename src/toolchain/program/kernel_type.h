// Which cores a program's kernel runs on.
//
// kernel::Declarations decides that, from what a kernel declares and from the units that it uses. An operator's library
// holds one kernel, and tells those as it loads. A program's source holds many, and whether it needs a cube side must
// be known before it is compiled. So here they are read from the names in each kernel, and in all that it refers to.
#pragma once

#include <vector>

#include "base/result.h"
#include "toolchain/program/program_source.h"

namespace belay::toolchain {

// One for each kernel. They include `other_side`, which is what the same source gave for the other kind of core.
Result<std::vector<kernel::Declarations>> declarations_in(const ProgramSource& source,
                                                          std::vector<kernel::Declarations> other_side = {});

// Whether a kernel without a type may use the cube through a template argument, which `declarations_in` cannot follow.
bool may_hide_cube(const ProgramSource& source, std::span<const kernel::Declarations> declared);

}  // namespace belay::toolchain
