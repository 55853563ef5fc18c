// What aclrtcCompileProg makes, and aclrtBinaryLoadFromData takes: a shared library of this machine, which has one
// launcher for each kernel.
#pragma once

#include <cstdint>
#include <string_view>

namespace belay::acl {

// It gets a pointer to each argument, and gives false if one is null.
using Launcher = bool (*)(uint32_t blocks, void* stream, void** arguments);

// Every binary has a symbol of this name, and each launcher's name starts with it.
constexpr std::string_view kBinaryMark = "belay_compiled_at_run_time_";

}  // namespace belay::acl
