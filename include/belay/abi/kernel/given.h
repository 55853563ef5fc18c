// The copy parameters have 16-bit fields, and their constructors keep the wider values that they were given.
#pragma once

#include <cstdint>

#include "belay/abi/kernel/device.h"

namespace belay::kernel {

[[gnu::visibility("default")]] void report_cut(const Call& call, const char* parameter, int64_t given);

// A field that has been assigned since no longer holds the rest of `given`.
inline void check_given(const Call& call, const char* parameter, uint16_t field, int64_t given) {
  if (given != field && static_cast<uint16_t>(given) == field) report_cut(call, parameter, given);
}

}  // namespace belay::kernel
