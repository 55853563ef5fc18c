// Where a running core keeps its values, for the printers in share/belay/belay_gdb.py.
//
// They only read memory, since a call from a printer would disturb the debugger's frames. So they need no debug
// information of this library, and all that they use is 64-bit words here.
#pragma once

#include <atomic>

namespace belay::kernel {

class Core;

struct DebuggerView {
  const void* stack;  // above all the frames of the core's kernel; null if no core has this view
  const void* unified;
  const void* cube_memories;  // an array of pointers, from L1 on
  const void* block_states;   // as check::UndefinedBits has them; null if checks are off
  const void* bit_words;      // a pointer to the pointer
  const void* queues;         // these two are std::vectors
  const void* slots;
};

// Lives as long as the core runs.
class ShownToDebugger {
 public:
  explicit ShownToDebugger(const Core& core);
  ShownToDebugger(const ShownToDebugger&) = delete;
  ~ShownToDebugger() { std::atomic_ref(view_->stack) = nullptr; }

 private:
  DebuggerView* view_;
};

}  // namespace belay::kernel
