// What all the rules of one core work with.
#pragma once

#include <functional>

#include "arch/soc.h"
#include "check/local_buffers.h"
#include "check/pipe_clocks.h"
#include "check/reporter.h"

namespace belay::check {

// The function that is not inline, and has led to a call on this line; null if there is none.
using NotInlineFunction = std::function<const SourceFunction*(SourceLocation)>;

// An operand of the instruction in hand that leaves its buffer.
struct Overrun {
  uint64_t buffer_address;
  bool writes;
  BreachPtr breach;
};

struct Context {
  // Null unless the operand is one of the `overruns`, or a part of one that leaves its buffer too.
  BreachPtr overrun_of(const isa::Operand& operand, bool writes) const {
    for (const Overrun& overrun : overruns) {
      if (overrun.buffer_address == operand.buffer.begin && overrun.writes == writes && leaves_buffer(operand) &&
          (operand.space == isa::Space::kUnified || operand.space == isa::Space::kGlobal))
        return overrun.breach;
    }
    return nullptr;
  }

  const arch::Soc& soc;
  Level level;
  bool auto_sync;  // whether the compiler orders the scalar pipe with the others, and the vector pipe with itself
  bool fast_path;  // whether a rule may pass over work that a summary shows to be needless
  Reporter& reporter;
  NotInlineFunction not_inline_function;  // empty if auto-sync covers the whole kernel, or is off
  LocalBuffers buffers;
  PipeClocks clocks;
  std::vector<Overrun> overruns;
  // An error once the kernel can reach UB unseen, since nothing would then show that a breach does harm.
  Severity breach_severity = Severity::kWarning;
};

}  // namespace belay::check
