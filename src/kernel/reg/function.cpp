// The start and the end of a vector function, and its barriers.
#include "kernel/reg/step.h"
#include "kernel/reg/unaligned.h"

namespace belay::kernel::reg {

bool begin_function(SourceLocation where) {
  Core& core = Core::current();
  FunctionState& function = core.function;
  if (core.skips_vector_work()) return false;
  if (!core.has(arch::kRegisters)) unsupported({"a vector function", where}, "only the 950 has the register-level API");
  // asc_vf_call has no line, and the function that it calls has one.
  if (function.depth == 0 || function.where.line == 0) function.where = where;
  if (function.depth == 0) {
    function.work_cycles = function.load_cycles = function.store_cycles = 0;
    core.announce(isa::event::FunctionBegan{});
  }
  ++function.depth;
  return true;
}

// It must not throw, since a destructor calls it.
void end_function() {
  Core& core = Core::current();
  FunctionState& function = core.function;
  if (--function.depth != 0 || std::uncaught_exceptions() != 0) return;
  for (const HeldBack& held : std::exchange(function.held_back, {}))
    report_lost(core, held, "the vector function ends with no StoreUnAlignPost");
  // Two instructions start in a cycle, and two loads or a load and a store.
  const uint64_t half_cycles =
      std::max({function.work_cycles, function.load_cycles + function.store_cycles, 2 * function.store_cycles});
  core.announce_quietly(
      isa::event::FunctionEnded{"vector function", function.where, static_cast<double>(half_cycles) / 2});
}

void order_accesses(Call call, uint8_t earlier_kinds, uint8_t later_kinds) {
  Step(call).core.announce(isa::event::AccessesOrdered{earlier_kinds, later_kinds});
}

}  // namespace belay::kernel::reg
