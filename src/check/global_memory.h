// The history of global memory in one launch: who last wrote and read each byte, and what orders the cores.
//
// Only the core that has the turn may call it. Inputs are not followed, since nothing may write them.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "check/contents.h"
#include "check/global_access.h"
#include "check/shadow.h"

namespace belay::check {

constexpr bool is_written_by_design(isa::Role role) {
  return role == isa::Role::kOutput || role == isa::Role::kWorkspace || role == isa::Role::kAllocation;
}

class GlobalMemory {
 public:
  GlobalMemory(FindingSink sink, std::function<std::string(size_t core)> name_core, bool has_hooks,
               bool allows_gaps = false)
      : sink_(std::move(sink)), name_core_(std::move(name_core)), has_hooks_(has_hooks), allows_gaps_(allows_gaps) {}

  // The first `defined_bytes` hold values before the launch. `contents`, if there are any, say which of those are not
  // defined after all, and are kept up to date.
  void add_buffer(const isa::Region& region, uint64_t defined_bytes, Contents* contents);

  // Appends the undefined bits to `taints`, with origins from the core's own table.
  void read(size_t core, const GlobalAccess& access, const Standpoint& standpoint, const isa::Operand& src,
            Origins& origins, Taints& taints);

  // A store comes row by row, each just before it lands, so that its bytes can be compared with those it replaces.
  void begin_store(size_t core, const GlobalAccess& access, const Standpoint& standpoint,
                   std::vector<UndefinedBytes> undefined);
  void store_row(size_t core, uint64_t buffer_address, Range offsets, const uint8_t* values, const uint8_t* replaced);
  // Does that for all the rows at once, if they are defined and no earlier access needs judging. Says whether it has.
  bool store_quietly(size_t core, uint64_t buffer_address, Range first_row, Axis rows);
  void note_lost_tail(size_t core, const GlobalAccess& access, uint64_t buffer_address, const Origin& origin);

  // Whether these scalar accesses would give no finding and no undefined value, one by one or all at once.
  bool is_quiet(size_t core, const GlobalAccess& access, const Standpoint& standpoint, const isa::Operand& run);

  // The scalar cache's line at `address` has been written back and dropped; all lines, if there is no address.
  void flush(size_t core, std::optional<uint64_t> address, Tick tick);

  // A signal between cores carries what its senders release, and its receivers acquire that.
  void release(size_t core, const PipeClock& ended, Knowledge& signal);
  void acquire(size_t core, const Knowledge& signal);
  // The cores meet in these bytes, and may all clear them.
  void note_meeting_place(uint64_t buffer_address, Range offsets);
  bool has_values(uint64_t buffer_address, Range offsets);

  void finish_core(size_t core, uint64_t scalar_looks);
  // All cores have ended.
  void finish();
  // The store or atomic that last wrote the byte.
  std::optional<Note> last_store(uint64_t buffer_address, uint64_t offset_bytes);

 private:
  using RecordId = uint32_t;  // 0 for none

  static constexpr int64_t kMinBytesBetweenDrops = int64_t{8} << 20;

  // When a core made an access. A tick of 0 stands for the time before the launch.
  struct Moment {
    uint32_t core = 0;
    Tick tick = 0;
    isa::Pipe pipe = isa::Pipe::kScalar;
  };

  struct Record : GlobalAccess {
    uint32_t core = 0;
    uint32_t round = 0;
    OriginId origin = 0;                         // if the bytes are undefined
    bool is_mark = false;                        // it only says why they are, and is no access
    bool is_redundant = false;                   // it stored what another core had just stored
    std::shared_ptr<const Knowledge> knowledge;  // of a small store, which may be a signal, or a cached access
    PipeClock ended;                             // on its own core, for a cached access
    uint64_t sequence = 0;                       // counts the stores that have reached memory in the launch
    Tick written_back = 0;                       // of a cached store; 0 while its line is dirty
    Moment first_store;                          // of a small store: since when its bytes have had any value
  };

  static constexpr uint64_t kPageLines = 64;

  struct CachedPage {
    std::array<RecordId, kPageLines> loaders{};  // 0 for a line that is not in the cache
    uint64_t dirty = 0;
  };

  using Cache = std::unordered_map<uint64_t, CachedPage>;

  // The latest access that others may share, and the latest of any other core. So a core that has waited for nobody
  // always finds one that is not its own.
  struct Sharers {
    RecordId latest = 0;
    RecordId other = 0;
    bool operator==(const Sharers&) const = default;
  };

  // The atomic additions that have changed a float.
  struct Sum {
    Sharers adders;
    bool has_two_operands = false;  // the latest found another value there
    bool operator==(const Sum&) const = default;
  };

  struct Buffer {
    isa::Region region;
    uint64_t defined_bytes = 0;
    Contents* contents = nullptr;
    bool has_cached_stores = false;
    std::vector<Range> meeting_places;
    Range breached{UINT64_MAX, 0};  // covers the `contents` that a breach has spoilt in this launch
    Shadow<RecordId> writes;
    Shadow<Sharers> reads;
    Shadow<Sharers> atomics;
    Shadow<Sum> sums;
  };

  struct Race {
    Record later;
    Record earlier;
    const Buffer* buffer;
    Range offsets;
    Severity severity;
    bool may_be_stale = false;  // if it is a poll, it may end on what the bytes held before the launch
  };

