#include "machine/core.h"

#include <bit>
#include <cstring>

#include "machine/own_failure.h"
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
  const size_t group_size = chip.mix.cube + chip.mix.vector;
  const size_t place = index % group_size;
  kind = place < chip.mix.cube ? CoreKind::kCube : CoreKind::kVector;
  identity.block = static_cast<int64_t>(index / group_size);
  identity.block_count = chip.launch.block_dim;
  if (kind == CoreKind::kVector) {
    identity.sub_block = static_cast<int64_t>(place - chip.mix.cube);
    identity.sub_block_count = chip.mix.vector;
  }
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

bool Core::skips_copy(isa::Space dst, isa::Space src) const {
  if (dst == isa::Space::kUnified || src == isa::Space::kUnified) return skips_vector_work();
  if (dst == isa::Space::kL1 && src == isa::Space::kGlobal && cube.has_server) return false;
  return (isa::is_cube_memory(dst) || isa::is_cube_memory(src)) && skips_cube_work();
}

Core* Core::current_or_null() { return this_threads_core; }

Core& Core::current() {
  if (this_threads_core == nullptr) {
    throw MisplacedCall("an Ascend C kernel API was called outside a kernel launch");
  }
  return *this_threads_core;
}

void Core::run() {
  try {
    turn.poll();
    chip.launch.kernel(kind);
    check_queues_drained(*this);
    check_modes_restored();
    checker.finish();
  } catch (const Stopped&) {
    // Whoever stopped the run has reported why.
  }
  turn.take_quietly();
  if (recorder != nullptr) recorder->finish();
  if (!chip.scheduler.is_stopping()) chip.instructions += instruction_count_;
}

void Core::check_modes_restored() {
  const auto warn = [&](SourceLocation where, const char* mode, const char* call) {
    explain(where, rule::kModeNotRestored, Severity::kWarning, [&](Finding& finding) {
      finding.message = fmt::format("{} is still on when the kernel ends, and the next operator inherits it", mode);
      finding.hint = fmt::format("call {} after the last use", call);
    });
  };
  if (control.atomic != isa::Reduction::kNone) warn(control.atomic_set_at, "atomic store mode", "SetAtomicNone");
  if (control.mask_counts && !skips_vector_work()) warn(control.mask_counts_set_at, "counter mask mode", "SetMaskNorm");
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
  if (control.saturates) saturate_results(instruction, memories);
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

isa::Operand Core::operand(const kernel::View& view, const isa::Lanes& lanes, uint32_t lane_bits) const {
  isa::Operand result{.space = view.space,
                      .type = view.type,
                      .lane_bits = static_cast<uint8_t>(lane_bits != 0 ? lane_bits : size_bits(view.type)),
                      .alignment_bytes = isa::alignment_bytes(view.space),
                      .address = view.address,
                      .lanes = lanes,
                      .buffer = {view.buffer_begin, view.buffer_bytes},
                      .caching = view.caching};
  result.repeat_stride_bytes = lanes.per_repeat * result.lane_bits / 8;
  if (view.space != isa::Space::kGlobal) return result;
  if (const Binding* binding = chip.buffer_near(view.address)) {
    result.buffer = region_of(*binding);
  } else if (const auto constants = chip.constants_from(view.address); !constants.empty()) {
    result.buffer = {view.address, constants.size(), "the kernel's constants", isa::Role::kConstant};
  } else if (chip.launch.name_host_memory) {
    result.buffer = {view.address, 0, chip.launch.name_host_memory(view.address), isa::Role::kHost};
  }
  return result;
}

void Core::require_same_type(const kernel::Call& call, const kernel::View& first, const kernel::View& second) {
  if (first.type == second.type || second.space == isa::Space::kNone) return;
  fail(call, rule::kUnsupportedDtype, "{} takes tensors of one dtype, and is given {} and {}", call.api,
       name_of(first.type), name_of(second.type));
}

void Core::require_type(const kernel::Call& call, DataType type, bool is_supported) {
  if (!is_supported) fail(call, rule::kUnsupportedDtype, "{} has no {} for {}", soc().name, call.api, name_of(type));
}

void Core::warn_undocumented(const kernel::Call& call) {
  report(call, rule::kBeyondCann, Severity::kWarning, "CANN documents no {} for {}", call.api, soc().name);
}

uint64_t Core::within(const kernel::Call& call, const char* parameter, int64_t value, uint64_t highest) {
  const auto bits = static_cast<uint64_t>(value);
  if (bits <= highest) return bits;
  const uint64_t kept = bits & (std::bit_ceil(highest + 1) - 1);
  report(call, rule::kParamRange, Severity::kError, "{} of {} is {}, outside 0 to {}; the chip would use {}", parameter,
         call.api, value, highest, kept);
  return kept;
}

}  // namespace belay::machine
