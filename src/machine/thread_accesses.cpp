#include "machine/thread_accesses.h"

#include <cstring>

#include "base/arithmetic.h"
#include "machine/code_lines.h"
#include "machine/core.h"

namespace belay::machine {
namespace {

using check::ThreadCell;

constexpr uint64_t kThreadPageBytes = check::ThreadCells::kPageBytes;
constexpr uint32_t kIdleLooksPerSpin = 256;
constexpr const char* kThreadApi = "thread";

uint8_t* memory_at(uint64_t address) { return reinterpret_cast<uint8_t*>(address); }

uint64_t key_of(uint64_t return_address, bool stores) { return 2 * return_address + (stores ? 1 : 0); }

check::Range offsets_in_page(check::Range bytes) {
  const uint64_t first = bytes.begin % kThreadPageBytes;
  return {first, first + bytes.size()};
}

void for_each_page_part(check::Range bytes, auto visit) {
  for (uint64_t end = 0; bytes.begin < bytes.end; bytes.begin = end) {
    end = std::min(bytes.end, (bytes.begin | (kThreadPageBytes - 1)) + 1);
    visit(check::Range{bytes.begin, end});
  }
}

}  // namespace

void ThreadAccesses::begin(uint32_t thread_count) {
  races.begin(thread_count);
  if (core_.chip.launch.recording != nullptr) traffic.emplace();
  may_store_quickly_ = core_.chip.launch.fast_path && !traffic;
}

void ThreadAccesses::select(uint32_t thread) {
  if (open_race_) settle_race();
  races.select(thread);
  if (traffic) traffic->select(thread);
  idle_looks_ = 0;
}

void ThreadAccesses::fence(bool reaches_other_cores) {
  races.note_fence();
  has_fenced_ |= reaches_other_cores;
}

void ThreadAccesses::count_idle_look() {
  if (++idle_looks_ >= kIdleLooksPerSpin) on_spin_();
}

bool ThreadAccesses::touch(uint64_t return_address, uint64_t address, uint64_t bytes, bool stores) {
  const check::Range range{address, address + bytes};
  // To copy a struct, the compiler tells of the store and then of the load, and only then makes both.
  if (open_race_ && (stores || std::memcmp(open_race_->replaced.data(), memory_at(open_race_->bytes.begin),
                                           open_race_->replaced.size()) != 0))
    settle_race();
  const uint64_t key = key_of(return_address, stores);
  Site& site = site_of(key);
  if (!stores && site.key == key && std::exchange(site.last_address, address) == address) count_idle_look();
  if (site.key != key || address - site.buffer.begin >= site.buffer.size() || range.end > site.buffer.end)
      [[unlikely]] {
    const bool is_on_chip = core_.space_near(address) == isa::Space::kUnified;
    if (!is_on_chip && core_.chip.buffer_near(address) == nullptr) return false;
    const CallersLine line = line_of_caller(return_address);
    site = {.line = number_of(kThreadApi, line.where)};
    if (!find_buffer(site, range, stores)) {
      if (is_on_chip) show(operand_of(nullptr, range), site.line, stores ? memory_at(address) : nullptr);
      return is_on_chip;
    }
    site.key = line.is_fixed ? key : 0;
    if (site.is_unchanged && !check::is_written_by_design(site.binding->role) && !traffic &&
        std::has_single_bit(bytes) && bytes <= sizeof(uint64_t)) {
      core_.scalar.wave_through(return_address, return_address, site.buffer.begin, site.buffer.size() - bytes + 1);
      std::erase_if(waved_through_, [&](const Unwatched& load) { return load.return_address == return_address; });
      waved_through_.push_back({return_address, bytes, site.buffer});
      guess_gathers();
    }
  }
  if (traffic) traffic->count(key, address, site.binding != nullptr);
  if (stores) {
    count_store();
    store(site, range, 0);
  } else if (!site.is_unchanged) {
    read(site, range);
  }
  return true;
}

[[gnu::flatten]] bool ThreadAccesses::stores_quickly(uint64_t return_address, uint64_t address, uint64_t bytes) {
  const uint64_t key = key_of(return_address, true);
  const Site& site = site_of(key);
  Page* page = recent_page(address);
  if (site.key != key || address < site.buffer.begin || address + bytes > site.buffer.end || open_race_ ||
      !may_store_quickly_ || page == nullptr || (page->bytes.begin ^ address) >= kThreadPageBytes ||
      !races.stores_first(page->cells, address % kThreadPageBytes, bytes, site.line))
    return false;
  count_store();
  prefetch_gathers();
  return true;
}

// The hooks keep the host from overlapping the cache misses of x[index[i]]. So one load is taken to give the next its
// index, and what a later thread would then read is fetched now. A wrong guess changes nothing.
inline void ThreadAccesses::prefetch_gathers() const {
  constexpr uint64_t kThreadsAhead = 2;
  for (const Gather& gather : gathers_) {
    const uint64_t now = *gather.index_address;
    const uint64_t later = now + kThreadsAhead * gather.index_bytes;
    if (now < gather.indices.begin || now >= gather.indices.end || later >= gather.indices.end) continue;
    const auto low_half = [](uint64_t address) { return int64_t{*reinterpret_cast<const int32_t*>(address)}; };
    __builtin_prefetch(memory_at(*gather.data_address + (low_half(later) - low_half(now)) * gather.data_bytes));
  }
}

void ThreadAccesses::guess_gathers() {
  constexpr uint64_t kCachedBytes = 1 << 20;
  const auto last_address = [](const Unwatched& load) {
    return &(*freeway.windows)[window_index(load.return_address)].buffer;
  };
  gathers_.clear();
  for (size_t i = 1; i < waved_through_.size(); ++i) {
    const Unwatched& index = waved_through_[i - 1];
    const Unwatched& data = waved_through_[i];
    if (data.buffer.size() <= kCachedBytes || index.bytes < sizeof(int32_t)) continue;
    const check::Range starts{index.buffer.begin, index.buffer.end - index.bytes + 1};
    gathers_.push_back({last_address(index), last_address(data), index.bytes, data.bytes, starts});
  }
}

uint8_t* ThreadAccesses::reach_atomically(const char* api, SourceLocation where, uint64_t address, uint64_t bytes,
                                          bool is_swap) {
  if (open_race_) settle_race();
  const check::Range range{address, address + bytes};
  Site site{.line = number_of(api, where)};
  if (!find_buffer(site, range, true)) {
    const std::array<uint8_t, sizeof(uint64_t)> zeros{};
    isa::Operand stray = operand_of(nullptr, range);
    if (core_.space_near(address) != isa::Space::kUnified) {
      stray.space = isa::Space::kGlobal;
      stray.address = address;
      stray.buffer = core_.chip.region_near(address);
    }
    show(stray, site.line, zeros.data());
    return nullptr;
  }
  if (traffic) traffic->count(site.line, address, site.binding != nullptr);
  if (site.binding == nullptr) {
    // What global memory held before is the history's to judge.
    for_each_page_part(range, [&](check::Range part) {
      check::ThreadCells& cells = page_at(site, part.begin).cells;
      if (check::ThreadRaces::needs_old(cells, cells.fit(offsets_in_page(part))))
        show(operand_of(nullptr, part), site.line, nullptr);
    });
  } else if (!std::exchange(has_heard_, true)) {
    core_.turn.take();
    if (const isa::Signal& fences = core_.signals().fences; fences.knowledge != nullptr)
      core_.announce(isa::event::HeardOfFences{{fences, api, where}});
  }
  store(site, range, ThreadCell::kIsAtomic | (is_swap ? ThreadCell::kIsSignal : 0));
  return memory_at(address);
}

bool ThreadAccesses::find_buffer(Site& site, check::Range bytes, bool stores) {
  if (core_.space_near(bytes.begin) == isa::Space::kUnified) {
    const auto base = reinterpret_cast<uint64_t>(core_.expose(isa::Space::kUnified));
    const check::Range buffer = core_.raw.buffer_of(isa::Space::kUnified, {bytes.begin - base, bytes.end - base})
                                    .within({0, core_.soc().core().physical_ub_bytes()});
    site.buffer = {base + buffer.begin, base + buffer.end};
  } else {
    site.binding = core_.chip.buffer_near(bytes.begin);
    if (site.binding != nullptr) site.buffer = check::extent_of(region_of(*site.binding));
  }
  if (bytes.within(site.buffer) != bytes) return false;
  site.is_unchanged = !stores && site.binding != nullptr && is_unchanged(*site.binding);
  return true;
}

// Reads of such a buffer are not followed. Once a thread stores there, the later ones show any race that there is.
bool ThreadAccesses::is_unchanged(const Binding& binding) {
  const check::Range all = check::extent_of(region_of(binding));
  if (!core_.chip.may_be_input(binding)) return false;
  if (check::is_written_by_design(binding.role) &&
      (binding.role != isa::Role::kAllocation || !has_values(&binding, all)))
    return false;
  core_.turn.reach(binding, 0, all.size(), false);
  return core_.chip.may_be_input(binding);
}

uint32_t ThreadAccesses::number_of(const char* api, SourceLocation where) {
  const auto known = std::ranges::find_if(lines_, [&](const Line& line) {
    return line.where.line == where.line && line.where.file == where.file && line.api == api;
  });
  if (known != lines_.end()) return known - lines_.begin();
  if (lines_.size() < check::ThreadRaces::kMaxLines) lines_.push_back({api, where});
  return lines_.size() - 1;
}

// Threads go through memory in strides of a power of two, so the number is mixed.
inline ThreadAccesses::Page*& ThreadAccesses::recent_page(uint64_t address) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return recent_pages_[address / kThreadPageBytes * kGoldenRatio >> (64 - kRecentPageBits)];
}

