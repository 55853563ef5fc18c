// Runs cores, each on an OS thread, so that the outcome is that of one fixed order whatever the number of host threads.
//
// The cores take turns, round and round. Only the core that has the turn may touch what cores share. The next few
// may run ahead of their turn; they hold back their effects until it comes.
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "base/result.h"

namespace belay::machine {

class Scheduler {
 public:
  // Once true it must stay true until its task has had the turn. It may read only what the turn guards.
  using Condition = std::function<bool()>;

  class Task {
   public:
    explicit Task(size_t index) : index_(index) {}
    size_t index() const { return index_; }
    bool has_turn() const { return has_turn_.load(std::memory_order_acquire); }

   private:
    friend Scheduler;
    size_t index_;
    std::atomic<bool> has_turn_ = false;
    bool may_run_ = false;
    bool parked_ = false;
    Condition waits_for_;
    std::condition_variable wake_;
    std::thread thread_;
  };

  struct Plan {
    size_t task_count;
    size_t resident_limit;  // further tasks start as earlier ones end, as blocks do on physical cores
    size_t jobs;
    std::chrono::microseconds run_ahead_after;
    bool reuses_threads;  // whether a task may have the thread of one that has ended
  };

  explicit Scheduler(const Plan& plan) : plan_(plan), serial_(plan.jobs <= 1) {}

  // Is given the processor time of all the tasks so far, and the thread that has the turn. No turn ends meanwhile.
  // False stops the run.
  using Watcher = std::function<bool(double processor_seconds, pthread_t with_turn)>;

  // Returns when every task has ended, and until then calls `watcher`, if there is one, several times a second.
  // If a task gets no thread, the run is stopped and fails.
  Status run(std::function<void(Task&)> body, const Watcher& watcher);

  void wait_for_turn(Task& task);

  // Passes the turn on, and returns when the task may run again, which need not be its turn.
  // False, with the turn, if every task waits for a condition that is not met.
  bool end_turn(Task& task, Condition condition = {});

  // From now on only the task with the turn, which is the caller, runs. Returns when the others have come to rest.
  void serialize();

  // Ends every wait and starts no more tasks.
  void stop();

  bool is_serial() const { return serial_.load(std::memory_order_relaxed); }
  bool is_stopping() const { return stopping_.load(std::memory_order_relaxed); }
  // pthread_t{} before and after the run.
  pthread_t thread_with_turn() const { return thread_with_turn_.load(); }

 private:
  bool is_ready(const Task& task) const;
  void dispatch();
  void run_ahead(bool may_read_conditions);
  Status start(Task& task);
  void serve(Task* task);
  Task* finish(Task& task);
  static void let_run(Task& task);
  double processor_seconds();

  Plan plan_;
  std::function<void(Task&)> body_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Task> order_;  // the front has the turn
  size_t next_index_ = 0;
  std::thread last_ended_;
  Task* successor_ = nullptr;  // on that thread
  double ended_processor_seconds_ = 0;
  Status status_;
  bool is_young_ = true;
  bool deadlocked_ = false;
  std::atomic<bool> serial_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<pthread_t> thread_with_turn_;
};

}  // namespace belay::machine
