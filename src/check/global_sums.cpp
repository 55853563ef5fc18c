// Atomic additions of floats whose order is open, where the run asks for the same result every time.
//
// Addition commutes, so two values may be added to a zero in either order. A third operand makes the order matter.
// A zero is no operand: kernels pad their rows with zeros, to add whole blocks.
#include "check/global_memory.h"

namespace belay::check {
namespace {

// Either sign, which is the last bit of each floating type.
bool is_zero(const uint8_t* value, uint64_t bytes) {
  return (value[bytes - 1] & 0x7F) == 0 &&
         std::all_of(value, value + bytes - 1, [](uint8_t byte) { return byte == 0; });
}

}  // namespace

void GlobalMemory::check_sum_order(Core& core, Buffer& buffer, Range row, const uint8_t* addends, const uint8_t* sums) {
  const uint64_t step = core.access.addend_bytes;
  const auto state_at = [&](uint64_t offset) {
    return std::pair(is_zero(addends + (offset - row.begin), step), is_zero(sums + (offset - row.begin), step));
  };
  for (Range run{row.begin, row.begin}; run.end + step <= row.end; run.begin = run.end) {
    const auto state = state_at(run.begin);
    while (run.end + step <= row.end && state_at(run.end) == state) run.end += step;
    if (state.first) continue;
    buffer.sums.scan(run, [&](Range offsets, const Sum& sum) {
      for (const RecordId id : {sum.adders.latest, sum.adders.other}) {
        if (sum.has_two_operands && id != 0 && !is_ordered(core, records_[id]))
          report_open_sum(core, buffer, offsets, records_[id]);
      }
    });
    buffer.sums.update(run, [&](const Sum& sum) -> Sum {
      const auto [latest, other] = sum.adders;
      const bool follows_own = latest != 0 && records_[latest].core == core.access.core;
      return {{id_of_access(core), follows_own ? other : latest}, !state.second};
    });
  }
}

void GlobalMemory::report_open_sum(Core& core, const Buffer& buffer, Range offsets, const Record& earlier) {
  const Record& later = core.access;
  core.reporter.explain(later.where, rule::kNondeterministicSum, Severity::kWarning, [&](Finding& finding) {
    const bool is_one_core = earlier.core == later.core;
    const std::string other = is_one_core ? "" : name_core_(earlier.core);
    finding.message = fmt::format(
        "{} adds floats atomically to bytes {} to {} of {}, in no fixed order with {}; the sum can differ from run to "
        "run, although determinism was asked for",
        later.api, offsets.begin, offsets.end, buffer.region.name, is_one_core ? "an earlier addition" : other);
    finding.notes.push_back(Note::at(earlier.where, fmt::format("{} adds to them here", earlier.api), other));
    finding.hint = is_one_core ? how_to_order(earlier, later)
                               : "let the cores add in turn, between WaitPreBlock and NotifyNextBlock; or store each "
                                 "core's part in the workspace, and have one core add the parts after a SyncAll";
  });
}

}  // namespace belay::check
