#include "host/trace.h"

#include <fmt/format.h>

#include "exe_graph/runtime/tensor.h"
#include "findings/array_overrun.h"

namespace belay::host {
namespace {

thread_local Trace* this_threads_trace = nullptr;

}  // namespace

TraceScope::TraceScope(Trace& trace) { this_threads_trace = &trace; }
TraceScope::~TraceScope() { this_threads_trace = nullptr; }

Trace* active_trace() { return this_threads_trace; }

void report(Finding finding) {
  if (this_threads_trace != nullptr) return this_threads_trace->on_finding(std::move(finding));
  fmt::print(stderr, "{}\n", to_string(finding));
}

// The handler that toolchain/libraries.cpp compiles into a host library calls this.
[[gnu::visibility("default")]] void note_overrun(const void* site, uintptr_t index) {
  std::optional<Finding> finding = array_overrun(site, index);
  if (!finding) return;
  if (this_threads_trace == nullptr || !this_threads_trace->on_stop) std::abort();
  finding->rule = rule::kTilingResultInvalid;  // as for a crash of the tiling function
  this_threads_trace->on_finding(std::move(*finding));
  this_threads_trace->on_stop();
}

void note_null_data(SourceLocation where) {
  if (this_threads_trace != nullptr && this_threads_trace->on_null_data) this_threads_trace->on_null_data(where);
}

}  // namespace belay::host
