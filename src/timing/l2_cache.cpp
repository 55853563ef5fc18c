#include "timing/l2_cache.h"

#include <unordered_map>

#include "base/arithmetic.h"
#include "timing/operation.h"
#include "timing/transfer_cursor.h"

namespace belay::timing {
namespace {

// A line's age is kept only to the epoch in which it was last used; whole epochs leave together.
class L2Cache {
 public:
  explicit L2Cache(uint64_t bytes) : capacity_lines_(std::max(bytes / kLineBytes, kEpochsHeld)) {}

  struct Traffic {
    uint64_t fetched_lines = 0;
    uint64_t written_back_lines = 0;
  };

  Traffic touch(uint64_t address, const Rows& rows, bool stores) {
    uint64_t new_lines = 0;
    uint64_t fetched_lines = 0;
    // Some core has written what is read from the workspace, though maybe not yet in this order.
    const bool is_made_here = rows.role == isa::Role::kWorkspace;
    for (uint64_t row = 0; row < rows.count; ++row, address += rows.pitch_bytes) {
      for (uint64_t line = address / kLineBytes; line * kLineBytes < address + rows.bytes; ++line) {
        Line& state = line_at(line);
        const bool is_held = state.epoch >= oldest_;
        if (!is_held) ++new_lines;
        if (!is_held && !stores && !(is_made_here && state.epoch == 0)) ++fetched_lines;
        if (state.epoch != epochs_.size() - 1 || (stores && !state.is_dirty)) refresh(state, is_held, stores);
      }
    }
    age(new_lines);
    const uint64_t written_back_lines = std::min(new_lines, leaving_dirty_lines_);
    leaving_dirty_lines_ -= written_back_lines;
    return {fetched_lines, written_back_lines};
  }

 private:
  static constexpr uint64_t kEpochsHeld = 256;
  static constexpr uint64_t kPageLines = 1024;

  struct Line {
    uint32_t epoch : 31 = 0;  // 0 if it was never used
    uint32_t is_dirty : 1 = 0;
  };

  struct Epoch {
    uint64_t lines = 0;
    uint64_t dirty_lines = 0;
  };

  Line& line_at(uint64_t line) {
    if (line / kPageLines != last_page_number_) {
      last_page_number_ = line / kPageLines;
      last_page_ = pages_[last_page_number_].data();
    }
    return last_page_[line % kPageLines];
  }

  void refresh(Line& line, bool is_held, bool stores) {
    const bool was_dirty = is_held && line.is_dirty;
    if (is_held) --epochs_[line.epoch].lines;
    if (was_dirty) --epochs_[line.epoch].dirty_lines;
    line = {static_cast<uint32_t>(epochs_.size() - 1), was_dirty || stores};
    ++epochs_.back().lines;
    epochs_.back().dirty_lines += line.is_dirty;
  }

  void age(uint64_t new_lines) {
    held_lines_ += new_lines;
    if (epochs_.back().lines >= capacity_lines_ / kEpochsHeld) epochs_.emplace_back();
    for (; held_lines_ > capacity_lines_; ++oldest_) {
      held_lines_ -= epochs_[oldest_].lines;
      leaving_dirty_lines_ += epochs_[oldest_].dirty_lines;
    }
  }

  uint64_t capacity_lines_;
  uint64_t held_lines_ = 0;
  uint64_t leaving_dirty_lines_ = 0;
  std::vector<Epoch> epochs_{2};
  uint32_t oldest_ = 1;
  std::unordered_map<uint64_t, std::array<Line, kPageLines>> pages_;
  uint64_t last_page_number_ = UINT64_MAX;
  Line* last_page_ = nullptr;
};

using Cursor = TransferCursor<Trace>;

// `cores` have the same transfer before them.
void serve(L2Cache& cache, std::span<Cursor* const> cores) {
  const Operation& operation = cores[0]->operation();
  const Rows& rows = operation.rows;
  const bool stores = !is_load(operation.action);
  const float share = 1 / static_cast<float>(cores.size());
  Access access{.address = cores[0]->access().address, .crowding = rows.is_staggered ? 0 : 1 - share};
  if (rows.bypasses_l2) {
    (stores ? access.written_back_bytes : access.fetched_bytes) = static_cast<float>(rows.total_bytes());
    // Nothing keeps the rest of a line for the next tile.
    if (!stores) access.missed_bytes = static_cast<float>(rows.count * round_up(rows.bytes, kLineBytes));
  } else {
    const L2Cache::Traffic traffic = cache.touch(access.address, rows, stores);
    access.fetched_bytes = share * static_cast<float>(traffic.fetched_lines * kLineBytes);
    // In step, all wait for the one that asks first.
    access.missed_bytes = access.fetched_bytes / (rows.is_staggered ? 1 : share);
    access.written_back_bytes = share * static_cast<float>(traffic.written_back_lines * kLineBytes);
  }
  for (Cursor* core : cores) core->access() = access;
}

// Puts the cores that have the same load before them next to one another.
class Crowds {
 public:
  // Calls serve(cores) on each crowd, in the order of their first cores; that of the addresses differs between runs.
  template <typename Serve>
  void for_each(std::span<Cursor* const> cores, Serve serve) {
    crowds_.resize(std::max(crowds_.size(), cores.size()));
    table_.fill(0);
    size_t count = 0;
    for (Cursor* core : cores) {
      size_t entry = mixed_into(0, core->access().address) % table_.size();
      while (table_[entry] != 0 && !load_together(*crowds_[table_[entry] - 1][0], *core))
        entry = (entry + 1) % table_.size();
      if (table_[entry] == 0) table_[entry] = ++count;
      crowds_[table_[entry] - 1].push_back(core);
    }
    for (std::vector<Cursor*>& crowd : std::span(crowds_).first(count)) {
      serve(crowd);
      crowd.clear();
    }
  }

 private:
  static bool load_together(const Cursor& first, const Cursor& second) {
    return first.access().address == second.access().address && is_load(first.operation().action) &&
           is_load(second.operation().action) && first.operation().amount == second.operation().amount;
  }

  std::array<uint8_t, 256> table_{};  // a crowd's index plus one; no chip has half as many cores
  std::vector<std::vector<Cursor*>> crowds_;
};

}  // namespace

void follow_through_l2(Trace& trace) {
  L2Cache cache(trace.layout.soc->l2_bytes);
  std::vector<Cursor> cursors;
  cursors.reserve(trace.places.size());
  std::vector<Cursor*> cores;
  cores.reserve(trace.places.size());
  for (size_t place = 0; place < trace.places.size(); ++place) cores.push_back(&cursors.emplace_back(trace, place));
  Crowds crowds;
  while (!cores.empty()) {
    std::erase_if(cores, [](Cursor* cursor) { return !cursor->advance(); });
    crowds.for_each(cores, [&](std::span<Cursor* const> crowd) { serve(cache, crowd); });
  }
}

}  // namespace belay::timing
