// The flags that make a kernel tell Belay of each load and store.
#pragma once

#include "toolchain/compiler.h"

namespace belay::toolchain {

bool is_clang(const Command& compiler);

// For the preprocessor, and for the compiler proper. The linker gets neither: it would bring in the real sanitizer.
Command hook_macros();
Command hook_flags(const Command& compiler);

}  // namespace belay::toolchain
