// The fast path of scalar loads and stores. A window lets one place in the kernel's code go on accessing memory that
// the readers have agreed to hear of later.
#pragma once

#include <array>
#include <cstdint>

namespace belay::machine {

// Addresses are as the kernel gives them: pointers, or the offsets of GetValue and SetValue on the chip.
struct alignas(64) Window {
  uint64_t site = 0;    // 0 if it is closed
  uint64_t buffer = 0;  // tells apart the tensors of one GetValue or SetValue; for a pointer, its last address
  uint64_t low = 0;
  uint64_t span_bytes = 0;  // in which an access may start
  uint64_t next = 0;        // grows by `stride` with each access
  uint64_t stride = 0;
  uint64_t order_mask = 0;  // all ones if each access must be at `next`
  uint64_t host_offset = 0;

  bool takes(uint64_t from_site, uint64_t address) {
    if (from_site != site || address - low >= span_bytes || ((address ^ next) & order_mask) != 0) return false;
    next += stride;
    return true;
  }
};

using Windows = std::array<Window, 64>;

// Calls that lie near each other never share a window. Where the code is loaded makes no difference.
constexpr size_t window_index(uint64_t return_address) { return return_address / 4 % Windows().size(); }

// One call may access several sizes, or stand for several lines.
constexpr uint64_t site_of(uint64_t return_address, uint64_t variant) { return return_address ^ variant << 48; }

inline constinit Windows no_windows{};

// Whether a number, or either half of a long one, is what GCC fills an unset variable with.
[[gnu::always_inline]] inline bool holds_unset_pattern(uint64_t address, uint64_t bytes) {
  constexpr uint32_t kPattern = 0xFEFEFEFE;
  uint64_t value = 0;
  if (bytes > sizeof(value)) return false;
  __builtin_memcpy(&value, reinterpret_cast<const void*>(address), bytes < sizeof(value) ? bytes : sizeof(value));
  if (bytes < sizeof(kPattern)) return value == kPattern >> 8 * (sizeof(kPattern) - bytes);
  return static_cast<uint32_t>(value) == kPattern || value >> 32 == kPattern;
}

// What the calling thread may access with no further ado. On a thread that is no core, that is everything.
struct Freeway {
  uint64_t stack_low = 0;
  uint64_t stack_bytes = UINT64_MAX;
  Windows* windows = &no_windows;
  bool looks_for_pattern = false;  // a read of the stack that `holds_unset_pattern` is not free
  uint64_t code_blocks = 0;        // that this thread has run, if the kernel was built to count them
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Freeway freeway;

}  // namespace belay::machine
