// Runs cores, one OS thread each, so that the outcome is that of one fixed order whatever the number of host threads.
//
// The cores take turns, round and round. Only the core that has the turn may touch what cores share. The next few
// may run ahead of their turn; they hold back their effects until it comes.
#pragma once

#include <pthread.h>

#include <atomic>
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

  // Tasks beyond `resident_limit` start as earlier ones end, as blocks do on physical cores.
  Scheduler(size_t task_count, size_t resident_limit, size_t jobs, std::function<void(Task&)> body);

  // Is given the processor time of all the tasks so far, and the thread that has the turn. No turn ends meanwhile.
  using Watcher = std::function<void(double processor_seconds, pthread_t with_turn)>;

  // Returns when every task has ended, and until then calls `watcher`, if there is one, several times a second.
  // If a task gets no thread, the run is stopped and fails.
  Status run(const Watcher& watcher);

  void wait_for_turn(Task& task);

  // Passes the turn on, and returns when the task may run again, which need not be its turn.
  // False, with the turn, if every task waits for a condition that is not met.
  bool end_turn(Task& task, Condition condition = {});

  // From now on only the task with the turn runs. Returns when the others have come to rest.
  void serialize();

  // Ends every wait and starts no more tasks.
  void stop();

  bool is_serial() const { return serial_.load(std::memory_order_relaxed); }
  bool is_stopping() const { return stopping_.load(std::memory_order_relaxed); }
  pthread_t thread_with_turn() const { return thread_with_turn_.load(); }

 private:
  bool is_ready(const Task& task) const;
  void dispatch();
  Status start(Task& task);
  static void let_run(Task& task);
  double processor_seconds();
  void finish(Task& task);

  size_t task_count_;
  size_t resident_limit_;
  size_t jobs_;
  std::function<void(Task&)> body_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Task> order_;  // the front has the turn
  size_t next_index_ = 0;
  std::thread last_ended_;
  double ended_processor_seconds_ = 0;
  Status status_;
  bool deadlocked_ = false;
  std::atomic<bool> serial_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<pthread_t> thread_with_turn_ = pthread_self();
};

}  // namespace belay::machine
