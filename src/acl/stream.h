// Work that the device does in the order it was given.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>

namespace belay::acl {

// A task sees all that earlier tasks wrote, and nothing runs before someone waits: what the host does between
// enqueue() and synchronize() cannot see a result by luck.
class Stream {
 public:
  // A task returns false if it has failed.
  using Task = std::function<bool()>;

  void enqueue(Task task) { tasks_.push_back(std::move(task)); }

  // False once any task has failed; the tasks behind that one never run.
  bool synchronize() { return run_until(enqueued_count()); }
  // The same for the first `count` tasks that were ever enqueued. A task may call this.
  bool run_until(uint64_t count);

  uint64_t started_count() const { return started_count_; }
  uint64_t enqueued_count() const { return started_count_ + tasks_.size(); }

 private:
  std::deque<Task> tasks_;
  uint64_t started_count_ = 0;
  bool healthy_ = true;
};

}  // namespace belay::acl
