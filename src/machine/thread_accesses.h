// The loads and stores of a block of SIMT threads.
//
// The kernel's own code makes them. They are held against each other as they come, and the core's readers see them at
// the end, as a few copies on pipe V. Only a read that may take undefined bytes is shown at once.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <unordered_map>

#include "check/thread_races.h"
#include "isa/instruction.h"
#include "machine/launch.h"
#include "machine/warp_traffic.h"

namespace belay::machine {

class Core;

class ThreadAccesses {
 public:
  // `on_spin` is called for a thread that keeps reading the same bytes.
  ThreadAccesses(Core& core, std::function<void()> on_spin) : core_(core), on_spin_(std::move(on_spin)) {}

  void begin(uint32_t thread_count);
  void select(uint32_t thread);
  // Shows the readers all that they have not seen.
  void flush();
  // For threads that all wait for some other core.
  void let_other_cores_run();
  void fence(bool reaches_other_cores);

  // Called before the access. False if it is to none of the chip's buffers, and so left to RawAccesses.
  bool touch(uint64_t return_address, uint64_t address, uint64_t bytes, bool stores);
  // Tried first for a store. False leaves it to `touch`.
  bool stores_quickly(uint64_t return_address, uint64_t address, uint64_t bytes);
  // The same as `touch`, for an atomic. Null if it cannot be made.
  uint8_t* reach_atomically(const char* api, SourceLocation where, uint64_t address, uint64_t bytes, bool is_swap);
  // After one that has changed nothing.
  void count_idle_look();

  check::ThreadRaces races;
  std::optional<WarpTraffic> traffic;  // only in a launch that is timed
  uint64_t store_count = 0;

 private:
  struct Line {
    const char* api;
    SourceLocation where;
  };

  // One place in the code, with the buffer that it last went to. Addresses are pointers.
  struct Site {
    uint64_t key = 0;
    check::Range buffer;
    const Binding* binding = nullptr;  // null for UB
    uint32_t line = 0;
    bool is_unchanged = false;  // it reads a buffer that has values, and that nothing in the launch has stored to
    uint64_t last_address = 0;
  };

  // A load from a buffer that nothing changes, which no longer comes here.
  struct Unwatched {
    uint64_t return_address;
    uint64_t bytes;
    check::Range buffer;
  };

  // Two of those, of which the first may give the second its index.
  struct Gather {
    const uint64_t* index_address;  // where the hooks note the latest
    const uint64_t* data_address;
    uint64_t index_bytes;
    uint64_t data_bytes;
    check::Range indices;  // where one may start
  };

  struct Page {
    check::Range bytes;  // as far as it lies in its memory
    const Binding* binding;
    check::ThreadCells cells;
    std::optional<bool> has_values;  // from before the threads began; asked at the first read
    std::vector<uint8_t> old;        // of global memory, from the first store on
  };

  // It is none if the store turns out to change nothing.
  struct Race {
    check::ThreadRaces::Rival rival;
    uint32_t thread;
    uint32_t line;
    const char* verb;
    const Binding* binding;
    check::Range bytes;
    std::vector<uint8_t> replaced;
  };

  Site& site_of(uint64_t key) { return sites_[(key / 8 + key % 2) % sites_.size()]; }
  void count_store() {
    ++store_count;
    idle_looks_ = 0;
  }
  bool find_buffer(Site& site, check::Range bytes, bool stores);
  bool is_unchanged(const Binding& binding);
  uint32_t number_of(const char* api, SourceLocation where);
  Page*& recent_page(uint64_t address);
  Page& page_at(const Site& site, uint64_t address);
  Page& find_page(const Site& site, uint64_t address);
  void read(const Site& site, check::Range bytes);
  void store(const Site& site, check::Range bytes, unsigned flags);
  void prefetch_gathers() const;
  void guess_gathers();
  void prepare_for_stores(Page& page);
  bool is_new(const check::ThreadRaces::Rival& rival, uint32_t line) const;
  void settle_race();
  void report(const Race& race);
  void forget_buffers();
  void watch_all_loads();

  isa::Operand operand_of(const Binding* binding, check::Range bytes) const;
  bool has_values(const Binding* binding, check::Range bytes);
  void show(const isa::Operand& memory, uint32_t line, const void* stored, unsigned flags = 0);
  void show_runs(const Page& page, unsigned wanted);

  Core& core_;
  std::function<void()> on_spin_;
  std::array<Site, 256> sites_;
  std::vector<Line> lines_;
  std::deque<Page> pages_;  // in the order of their first use, which is the same in every run
  std::unordered_map<uint64_t, Page*> page_numbers_;
  static constexpr int kRecentPageBits = 10;
  std::array<Page*, size_t{1} << kRecentPageBits> recent_pages_{};
  std::vector<Unwatched> waved_through_;
  std::vector<Gather> gathers_;
  std::optional<Race> open_race_;
  std::set<std::pair<uint32_t, uint32_t>> racing_lines_;
  uint32_t idle_looks_ = 0;
  bool may_store_quickly_ = false;
  bool has_fenced_ = false;
  bool has_heard_ = false;
};

}  // namespace belay::machine
