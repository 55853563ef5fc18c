// Runs the threads of one block, on the core's own host thread and stack.
//
// Warps take turns in order, and so do the lanes of a warp. A thread runs until it ends or has to wait. Only then is
// its part of the stack copied aside, so a thread that never waits costs no more than a call.
#pragma once

#include <array>
#include <csetjmp>
#include <exception>
#include <vector>

#include "belay/abi/kernel/threads.h"
#include "machine/thread_accesses.h"

namespace belay::kernel {
class Core;
}

namespace belay::kernel::simt {

class Block {
 public:
  // What the lanes that have met brought along.
  struct Meeting {
    uint32_t lanes = 0;
    std::array<uint64_t, kWarpThreads> values{};
  };

  explicit Block(Core& core);

  // The block whose thread makes this call. Ends the run if there is none.
  static Block& current(const Call& call);

  void run(const Call& call, Dim3 count, void (*body)(const void*), const void* closure);
  void note_bound(uint64_t threads, SourceLocation where);
  void await_block(const Call& call);
  const Meeting& meet_warp(const Call& call, uint64_t value);
  uint32_t lane() const { return accesses.races.thread() % kWarpThreads; }

  machine::ThreadAccesses accesses;

 private:
  // A bit for each lane. One that is in none has ended, or is running.
  struct Warp {
    uint32_t fresh = 0;
    uint32_t ready = 0;
    uint32_t meeting = 0;
    uint32_t at_barrier = 0;
    uint32_t spinning = 0;
  };

  struct Waiter {
    Call call;
    uint64_t value = 0;
    std::vector<uint8_t> stack;
    std::jmp_buf context;
  };

  void run_warp(uint32_t number);
  void gather_meeting(Warp& warp);
  bool pass_barrier();
  void check_bound(const Call& call);

  void select(uint32_t thread);
  void take_step();
  [[noreturn]] void start_fresh_lanes();
  [[noreturn]] void run_fresh_lanes();
  void suspend(uint32_t Warp::*state, const Call& call, uint64_t value = 0);
  [[noreturn]] void save_stack(Waiter& waiter);
  [[noreturn]] void resume(Waiter& waiter);
  [[noreturn]] void restore_stack(Waiter& waiter);

  Core& core_;
  Dim3 count_;
  uint32_t thread_count_ = 0;
  void (*body_)(const void*) = nullptr;
  const void* closure_ = nullptr;
  uint64_t bound_ = 0;
  SourceLocation bound_at_;

  std::vector<Warp> warps_;
  uint32_t warp_ = 0;            // in hand
  std::vector<Waiter> waiters_;  // by thread; empty until one waits
  Meeting meeting_;
  uint8_t* stack_base_ = nullptr;  // the threads' frames lie below it
  std::jmp_buf scheduler_;
  std::exception_ptr failure_;
};

}  // namespace belay::kernel::simt
