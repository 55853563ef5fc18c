#include "machine/scheduler.h"

#include <algorithm>
#include <utility>

namespace belay::machine {

Scheduler::Scheduler(size_t task_count, size_t resident_limit, size_t jobs, std::function<void(Task&)> body)
    : task_count_(task_count),
      resident_limit_(resident_limit),
      jobs_(jobs),
      body_(std::move(body)),
      serial_(jobs <= 1) {}

void Scheduler::run() {
  std::unique_lock lock(mutex_);
  dispatch();
  changed_.wait(lock, [&] { return order_.empty(); });
  lock.unlock();
  if (last_ended_.joinable()) last_ended_.join();
}

bool Scheduler::is_ready(const Task& task) const { return is_stopping() || !task.waits_for_ || task.waits_for_(); }

void Scheduler::dispatch() {
  if (is_stopping()) order_.remove_if([](const Task& task) { return !task.thread_.joinable(); });
  while (!is_stopping() && next_index_ < task_count_ && order_.size() < resident_limit_)
    order_.emplace_back(next_index_++);
  if (order_.empty()) return changed_.notify_all();

  auto first = std::ranges::find_if(order_, [&](const Task& task) { return is_ready(task); });
  deadlocked_ = first == order_.end();
  if (deadlocked_) first = std::ranges::min_element(order_, {}, &Task::index);
  order_.splice(order_.end(), order_, order_.begin(), first);

  // Conditions are read before the turn is given: its holder may change them at once, without the lock.
  size_t running = 1;
  for (auto task = std::next(first); !is_serial() && running < jobs_ && task != order_.end(); ++task) {
    if (!is_ready(*task)) continue;
    let_run(*task);
    ++running;
  }
  first->has_turn_.store(true, std::memory_order_release);
  let_run(*first);
  thread_with_turn_ = first->thread_.native_handle();
}

void Scheduler::let_run(Task& task) {
  task.may_run_ = true;
  task.waits_for_ = nullptr;
  if (task.thread_.joinable()) return task.wake_.notify_one();
  task.thread_ = std::thread([this, &task] {
    body_(task);
    finish(task);
  });
}

void Scheduler::wait_for_turn(Task& task) {
  if (task.has_turn()) return;
  std::unique_lock lock(mutex_);
  task.parked_ = true;
  if (is_serial()) changed_.notify_all();
  task.wake_.wait(lock, [&] { return task.has_turn(); });
  task.parked_ = false;
}

bool Scheduler::end_turn(Task& task, Condition condition) {
  std::unique_lock lock(mutex_);
  task.has_turn_ = false;
  task.may_run_ = false;
  task.waits_for_ = std::move(condition);
  order_.splice(order_.end(), order_, order_.begin());
  dispatch();
  task.wake_.wait(lock, [&] { return task.may_run_; });
  return !(deadlocked_ && task.has_turn());
}

void Scheduler::serialize() {
  std::unique_lock lock(mutex_);
  serial_ = true;
  changed_.wait(lock, [&] {
    return std::ranges::all_of(order_,
                               [](const Task& task) { return task.has_turn() || task.parked_ || !task.may_run_; });
  });
}

void Scheduler::stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  serial_ = true;
}

void Scheduler::finish(Task& task) {
  wait_for_turn(task);
  std::unique_lock lock(mutex_);
  // A thread cannot join itself, so each joins the one that ended before it.
  std::thread previous = std::exchange(last_ended_, std::move(task.thread_));
  order_.pop_front();
  dispatch();
  lock.unlock();
  if (previous.joinable()) previous.join();
}

}  // namespace belay::machine
