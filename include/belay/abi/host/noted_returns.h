// Tells Belay of each return statement that follows, so that a refusal can point at the one that fired. Only a macro
// also reaches those that the author's own macros and headers hold. `belay` defines the switch for a host side.
#pragma once

namespace belay {
namespace host {

// Always true.
[[gnu::visibility("default")]] bool note_return(const char* file, int line, const char* function, const void* frame);

}  // namespace host
}  // namespace belay

// clang-format off
#ifdef BELAY_NOTE_RETURNS
#define return                                                                                     \
  switch (static_cast<int>(__builtin_is_constant_evaluated() ||                                    \
          ::belay::host::note_return(__FILE__, __LINE__, __func__, __builtin_frame_address(0))))   \
  default: return
#endif
// clang-format on
