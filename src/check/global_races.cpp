// Whether two accesses to global memory are in order.
//
// Kernels also signal through memory, and a poll is a race by its nature. A read counts as one, and orders all that the
// writer did before, if the writer stored a few bytes and either the reader has been reading them again and again, or
// they are integers that its scalar unit looks at before the core stores anything.
#include "arch/soc.h"
#include "check/global_memory.h"

namespace belay::check {
namespace {

using isa::Pipe;
using Kind = GlobalAccess::Kind;

void join_core(Knowledge& into, size_t core, const PipeClock& clock) {
  if (into.size() <= core) into.resize(core + 1);
  into[core].join(clock);
}

bool contains(const std::vector<SourceLocation>& lines, SourceLocation where) {
  return std::ranges::any_of(lines, [&](SourceLocation line) { return is_same_line(line, where); });
}

const char* verb_of(const GlobalAccess& access) {
  return access.kind == Kind::kRead ? "reads" : access.kind == Kind::kWrite ? "writes" : "atomically updates";
}

}  // namespace

void GlobalMemory::release(size_t index, const PipeClock& ended, Knowledge& signal) {
  Core& core = core_at(index);
  ++core.round;
  if (core.knowledge != nullptr) join(signal, *core.knowledge);
  join_core(signal, index, ended);
}

void GlobalMemory::acquire(size_t index, const Knowledge& signal) {
  Core& core = core_at(index);
  ++core.round;
  // A new copy, since small stores keep the old one.
  auto knowledge = std::make_shared<Knowledge>(signal);
  if (core.knowledge != nullptr) join(*knowledge, *core.knowledge);
  bytes_until_drop_ -= static_cast<int64_t>(knowledge->size() * sizeof(PipeClock));
  core.knowledge = std::move(knowledge);
}

void GlobalMemory::acquire_from(Core& core, const Record& store) {
  Knowledge signal;
  const auto hear = [&](const Record& sender) {
    if (sender.knowledge != nullptr) join(signal, *sender.knowledge);
    join_core(signal, sender.core, PipeClock::all_at(std::max(sender.tick, sender.written_back)));
  };
  hear(store);
  // A counter has more senders than its bytes remember.
  for (size_t i = 0; store.kind == Kind::kAtomic && i < cores_.size(); ++i) {
    if (cores_[i] != nullptr && cores_[i]->last_small_atomic != 0) hear(records_[cores_[i]->last_small_atomic]);
  }
  const uint32_t round = core.round;
  acquire(core.access.core, signal);
  core.round = round;  // it may still be spinning, for the other senders
}

bool GlobalMemory::is_known(const Knowledge* knowledge, const Record& record, Tick tick) {
  return knowledge != nullptr && record.core < knowledge->size() && tick <= (*knowledge)[record.core][record.pipe];
}

bool GlobalMemory::knows(const Core& core, const Record& record, Tick tick) {
  return is_known(core.knowledge.get(), record, tick) || is_known(core.standpoint.awaited.get(), record, tick);
}

bool GlobalMemory::is_ordered(const Core& core, const Record& earlier) const {
  const Record& access = core.access;
  if (earlier.core != access.core) return knows(core, earlier, earlier.tick);
  const bool is_same_store = earlier.round == access.round && earlier.kind == access.kind;
  return is_same_store || earlier.tick <= core.standpoint.ended[earlier.pipe] || earlier.is_auto_synced ||
         (earlier.pipe == Pipe::kScalar && access.pipe == Pipe::kScalar);
}

bool GlobalMemory::has_looked_before(const Core& core, const Buffer& buffer, uint64_t offset) const {
  const Sharers readers = buffer.reads.at(offset);
  return std::ranges::any_of(std::array{readers.latest, readers.other}, [&](RecordId id) {
    const Record& read = records_[id];
    return id != 0 && read.core == core.access.core && read.round == core.round &&
           is_same_line(read.where, core.access.where);
  });
}

std::optional<Origin> GlobalMemory::judge_read(Core& core, const Buffer& buffer, Range row, Range offsets,
                                               const Record& store) {
  const Record& read = core.access;
  const bool is_in_order = is_ordered(core, store);
  const bool is_spare_end = read.is_rounded && offsets.end == row.end && offsets.begin != row.begin &&
                            offsets.size() < arch::kBlockBytes && !store.is_small;
  if (!is_in_order && is_spare_end) {
    return Origin{.kind = Origin::Kind::kInFlight,
                  .api = read.api,
                  .where = read.where,
                  .addresses = offsets,
                  .global_name = buffer.region.name};
  }
  if (store.is_cached || read.is_cached) check_cached_read(core, buffer, offsets, store, is_in_order);
  if (is_in_order) return std::nullopt;

  Race race{read, store, &buffer, offsets, store.is_redundant ? Severity::kWarning : Severity::kError};
  const bool may_poll = read.is_small && store.is_small;
  const bool is_known_poll =
      may_poll && (contains(core.polling_lines, read.where) || has_looked_before(core, buffer, offsets.begin));
  // A kernel may look at another core's results only to print them.
  if (!may_poll && read.pipe == Pipe::kScalar && store.core != read.core && !store.is_redundant && has_hooks_) {
    return Origin::of(core.reporter.breach(read.where, rule::kGmCoreRace, Severity::kWarning,
                                           [&](Finding& finding) { describe(race, finding); }));
  }
  if (!is_known_poll && !(may_poll && !is_floating(read.type))) {
    report(race);
  } else if (store.core == read.core) {
    postpone(race);
  } else {
    const Moment& first = store.first_store;
    race.may_be_stale =
        first.tick != 0 && first.core != read.core && !knows(core, {{.pipe = first.pipe}, first.core}, first.tick);
    acquire_from(core, store);
    if (!is_known_poll && read.pipe != Pipe::kScalar) {
      const auto is_alike = [&](const Race& known) {
        return known.earlier.core == store.core && known.severity == race.severity &&
               is_same_line(known.later.where, read.where);
      };
      if (std::ranges::none_of(core.possible_polls, is_alike)) core.possible_polls.push_back(race);
    } else {
      accept_poll(core, race);
    }
  }
  return std::nullopt;
}

void GlobalMemory::settle_polls(Core& core, uint64_t scalar_looks, bool is_final) {
  const bool has_looked = scalar_looks != core.standpoint.scalar_looks;
  if (!has_looked && !is_final) return;
  for (const Race& race : core.possible_polls) has_looked ? accept_poll(core, race) : report(race);
  core.possible_polls.clear();
}

// If any of the bytes had a value for certain, that may be the word which is polled.
GlobalMemory::Moment GlobalMemory::first_store_to(const Core& core, const Buffer& buffer, Range offsets) const {
  Moment first{core.access.core, core.access.tick, core.access.pipe};
  bool had_value = false;
  buffer.writes.scan(offsets, [&](Range part, RecordId id) {
    const Record& earlier = records_[id];
    if (id != 0 && earlier.origin != 0) return;
    if (earlier.first_store.tick != 0) {
      first = earlier.first_store;
    } else if (id != 0 || buffer.contents == nullptr) {
      had_value |= id != 0 || part.begin < buffer.defined_bytes;
    } else {
      uint64_t unset_bytes = 0;
      for (const auto& [unset, origin] : buffer.contents->undefined_in(part)) unset_bytes += unset.size();
      had_value |= unset_bytes < part.size();
    }
  });
  return had_value ? Moment() : first;
}

void GlobalMemory::accept_poll(Core& core, const Race& poll) {
  const Record& read = poll.later;
  if (!contains(core.polling_lines, read.where)) core.polling_lines.push_back(read.where);
  if (!poll.may_be_stale) return;
  core.reporter.explain(read.where, rule::kUninitializedUse, Severity::kError, [&](Finding& finding) {
    finding.message = fmt::format(
        "{} polls bytes {} to {} of {}, which nothing has cleared before; what the last launch left there can end the "
        "wait too early",
        read.api, poll.offsets.begin, poll.offsets.end, poll.buffer->region.name);
    finding.notes.push_back(Note::at(poll.earlier.where, fmt::format("{} gives the signal here", poll.earlier.api),
                                     name_core_(poll.earlier.core)));
    finding.hint = "clear the word on the host, or in the kernel before a SyncAll; or signal with a cross-core flag";
  });
}

void GlobalMemory::judge_store(Core& core, const Buffer& buffer, Range offsets, RecordId id, bool changes_nothing) {
  const Record& earlier = records_[id];
  const bool is_own = earlier.core == core.access.core;
  if (changes_nothing && is_own) return;  // as when the last tile steps back to end on the tensor's end
  const Race race{core.access, earlier, &buffer, offsets, changes_nothing ? Severity::kWarning : Severity::kError};
  if (changes_nothing) {
    records_[id_of_access(core)].is_redundant = true;
    return postpone(race);
  }
  if (earlier.kind != Kind::kRead) return report(race);

  const auto is_in_read = [&](uint64_t offset) {
    const Sharers readers = buffer.reads.at(offset);
    return readers.latest == id || readers.other == id;
  };
  const bool is_spare_end = earlier.is_rounded && offsets.size() < arch::kBlockBytes && offsets.begin != 0 &&
                            is_in_read(offsets.begin - 1) && !is_in_read(offsets.end);
  if (is_spare_end) return;
  if (earlier.is_small && core.access.is_small) return postpone(race);
  report(race);
}

void GlobalMemory::postpone(Race race) {
  // The latest are this core's, if any are.
  for (size_t i = postponed_.size(); i-- > 0 && postponed_[i].later.core == race.later.core;) {
    const Race& known = postponed_[i];
    if (known.earlier.core == race.earlier.core && known.severity == race.severity &&
        is_same_line(known.later.where, race.later.where) && is_same_line(known.earlier.where, race.earlier.where))
      return;
  }
  // Cores that take turns in a loop meet the same race in every round.
  const auto& [later, earlier, buffer, offsets, severity, may_be_stale] = race;
  const auto [key, is_new] =
      postponed_keys_.emplace(later.core, earlier.core, later.where.file, later.where.line, earlier.where.file,
                              earlier.where.line, severity, buffer->region.begin + offsets.begin);
  if (is_new) postponed_.push_back(std::move(race));
}

bool GlobalMemory::is_excused(const Race& race) {
  if (std::ranges::any_of(race.buffer->meeting_places, [&](Range place) { return place.meets(race.offsets); }))
    return true;
  const Record& read = race.later.kind == Kind::kRead ? race.later : race.earlier;
  if (read.kind != Kind::kRead) return false;
  const auto polls_there = [&](const std::unique_ptr<Core>& core) {
    return core != nullptr && contains(core->polling_lines, read.where);
  };
  // A core that looks at everyone's signal sees its own too.
  return race.later.core == race.earlier.core ? std::ranges::any_of(cores_, polls_there)
                                              : polls_there(cores_[read.core]);
}

// One barrier would serve all the reads of one store, and all the reads that a core makes between two of its stores.
std::string GlobalMemory::fault_of(const Race& race) {
  const bool stores_first = race.earlier.kind == Kind::kWrite || race.later.kind == Kind::kRead;
  const Record& store = stores_first ? race.earlier : race.later;
  const Record& other = stores_first ? race.later : race.earlier;
  const bool reads = other.kind == Kind::kRead;
  const auto is_same_pair = [&](const ReportedRace& known) {
    return (is_same_line(known.store_at, store.where) && is_same_line(known.other_at, other.where)) ||
           (is_same_line(known.store_at, other.where) && is_same_line(known.other_at, store.where));
  };
  if (const auto known = std::ranges::find_if(reported_races_, is_same_pair); known != reported_races_.end())
    return known->fault;
  const auto alike = std::ranges::find_if(reported_races_, [&](const ReportedRace& known) {
    return reads && known.other_reads &&
           (is_same_line(known.store_at, store.where) ||
            (known.other_core == other.core && known.other_round == other.round));
  });
  std::string fault = alike != reported_races_.end() ? alike->fault : fmt::format("race {}", reported_races_.size());
  reported_races_.push_back({store.where, other.where, reads, other.core, other.round, fault});
  return fault;
}

void GlobalMemory::describe(const Race& race, Finding& finding) {
  const Record& later = race.later;
  const Record& earlier = race.earlier;
  const std::string place =
      fmt::format("bytes {} to {} of {}", race.offsets.begin, race.offsets.end, race.buffer->region.name);
  finding.fault = fault_of(race);
  if (later.core == earlier.core) {
    const auto unit_of = [](const Record& access) {
      return access.is_remote ? "the cube core" : fmt::format("pipe {}", name_of(access.pipe));
    };
    finding.message =
        fmt::format("{} {} {} on {}, while {} on {} may still be {} them", later.api, verb_of(later), place,
                    unit_of(later), earlier.api, unit_of(earlier), earlier.kind == Kind::kRead ? "reading" : "writing");
    finding.notes.push_back(Note::at(earlier.where, fmt::format("the earlier {} is here", earlier.api)));
    finding.hint = how_to_order(earlier, later);
    return;
  }
  // Belay has run the two in one order, which need not be the one that the author counts on.
  const isa::Region& buffer = race.buffer->region;
  finding.damage = {buffer.role == isa::Role::kOutput ? Damage{.tensor = buffer.name, .leaves_gaps = true} : Damage()};
  const std::string other = name_core_(earlier.core);
  finding.message = fmt::format("{} {} {}, which {} {} with no synchronisation between the two{}", later.api,
                                verb_of(later), place, other, verb_of(earlier),
                                race.severity == Severity::kWarning ? "; the values are the same either way" : "");
  finding.notes.push_back(
      Note::at(earlier.where, fmt::format("{} {} them here", earlier.api, verb_of(earlier)), other));
  finding.hint = later.kind == Kind::kWrite && earlier.kind == Kind::kWrite
                     ? "give each core bytes of its own; DataCopyPad stores a share that is no multiple of 32 bytes"
                     : "put SyncAll between the two phases, or a cross-core flag on the pipe that makes the first "
                       "access";
  if (later.is_collective || earlier.is_collective)
    finding.hint =
        "call Commit only after every core has finished with the task's buffers, as SyncAll ensures; and call Wait on "
        "each core before it uses them again";
  if (core_at(later.core).standpoint.has_pipe_waits)
    finding.hint += fmt::format("; a wait for other cores stops only the pipe that it names, and this is on PIPE_{}",
                                name_of(later.pipe));
  if (earlier.is_remote && later.kind != earlier.kind)
    finding.hint += "; before either, an asynchronous IterateAll needs its WaitIterateAll";
}

void GlobalMemory::report(const Race& race) {
  const Record& later = race.later;
  const Record& earlier = race.earlier;
  const bool is_one_core = later.core == earlier.core;
  // Without hooks, signals through raw pointers cannot be seen, only the cache flushes that they need.
  if (!is_one_core && !has_hooks_ && core_at(later.core).has_flushed && core_at(earlier.core).has_flushed) return;

  const bool has_lead = is_one_core && earlier.kind == Kind::kRead && earlier.pipe == Pipe::kScalar;
  core_at(later.core)
      .reporter.explain(later.where, is_one_core ? rule::kPipeRace : rule::kGmCoreRace,
                        has_lead ? Severity::kWarning : race.severity,
                        [&](Finding& finding) { describe(race, finding); });
}

}  // namespace belay::check