inline ThreadAccesses::Page& ThreadAccesses::page_at(const Site& site, uint64_t address) {
  Page*& recent = recent_page(address);
  if (recent == nullptr || (recent->bytes.begin ^ address) >= kThreadPageBytes) [[unlikely]]
    recent = &find_page(site, address);
  return *recent;
}

[[gnu::noinline]] ThreadAccesses::Page& ThreadAccesses::find_page(const Site& site, uint64_t address) {
  Page*& page = page_numbers_[address / kThreadPageBytes];
  if (page != nullptr) return *page;
  const uint64_t begin = round_down(address, kThreadPageBytes);
  const check::Range whole{begin, begin + kThreadPageBytes};
  return *(page =
               &pages_.emplace_back(Page{site.binding == nullptr ? whole : whole.within(site.buffer), site.binding}));
}

void ThreadAccesses::read(const Site& site, check::Range bytes) {
  for_each_page_part(bytes, [&](check::Range part) {
    Page& page = page_at(site, part.begin);
    if (!page.has_values) [[unlikely]] {
      if (page.binding != nullptr)
        core_.turn.reach(*page.binding, page.bytes.begin - site.buffer.begin, page.bytes.size(), false);
      page.has_values = has_values(page.binding, page.bytes);
    }
    const check::Range cells = page.cells.fit(offsets_in_page(part));
    if (!*page.has_values && check::ThreadRaces::needs_old(page.cells, cells)) {
      // Without the bytes that the threads have stored since.
      for (uint64_t cell = cells.begin, end = 0; cell < cells.end; cell = end) {
        const bool is_old = check::ThreadRaces::needs_old(page.cells, {cell, cell + 1});
        for (end = cell + 1; end < cells.end && check::ThreadRaces::needs_old(page.cells, {end, end + 1}) == is_old;)
          ++end;
        const uint64_t first = part.begin + ((cell - cells.begin) << page.cells.shift);
        if (is_old)
          show(operand_of(page.binding, {first, first + ((end - cell) << page.cells.shift)}), site.line, nullptr);
      }
    }
    const auto* rival = races.read(page.cells, cells, site.line, *page.has_values);
    if (rival != nullptr && is_new(*rival, site.line))
      report({*rival, races.thread(), site.line, "reads", page.binding, part});
  });
}

