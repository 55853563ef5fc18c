#include "machine/core.h"

#include <cstring>

#include "machine/saturation.h"
#include "timing/recorder.h"

namespace belay::machine {
namespace {

// Initial-exec, because signal handlers read it and must not allocate.
[[gnu::tls_model("initial-exec")]] thread_local Core* this_threads_core = nullptr;

}  // namespace

Core::Core(Chip& shared, Scheduler::Task& task)
    : chip(shared),
      index(task.index()),
      turn(shared, task),
      reporter([this](Finding finding) { record(std::move(finding)); }),
      unified_(shared.unified_buffers.take()),
      checker({soc(),
               shared.launch.checks,
               shared.launch.auto_sync,
               index,
               {unified(), registers.data()},
               shared.history,
               turn},
              reporter) {
  kind = index % (chip.mix.cube + chip.mix.vector) < chip.mix.cube ? CoreKind::kCube : CoreKind::kVector;
  name = chip.core_name(index);
  if (timing::Recording* recording = chip.launch.recording)
    recorder = std::make_unique<timing::Recorder>(*recording, index, chip.launch.auto_sync);
  std::memset(unified(), exec::kUndefinedByte, soc().core().physical_ub_bytes());
  this_threads_core = this;
}

Core::~Core() {
  this_threads_core = nullptr;
  chip.unified_buffers.give_back(std::move(unified_));
  if (cube_block_ != nullptr) chip.cube_memories.give_back(std::move(cube_block_));
}

uint8_t* Core::memory(isa::Space space) {
  if (!isa::is_cube_memory(space)) return unified();
  if (cube_block_ == nullptr) {
    cube_block_ = chip.cube_memories.take();
    uint8_t* next = cube_block_.get();
    for (const isa::Space each : isa::kCubeMemories) {
      cube_memories_[each] = next;
      next = std::fill_n(next, isa::capacity_bytes(each, soc().core()), exec::kUndefinedByte);
    }
  }
  return cube_memories_[space];
}

Core* Core::current_or_null() { return this_threads_core; }

void Core::run(const std::function<void()>& program) {
  try {
    turn.poll();
    program();
    checker.finish();
  } catch (const Stopped&) {
    // Whoever stopped the run has reported why.
  }
  turn.take_quietly();
  if (recorder != nullptr) recorder->finish();
  if (!chip.scheduler.is_stopping()) chip.instructions += instruction_count_;
}

void Core::record(Finding finding) {
  // An operator that declares no output can only mean to work in place.
  if (finding.rule == rule::kInputWritten && chip.buffer_with_role(isa::Role::kOutput) == nullptr)
    finding.severity = Severity::kWarning;
  finding.core = name;
  finding.core_count = 1;
  turn.report(std::move(finding));
}

void Core::issue(const isa::Instruction& instruction) {
  turn.poll();
  ++instruction_count_;
  if (!checker.read(instruction)) turn.stop();
  if (recorder != nullptr) {
    const bool is_needed = recorder->read(instruction);
    if (chip.launch.recording->lacks_values()) turn.stop();
    if (!is_needed) return;
  }
  if (cube_block_ == nullptr && isa::touches_cube_memory(instruction)) memory(isa::Space::kL1);
  const exec::Memories memories{unified(), registers.data(), &turn, &cube_memories_};
  exec::execute(instruction, memories);
  if (saturates) saturate_results(instruction, memories);
  if (!instruction.inputs.empty() && instruction.inputs[0].space == isa::Space::kGlobal) turn.count_look();
}

void Core::note(timing::Action action, const kernel::Call& call, bool has_constant_tiling) const {
  if (recorder != nullptr) recorder->note(action, call.api, call.where, has_constant_tiling);
}

void Core::look_at(const isa::Operand& operand) {
  if (recorder == nullptr) return;
  chip.launch.recording->look_at(timing::Places::of(operand));
  if (chip.launch.recording->lacks_values()) turn.stop();
}

}  // namespace belay::machine
