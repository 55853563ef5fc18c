// The state behind the acl API: one device's memory, streams and events.
#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "acl/acl_base.h"
#include "acl/allocation.h"
#include "acl/console.h"
#include "acl/tensor_pool.h"
#include "check/bounds.h"

namespace belay::acl {

using Memory = std::shared_ptr<Allocation>;

// One piece of a stream's work.
struct Work {
  std::string name;
  SourceLocation where;
  std::vector<const void*> memory;  // pointers into what it may read or write
  std::function<aclError()> run;
};

// Work that was recorded instead of done.
using Graph = std::vector<Work>;

// A stream. Nothing runs before someone waits, so the host cannot see a result by luck. As on the chip, the work behind
// a failed task still runs.
//
// PyTorch's default stream is eager: it does its work at once, so that an exception comes from the call at fault.
struct Queue {
  struct Use {
    uint64_t until_count;  // of the stream's tasks
    std::string name;
    SourceLocation where;
  };

  uint64_t enqueued_count() const { return started_count + tasks.size(); }
  // Does the first `count` tasks that were ever enqueued. A task may call this.
  void run_until(uint64_t count);

  std::deque<std::function<aclError()>> tasks;
  uint64_t started_count = 0;
  std::map<const void*, Use> uses;  // the latest of each allocation, by its first byte
  aclError failure = ACL_SUCCESS;   // since the host last waited
  std::shared_ptr<Graph> capture;
  bool is_eager = false;
};

struct Event {
  using Time = std::chrono::steady_clock::time_point;

  // Does the work that comes before its latest record.
  void reach() const {
    if (queue != nullptr) queue->run_until(until_count);
  }

  std::shared_ptr<Queue> queue;  // null until it is recorded
  uint64_t until_count = 0;
  std::shared_ptr<Graph> capture;  // if it was recorded into one
  std::shared_ptr<Time> time;
};

struct Context {
  int32_t device;
  bool is_default;         // it is aclrtSetDevice's, and all threads share it
  uint64_t set_count = 0;  // the calls of aclrtSetDevice that no reset has undone
  std::optional<bool> deterministic;
};

// The objects of one kind that the program holds. A stale or garbled handle is never followed.
template <typename T>
class Handles {
 public:
  void* add(std::shared_ptr<T> object) { return objects_.emplace_back(std::move(object)).get(); }

  std::shared_ptr<T> find(const void* handle) const {
    const auto found = std::ranges::find_if(objects_, [&](const auto& object) { return object.get() == handle; });
    return found == objects_.end() ? nullptr : *found;
  }

  bool remove(const void* handle) {
    return std::erase_if(objects_, [&](const std::shared_ptr<T>& object) { return object.get() == handle; }) != 0;
  }

  // In the order of their creation.
  const std::vector<std::shared_ptr<T>>& all() const { return objects_; }

 private:
  std::vector<std::shared_ptr<T>> objects_;
};

struct Runtime {
  Runtime();

  const arch::Soc& soc() const;
  // The device allocation that `pointer` lies in or just beside, or null.
  Memory memory_near(const void* pointer) const;
  // The first byte of the device or host allocation that holds `pointer`, or null.
  const void* allocation_of(const void* pointer) const;
  // A null handle is the default stream.
  std::shared_ptr<Queue> queue(aclrtStream handle) const {
    return handle == nullptr ? default_queue : queues.find(handle);
  }

  void enqueue(Queue& queue, Work work);
  aclError wait(Queue& queue);
  aclError wait_for_all();
  // Whether work that has not run yet uses the allocation that starts here.
  bool has_work_on(const void* first) const;
  // `api` is about to use a tensor. Another stream's work on it runs first, with a warning if the order matters.
  void order_after_other_streams(const Allocation& memory, std::string_view api, SourceLocation where, bool writes);

  Console console;
  check::Reporter once_for_each_line{[this](const Finding& finding) { console.show(finding); }};
  std::map<const uint8_t*, Memory> device_memory;
  std::map<const uint8_t*, size_t> host_memory;
  TensorPool tensors;
  std::shared_ptr<Queue> default_queue = std::make_shared<Queue>();
  Handles<Queue> queues;
  Handles<Event> events;
  Handles<Graph> graphs;
  Handles<Context> contexts;
  // Kept, so that a new context cannot take the address of one that some thread still holds.
  std::vector<std::shared_ptr<Context>> contexts_ever_made;
  std::optional<int32_t> default_device;  // from aclInit's file; a call that needs a context then makes one
  bool is_initialised = false;
  bool has_stopped_kernel = false;
  bool deterministic = false;  // for the whole process
  bool is_cpu_mode = false;    // the program has used CANN's CPU debugging mode, which needs no device
};

// One call of the API. It has the runtime to itself.
class ApiCall {
 public:
  explicit ApiCall(const char* api, std::optional<SourceLocation> place = {});

  Runtime* operator->() const { return &runtime_; }
  Runtime& operator*() const { return runtime_; }

  // The chip's runtime would only return the code, and most programs ignore that; so this is a warning as well.
  template <typename... Args>
  aclError refuse(aclError code, fmt::format_string<Args...> format, Args&&... args) const {
    return fail(code, rule::kRuntimeMisuse, Severity::kWarning, fmt::format(format, std::forward<Args>(args)...));
  }
  aclError refuse_null() const { return refuse(ACL_ERROR_INVALID_PARAM, "is given a null pointer"); }
  aclError refuse_handle(std::string_view kind) const {
    return refuse(ACL_ERROR_INVALID_PARAM, "is given {} that was never created, or has been destroyed", kind);
  }
  aclError fail(aclError code, Rule rule, Severity severity, std::string_view message) const;

  // Refuses the call unless this thread has a context.
  aclError require_context(Severity severity = Severity::kWarning) const;

  // What the tiling function of an aclnn call is told: this thread's context's setting, or else the process's.
  bool is_deterministic() const;

  // Returns `code`, and keeps it for aclrtGetLastError.
  static aclError remember(aclError code);

  template <typename T>
  aclError give(T* result, std::type_identity_t<T> value) const {
    if (result == nullptr) return refuse_null();
    *result = value;
    return ACL_SUCCESS;
  }

  // The host is about to touch this memory. Any stream that still has work on it is run first, with a warning.
  void settle(const void* pointer) const;

  const char* api;
  SourceLocation where;

 private:
  Runtime& runtime_;
  std::unique_lock<std::recursive_mutex> lock_;
};

// Ends a call that has started a kernel, once it has let go of the runtime. Under PyTorch, an error is thrown from
// here.
void deliver_findings();

uint64_t capacity_bytes(const arch::Soc& soc);

// Null after a refusal.
uint8_t* allocate_on_device(const ApiCall& call, size_t bytes, Allocation::Reach reach);
aclError free_on_device(const ApiCall& call, void* pointer);

}  // namespace belay::acl
