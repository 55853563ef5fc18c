// One core: its memory and registers, and the source of its instruction stream.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>

#include "belay/abi/kernel/device.h"
#include "check/checker.h"
#include "machine/chip.h"
#include "machine/turn.h"

namespace belay::timing {
class Recorder;
enum class Action : uint8_t;
}  // namespace belay::timing

namespace belay::machine {

class Core {
 public:
  // Becomes the calling thread's core.
  Core(Chip& chip, Scheduler::Task& task);
  Core(const Core&) = delete;
  ~Core();

  static Core* current_or_null();

  // Calls `program` unless the run has been stopped, and ends the core.
  void run(const std::function<void()>& program);

  // Shows the instruction to the checker, the timing reader and the executor.
  void issue(const isa::Instruction& instruction);

  // For timing: what takes time and is no instruction.
  void note(timing::Action action, const kernel::Call& call, bool has_constant_tiling = false) const;
  // The kernel's course depends on this memory, which a timing-only run may not have computed.
  void look_at(const isa::Operand& operand);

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
  // The first byte of UB or of one of the cube's memories.
  uint8_t* memory(isa::Space space);
  uint8_t* unified() const { return unified_.get(); }
  uint64_t instruction_count() const { return instruction_count_; }

  Chip& chip;
  size_t index;
  CoreKind kind;
  std::string name;
  Turn turn;
  check::Reporter reporter;
  bool saturates = false;
  std::array<uint8_t, isa::kRegisterBytes> registers{};
  std::unique_ptr<timing::Recorder> recorder;  // null unless the launch is timed

 private:
  void record(Finding finding);

  BlockPool::Block unified_;
  BlockPool::Block cube_block_;  // taken when first used
  isa::PerCubeMemory<uint8_t*> cube_memories_{};
  uint64_t instruction_count_ = 0;

 public:
  check::Checker checker;  // last, since it looks at the memories
};

}  // namespace belay::machine
