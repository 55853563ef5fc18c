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

struct Context {
  const arch::Soc& soc;
  Level level;
  bool auto_sync;  // whether the compiler orders the scalar pipe with the others, and the vector pipe with itself
  bool fast_path;  // whether a rule may pass over work that a summary shows to be needless
  Reporter& reporter;
  NotInlineFunction not_inline_function;  // empty if auto-sync covers the whole kernel, or is off
  LocalBuffers buffers;
  PipeClocks clocks;
};

}  // namespace belay::check
