// Changes to a kernel for which the model shows a gain.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "timing/profile.h"

namespace belay::timing {
namespace {

// A smaller gain is lost in the model's error.
constexpr double kLeastGain = 0.05;

class Adviser {
 public:
  Adviser(const Trace& trace, const cost::Rates& rates, const Schedule& schedule)
      : trace_(trace), rates_(rates), schedule_(schedule) {}

  std::vector<Advice> run() && {
    consider(Change::kDoubleBuffers, "double-buffering", [](const Operation& wait) {
      return fmt::format("pipe {} waits here for its only buffer; with two, of half the size if need be, it would not",
                         kPipeNames[isa::index_of(wait.pipe)]);
    });
    consider(Change::kDropBarriers, "barriers", [](const Operation& /*barrier*/) {
      return "this barrier stops every pipe; with flags or queues, and two buffers, they could overlap";
    });
    consider(Change::kEnlargeTransfers, "small-transfers", [](const Operation& copy) {
      const std::string rows = copy.rows.count > 1 ? fmt::format(", in rows of {}", copy.rows.bytes) : "";
      return fmt::format(
          "{} moves {} bytes at a time{}; copies of 16 KiB, in rows of 512 bytes or more, run at full rate", copy.api,
          copy.rows.total_bytes(), rows);
    });
    consider(Change::kAlignTransfers, "unaligned-transfers", [](const Operation& copy) {
      return fmt::format("the rows of {} are aligned to only {} bytes in global memory; they are quickest on {}",
                         copy.api, copy.rows.alignment_bytes,
                         copy.action == Action::kWriteOut ? arch::kBlockBytes : kLineBytes);
    });
    consider(Change::kSeparateBanks, "bank-conflicts", [](const Operation& operation) {
      if (operation.action == Action::kVector)
        return fmt::format(
            "the operands of {} meet in UB's banks; start its sources an odd multiple of 256 bytes apart, "
            "and its result in another 64 KiB",
            operation.api);
      return std::string(
          "loads into L1 and reads of it meet in one bank; put the two buffers of each operand in different "
          "halves of L1, as enableL1BankConflictOptimise does");
    });
    consider_idle_cores();
    std::ranges::stable_sort(advice_, {}, &Advice::total_us);
    return std::move(advice_);
  }

 private:
  // The most that the change could save at this operation, over all cores.
  double stake(Change change, size_t index) const {
    const Operation& operation = trace_.operations[index];
    if (change == Change::kSeparateBanks) return schedule_.conflicts[index];
    if (change == Change::kDoubleBuffers || change == Change::kDropBarriers)
      return is_eased(operation, trace_.layout, change) ? schedule_.spent[index] : 0;
    if (!is_transfer(operation.action)) return 0;
    return static_cast<double>(operation.executions) *
           (price_of(operation, rates_, trace_.layout, Change::kNone).total() -
            price_of(operation, rates_, trace_.layout, change).total());
  }

  bool is_gain(double total_cycles) const { return total_cycles <= (1 - kLeastGain) * schedule_.total(); }

  void add(const char* kind, std::string message, SourceLocation where, double total_cycles) {
    advice_.push_back({kind, std::move(message), where.file, where.line, total_cycles / trace_.layout.soc->cube_mhz});
  }

  template <typename Describe>
  void consider(Change change, const char* kind, Describe describe) {
    // No other change relieves HBM.
    if (change != Change::kEnlargeTransfers && !is_gain(schedule_.launch + schedule_.hbm_busy)) return;
    double sum = 0;
    double most = 0;
    size_t culprit = 0;
    for (size_t index = 0; index < trace_.operations.size(); ++index) {
      const double cycles = stake(change, index);
      sum += cycles;
      if (cycles > most) std::tie(most, culprit) = std::pair(cycles, index);
    }
    // A replay costs time, so what is too little even if the busy cores alone have it is not tried.
    if (!is_gain(schedule_.total() - sum / busy_core_count())) return;
    // Nothing hides the first of the larger copies.
    const double first_copy =
        change == Change::kEnlargeTransfers ? kEfficientTransferBytes / rates_.ub_bytes_per_cycle : 0;
    const double total = simulate(trace_, rates_, change).total() + first_copy;
    const Operation& operation = trace_.operations[culprit];
    if (is_gain(total)) add(kind, describe(operation), operation.where, total);
  }

  // Of the slowest core's kind, and in units of its time.
  double busy_core_count() const {
    const double start = start_cycles(trace_.layout, rates_);
    double sum = 0;
    for (size_t place = 0; place < schedule_.places.size(); ++place) {
      if (trace_.layout.is_cube(place) == trace_.layout.is_cube(schedule_.slowest))
        sum += schedule_.places[place].end - start;
    }
    return std::max(1.0, sum / std::max(1.0, schedule_.places[schedule_.slowest].end - start));
  }

  // Spreads the work evenly. What a core does once, and one load and store, do not shrink. Cores that start together
  // queue for HBM together, so its time and theirs overlap only in part.
  void consider_idle_cores() {
    const Layout& layout = trace_.layout;
    const bool is_cube = layout.is_cube(schedule_.slowest);
    const uint32_t per_block = is_cube ? layout.cube_cores_per_block : layout.vector_cores_per_block;
    const bool has_matmul = std::ranges::count(trace_.operations, Action::kMatmulSetup, &Operation::action) != 0;
    const double fixed = start_cycles(layout, rates_) + rates_.ub_latency_cycles + rates_.store_latency_cycles +
                         (has_matmul ? rates_.matmul_setup_cycles : 0);
    const double busy_cores = busy_core_count();
    const double work = std::max(0.0, schedule_.places[schedule_.slowest].end - fixed) * busy_cores;
    // Of a tile's time, only the busiest pipe's part hides behind the next tile.
    const PerPipe& busy = schedule_.places[schedule_.slowest].busy;
    const double hidden = std::max(0.0, std::accumulate(busy.begin() + 1, busy.end(), 0.0) * busy_cores - work);
    double tiles = 1;
    for (const Operation& operation : trace_.operations) {
      if (is_transfer(operation.action) && !is_load(operation.action))
        tiles += static_cast<double>(operation.executions);
    }
    const auto total_with = [&](uint32_t blocks) {
      Layout spread = layout;
      spread.blocks = blocks;
      const double cores = blocks * per_block;
      return launch_cycles(spread, rates_) + fixed + std::hypot(work / cores, schedule_.hbm_busy) +
             hidden / std::max(cores, tiles);
    };
    const uint32_t used = std::min(layout.blocks, layout.resident_blocks);
    uint32_t best = used;
    for (uint32_t blocks = used; blocks <= layout.resident_blocks; ++blocks) {
      if (total_with(blocks) < total_with(best)) best = blocks;
    }
    if (!is_gain(total_with(best))) return;
    add("idle-cores",
        fmt::format("the work keeps {:.1f} of {} {} cores busy; split it evenly into {} block{}", busy_cores,
                    layout.resident_blocks * per_block, is_cube ? "cube" : "vector", best, best == 1 ? "" : "s"),
        {}, total_with(best));
  }

  const Trace& trace_;
  const cost::Rates& rates_;
  const Schedule& schedule_;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> advice_for(const Trace& trace, const cost::Rates& rates, const Schedule& schedule) {
  return Adviser(trace, rates, schedule).run();
}

}  // namespace belay::timing
