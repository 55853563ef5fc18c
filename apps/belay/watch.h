// --watch: repeats a command whenever a file that it reads is saved.
#pragma once

#include <functional>
#include <vector>

#include "base/file.h"

namespace belay::app {

// Until the process is interrupted.
[[noreturn]] void watch(const std::function<void()>& command, const std::function<std::vector<fs::path>()>& files_read);

}  // namespace belay::app
