// Where the calling thread is.
#pragma once

#include <unwind.h>

#include <cstdint>

namespace belay::machine {

constexpr int kMaxFrames = 48;

// Calls visit(address) for each frame, innermost first, with an address inside the instruction that is running or
// calling, until that gives false. It allocates nothing, so it is safe in a signal handler.
template <typename Visitor>
void walk_stack(Visitor visit) {
  struct Walk {
    Visitor& visit;
    int frames_left = kMaxFrames;
  } walk{visit};
  const auto step = [](_Unwind_Context* context, void* state) {
    Walk& own = *static_cast<Walk*>(state);
    int is_exact = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    // A return address lies after its call, and so perhaps on the next line.
    const bool goes_on = own.visit(reinterpret_cast<void*>(address - (is_exact != 0 ? 0 : 1)));
    return goes_on && --own.frames_left > 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &walk);
}

}  // namespace belay::machine
