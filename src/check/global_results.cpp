// What the outputs hold once all cores have ended. Before that, a kernel may store garbage past the end of a row, and
// then the next row over it.
#include <map>

#include "arch/soc.h"
#include "base/option.h"
#include "check/global_memory.h"

namespace belay::check {
namespace {

// From such as "output y" or "output y[2]".
std::string parameter_name(std::string_view label) {
  label.remove_prefix(label.rfind(' ') + 1);
  return std::string(label.substr(0, label.find('[')));
}

}  // namespace

struct GlobalMemory::Flaws {
  const Buffer* buffer;
  std::map<RecordId, Range> undefined;  // the first bytes of each store
  uint64_t wrong_bytes = 0;
  Range first_unwritten;
  uint64_t unwritten_bytes = 0;
  uint64_t lost_bytes = 0;  // those of them that a copy's rounding has left out
  SourceLocation lost_at;
};

void GlobalMemory::report_uncleared(Reporter& reporter, const Origin& origin, const Buffer& buffer) {
  reporter.explain(origin.where, rule::kOutputUnwritten, Severity::kError, [&](Finding& finding) {
    finding.message =
        fmt::format("{} accumulates atomically onto {}, which nothing has cleared", origin.api, origin.place());
    finding.hint =
        buffer.contents != nullptr
            ? "new device memory is not zero; clear it with aclrtMemset, or in the kernel before a SyncAll"
            : "clear the output first and call SyncAll, or use InitValue in the OpDef with SetNeedAtomic(true)";
    finding.tensor = buffer.region.name;
  });
}

GlobalMemory::Flaws GlobalMemory::flaws_of(const Buffer& buffer) const {
  Flaws flaws{&buffer};
  buffer.writes.scan({0, buffer.region.bytes}, [&](Range offsets, RecordId id) {
    const Record& store = records_[id];
    if (id != 0 && store.origin == 0) return;
    const bool is_lost = store.is_mark && store.kind == GlobalAccess::Kind::kWrite;
    if ((id == 0 || is_lost) && offsets.end > buffer.defined_bytes) {
      if (flaws.unwritten_bytes == 0) flaws.first_unwritten = offsets;
      flaws.unwritten_bytes += offsets.size();
      flaws.lost_bytes += is_lost ? offsets.size() : 0;
      if (is_lost) flaws.lost_at = store.where;
    }
    if (id != 0) flaws.undefined.try_emplace(id, offsets);
    if (id != 0 || offsets.end > buffer.defined_bytes) flaws.wrong_bytes += offsets.size();
  });
  return flaws;
}

void GlobalMemory::check_results() {
  std::vector<Flaws> outputs;
  for (const Buffer& buffer : buffers_) {
    if (buffer.region.role == isa::Role::kOutput) outputs.push_back(flaws_of(buffer));
    if (!buffer.breached.empty()) check_allocation(buffer);
  }
  // A line has one finding, however many outputs it spoils.
  const FindingSink sink = sink_;
  sink_ = [&](Finding finding) {
    for (const Flaws& flaws : outputs) {
      const auto is_blamed = [&](const auto& entry) {
        const Record& store = records_[entry.first];
        const Origin& origin = origins_[store.origin];
        return is_same_line(origin.takes_the_blame() ? origin.where : store.where,
                            {finding.file.c_str(), finding.line});
      };
      if (finding.tensor == flaws.buffer->region.name || std::ranges::any_of(flaws.undefined, is_blamed))
        finding.damage.push_back({flaws.buffer->region.name, flaws.wrong_bytes});
    }
    sink(std::move(finding));
  };
  for (const Flaws& flaws : outputs) {
    report_undefined(flaws);
    if (flaws.unwritten_bytes != 0 && !allows_gaps_) report_unwritten(flaws);
  }
  sink_ = sink;
}

// Any allocation of a program may be its result, and the host may read that unseen.
void GlobalMemory::check_allocation(const Buffer& buffer) {
  for (const Contents::Stretch& stretch : buffer.contents->undefined_in(buffer.breached)) {
    if (!stretch.origin || stretch.origin->breach == nullptr || stretch.origin->is_doubtful) continue;
    const Range offsets = stretch.offsets;
    const Record& store = records_[std::max(buffer.writes.at(offsets.begin), buffer.atomics.at(offsets.begin).latest)];
    core_at(store.core).reporter.raise(*stretch.origin->breach, store.where, [&] {
      return fmt::format("such values end up in bytes {} to {} of {}", offsets.begin, offsets.end, buffer.region.name);
    });
  }
}

void GlobalMemory::report_undefined(const Flaws& flaws) {
  const char* name = flaws.buffer->region.name;
  std::vector<std::pair<RecordId, Range>> stores(flaws.undefined.begin(), flaws.undefined.end());
  std::ranges::sort(stores, {}, [](const auto& entry) { return entry.second.begin; });
  for (const auto& entry : stores) {
    const Record& store = records_[entry.first];
    Reporter& reporter = core_at(store.core).reporter;
    const Origin& origin = origins_[store.origin];
    if (origin.kind == Origin::Kind::kUncleared && origin.global_name == name) {
      report_uncleared(reporter, origin, *flaws.buffer);
      continue;
    }
    const auto use = [&] {
      return fmt::format("{} stores undefined values in bytes {} to {} of {}", store.api, entry.second.begin,
                         entry.second.end, name);
    };
    // A read that comes too early finds memory that nothing has written yet.
    const auto race = std::ranges::find_if(reported_races_, [&](const ReportedRace& each) {
      return origin.global_name != nullptr && is_same_line(each.other_at, origin.where);
    });
    report_use(reporter, origin, store.where, Severity::kError, use, name,
               race != reported_races_.end() ? race->fault : "");
  }
}

void GlobalMemory::report_unwritten(const Flaws& flaws) {
  const Buffer& buffer = *flaws.buffer;
  const Range first = flaws.first_unwritten;
  const uint64_t total_bytes = flaws.unwritten_bytes;
  const bool is_after = first.begin != 0;
  const RecordId neighbour = buffer.writes.at(is_after ? first.begin - 1 : first.end);
  const Record& store = records_[neighbour];
  Finding finding = Finding::at(store.where, rule::kOutputUnwritten, Severity::kError,
                                fmt::format("nothing writes {}", buffer.region.name));
  if (neighbour != 0) {
    finding.message = fmt::format(
        "nothing writes bytes {} to {} of {}, which has {}; they lie just {} what this {} writes", first.begin,
        first.end, buffer.region.name, buffer.region.bytes, is_after ? "after" : "before", store.api);
    finding.core = name_core_(store.core);
    finding.core_count = 1;
  }
  if (total_bytes > first.size()) finding.message += fmt::format(", and {} bytes in all are left out", total_bytes);
  // A reduction's output often has the input's shape, by InferShape's default or by the caller's generosity.
  const bool is_mostly_unused = neighbour != 0 && first.end == buffer.region.bytes &&
                                first.begin <= arch::kBlockBytes && total_bytes > 8 * first.begin;
  const Option allowance{"allow-unwritten", "", parameter_name(buffer.region.name)};
  // Where no other output is written either, the kernel has done nothing, and that is no mode.
  const auto is_written = [](const Buffer& other) {
    return other.region.role == isa::Role::kOutput && other.region.bytes != 0 && other.writes.at(0) != 0;
  };
  if (neighbour == 0 && std::ranges::none_of(buffers_, is_written)) {
    finding.hint =
        "the kernel stores no result at all; look for a branch, a tiling key or a count of 0 that skips its work";
  } else if (neighbour == 0) {
    finding.hint = fmt::format(
        "look for a branch or a tiling key that skips its store; only if this mode of the operator leaves the output "
        "unused by design, accept that with {} or in a suppression file",
        allowance);
  } else if (is_mostly_unused) {
    finding.hint = fmt::format(
        "look for a loop that ends early; only if the result is this short by design, give the output its true shape, "
        "or use {}",
        allowance);
  } else {
    finding.hint = "the chip leaves garbage there; look for a remainder that the split over cores or tiles drops";
  }
  finding.tensor = buffer.region.name;
  if (flaws.lost_bytes == total_bytes) finding.follows = fault_at(rule::kCopyLengthUnaligned, flaws.lost_at);
  sink_(std::move(finding));
}

}  // namespace belay::check
