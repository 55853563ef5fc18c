// Tries a sweep's cases in worker processes, each case once.
#pragma once

#include <chrono>

#include "cases/run_case.h"
#include "process/worker_pool.h"
#include "search/sweep/coverage_book.h"
#include "search/sweep/space.h"
#include "search/sweep/tally.h"

namespace belay::search {

using Clock = std::chrono::steady_clock;

// One case in this process.
Trial try_case(Workbench& workbench, const Request& request, Goal goal);

class Laboratory {
 public:
  // `on_trial` is told of each new result. If it returns false, no more cases are begun.
  Laboratory(Workbench& workbench, const SweepRequest& request, const Space& space, std::function<bool()> on_trial);

  // In seconds from this object's start, without the time of compiling. No case is begun after that, and those that
  // have begun are finished.
  void set_deadline(double seconds) { deadline_seconds_ = seconds; }
  double seconds_used() const;
  bool has_time() const { return !is_cancelled_ && seconds_used() < deadline_seconds_; }
  bool is_cancelled() const { return is_cancelled_; }
  // Whether a case was left out for lack of time since the last call.
  bool take_cut_short() { return std::exchange(was_cut_short_, false); }

  // The tiling function alone.
  void probe(const std::vector<Site>& sites);
  // In full, or without the launch for a shape past the memory budget.
  void run(const std::vector<Site>& sites, const Manner& manner = {});

  // Null if the time ran out first.
  const Trial* probe(const Site& site);
  const Trial* run(const Site& site, const Manner& manner = {});

  void correct_run(const Site& site, const Trial& trial) { runs_[{}][site] = trial; }
  void forget_run(const Site& site) { runs_[{}].erase(site); }

  // A shape that is no larger, under the same key, has outlasted the timeout just as its size foretold.
  bool is_known_too_slow(const Site& site) const;

  const Trials& probes() const { return probes_; }
  const Trials& runs(const Manner& manner = {}) const { return runs_[manner]; }
  uint64_t extreme_run_count() const;
  Coverage coverage() const { return book_.coverage(); }
  bool fits_memory(const Trial& probe) const {
    return request_.memory_bytes != 0 && probe.bytes <= request_.memory_bytes;
  }

 private:
  struct Job {
    Site site;
    Goal goal = Goal::kTile;
    Manner manner;
    double slowest_seconds = 0;  // that its size could explain
    Clock::time_point start;
  };

  std::string serve(std::string_view question);
  void work_through(std::vector<Job> jobs, Trials& results);
  Status begin(Job& job, size_t ticket);  // with a timeout that suits its size
  Trial conclude(const Job& job, const std::optional<std::string>& reply);
  void discount_compiling(const Job& job, double seconds);
  std::optional<std::pair<size_t, uint64_t>> kernel_of(const Job& job) const;

  Workbench& workbench_;
  const SweepRequest& request_;
  const Space& space_;
  std::function<bool()> on_trial_;
  process::WorkerPool pool_;
  Clock::time_point start_ = Clock::now();
  double deadline_seconds_ = 0;
  double compile_seconds_ = 0;  // during which at least one worker was compiling
  double compiled_until_seconds_ = 0;
  bool is_cancelled_ = false;
  bool was_cut_short_ = false;
  bool has_probe_hung_ = false;
  bool has_run_hung_ = false;

  Trials probes_;
  mutable std::map<Manner, Trials> runs_;
  CoverageBook book_;
  std::set<std::pair<size_t, uint64_t>> compiled_;                  // variants and keys
  std::map<std::pair<size_t, uint64_t>, double> seconds_;           // of kernels that ended, by variant and bytes
  std::map<std::pair<size_t, uint64_t>, uint64_t> too_slow_bytes_;  // the least, by variant and key
};

}  // namespace belay::search
