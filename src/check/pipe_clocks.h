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

constexpr bool is_cubes_own(isa::Pipe pipe) {
  return pipe == isa::Pipe::kCube || pipe == isa::Pipe::kMte1 || pipe == isa::Pipe::kFixpipe;
}

// The same, if the first is work that the Matmul call `api` has left to the cube core.
inline std::string how_to_await(std::string_view api) {
  const char* fix = api == "IterateAll"      ? "pass waitIterateAll = true, and call WaitIterateAll before this"
                    : api.ends_with("Batch") ? "set waitIterateBatch, and call WaitIterateBatch before this"
                                             : "fetch the result with GetTensorC before this";
  return std::string(fix) + "; the product runs on the cube core, which no flag or barrier of a vector core waits for";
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

  // A vector core issues the instructions of its Matmul calls between these two, and its cube core runs them. That
  // core has an MTE2 of its own, so what it waits for orders none of the author's copies.
  void begin_request() {
    has_server_ = is_serving_ = true;
    servers_mte2_.join(known_to(isa::Pipe::kMte2));
    std::swap(known_[index_of(isa::Pipe::kMte2)], servers_mte2_);
  }
  void end_request() {
    order(isa::Pipe::kMte2, isa::Pipe::kMte1);
    order(isa::Pipe::kMte1, isa::Pipe::kCube);
    is_serving_ = false;
    std::swap(known_[index_of(isa::Pipe::kMte2)], servers_mte2_);
    wait(isa::Pipe::kMte2, known_to(isa::Pipe::kScalar));
  }
  bool is_serving() const { return is_serving_; }
  // Whether the pipe's work so far is out of the reach of the author's flags and barriers.
  bool is_remote(isa::Pipe pipe) const { return has_server_ && !is_serving_ && is_cubes_own(pipe); }

  // A signal that the author asks for. Of the cube core's work it covers only what this core has been told of.
  PipeClock authors_signal(isa::Pipe pipe) {
    if (is_remote(pipe)) return signal(isa::Pipe::kScalar);
    PipeClock clock = signal(pipe);
    if (pipe != isa::Pipe::kAll || !has_server_) return clock;
    for (const isa::Pipe each : kPipes) {
      if (is_remote(each)) clock[each] = known_to(isa::Pipe::kScalar)[each];
    }
    return clock;
  }
  void order_all() { wait(isa::Pipe::kAll, authors_signal(isa::Pipe::kAll)); }

 private:
  bool has_server_ = false;
  bool is_serving_ = false;
  PipeClock servers_mte2_;  // or the author's, during a request
  Tick now_ = 1;
  std::array<PipeClock, kPipes.size()> known_{};
};

}  // namespace belay::check
