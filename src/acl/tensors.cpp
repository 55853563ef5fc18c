// PyTorch's way into the runtime: its findings, its memory, and the order of its own operators among the kernels.
#include "belay/abi/program/tensors.h"

#include <sys/mman.h>

#include "acl/acl_rt.h"
#include "acl/runtime.h"

namespace belay::tensors {

using acl::ApiCall, acl::Memory;

void* attach(void (*deliver)()) {
  const ApiCall call("torch_npu");
  call->console.hold_findings_for(deliver);
  // Autograd's threads ask for no context.
  call->default_device = 0;
  call->default_queue->is_eager = true;
  return call->queues.add(call->default_queue);
}

bool has_findings() { return ApiCall("torch_npu")->console.holds_findings(); }

void take_findings(void (*add)(void* state, const char* key, const char* value), void* state) {
  std::vector<acl::Console::Held> taken;
  {
    const ApiCall call("torch_npu");
    taken = call->console.take_held();
    // The exception tells of the failure, so a later wait must not.
    for (const auto& queue : call->queues.all()) queue->failure = ACL_SUCCESS;
  }
  const auto put = [&](const char* key, const auto& value) { add(state, key, fmt::to_string(value).c_str()); };
  const auto put_common = [&](const auto& told) {
    put("message", told.message);
    put("file", told.file);
    put("line", told.line);
    put("core", told.core);
  };
  for (const auto& [finding, text] : taken) {
    put("finding", text);
    put_common(finding);
    put("rule", name_of(finding.rule));
    put("severity", finding.severity == Severity::kError ? "error" : "warning");
    put("core_count", finding.core_count);
    put("tensor", finding.tensor);
    put("hint", finding.hint);
    for (const Note& note : finding.notes) {
      put("note", note.message);
      put_common(note);
      if (note.rule) put("rule", name_of(*note.rule));
    }
  }
}

void* allocate(uint64_t bytes) {
  const ApiCall call("torch_npu");
  const acl::Allocation* memory = call->tensors.allocate(*call, bytes);
  return memory == nullptr ? nullptr : memory->first();
}

uint64_t release(void* memory) {
  const ApiCall call("torch_npu");
  const Memory released = call->memory_near(memory);
  call->tensors.release(*call, released);
  return released->bytes();
}

void rename(const void* memory, const char* name) {
  const ApiCall call("torch_npu");
  if (const Memory named = call->memory_near(memory)) named->buffer().rename(name);
}

void empty_cache() {
  const ApiCall call("torch_npu");
  call->wait_for_all();
  call->tensors.trim(*call, 0, 0);
}

void* allocate_pinned(uint64_t bytes) {
  void* memory = nullptr;
  return aclrtMallocHost(&memory, bytes) == ACL_SUCCESS ? memory : nullptr;
}

// PyTorch keeps such memory until its copies are done, so freeing it early is no fault.
void release_pinned(void* memory) {
  const ApiCall call("torch_npu");
  if (call->has_work_on(memory)) call->wait_for_all();
  for (const auto& queue : call->queues.all()) queue->uses.erase(memory);
  aclrtFreeHost(memory);
}

void catch_up(void* stream) {
  const ApiCall call("torch_npu");
  if (const auto queue = call->queue(stream)) call->wait(*queue);
}

void* open(Span span, Use use, const char* api) {
  const ApiCall call(api);
  const Memory memory = call->memory_near(span.storage);
  const int64_t base_bytes = memory == nullptr ? -1 : static_cast<const uint8_t*>(span.storage) - memory->first();
  if (base_bytes < 0 || base_bytes + span.end > memory->bytes()) return nullptr;
  call->order_after_other_streams(*memory, api, {}, use != Use::kRead);
  if (!memory->is_tensor()) memory->buffer().protect(PROT_READ | PROT_WRITE);
  const bool needs_pattern = use != Use::kOverwrite || span.end - span.begin != memory->bytes();
  if (needs_pattern) memory->buffer().filled(base_bytes + span.begin, span.end - span.begin);
  if (!needs_pattern) memory->buffer().cancel_fill();
  return memory->buffer().host().data() + base_bytes;
}

void close(const void* storage) {
  const ApiCall call("torch_npu");
  const Memory memory = call->memory_near(storage);
  if (memory != nullptr && memory->is_locked() && !memory->is_tensor()) memory->buffer().protect(PROT_NONE);
}

}  // namespace belay::tensors
