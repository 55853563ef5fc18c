#include "acl/runtime.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "acl/acl_rt.h"
#include "base/text.h"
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

// Null if the queue has no work on the allocation that is still to run.
const Queue::Use* pending_use(const Queue& queue, const void* first) {
  const auto use = queue.uses.find(first);
  return use != queue.uses.end() && use->second.until_count > queue.started_count ? &use->second : nullptr;
}

Finding early_touch(std::string_view api, SourceLocation where, const Queue::Use& use, const char* hint) {
  Finding finding =
      Finding::at(where, rule::kBeyondCann, Severity::kWarning,
                  fmt::format("{} touches memory that {} may still be using; Belay waits for it, and CANN does not",
                              api, use.name));
  finding.notes.push_back(Note::at(use.where, "the work is put on its stream here"));
  finding.hint = hint;
  return finding;
}

Finding use_after_free(const Work& work, const Allocation& memory) {
  Finding finding = Finding::at(
      work.where, rule::kRuntimeMisuse, Severity::kWarning,
      fmt::format("{} is given {}, which has been freed; on the chip, a tensor that was made since may have its memory",
                  work.name, memory.name()));
  finding.hint =
      "keep the tensor in a variable until the launch; a temporary such as x.contiguous() ends with its line";
  return finding;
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
  or_give_up(host::machine_soc());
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
    if (const Memory memory = memory_near(pointer); memory != nullptr && memory->is_tensor()) {
      if (memory->life == Allocation::Life::kTaken) console.show(use_after_free(work, *memory));
      if (queue.is_eager) order_after_other_streams(*memory, work.name, work.where, false);
    }
    if (const void* allocation = allocation_of(pointer))
      queue.uses[allocation] = {queue.enqueued_count() + 1, work.name, work.where};
  }
  queue.tasks.push_back(std::move(work.run));
  if (queue.is_eager) queue.run_until(queue.enqueued_count());
}

bool Runtime::has_work_on(const void* first) const {
  return std::ranges::any_of(queues.all(), [=](const auto& queue) { return pending_use(*queue, first) != nullptr; });
}

void Runtime::order_after_other_streams(const Allocation& memory, std::string_view api, SourceLocation where,
                                        bool writes) {
  for (const auto& queue : queues.all()) {
    const Queue::Use* pending = queue->is_eager ? nullptr : pending_use(*queue, memory.first());
    if (pending == nullptr) continue;
    const Queue::Use use = *pending;
    const uint64_t write_count = memory.contents.write_count();
    queue->run_until(use.until_count);
    if (writes || memory.contents.write_count() != write_count)
      console.show(early_touch(api, where.line != 0 ? where : use.where, use,
                               "that work is on another stream; call wait_stream or wait_event first"));
  }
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
  add_once(queues, runtime_.default_queue);
  for (const auto& queue : queues) {
    const auto use = queue->uses.find(runtime_.allocation_of(pointer));
    // On the chip, an eager stream's work too may go on until the host waits.
    if (use == queue->uses.end() || (use->second.until_count <= queue->started_count && !queue->is_eager)) continue;
    runtime_.console.show(early_touch(api, where, use->second, "call aclrtSynchronizeStream first"));
    queue->run_until(use->second.until_count);
  }
}

void deliver_findings() { the_runtime().console.deliver_held(); }

}  // namespace belay::acl

using namespace belay::acl;

int belay_acl_use_soc(const char* name) { return belay::host::set_default_soc(name) ? 1 : 0; }
void belay_acl_note_place(const char* file, int line) { noted_place = {file, line}; }

const char* aclGetRecentErrMsg() { return last_message.empty() ? nullptr : last_message.c_str(); }
aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return std::exchange(last_error, ACL_SUCCESS); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel /*level*/) { return last_error; }
