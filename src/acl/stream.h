// Work that the device does in the order it was given.
#pragma once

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
  bool synchronize();

 private:
  std::deque<Task> tasks_;
  bool healthy_ = true;
};

}  // namespace belay::acl
