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
#include "machine/buffers.h"
#include "machine/chip.h"
#include "machine/cube_state.h"
#include "machine/events.h"
#include "machine/turn.h"

namespace belay::timing {
class Recorder;
enum class Action : uint8_t;
}  // namespace belay::timing

namespace belay::machine {

// What earlier calls leave for later ones.
struct ControlState {
  std::array<uint64_t, 2> mask{~uint64_t{0}, ~uint64_t{0}};
  bool mask_counts = false;
  bool saturates = false;
  std::optional<float> dequant_scale;
  std::optional<uint64_t> pad_value;
  isa::Reduction atomic = isa::Reduction::kNone;
  DataType atomic_type = DataType::kFloat32;
  SourceLocation atomic_set_at;
  SourceLocation mask_counts_set_at;
};

class Core {
 public:
  // Becomes the calling thread's core.
  Core(Chip& chip, Scheduler::Task& task);
  Core(const Core&) = delete;
  ~Core();

  // Throws MisplacedCall on a thread that is no core.
  static Core& current();
  static Core* current_or_null();

  void run();

  // Shows the instruction to the checker, the timing reader and the executor.
  void issue(const isa::Instruction& instruction);

  // For timing: what takes time and is no instruction.
  void note(timing::Action action, const kernel::Call& call, bool has_constant_tiling = false) const;
  // The kernel's course depends on this memory, which a timing-only run may not have computed.
  void look_at(const isa::Operand& operand);

  // A lane is as wide as the type unless `lane_bits` says otherwise.
  isa::Operand operand(const kernel::View& view, const isa::Lanes& lanes, uint32_t lane_bits = 0) const;

  // Reports a value that its field cannot hold, and returns what the chip would be left with.
  uint64_t within(const kernel::Call& call, const char* parameter, int64_t value, uint64_t highest);

  // CANN would not compile a call whose tensors differ in type.
  void require_same_type(const kernel::Call& call, const kernel::View& first, const kernel::View& second);

  // Ends the run unless the chip has this call for `type`.
  void require_type(const kernel::Call& call, DataType type, bool is_supported);

  // For a call that works on this SoC in practice, or may, although its page does not list the SoC.
  void warn_undocumented(const kernel::Call& call);

  // A finding that the run goes on after; only with checks on.
  template <typename... Args>
  void report(const kernel::Call& call, Rule rule, Severity severity, fmt::format_string<Args...> format,
              Args&&... args) {
    if (chip.launch.checks != check::Level::kOff)
      reporter.report(call.where, rule, severity, format, std::forward<Args>(args)...);
  }

  // The same, where `describe` fills in the message, notes and hint.
  template <typename Describe>
  void explain(SourceLocation where, Rule rule, Severity severity, Describe describe) {
    if (chip.launch.checks != check::Level::kOff) reporter.explain(where, rule, severity, describe);
  }

  // An error after which going on is meaningless.
  template <typename... Args>
  [[noreturn]] void fail(const kernel::Call& call, Rule rule, fmt::format_string<Args...> format, Args&&... args) {
    fail(Finding::at(call.where, rule, Severity::kError, fmt::format(format, std::forward<Args>(args)...)));
  }

  [[noreturn]] void fail(Finding finding) {
    record(std::move(finding));
    turn.stop();
  }

  const arch::Soc& soc() const { return *chip.launch.soc; }
  bool has(const arch::Feature& feature) const { return soc().has(feature); }
  // In a mixed launch both sides run one source, and CANN compiles the vector side's work out of the cube side.
  bool skips_vector_work() const { return kind == CoreKind::kCube; }
  // Likewise the cube side's out of the vector side, except what a Matmul has its cube core do.
  bool skips_cube_work() const {
    return kind == CoreKind::kVector && soc().core().separate_vector_cores && !cube.is_serving;
  }
  // Whether a copy between these two memories is the other side's.
  bool skips_copy(isa::Space dst, isa::Space src) const;
  // The first byte of UB or of one of the cube's memories.
  uint8_t* memory(isa::Space space);
  uint8_t* unified() const { return unified_.get(); }
  uint64_t instruction_count() const { return instruction_count_; }

  Chip& chip;
  size_t index;
  CoreKind kind;
  kernel::Identity identity;
  std::string name;
  Turn turn;
  check::Reporter reporter;
  ControlState control;
  Buffers buffers;
  Events events;
  CubeState cube;
  std::array<uint8_t, isa::kRegisterBytes> registers{};
  std::unique_ptr<timing::Recorder> recorder;  // null unless the launch is timed

 private:
  void record(Finding finding);
  void check_modes_restored();

  BlockPool::Block unified_;
  BlockPool::Block cube_block_;  // taken when first used
  isa::PerCubeMemory<uint8_t*> cube_memories_{};
  uint64_t instruction_count_ = 0;

 public:
  check::Checker checker;  // last, since it looks at the memories
};

}  // namespace belay::machine
