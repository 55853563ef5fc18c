// Writing a Reason, and a list of Violations.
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

// What every validator is built on.
class Verdict {
 public:
  Violations violations;

  template <typename... Args>
  void require(bool holds, const char* constraint, fmt::format_string<Args...> format, Args... args) {
    if (!holds) violations.push_back({constraint, because<Args...>(format, args...)});
  }
};

}  // namespace belay::tiling
