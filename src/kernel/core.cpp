#include "kernel/core.h"

#include <bit>

#include "belay/abi/kernel/special_calls.h"
#include "machine/own_failure.h"

namespace belay::builtins {
__thread int64_t block_idx = 0;
__thread int64_t block_num = 0;
}  // namespace belay::builtins

namespace belay::kernel {

Core::Core(const machine::Seat& seat) : machine::Core(seat) {
  const size_t group_size = chip.mix.cube + chip.mix.vector;
  identity = {.block = static_cast<int64_t>(index / group_size), .block_count = chip.launch.block_dim};
  builtins::block_idx = identity.block;
  builtins::block_num = identity.block_count;
  if (kind == CoreKind::kCube) return;
  identity.sub_block = static_cast<int64_t>(index % group_size - chip.mix.cube);
  identity.sub_block_count = chip.mix.vector;
}

Core& Core::current() {
  if (Core* core = current_or_null()) return *core;
  throw machine::MisplacedCall("an Ascend C kernel API was called outside a kernel launch");
}

void Core::run() {
  machine::Core::run([this] {
    chip.launch.kernel(kind);
    check_queues_drained(*this);
    check_modes_restored();
  });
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

bool Core::skips_copy(isa::Space dst, isa::Space src) const {
  if (dst == isa::Space::kUnified || src == isa::Space::kUnified) return skips_vector_work();
  if (dst == isa::Space::kL1 && src == isa::Space::kGlobal && cube.has_server) return false;
  return (isa::is_cube_memory(dst) || isa::is_cube_memory(src)) && skips_cube_work();
}

isa::Operand Core::operand(const View& view, const isa::Lanes& lanes, uint32_t lane_bits) const {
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
  if (const machine::Binding* binding = chip.buffer_near(view.address)) {
    result.buffer = region_of(*binding);
  } else if (const auto constants = chip.constants_from(view.address); !constants.empty()) {
    result.buffer = {view.address, constants.size(), "the kernel's constants", isa::Role::kConstant};
  } else if (chip.launch.name_host_memory) {
    result.buffer = {view.address, 0, chip.launch.name_host_memory(view.address), isa::Role::kHost};
  }
  return result;
}

void Core::require_same_type(const Call& call, const View& first, const View& second) {
  if (first.type == second.type || second.space == isa::Space::kNone) return;
  fail(call, rule::kUnsupportedDtype, "{} takes tensors of one dtype, and is given {} and {}", call.api,
       name_of(first.type), name_of(second.type));
}

void Core::require_type(const Call& call, DataType type, bool is_supported) {
  if (!is_supported) fail(call, rule::kUnsupportedDtype, "{} has no {} for {}", soc().name, call.api, name_of(type));
}

void Core::warn_undocumented(const Call& call) {
  report(call, rule::kBeyondCann, Severity::kWarning, "CANN documents no {} for {}", call.api, soc().name);
}

uint64_t Core::within(const Call& call, const char* parameter, int64_t value, uint64_t highest) {
  const auto bits = static_cast<uint64_t>(value);
  if (bits <= highest) return bits;
  const uint64_t kept = bits & (std::bit_ceil(highest + 1) - 1);
  report(call, rule::kParamRange, Severity::kError, "{} of {} is {}, outside 0 to {}; the chip would use {}", parameter,
         call.api, value, highest, kept);
  return kept;
}

void set_saturation(const Call& call, bool saturates) {
  Core& core = Core::current();
  core.control.saturates = saturates;
  core.announce(isa::event::Saturation{saturates});
  if (saturates && core.kind == CoreKind::kCube) {
    core.report(call, rule::kUnsupportedApi, Severity::kWarning,
                "{} asks for saturation, which Belay gives the vector unit alone; the cube's results still overflow to "
                "infinity",
                call.api);
  }
}

bool saturates() { return Core::current().control.saturates; }

}  // namespace belay::kernel