  // What would make another race the same fault.
  struct ReportedRace {
    SourceLocation store_at;
    SourceLocation other_at;
    bool other_reads;
    uint32_t other_core;
    uint32_t other_round;
    std::string fault;
  };

  struct Flaws;

  struct Core {
    Core(std::string its_name, FindingSink sink) : name(std::move(its_name)), reporter(std::move(sink)) {}

    std::string name;
    Reporter reporter;
    std::shared_ptr<const Knowledge> knowledge;
    uint32_t round = 0;  // advances at each store and each signal
    // The access in hand, which gets its record when a byte first needs it.
    Record access;
    RecordId access_id = 0;
    Standpoint standpoint;
    std::vector<UndefinedBytes> undefined;
    std::vector<RecordId> recent_scalar;  // since anything but their lines last changed
    RecordId last_small_atomic = 0;
    bool has_flushed = false;
    Cache cache;
    std::vector<SourceLocation> polling_lines;
    std::vector<Race> possible_polls;  // they are polls if the scalar unit looks at what they read
  };

  // global_memory.cpp: the history, and what is defined.
  Core& core_at(size_t index);
  Buffer* buffer_at(uint64_t address);
  Core& begin(size_t core, const GlobalAccess& access, const Standpoint& standpoint);
  void stamp(Record& record, const Core& core, const Standpoint& standpoint) const;
  RecordId add(const Record& record);
  RecordId id_of_access(Core& core);
  void share(Core& core, Shadow<Sharers>& shadow, Range offsets);
  void mark_unwritten(Buffer& buffer, Range offsets, const Record& by, Origin origin);
  void mark_undefined(Core& core, Buffer& buffer, Range row);
  static void update_contents(Core& core, const Buffer& buffer, Range row);

  // global_results.cpp
  void check_results();
  Flaws flaws_of(const Buffer& buffer) const;
  void check_allocation(const Buffer& buffer);
  static void report_uncleared(Reporter& reporter, const Origin& origin, const Buffer& buffer);
  void report_undefined(const Flaws& flaws);
  void report_unwritten(const Flaws& flaws);

  // global_records.cpp: bounds the history's size.
  template <typename Visitor>
  void for_each_record_id(Visitor visit);
  void drop_unused_records();

  // global_races.cpp: order.
  // Whether the record's pipe on its core is known to have reached `tick`.
  static bool is_known(const Knowledge* knowledge, const Record& record, Tick tick);
  // The same, for the access in hand.
  static bool knows(const Core& core, const Record& record, Tick tick);
  bool is_ordered(const Core& core, const Record& earlier) const;
  // Why the bytes are undefined, if the race is no error by itself.
  std::optional<Origin> judge_read(Core& core, const Buffer& buffer, Range row, Range offsets, const Record& store);
  void judge_store(Core& core, const Buffer& buffer, Range offsets, RecordId earlier, bool changes_nothing);
  bool has_looked_before(const Core& core, const Buffer& buffer, uint64_t offset) const;
  void acquire_from(Core& core, const Record& store);
  void settle_polls(Core& core, uint64_t scalar_looks, bool is_final);
  Moment first_store_to(const Core& core, const Buffer& buffer, Range offsets) const;
  void accept_poll(Core& core, const Race& poll);
  void postpone(Race race);
  bool is_excused(const Race& race);
  std::string fault_of(const Race& race);
  void describe(const Race& race, Finding& finding);
  void report(const Race& race);

  // global_sums.cpp
  void check_sum_order(Core& core, Buffer& buffer, Range row, const uint8_t* addends, const uint8_t* sums);
  void report_open_sum(Core& core, const Buffer& buffer, Range offsets, const Record& earlier);

  // scalar_cache.cpp
  template <typename Visitor>
  void for_each_store(const Buffer& buffer, Range offsets, Visitor visit) const;
  static CachedPage& page_of(Core& core, uint64_t address);
  const Record* loader_of(const Core& core, uint64_t address) const;
  // Whether the line that `loader` brought into the cache surely holds the store.
  static bool is_seen_by(const Record& store, const Record& loader);
  void load_lines(Core& core, const Buffer& buffer, Range offsets);
  void check_cached_read(Core& core, const Buffer& buffer, Range offsets, const Record& store, bool is_in_order);
  void check_cached_store(Core& core, const Buffer& buffer, Range offsets, bool changes_nothing);
  void check_dirty_lines(Core& core, const Buffer& buffer, Range offsets);

  FindingSink sink_;
  std::function<std::string(size_t)> name_core_;
  bool has_hooks_;
  bool allows_gaps_;
  uint64_t sequence_ = 0;
  std::deque<Buffer> buffers_;
  std::vector<std::unique_ptr<Core>> cores_;
  std::deque<Record> records_{1};  // oldest first
  // How many more bytes of records and knowledge may be made before the unused ones are dropped.
  int64_t bytes_until_drop_ = kMinBytesBetweenDrops;
  Origins origins_;
  std::vector<ReportedRace> reported_races_;
  std::vector<Race> postponed_;  // until it is known whether they are polls
  // Two cores, their lines, the severity and the first byte's address: what would make another such race a repeat.
  std::set<std::tuple<uint32_t, uint32_t, const char*, int, const char*, int, Severity, uint64_t>> postponed_keys_;
};

}  // namespace belay::check
