// What each pipe of a core is known to have waited for.
//
// Order belongs to pipes and not to tensors: a signal covers all earlier work of its pipe, and all that the pipe had
// itself waited for. Time is a tick that advances at each signal, and an access is stamped with the tick of its issue.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "isa/pipe.h"

namespace belay::check {

using Tick = uint32_t;

using isa::index_of;
using isa::kPipes;

// "MTE2_V"
inline std::string event_name(isa::Pipe from, isa::Pipe to) {
  return std::string(name_of(from)).append("_").append(name_of(to));
}

// How an author makes `second` wait for `first`.
inline std::string how_to_order(isa::Pipe first, isa::Pipe second) {
  if (first == second) return "put PipeBarrier<PIPE_" + std::string(name_of(first)) + ">() between the two";
  const bool has_queue = first != isa::Pipe::kScalar && second != isa::Pipe::kScalar;
  return "put SetFlag and WaitFlag of HardEvent::" + event_name(first, second) + " between the two" +
         (has_queue ? ", or pass the tensor through a queue that joins these pipes" : "");
}

// For each pipe, the last tick whose accesses have ended.
struct PipeClock {
  std::array<Tick, kPipes.size() + 1> ticks{};  // the spare one makes it two vector registers

  static PipeClock all_at(Tick tick) {
    PipeClock clock;
    clock.ticks.fill(tick);
    return clock;
  }

  Tick& operator[](isa::Pipe pipe) { return ticks[index_of(pipe)]; }
  Tick operator[](isa::Pipe pipe) const { return ticks[index_of(pipe)]; }

  void join(const PipeClock other) {
    for (size_t i = 0; i < ticks.size(); ++i) ticks[i] = std::max(ticks[i], other.ticks[i]);
  }
};

class PipeClocks {
 public:
  Tick now() const { return now_; }
  // Sets what has been issued apart from what follows, and orders nothing.
  Tick advance() { return now_++; }

  // What has ended before the pipe's next instruction starts.
  const PipeClock& known_to(isa::Pipe pipe) const { return known_[index_of(pipe)]; }

  PipeClock signal(isa::Pipe pipe) {
    if (pipe == isa::Pipe::kAll) return PipeClock::all_at(advance());
    PipeClock clock = known_to(pipe);
    // As vector code: the next wide load would have to wait for a store of one tick.
    const Tick tick = advance();
    const auto own = static_cast<uint32_t>(index_of(pipe));
    for (uint32_t i = 0; i < clock.ticks.size(); ++i) clock.ticks[i] = i == own ? tick : clock.ticks[i];
    return clock;
  }

  // The scalar pipe issues for all, so when it waits they all do.
  void wait(isa::Pipe pipe, const PipeClock& clock) {
    if (pipe != isa::Pipe::kScalar && pipe != isa::Pipe::kAll) return known_[index_of(pipe)].join(clock);
    for (PipeClock& known : known_) known.join(clock);
  }

  void order(isa::Pipe first, isa::Pipe second) {
    const bool is_own_barrier = first == second && first != isa::Pipe::kScalar && first != isa::Pipe::kAll;
    is_own_barrier ? void(known_[index_of(first)][first] = advance()) : wait(second, signal(first));
  }

 private:
  Tick now_ = 1;
  std::array<PipeClock, kPipes.size()> known_{};
};

}  // namespace belay::check
