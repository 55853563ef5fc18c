// One core: the source of a stream, which it shows to its readers.
#pragma once

#include <array>
#include <csetjmp>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "check/origin.h"
#include "check/reporter.h"
#include "isa/stream.h"
#include "machine/chip.h"
#include "machine/executor.h"
#include "machine/raw_accesses.h"
#include "machine/scalar_unit.h"
#include "machine/thread_accesses.h"
#include "machine/turn.h"
#include "machine/ub_watches.h"

namespace belay::machine {

class Core {
 public:
  // Becomes the calling thread's core.
  explicit Core(const Seat& seat);
  Core(const Core&) = delete;
  ~Core();

  static Core* current_or_null() { return this_threads_core; }

  // For a debugger.
  const void* cube_memories() const { return executor_.cube().values.data(); }
  std::pair<const void*, const void*> undefined_bits_for_debugger() const;

  // Calls `program` unless the run has been stopped, and ends the core.
  // False if it read too early, and a new core has to take its place.
  bool run(const std::function<void()>& program);

  Signals& signals() const { return chip.signals[rank]; }

  // The only ways to the checker, to timing and to the executor, which see the stream in that order.
  void issue(const isa::Instruction& instruction);
  void issue(isa::RegisterAccess& access);
  void announce(const isa::Event& event) {
    if (!announce_quietly(event)) turn.stop();
  }
  // For destructors, which cannot stop the run. False if a reader would have.
  bool announce_quietly(const isa::Event& event);
  void look_at(const isa::Operand& values) { announce(isa::event::LookedAt{values}); }

  // The compiler takes it that a hook throws nothing. So if `action` stops the run, the kernel's frames are dropped.
  void from_hook(auto action) {
    try {
      return action();
    } catch (const Stopped&) {
    }
    std::longjmp(after_kernel_, 1);
  }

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
  void watch_ub(size_t number, const kernel::UbWatch& watch, SourceLocation where);
  // Gives the byte that the result is made of.
  uint8_t meet_division_by_zero(SourceLocation where);
  const exec::NumberRules& number_rules() const { return executor_.rules(); }
  const uint8_t* unified() const { return executor_.unified(); }
  // The memory that a raw pointer is meant for; kGlobal if it is near none on the chip.
  isa::Space space_near(uint64_t address) const { return executor_.space_near(address); }
  uint64_t instruction_count() {
    scalar.settle();
    return instruction_count_;
  }

  Chip& chip;
  size_t index;
  bool is_server;
  uint32_t rank;
  size_t place;  // among the cores of its rank
  CoreKind kind;
  std::string name;
  Turn turn;
  check::Reporter reporter;
  const std::array<uint8_t, isa::kRegisterBytes>& registers;
  ScalarUnit scalar{*this};
  RawAccesses raw{*this};
  ThreadAccesses* threads = nullptr;  // while SIMT threads run
  Approximations approximations{chip.launch, turn};

 private:
  friend ScalarUnit;
  friend ThreadAccesses;

  void show(const isa::Instruction& instruction);
  isa::Need need_of(const isa::Instruction& accesses);
  void record(Finding finding);
  void meet_undefined_scalar(const check::UndefinedScalar& read);
  // Puts back the bytes of others that were varied for the read that has just ended.
  void restore_varied_bytes();

  // Initial-exec, because signal handlers read it and must not allocate.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local Core* this_threads_core;

  check::Reporter scalar_reads_{[this](Finding finding) {
    turn.defer([this, finding = std::move(finding)] { chip.launch.on_undefined_scalar(finding); });
  }};
  std::vector<std::pair<uint8_t*, uint8_t>> varied_bytes_;  // each with the value that it had
  Executor executor_;
  std::unique_ptr<isa::Reader> checker_;
  std::unique_ptr<isa::Reader> recorder_;  // null unless the launch is timed
  std::vector<isa::Reader*> readers_;
  std::unique_ptr<UbWatches> watches_;
  uint64_t instruction_count_ = 0;
  std::jmp_buf after_kernel_;
};

}  // namespace belay::machine
