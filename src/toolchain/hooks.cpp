#include "toolchain/hooks.h"

#include <algorithm>

#include "base/file.h"

namespace belay::toolchain {

bool is_clang(const Command& compiler) {
  return std::ranges::any_of(compiler, [](const std::string& word) {
    return !word.starts_with('-') &&
           fs::path(process::program_stamp(word)).filename().native().find("clang") != std::string::npos;
  });
}

// The C++ library would call the real sanitizer if it saw that macro.
Command hook_macros() { return {"-DBELAY_HOOKS", "-U__SANITIZE_THREAD__"}; }

// The hooks get their names in the assembler, which link-time optimisation would come after.
Command hook_flags(const Command& compiler) {
  return concatenated({{"-fsanitize=thread", "-fno-lto", "-fno-plt", "-fno-builtin-memcpy", "-fno-builtin-memmove",
                        "-fno-builtin-memset"},
                       is_clang(compiler) ? Command{"-fno-sanitize-thread-func-entry-exit", "-mllvm",
                                                    "-tsan-instrument-read-before-write"}
                                          : Command{"--param=tsan-instrument-func-entry-exit=0", "-Wno-tsan"}});
}

}  // namespace belay::toolchain
