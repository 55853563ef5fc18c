// Which cores a program's kernel runs on.
//
// A kernel may say so itself. For one that does not, the vendor's compiler goes by the instructions in it; here the
// names in the kernel, and in all that it refers to, stand in for those.
#pragma once

#include <optional>
#include <vector>

#include "base/result.h"
#include "toolchain/program/program_source.h"

namespace belay::toolchain {

struct CoreUse {
  std::optional<isa::KernelType> declared;
  bool has_matmul_object = false;  // which vector cores drive, unless ASCENDC_CUBE_ONLY is defined
  bool has_cube_work = false;
  bool has_vector_work = false;

  // What only the other side's build can see.
  void add(const CoreUse& other);
  isa::KernelType type() const;
};

// One for each kernel.
Result<std::vector<CoreUse>> find_core_uses(const ProgramSource& source);

}  // namespace belay::toolchain
