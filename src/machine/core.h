// One core: the source of a stream, which it shows to its readers.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "check/reporter.h"
#include "isa/stream.h"
#include "machine/chip.h"
#include "machine/executor.h"
#include "machine/turn.h"

namespace belay::machine {

class Core {
 public:
  // Becomes the calling thread's core.
  explicit Core(const Seat& seat);
  Core(const Core&) = delete;
  ~Core();

  static Core* current_or_null() { return this_threads_core; }

  // Calls `program` unless the run has been stopped, and ends the core.
  // False if it read too early, and a new core has to take its place.
  bool run(const std::function<void()>& program);

  // The only ways to the checker, to timing and to the executor, which see the stream in that order.
  void issue(const isa::Instruction& instruction);
  void announce(const isa::Event& event) {
    if (!announce_quietly(event)) turn.stop();
  }
  // For destructors and signal handlers, which cannot stop the run. False if a reader would have.
  bool announce_quietly(const isa::Event& event);
  void look_at(const isa::Operand& values) { announce(isa::event::LookedAt{values}); }

  // A finding that the run goes on after; only with checks on. `describe` fills in the message, notes and hint.
  template <typename Describe>
  void explain(SourceLocation where, Rule rule, Severity severity, Describe describe) {
    if (chip.launch.checks != check::Level::kOff) reporter.explain(where, rule, severity, describe);
  }

  // An error after which going on is meaningless.
  [[noreturn]] void fail(Finding finding) {
    record(std::move(finding));
    turn.stop();
  }

  const arch::Soc& soc() const { return *chip.launch.soc; }
  bool has(const arch::Feature& feature) const { return soc().has(feature); }
  uint8_t* expose(isa::Space space) { return executor_.expose(space); }
  const uint8_t* unified() const { return executor_.unified(); }
  uint64_t instruction_count() const { return instruction_count_; }

  Chip& chip;
  size_t index;
  CoreKind kind;
  std::string name;
  Turn turn;
  check::Reporter reporter;
  const std::array<uint8_t, isa::kRegisterBytes>& registers;

 private:
  void record(Finding finding);

  // Initial-exec, because signal handlers read it and must not allocate.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local Core* this_threads_core;

  Executor executor_;
  std::unique_ptr<isa::Reader> checker_;
  std::unique_ptr<isa::Reader> recorder_;  // null unless the launch is timed
  std::vector<isa::Reader*> readers_;
  uint64_t instruction_count_ = 0;
};

}  // namespace belay::machine
