#include "machine/scheduler.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <system_error>
#include <utility>

#include "machine/own_failure.h"

namespace belay::machine {
namespace {

using namespace std::chrono_literals;

double processor_seconds_of(pthread_t thread) {
  clockid_t clock{};
  timespec time{};
  if (pthread_getcpuclockid(thread, &clock) == 0) clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

Scheduler::Scheduler(size_t task_count, size_t resident_limit, size_t jobs, std::function<void(Task&)> body)
    : task_count_(task_count),
      resident_limit_(resident_limit),
      jobs_(jobs),
      body_(std::move(body)),
      serial_(jobs <= 1) {}

Status Scheduler::run(const Watcher& watcher) {
  std::unique_lock lock(mutex_);
  dispatch();
  while (!changed_.wait_for(lock, 100ms, [&] { return order_.empty(); })) {
    if (watcher) watcher(processor_seconds(), thread_with_turn());
  }
  lock.unlock();
  if (last_ended_.joinable()) last_ended_.join();
  return status_;
}

double Scheduler::processor_seconds() {
  double seconds = ended_processor_seconds_;
  for (Task& task : order_) seconds += task.thread_.joinable() ? processor_seconds_of(task.thread_.native_handle()) : 0;
  return seconds;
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

  if (Status started = start(*first); !started) {
    status_ = std::move(started);
    stopping_ = serial_ = true;
    return dispatch();
  }
  // Conditions are read before the turn is given: its holder may change them at once, without the lock.
  size_t running = 1;
  for (auto task = std::next(first); !is_serial() && running < jobs_ && task != order_.end(); ++task) {
    if (!is_ready(*task)) continue;
    if (!start(*task)) {
      jobs_ = running;  // running ahead only saves time
      break;
    }
    let_run(*task);
    ++running;
  }
  first->has_turn_.store(true, std::memory_order_release);
  let_run(*first);
  thread_with_turn_ = first->thread_.native_handle();
}

// Each task has a new thread, since a kernel's __BLOCK_LOCAL__ variables are thread-local.
Status Scheduler::start(Task& task) {
  constexpr int kAttempts = 20;  // a thread that has been joined may still count against `ulimit -u` for a moment
  for (int attempt = 1; !task.thread_.joinable(); ++attempt) {
    try {
      task.thread_ = std::thread([this, &task] {
        std::unique_lock(mutex_).unlock();  // until the dispatch has ended
        body_(task);
        finish(task);
      });
    } catch (const std::system_error& failure) {
      if (attempt == kAttempts) {
        return own_failure("cannot start a thread for a core: {}; `ulimit -u` or `ulimit -v` may be too low",
                           failure.what());
      }
      std::this_thread::sleep_for(5ms);
    }
  }
  return {};
}

void Scheduler::let_run(Task& task) {
  task.may_run_ = true;
  task.waits_for_ = nullptr;
  task.wake_.notify_one();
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
  // A thread cannot join itself, so each joins the one that ended before it. That comes before the next one starts, or
  // ended threads and their stacks could pile up. The turn guards `last_ended_`.
  if (last_ended_.joinable()) last_ended_.join();
  const double seconds = processor_seconds_of(pthread_self());
  const std::lock_guard lock(mutex_);
  ended_processor_seconds_ += seconds;
  last_ended_ = std::move(task.thread_);
  order_.pop_front();
  dispatch();
}

}  // namespace belay::machine
