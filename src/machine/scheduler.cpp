#include "machine/scheduler.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <system_error>
#include <utility>

#include "machine/fault_trap.h"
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

Status Scheduler::run(std::function<void(Task&)> body, const Watcher& watcher) {
  const auto has_ended = [&] { return order_.empty(); };
  body_ = std::move(body);
  std::unique_lock lock(mutex_);
  is_young_ = !is_serial() && plan_.run_ahead_after > 0us;
  dispatch();
  if (is_young_ && !changed_.wait_for(lock, plan_.run_ahead_after, has_ended)) {
    is_young_ = false;
    run_ahead(false);
  }
  while (!changed_.wait_for(lock, 100ms, has_ended)) {
    if (watcher && !watcher(processor_seconds(), thread_with_turn())) stopping_ = serial_ = true;
  }
  thread_with_turn_ = pthread_t{};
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
  while (!is_stopping() && next_index_ < plan_.task_count && order_.size() < plan_.resident_limit)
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
  if (!is_young_) run_ahead(true);
  first->has_turn_.store(true, std::memory_order_release);
  let_run(*first);
  thread_with_turn_ = first->thread_.native_handle();
}

void Scheduler::run_ahead(bool may_read_conditions) {
  size_t running = 1;
  for (auto task = std::next(order_.begin()); !is_serial() && running < plan_.jobs && task != order_.end(); ++task) {
    if (may_read_conditions ? !is_ready(*task) : task->waits_for_ != nullptr) continue;
    if (!start(*task)) {
      plan_.jobs = running;  // running ahead only saves time
      break;
    }
    let_run(*task);
    ++running;
  }
}

Status Scheduler::start(Task& task) {
  if (plan_.reuses_threads && !task.thread_.joinable() && last_ended_.get_id() == std::this_thread::get_id()) {
    task.thread_ = std::move(last_ended_);
    successor_ = &task;
  }
  constexpr int kAttempts = 20;  // a thread that has been joined may still count against `ulimit -u` for a moment
  for (int attempt = 1; !task.thread_.joinable(); ++attempt) {
    try {
      task.thread_ = std::thread(&Scheduler::serve, this, &task);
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

void Scheduler::serve(Task* task) {
  const SignalStack stack;
  sigset_t alarm;  // which comes to a core only by way of the FaultTrap
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarm, nullptr);
  std::unique_lock(mutex_).unlock();  // until the dispatch has ended
  for (; task != nullptr; task = finish(*task)) body_(*task);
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
  if (is_serial()) return;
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

// Gives the next task for this thread, if there is one.
Scheduler::Task* Scheduler::finish(Task& task) {
  wait_for_turn(task);
  std::unique_lock lock(mutex_);
  // A thread cannot join itself, so each joins the one that ended before it. That comes before the next one starts, or
  // ended threads and their stacks could pile up.
  if (std::thread earlier = std::move(last_ended_); earlier.joinable()) {
    lock.unlock();
    earlier.join();
    lock.lock();
  }
  last_ended_ = std::move(task.thread_);
  order_.pop_front();
  dispatch();
  if (successor_ == nullptr) ended_processor_seconds_ += processor_seconds_of(pthread_self());
  return std::exchange(successor_, nullptr);
}

}  // namespace belay::machine
