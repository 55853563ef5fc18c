// One core's dealings with everything that cores share: global memory, findings and printed text.
//
// Ahead of its turn a core reads inputs freely and logs the rest; reading anything that another core may have written
// makes it wait. The log is replayed when the turn comes, so atomics add, and overlapping stores land, in one order.
#pragma once

#include <csetjmp>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "check/global_access.h"
#include "exec/execute.h"
#include "machine/block.h"
#include "machine/chip.h"
#include "machine/early_reads.h"

namespace belay::machine {

// Unwinds a core once a finding has ended the run.
struct Stopped {};

class Turn final : public exec::GlobalPort, public check::Turnstile {
 public:
  Turn(const Seat& seat, std::function<void()> before_pause)
      : chip_(seat.chip), core_(seat.core), task_(seat.task), before_pause_(std::move(before_pause)) {}

  bool is_held() const { return task_.has_turn(); }
  uint64_t store_count() const { return store_count_; }

  // Cheap, for every instruction: notices that the turn has come, or that running ahead is over.
  void poll() {
    // A stop that comes from outside reaches the core with the turn here, unless it is unwinding already.
    if (task_.has_turn() ? has_backlog() || (chip_.scheduler.is_stopping() && std::uncaught_exceptions() == 0)
                         : chip_.scheduler.is_serial())
      take();
  }

  // Waits for the turn and replays the log. take() also throws Stopped if the run has ended.
  void take() override;
  void take_quietly();
  // Both jump here if the core has read too early. An exception could not leave a destructor or a signal handler.
  sigjmp_buf restart_point;

  bool reads_ahead(check::Range addresses) override;

  // Passes the turn on until `condition` holds, and takes it again. False if it never can.
  bool wait_until(const Scheduler::Condition& condition);
  // The same for a condition that no core can undo, so that the core may go on ahead of its turn.
  bool pause_until(const Scheduler::Condition& condition);

  // Counts one look at global memory. A core that keeps looking may be polling, and lets the others run.
  void count_look();

  // Ends the run for every core.
  [[noreturn]] void stop();

  void defer(std::function<void()> action) override;
  void report(Finding finding);
  void print(std::string text);

  // Bytes outside the allocation read as 0 and are not written; the checker has reported them.
  void read(uint64_t address, uint8_t* into, uint64_t bytes) override;
  const uint8_t* borrow(uint64_t address, uint64_t bytes) override;
  void write(uint64_t address, const uint8_t* from, uint64_t bytes, isa::Reduction atomic, DataType type) override;
  void write_rows(const isa::Operand& dst, const uint8_t* from, uint64_t from_pitch_bytes, isa::Reduction atomic,
                  DataType type) override;
  // Bytes of an allocation, which the core may access directly until it passes the turn on.
  uint8_t* reach(const Binding& binding, uint64_t offset_bytes, uint64_t bytes, bool stores);

 private:
  struct Store {
    const Binding* binding;
    uint64_t offset_bytes;
    uint64_t bytes;  // of each row
    isa::Reduction atomic;
    DataType type;
    uint32_t rows = 1;
    uint64_t pitch_bytes = 0;
    bool saturates = false;

    uint64_t reach_bytes() const { return (rows - 1) * pitch_bytes + bytes; }
  };

  struct Action {
    size_t log_bytes;  // the stores that come before it
    std::function<void()> run;
  };

  bool has_backlog() const { return log_ || !actions_.empty() || !early_reads_.empty(); }
  void apply_or_log(Store store, const uint8_t* from, uint64_t from_pitch_bytes);
  void apply(const Store& store, const uint8_t* from, uint64_t from_pitch_bytes);

  Chip& chip_;
  size_t core_;
  Scheduler::Task& task_;
  EarlyReads early_reads_{chip_};
  std::function<void()> before_pause_;
  std::optional<Block> log_;  // each Store, followed by its rows
  size_t log_bytes_ = 0;
  std::vector<Action> actions_;
  uint32_t looks_ = 0;
  uint64_t store_count_ = 0;
};

}  // namespace belay::machine
