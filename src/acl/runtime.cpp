#include "acl/runtime.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "acl/acl_rt.h"
#include "host/platform.h"
#include "machine/own_failure.h"
#include "tiling/platform/platform_ascendc.h"

namespace belay::acl {
namespace {

thread_local SourceLocation noted_place;
thread_local aclError last_error = ACL_SUCCESS;
thread_local std::string last_message;

// Neither is ever destroyed, because the program's own static objects may call the API as they go.
Runtime& the_runtime() {
  static auto* runtime = new Runtime;
  return *runtime;
}

std::recursive_mutex& the_mutex() {
  static auto* mutex = new std::recursive_mutex;
  return *mutex;
}

void conclude(int status, void* /*unused*/) {
  const ApiCall call("exit");
  call->wait_for_all();
  call->console.conclude(status);
}

}  // namespace

void Queue::run_until(uint64_t count) {
  while (started_count < count && !tasks.empty()) {
    const auto task = std::move(tasks.front());
    tasks.pop_front();
    ++started_count;
    if (const aclError code = task(); code != ACL_SUCCESS) failure = code;
  }
}

Runtime::Runtime() {
  on_exit(conclude, nullptr);
  machine::divert_own_exceptions(Console::give_up);
}

const arch::Soc& Runtime::soc() const { return **host::soc_or_default(nullptr); }

Memory Runtime::memory_near(const void* pointer) const {
  auto found = device_memory.upper_bound(static_cast<const uint8_t*>(pointer));
  const auto address = reinterpret_cast<uint64_t>(pointer);
  if (found != device_memory.end() && found->second->buffer().is_near(address)) return found->second;
  if (found != device_memory.begin() && (--found)->second->buffer().is_near(address)) return found->second;
  return nullptr;
}

const void* Runtime::allocation_of(const void* pointer) const {
  if (const Memory memory = memory_near(pointer)) return memory->first();
  auto found = host_memory.upper_bound(static_cast<const uint8_t*>(pointer));
  if (found == host_memory.begin()) return nullptr;
  --found;
  return pointer < found->first + found->second ? found->first : nullptr;
}

void Runtime::enqueue(Queue& queue, Work work) {
  if (queue.capture != nullptr) return queue.capture->push_back(std::move(work));
  for (const void* pointer : work.memory) {
    if (const void* allocation = allocation_of(pointer))
      queue.uses[allocation] = {queue.enqueued_count() + 1, work.name, work.where};
  }
  queue.tasks.push_back(std::move(work.run));
}

aclError Runtime::wait(Queue& queue) {
  queue.run_until(queue.enqueued_count());
  queue.uses.clear();
  return ApiCall::remember(std::exchange(queue.failure, ACL_SUCCESS));
}

aclError Runtime::wait_for_all() {
  aclError failure = wait(*default_queue);
  for (const auto& other : queues.all()) failure = std::max(failure, wait(*other));
  return failure;
}

ApiCall::ApiCall(const char* name, std::optional<SourceLocation> place)
    : api(name), where(place.value_or(std::exchange(noted_place, {}))), runtime_(the_runtime()), lock_(the_mutex()) {}

aclError ApiCall::fail(aclError code, Rule rule, Severity severity, std::string_view message) const {
  last_message = fmt::format("{} {}", api, message);
  runtime_.console.show(Finding::at(where, rule, severity, last_message));
  return remember(code);
}

aclError ApiCall::remember(aclError code) {
  if (code != ACL_SUCCESS) last_error = code;
  return code;
}

void ApiCall::settle(const void* pointer) const {
  std::vector<std::shared_ptr<Queue>> queues = runtime_.queues.all();
  queues.push_back(runtime_.default_queue);
  for (const auto& queue : queues) {
    const auto use = queue->uses.find(runtime_.allocation_of(pointer));
    if (use == queue->uses.end() || use->second.until_count <= queue->started_count) continue;
    Finding finding =
        Finding::at(where, rule::kBeyondCann, Severity::kWarning,
                    fmt::format("{} touches memory that {} may still be using; Belay waits for it, and CANN does not",
                                api, use->second.name));
    finding.notes.push_back(Note::at(use->second.where, "the work is put on its stream here"));
    finding.hint = "call aclrtSynchronizeStream first";
    runtime_.console.show(finding);
    queue->run_until(use->second.until_count);
  }
}

}  // namespace belay::acl

using namespace belay::acl;

int belay_acl_use_soc(const char* name) { return belay::host::set_default_soc(name) ? 1 : 0; }
void belay_acl_note_place(const char* file, int line) { noted_place = {file, line}; }

const char* aclGetRecentErrMsg() { return last_message.empty() ? nullptr : last_message.c_str(); }
aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return std::exchange(last_error, ACL_SUCCESS); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel /*level*/) { return last_error; }