void ThreadAccesses::store(const Site& site, check::Range bytes, unsigned flags) {
  for_each_page_part(bytes, [&](check::Range part) {
    Page& page = page_at(site, part.begin);
    if (page.binding != nullptr && page.old.empty()) [[unlikely]]
      prepare_for_stores(page);
    const auto* rival = races.store(page.cells, page.cells.fit(offsets_in_page(part)), site.line, flags);
    if (rival == nullptr || !is_new(*rival, site.line)) [[likely]]
      return;
    if (flags != 0) return report({*rival, races.thread(), site.line, "atomically updates", page.binding, part});
    open_race_ = {
        *rival, races.thread(), site.line, "writes", page.binding, part, {memory_at(part.begin), memory_at(part.end)}};
  });
}

void ThreadAccesses::prepare_for_stores(Page& page) {
  const bool was_unchanged = core_.chip.may_be_input(*page.binding);
  const uint8_t* old =
      core_.turn.reach(*page.binding, page.bytes.begin - region_of(*page.binding).begin, page.bytes.size(), true);
  page.old.assign(old, old + page.bytes.size());
  if (!was_unchanged) return;
  for (Site& site : sites_) site.is_unchanged &= site.binding != page.binding;
  if (!check::is_written_by_design(page.binding->role)) watch_all_loads();
}

