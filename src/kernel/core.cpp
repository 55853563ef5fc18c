#include "kernel/core.h"

#include <bit>

#include "kernel/modes.h"
#include "machine/own_failure.h"

namespace belay::builtins {
__thread int64_t block_idx = 0;
__thread int64_t block_num = 0;
}  // namespace belay::builtins

namespace belay::kernel {

Core::Core(const machine::Seat& seat) : machine::Core(seat) {
  const size_t group_size = chip.mix.cube + chip.mix.vector;
  control.saturation.of_halves = chip.launch.starts_saturated;
  identity = {.block = static_cast<int64_t>(place / group_size), .block_count = chip.launch.block_dim};
  builtins::block_idx = identity.block;
  builtins::block_num = identity.block_count;
  if (kind == CoreKind::kCube || is_server) return;
  identity.sub_block = static_cast<int64_t>(place % group_size - chip.mix.cube);
  identity.sub_block_count = chip.mix.vector;
}

void Core::refuse_call() { throw machine::MisplacedCall("an Ascend C kernel API was called outside a kernel launch"); }

bool Core::run() {
  return machine::Core::run([this] {
    if (is_server) return chip.launch.server(index - chip.first_server());
    chip.launch.kernel(kind);
    check_queues_drained(*this);
    check_modes_restored(*this);
    check_mutexes_unlocked(*this);
  });
}

bool Core::leaves_to_cube(const Call& call) {
  if (skips_cube_work() && chip.mix.cube == 0) {
    fail(call, rule::kUnsupportedApi,
         "{} needs a cube core, and the kernel's type launches none; declare a type such as KERNEL_TYPE_MIX_AIC_1_2",
         call.api);
  }
  return skips_cube_work();
}

bool Core::skips_copy(isa::Space dst, isa::Space src) const {
  if (dst == isa::Space::kUnified || src == isa::Space::kUnified) return skips_vector_work();
  if (dst == isa::Space::kL1 && src == isa::Space::kGlobal && cube.has_server) return false;
  return (isa::is_cube_memory(dst) || isa::is_cube_memory(src)) && skips_cube_work();
}

void Core::refuse_types(const Call& call, DataType first, DataType second) {
  fail(call, rule::kUnsupportedDtype, "{} takes tensors of one dtype, and is given {} and {}", call.api, name_of(first),
       name_of(second));
}

void Core::require_type(const Call& call, DataType type, bool is_supported) {
  if (!is_supported) fail(call, rule::kUnsupportedDtype, "{} has no {} for {}", soc().name, call.api, name_of(type));
}

void Core::warn_undocumented(const Call& call) {
  report(call, rule::kBeyondCann, Severity::kWarning, "CANN documents no {} for {}", call.api, soc().name);
}

uint64_t Core::cut_to_field(const Call& call, const char* parameter, int64_t value, uint64_t highest) {
  const uint64_t kept = static_cast<uint64_t>(value) & (std::bit_ceil(highest + 1) - 1);
  explain(call.where, rule::kParamRange, Severity::kError, [&](Finding& finding) {
    finding.message = fmt::format("{} of {} is {}, outside 0 to {}; the chip would use {}", parameter, call.api, value,
                                  highest, kept);
    finding.fault = fmt::format("{} {}", parameter, value);
    finding.damage = {{.leaves_gaps = true}};
  });
  return kept;
}

}  // namespace belay::kernel
