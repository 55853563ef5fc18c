#include "check/global_memory.h"

#include <cstring>

#include "arch/soc.h"

namespace belay::check {
namespace {

using Kind = GlobalAccess::Kind;

Origin origin_of(Origin::Kind kind, const GlobalAccess& access, const isa::Region& region, Range offsets) {
  return {.kind = kind, .api = access.api, .where = access.where, .addresses = offsets, .global_name = region.name};
}

// CANN's samples store a row that is no whole number of blocks by padding it with zeros, and adding it atomically.
uint64_t added_padding_bytes(const GlobalAccess& access, std::span<const uint8_t> row) {
  if (access.addend_bytes == 0 || !access.is_rounded || row.size() < arch::kBlockBytes) return 0;
  uint64_t zeros = 0;
  while (zeros + 1 < arch::kBlockBytes && row[row.size() - 1 - zeros] == 0) ++zeros;
  return zeros - zeros % access.addend_bytes;
}

}  // namespace

void GlobalMemory::add_buffer(const isa::Region& region, uint64_t defined_bytes, Contents* contents) {
  if (is_written_by_design(region.role)) buffers_.push_back({region, defined_bytes, contents});
}

GlobalMemory::Buffer* GlobalMemory::buffer_at(uint64_t address) {
  const auto found =
      std::ranges::find_if(buffers_, [&](const Buffer& buffer) { return buffer.region.begin == address; });
  return found == buffers_.end() ? nullptr : &*found;
}

GlobalMemory::Core& GlobalMemory::core_at(size_t index) {
  if (cores_.size() <= index) cores_.resize(index + 1);
  if (cores_[index] == nullptr) {
    cores_[index] = std::make_unique<Core>(name_core_(index), [this, index](Finding finding) {
      finding.core = name_core_(index);
      finding.core_count = 1;
      sink_(std::move(finding));
    });
  }
  return *cores_[index];
}

GlobalMemory::Core& GlobalMemory::begin(size_t index, const GlobalAccess& access, const Standpoint& standpoint) {
  if (bytes_until_drop_ < 0) drop_unused_records();
  Core& core = core_at(index);
  const bool stores = access.kind != Kind::kRead;
  if (!core.possible_polls.empty()) settle_polls(core, standpoint.scalar_looks, stores);
  if (stores) ++core.round;
  core.access = {access, static_cast<uint32_t>(index), core.round};
  if (stores && !access.is_cached) ++sequence_;
  stamp(core.access, core, standpoint);
  core.access_id = 0;
  core.standpoint = standpoint;
  return core;
}

void GlobalMemory::stamp(Record& record, const Core& core, const Standpoint& standpoint) const {
  if (record.is_cached || (record.kind != Kind::kRead && record.is_small))
    record.knowledge = joined(core.knowledge, standpoint.awaited);
  record.ended = standpoint.ended;
  record.sequence = sequence_;
}

GlobalMemory::RecordId GlobalMemory::add(const Record& record) {
  records_.push_back(record);
  bytes_until_drop_ -= static_cast<int64_t>(sizeof(Record));
  return static_cast<RecordId>(records_.size() - 1);
}

GlobalMemory::RecordId GlobalMemory::id_of_access(Core& core) {
  if (core.access_id != 0) return core.access_id;
  const Record& access = core.access;
  if (access.pipe != isa::Pipe::kScalar) return core.access_id = add(access);
  // A loop over elements makes one record.
  std::vector<RecordId>& recent = core.recent_scalar;
  if (const Record* last = recent.empty() ? nullptr : &records_[recent.back()];
      last != nullptr && (last->tick != access.tick || last->sequence != access.sequence ||
                          last->knowledge != access.knowledge || last->ended.ticks != access.ended.ticks))
    recent.clear();
  const auto known = std::ranges::find_if(recent, [&](RecordId id) {
    const Record& other = records_[id];
    return other.kind == access.kind && other.api == access.api && is_same_line(other.where, access.where);
  });
  return core.access_id = known != recent.end() ? *known : recent.emplace_back(add(access));
}

void GlobalMemory::share(Core& core, Shadow<Sharers>& shadow, Range offsets) {
  shadow.update(offsets, [&](Sharers sharers) -> Sharers {
    const Record& latest = records_[sharers.latest];
    if (sharers.latest == 0 || latest.core != core.access.core) return {id_of_access(core), sharers.latest};
    // A core that spins leaves one record, however long it takes.
    const bool is_repeat = latest.round == core.round && is_same_line(latest.where, core.access.where);
    return {is_repeat ? sharers.latest : id_of_access(core), sharers.other};
  });
}

void GlobalMemory::read(size_t index, const GlobalAccess& access, const Standpoint& standpoint, const isa::Operand& src,
                        Origins& origins, Taints& taints) {
  Buffer& buffer = *buffer_at(src.buffer.begin);
  Core& core = begin(index, access, standpoint);
  for_each_piece(src, packed_bits_of(src), [&](Range piece, uint64_t offset_bits) {
    const uint64_t first = src.address + offset_bits / 8 - buffer.region.begin;
    const Range row = Range{first, first + piece.size() / 8}.within({0, buffer.region.bytes});
    const auto add_taint = [&](Range offsets, const Origin& origin) {
      append(taints, {{piece.begin + 8 * (offsets.begin - first), piece.begin + 8 * (offsets.end - first)},
                      origins.add(origin)});
    };
    const auto taint = [&](Range offsets, const Origin& origin) {
      if (!offsets.empty()) add_taint(offsets, origin);
    };
    if (buffer.contents != nullptr) {
      for (const auto& [offsets, origin] : buffer.contents->undefined_in(row))
        add_taint(offsets, origin.value_or(origin_of(Origin::Kind::kUnwritten, access, buffer.region, offsets)));
    }
    const auto judge = [&](Range offsets, RecordId store) {
      if (store == 0) return;
      if (const auto origin = judge_read(core, buffer, row, offsets, records_[store])) taint(offsets, *origin);
    };
    buffer.writes.scan(row, [&](Range offsets, RecordId id) {
      if (id == 0) {
        offsets.begin = std::max(offsets.begin, buffer.defined_bytes);
        return taint(offsets, origin_of(Origin::Kind::kUnwritten, access, buffer.region, offsets));
      }
      if (!records_[id].is_mark) judge(offsets, id);
      if (records_[id].origin != 0) taint(offsets, origins_[records_[id].origin]);
    });
    if (!buffer.atomics.empty()) {
      buffer.atomics.scan(row, [&](Range offsets, Sharers adders) {
        judge(offsets, adders.latest);
        judge(offsets, adders.other);
      });
    }
    share(core, buffer.reads, row);
    if (access.is_cached && !row.empty()) load_lines(core, buffer, row);
  });
}

void GlobalMemory::begin_store(size_t index, const GlobalAccess& access, const Standpoint& standpoint,
                               std::vector<UndefinedBytes> undefined) {
  std::ranges::stable_sort(undefined, {}, [](const UndefinedBytes& bytes) { return bytes.offsets.end; });
  begin(index, access, standpoint).undefined = std::move(undefined);
}

void GlobalMemory::store_row(size_t index, uint64_t buffer_address, Range offsets, const uint8_t* values,
                             const uint8_t* replaced) {
  Buffer* found = buffer_at(buffer_address);
  if (found == nullptr) return;
  Buffer& buffer = *found;
  Core& core = core_at(index);
  if (core.undefined.empty()) offsets.end -= added_padding_bytes(core.access, {values, offsets.size()});
  const Range row = offsets.within({0, buffer.region.bytes});
  if (row.empty()) return;
  const bool is_atomic = core.access.kind == Kind::kAtomic;
  if (core.access.is_small && core.access_id == 0) core.access.first_store = first_store_to(core, buffer, row);
  if (core.access.needs_order) check_sum_order(core, buffer, row, values, replaced);
  const auto changes_nothing = [&](Range part) {
    return !is_atomic &&
           std::memcmp(values + (part.begin - row.begin), replaced + (part.begin - row.begin), part.size()) == 0;
  };
  const auto judge = [&](Range part, RecordId earlier, bool compares) {
    if (earlier != 0 && !records_[earlier].is_mark && !is_ordered(core, records_[earlier]))
      judge_store(core, buffer, part, earlier, compares && changes_nothing(part));
  };
  const auto judge_sharers = [&](const Shadow<Sharers>& shadow, bool compares) {
    if (shadow.empty()) return;
    shadow.scan(row, [&](Range part, Sharers sharers) {
      // Bytes that nothing has written hold a known value only here.
      const bool has_value = part.end <= buffer.defined_bytes || buffer.writes.at(part.begin) != 0;
      judge(part, sharers.latest, compares && has_value);
      judge(part, sharers.other, compares && has_value);
    });
  };
  buffer.writes.scan(row, [&](Range part, RecordId earlier) { judge(part, earlier, true); });
  judge_sharers(buffer.reads, true);
  if (core.access.is_cached) {
    buffer.has_cached_stores = true;
    check_cached_store(core, buffer, row, buffer.writes.at(row.begin) != 0 && changes_nothing(row));
  } else if (buffer.has_cached_stores && !changes_nothing(row)) {
    check_dirty_lines(core, buffer, row);
  }
  if (is_atomic) {
    share(core, buffer.atomics, row);
    if (core.access.is_small) core.last_small_atomic = id_of_access(core);
    mark_unwritten(buffer, {std::max(row.begin, buffer.defined_bytes), row.end}, core.access,
                   origin_of(Origin::Kind::kUncleared, core.access, buffer.region, row));
  } else {
    judge_sharers(buffer.atomics, false);
    buffer.writes.assign(row, id_of_access(core));
  }
  if (buffer.contents != nullptr) update_contents(core, buffer, row);
  if (!core.undefined.empty()) mark_undefined(core, buffer, row);
}

bool GlobalMemory::store_quietly(size_t index, uint64_t buffer_address, Range first_row, Axis rows) {
  Buffer* buffer = buffer_at(buffer_address);
  Core& core = core_at(index);
  const Range hull{first_row.begin, first_row.end + (rows.count - 1) * rows.stride_bytes};
  if (buffer == nullptr || hull.end > buffer->region.bytes || buffer->has_cached_stores ||
      core.access.kind != Kind::kWrite || core.access.is_cached || !core.undefined.empty())
    return false;
  bool is_quiet = true;
  const auto meet = [&](RecordId id) {
    is_quiet = is_quiet && (id == 0 || records_[id].is_mark || is_ordered(core, records_[id]));
  };
  const auto look_at = [&](Range offsets) {
    buffer->writes.scan(offsets, [&](Range /*part*/, RecordId id) { meet(id); });
    for (const Shadow<Sharers>* shadow : {&buffer->reads, &buffer->atomics}) {
      if (!shadow->empty())
        shadow->scan(offsets, [&](Range /*part*/, Sharers sharers) { meet(sharers.latest), meet(sharers.other); });
    }
  };
  // One look at the gaps too is cheaper if they are short. But other cores' bytes may lie there.
  const bool has_short_gaps = rows.stride_bytes <= 4 * first_row.size();
  if (has_short_gaps) look_at(hull);
  if (!has_short_gaps || !std::exchange(is_quiet, true)) for_each_copy(first_row, rows, {1, 0}, look_at);
  if (!is_quiet) return false;

  const RecordId id = id_of_access(core);
  const auto store = [&](Range offsets) {
    buffer->writes.assign(offsets, id);
    if (buffer->contents != nullptr) buffer->contents->define(offsets);
  };
  for_each_copy(first_row, rows, {1, 0}, store);
  return true;
}

void GlobalMemory::update_contents(Core& core, const Buffer& buffer, Range row) {
  if (core.access.kind != Kind::kAtomic) return buffer.contents->define(row);
  for (auto [offsets, origin] : buffer.contents->undefined_in(row)) {
    if (!origin) {
      origin = origin_of(Origin::Kind::kUncleared, core.access, buffer.region, offsets);
      // The spare end of a rounded-up row, of which the program has cleared what it needs.
      origin->is_doubtful = core.access.is_rounded && offsets.end == row.end && offsets.begin != row.begin &&
                            offsets.size() < arch::kBlockBytes;
      if (!origin->is_doubtful) report_uncleared(core.reporter, *origin, buffer);
    }
    buffer.contents->spoil(offsets, *origin);
  }
}

void GlobalMemory::mark_unwritten(Buffer& buffer, Range offsets, const Record& by, Origin origin) {
  std::vector<Range> unwritten;
  buffer.writes.scan(offsets, [&](Range part, RecordId id) {
    if (id == 0) unwritten.push_back(part);
  });
  if (unwritten.empty()) return;
  origin.addresses = unwritten[0];
  Record mark = by;
  mark.is_mark = true;
  mark.origin = origins_.add(origin);
  const RecordId id = add(mark);
  for (const Range part : unwritten) buffer.writes.assign(part, id);
}

void GlobalMemory::mark_undefined(Core& core, Buffer& buffer, Range row) {
  auto bytes = std::ranges::upper_bound(core.undefined, row.begin, {},
                                        [](const UndefinedBytes& each) { return each.offsets.end; });
  for (; bytes != core.undefined.end() && bytes->offsets.begin < row.end; ++bytes) {
    if (buffer.contents != nullptr) {
      buffer.contents->spoil(bytes->offsets.within(row), bytes->origin);
      if (bytes->origin.breach != nullptr)
        buffer.breached = {std::min(buffer.breached.begin, row.begin), std::max(buffer.breached.end, row.end)};
      continue;
    }
    Record spoilt = core.access;
    spoilt.origin = origins_.add(bytes->origin);
    spoilt.is_mark = spoilt.kind == Kind::kAtomic;
    const Record& last = records_.back();
    const bool is_known = last.origin == spoilt.origin && last.core == spoilt.core && last.round == spoilt.round;
    buffer.writes.assign(bytes->offsets.within(row),
                         is_known ? static_cast<RecordId>(records_.size() - 1) : add(spoilt));
  }
}

void GlobalMemory::note_lost_tail(size_t index, const GlobalAccess& access, uint64_t buffer_address,
                                  const Origin& origin) {
  Buffer* buffer = buffer_at(buffer_address);
  if (buffer == nullptr || buffer->contents != nullptr) return;
  mark_unwritten(*buffer, origin.addresses.within({0, buffer->region.bytes}), {access, static_cast<uint32_t>(index)},
                 origin);
}

void GlobalMemory::note_meeting_place(uint64_t buffer_address, Range offsets) {
  Buffer* buffer = buffer_at(buffer_address);
  if (buffer != nullptr && std::ranges::count(buffer->meeting_places, offsets) == 0)
    buffer->meeting_places.push_back(offsets);
}

bool GlobalMemory::has_values(uint64_t buffer_address, Range offsets) {
  const Buffer* buffer = buffer_at(buffer_address);
  if (buffer == nullptr) return true;
  if (buffer->contents != nullptr) return buffer->contents->undefined_in(offsets).empty();
  bool is_defined = true;
  buffer->writes.scan(offsets, [&](Range part, RecordId id) {
    if (id == 0 ? part.end > buffer->defined_bytes : records_[id].origin != 0) is_defined = false;
  });
  return is_defined;
}

void GlobalMemory::finish_core(size_t index, uint64_t scalar_looks) {
  if (index >= cores_.size() || cores_[index] == nullptr) return;
  Core& core = *cores_[index];
  settle_polls(core, scalar_looks, true);
  // Each has an entry for every core, and there may be tens of thousands of those.
  core.knowledge = core.access.knowledge = nullptr;
  core.access_id = 0;
  core.recent_scalar = {};
  core.cache = Cache();
  core.undefined = std::vector<UndefinedBytes>();
}

void GlobalMemory::finish() {
  for (const Race& race : postponed_) {
    if (!is_excused(race)) report(race);
  }
  check_results();
}

std::optional<Note> GlobalMemory::last_store(uint64_t buffer_address, uint64_t offset_bytes) {
  const Buffer* buffer = buffer_at(buffer_address);
  if (buffer == nullptr) return std::nullopt;
  const RecordId written = buffer->writes.at(offset_bytes);
  const RecordId id = std::max(records_[written].is_mark ? 0 : written, buffer->atomics.at(offset_bytes).latest);
  if (id == 0) return std::nullopt;
  return Note::at(records_[id].where, records_[id].api, name_core_(records_[id].core));
}

}  // namespace belay::check