bool ThreadAccesses::is_new(const check::ThreadRaces::Rival& rival, uint32_t line) const {
  return !racing_lines_.contains(std::minmax<uint32_t>({rival.cell.line, line}));
}

void ThreadAccesses::settle_race() {
  const Race race = *std::exchange(open_race_, std::nullopt);
  // Threads commonly all raise one flag. But a store that undoes an atomic, or comes before one, is a race anyway.
  if (race.rival.cell.has(ThreadCell::kIsAtomic) ||
      std::memcmp(race.replaced.data(), memory_at(race.bytes.begin), race.replaced.size()) != 0)
    report(race);
}

void ThreadAccesses::report(const Race& race) {
  const ThreadCell earlier = race.rival.cell;
  racing_lines_.insert(std::minmax<uint32_t>({earlier.line, race.line}));
  core_.explain(lines_[race.line].where, rule::kThreadRace, Severity::kError, [&](Finding& finding) {
    const isa::Operand memory = operand_of(race.binding, race.bytes);
    const uint64_t first = memory.address - memory.buffer.begin;
    const std::string other =
        earlier.thread == race.thread ? "another thread" : fmt::format("thread {}", +earlier.thread);
    const char* verb = !race.rival.stores                   ? "reads"
                       : earlier.has(ThreadCell::kIsAtomic) ? "atomically updates"
                                                            : "writes";
    finding.message =
        fmt::format("thread {} {} bytes {} to {} of {}, which {} {} with no barrier between the two", race.thread,
                    race.verb, first, first + race.bytes.size(),
                    race.binding != nullptr ? memory.buffer.name
                                            : check::LocalBuffer{memory.space, check::extent_of(memory.buffer)}.name(),
                    other, verb);
    finding.notes.push_back(Note::at(lines_[earlier.line].where, fmt::format("{} {} them here", other, verb)));
    finding.hint = earlier.line == race.line && race.rival.stores
                       ? "give each thread bytes of its own, or use an atomic such as asc_atomic_add"
                       : "put asc_syncthreads() between the two, where every thread of the block comes to it";
    finding.damage = {Damage()};
  });
}

isa::Operand ThreadAccesses::operand_of(const Binding* binding, check::Range bytes) const {
  if (binding != nullptr) return check::operand_at(isa::Space::kGlobal, bytes, region_of(*binding));
  const auto base = reinterpret_cast<uint64_t>(core_.unified());
  const check::Range offsets{bytes.begin - base, bytes.end - base};
  const check::Range buffer = core_.raw.buffer_of(isa::Space::kUnified, offsets);
  return check::operand_at(isa::Space::kUnified, offsets, {buffer.begin, buffer.size()});
}

bool ThreadAccesses::has_values(const Binding* binding, check::Range bytes) {
  const isa::Operand memory = operand_of(binding, bytes);
  const isa::Operand variable{.space = isa::Space::kScalar, .lanes = memory.lanes};
  return core_.checker_->need_of({isa::Opcode::kCopy,
                                  isa::Pipe::kVector,
                                  kThreadApi,
                                  {},
                                  {&variable, 1},
                                  {&memory, 1},
                                  isa::kInFunction}) != isa::Need::kEach;
}

