// The finding for an index outside its array, from what GCC and Clang hand to their handler of -fsanitize=bounds.
#pragma once

#include <optional>

#include "findings/finding.h"

namespace belay {

// Nothing for an array of one element, which often stands for the open end of a struct.
std::optional<Finding> array_overrun(const void* site, uintptr_t index);

}  // namespace belay
