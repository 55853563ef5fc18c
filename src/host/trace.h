// What the host API notices while an author's function runs.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "base/finding.h"
#include "belay/detail/tiling_layout.h"

namespace belay::host {

struct Trace {
  struct Save {
    Field layout;
    const uint8_t* start;
    SourceLocation where;
  };

  FindingSink on_finding;
  std::function<void(SourceLocation)> on_null_data;
  std::vector<Save> saves;
  std::string last_refusal;  // of a library tiler
};

// Sends this thread's observations to `trace` while it lives.
class TraceScope {
 public:
  explicit TraceScope(Trace& trace);
  TraceScope(const TraceScope&) = delete;
  ~TraceScope();
};

Trace* active_trace();

// To the active trace. In an author's own program there is none, and it is logged to standard error as CANN would.
void report(Finding finding);

}  // namespace belay::host