void ThreadAccesses::show(const isa::Operand& memory, uint32_t line, const void* stored, unsigned flags) {
  const isa::Operand variable{.space = isa::Space::kScalar,
                              .address = reinterpret_cast<uint64_t>(stored),
                              .repeat_stride_bytes = memory.repeat_stride_bytes,
                              .lanes = memory.lanes};
  const bool stores = stored != nullptr;
  isa::Instruction instruction{isa::Opcode::kCopy,
                               isa::Pipe::kVector,
                               lines_[line].api,
                               lines_[line].where,
                               {stores ? &memory : &variable, 1},
                               {stores ? &variable : &memory, 1},
                               (flags & ThreadCell::kIsSignal) != 0 ? isa::kSignalOfThreads : isa::kInFunction};
  // The bytes have their last values already, and the larger of a value and itself is that value.
  if ((flags & ThreadCell::kWasUpdated) != 0 && memory.space == isa::Space::kGlobal) {
    instruction.reduction = isa::Reduction::kMax;
    instruction.atomic_type = DataType::kInt8;
  }
  core_.scalar.settle();
  core_.show(instruction);
}

// Those whose cells have the flag, each as long as it is of one line.
void ThreadAccesses::show_runs(const Page& page, unsigned wanted) {
  const std::vector<ThreadCell>& cells = wanted == ThreadCell::kReadOld ? page.cells.reads : page.cells.stores;
  const unsigned compared = wanted | ThreadCell::kIsSignal;
  const uint64_t base = round_down(page.bytes.begin, kThreadPageBytes);
  for (size_t first = 0, end = 0; first < cells.size(); first = end) {
    const ThreadCell cell = cells[first];
    end = first + 1;
    if (!cell.has(wanted)) continue;
    while (end < cells.size() && cells[end].line == cell.line && ((cells[end].flags ^ cell.flags) & compared) == 0)
      ++end;
    for (check::Range left{base + (first << page.cells.shift), base + (end << page.cells.shift)}; !left.empty();) {
      // One line may go through neighbouring buffers of UB.
      const isa::Operand start = operand_of(page.binding, {left.begin, left.begin + 1});
      const uint64_t room_bytes = check::extent_of(start.buffer).end - start.address;
      const check::Range run{left.begin, left.begin + std::clamp<uint64_t>(room_bytes, 1, left.size())};
      left.begin = run.end;
      std::array<uint8_t, kThreadPageBytes> values;
      std::memcpy(values.data(), memory_at(run.begin), run.size());
      // The history compares a store with what it replaces.
      if (wanted == ThreadCell::kWasStored && page.binding != nullptr)
        std::memcpy(memory_at(run.begin), &page.old[run.begin - page.bytes.begin], run.size());
      show(operand_of(page.binding, run), cell.line, wanted == ThreadCell::kReadOld ? nullptr : values.data(),
           cell.flags & compared);
    }
  }
}

void ThreadAccesses::flush() {
  if (open_race_) settle_race();
  for (const unsigned wanted : {ThreadCell::kReadOld, ThreadCell::kWasStored, ThreadCell::kWasUpdated}) {
    for (const Page& page : pages_) show_runs(page, wanted);
  }
  for (const Page& page : pages_) recent_page(page.bytes.begin) = nullptr;
  pages_.clear();
  page_numbers_.clear();
  forget_buffers();
  has_heard_ = false;
  if (!std::exchange(has_fenced_, false)) return;
  core_.turn.take();
  core_.announce(isa::event::Fenced{{core_.signals().fences, isa::Pipe::kVector, "asc_threadfence", {}}});
}

void ThreadAccesses::forget_buffers() {
  for (Site& site : sites_) site.key = 0;
  watch_all_loads();
}

void ThreadAccesses::watch_all_loads() {
  for (const Unwatched& load : waved_through_) core_.scalar.wave_through(load.return_address, 0, 0, 0);
  waved_through_.clear();
  gathers_.clear();
}

void ThreadAccesses::let_other_cores_run() {
  flush();
  core_.turn.pause_until({});
  core_.turn.take();
}

}  // namespace belay::machine
