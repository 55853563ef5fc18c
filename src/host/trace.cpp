#include "host/trace.h"

#include <fmt/format.h>

#include "exe_graph/runtime/tensor.h"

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

void note_null_data(SourceLocation where) {
  if (this_threads_trace != nullptr && this_threads_trace->on_null_data) this_threads_trace->on_null_data(where);
}

}  // namespace belay::host
