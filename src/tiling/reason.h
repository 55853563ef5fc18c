// Writing a Reason.
#pragma once

#include <fmt/format.h>

#include "belay/tiling/result.h"

namespace belay::tiling {

// Cold, so that the paths that succeed stay short.
template <typename... Args>
[[gnu::cold, gnu::noinline]] Reason because(fmt::format_string<Args...> format, Args... args) {
  Reason reason{};
  fmt::vformat_to_n(reason.text, sizeof(reason.text) - 1, fmt::string_view(format), fmt::make_format_args(args...));
  return reason;
}

}  // namespace belay::tiling
