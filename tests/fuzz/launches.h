// What must hold for any text that is rewritten as a kernel's or a program's source.
#pragma once

#include <algorithm>

#include "project/kernel_source.h"
#include "toolchain/program/kernel_type.h"
#include "toolchain/program/program_source.h"

namespace belay::fuzz {

// Findings and compile errors name the author's lines, so rewriting may neither add nor drop one.
inline Status check_lines(std::string_view before, std::string_view after) {
  if (std::ranges::count(before, '\n') == std::ranges::count(after, '\n')) return {};
  return error("the number of lines has changed:\n{}", after);
}

inline Status check_launches(std::string_view text) {
  const std::string kernel = project::to_standard_cpp(text);
  BELAY_TRY(check_lines(text, kernel));
  for (const project::KernelEntry& entry : project::find_entries(text)) {
    if (!project::is_identifier(entry.name)) return error("the entry '{}' has no name", entry.name);
  }

  const toolchain::ProgramSource source{std::string(text)};
  const auto found = toolchain::declarations_in(source);
  const auto declared = found ? *found : std::vector<kernel::Declarations>(source.kernels().size());
  if (declared.size() != source.kernels().size()) return error("a kernel has no type");
  const std::string program = source.to_standard_cpp(declared, true, "Ascend910B1", 1);
  if (source.is_plain() && program != text) return error("plain C++ has changed:\n{}", program);
  return check_lines(text, program);
}

}  // namespace belay::fuzz
