// The 310P's region proposals. The order is worked out here and issued as plain moves, so that the checker follows
// each field: the unused ones are seldom defined.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "belay/abi/kernel/special_calls.h"
#include "check/footprints.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

constexpr uint64_t kFields = 8;
constexpr uint64_t kScoreField = 4;
constexpr int64_t kLabelField = 5;
constexpr uint64_t kPerRepeat = 16;

void require_proposals(Core& core, const Call& call, const View& dst, const View& src) {
  if (!core.has(arch::kRegionProposals))
    core.fail(call, rule::kUnsupportedApi, "{} has no {}; it sorts with Sort32 and MrgSort", core.soc().name, call.api);
  core.require_same_type(call, dst, src);
  core.require_type(call, dst.type, dst.type == DataType::kFloat16 || dst.type == DataType::kFloat32);
}

View element(const View& proposals, uint64_t index, uint64_t field = 0) {
  return advanced(proposals, size_bytes(proposals.type, index * kFields + field), proposals.type);
}

// The chip's alignment is asked of a tensor's first element alone.
Operand aligned_if(bool is_first, Operand operand) {
  if (!is_first) operand.alignment_bytes = 1;
  return operand;
}

Operand whole(const Core& core, const View& proposals, uint64_t first, uint64_t count) {
  return core.operand(element(proposals, first), Lanes::rows(1, count * kFields));
}

Operand column(const Core& core, const View& proposals, uint64_t first, uint64_t count, uint64_t field) {
  const Operand operand =
      spread(core, element(proposals, first, field), Lanes::rows(1, count), size_bytes(proposals.type, kFields), 0);
  // Where the tensor itself starts off a block, so does the field, and the checker says so.
  return aligned_if(field == 0 || proposals.address % arch::kBlockBytes != 0, operand);
}

// 0 outside UB, where the move will be reported.
long double score_of(const Core& core, const View& proposals, uint64_t index) {
  const View score = element(proposals, index, kScoreField);
  const bool is_inside =
      score.space == Space::kUnified && score.address + size_bytes(score.type) <= core.soc().core().physical_ub_bytes();
  const long double value = is_inside ? load_value(score.type, core.unified() + score.address, 0) : 0;
  return std::isnan(value) ? INFINITY : value;
}

struct List {
  View proposals;
  uint64_t length = 0;
  uint64_t taken = 0;

  bool is_exhausted() const { return taken == length; }
};

void merge(Core& core, const Call& call, const View& dst, std::span<List> lists, bool stop_when_exhausted) {
  const auto issue = [&](const List& list, uint64_t done, uint64_t count) {
    Operand operands[] = {whole(core, dst, done - count, count),
                          whole(core, list.proposals, list.taken - count, count)};
    for (Operand& operand : operands) operand.alignment_bytes = size_bytes(dst.type, kFields);
    issue_vector(core, call, Opcode::kPermute, {operands[0]}, {operands[1]});
  };
  const List* running = nullptr;
  for (uint64_t done = 0, run = 0;; ++done, ++run) {
    List* best = nullptr;
    for (List& list : lists) {
      if (!list.is_exhausted() && (best == nullptr || score_of(core, list.proposals, list.taken) >
                                                          score_of(core, best->proposals, best->taken)))
        best = &list;
    }
    if (stop_when_exhausted && running != nullptr && running->is_exhausted()) best = nullptr;
    if (best != running && running != nullptr) issue(*running, done, std::exchange(run, 0));
    if (best == nullptr) return;
    running = best;
    ++best->taken;
  }
}

}  // namespace

void move_proposal_field(const Call& call, const View& proposals, const View& values, int64_t repeats, int64_t field,
                         bool extracts) {
  Core& core = Core::current();
  require_proposals(core, call, proposals, values);
  if (field < 0 || field > kLabelField)
    core.fail(call, rule::kParamRange, "modeNumber of {} is {}, outside 0 to {}", call.api, field, kLabelField);
  const uint64_t count = core.within(call, "repeatTime", repeats, arch::kMaxRepeats) * kPerRepeat;
  const Operand fields = column(core, proposals, 0, count, field);
  const Operand packed = core.operand(values, fields.lanes);
  issue_vector(core, call, Opcode::kPermute, {extracts ? packed : fields}, {extracts ? fields : packed});
}

void sort_proposals(const Call& call, const View& dst, const View& src, int64_t repeats) {
  Core& core = Core::current();
  require_proposals(core, call, dst, src);
  const uint64_t count = core.within(call, "repeatTime", repeats, arch::kMaxRepeats) * kPerRepeat;
  for (uint64_t first = 0; first < count; first += kPerRepeat) {
    std::array<uint64_t, kPerRepeat> order{};
    std::iota(order.begin(), order.end(), first);
    std::ranges::stable_sort(order, std::greater(), [&](uint64_t index) { return score_of(core, src, index); });
    // One instruction, since the sort may be in place. Its inputs give a lane each in turn, so a field at a time.
    std::array<Operand, kPerRepeat> inputs;
    std::array<Operand, kFields> outputs;
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = aligned_if(order[i] == 0, whole(core, src, order[i], 1));
    for (size_t field = 0; field < kFields; ++field) outputs[field] = column(core, dst, first, kPerRepeat, field);
    core.issue(instruction_for(call, Opcode::kPermute, Pipe::kVector, outputs, inputs));
  }
}

void merge_proposals(const Call& call, const View& dst, const View* lists, const uint16_t* lengths, uint32_t valid_bits,
                     bool stop_when_exhausted, int64_t repeats) {
  constexpr uint64_t kMaxListLength = 4095;
  Core& core = Core::current();
  require_proposals(core, call, dst, lists[0]);
  // The page leaves out 1, which CANN's own operators use to copy a list.
  if (valid_bits > 15 || valid_bits == 0 || !std::has_single_bit(valid_bits + 1))
    core.fail(call, rule::kParamRange, "validBit of {} is {}; it must be 1, 3, 7 or 15", call.api, valid_bits);
  std::vector<List> used(std::popcount(valid_bits));
  uint64_t total = 0;
  for (size_t i = 0; i < used.size(); ++i)
    total += used[i].length = core.within(call, "elementLengths", lengths[i], kMaxListLength);
  const uint64_t count = from_one_to(core, call, "repeatTimes", repeats, arch::kMaxRepeats);
  note_merge(core, call, lists, lengths, valid_bits, stop_when_exhausted, count, size_bytes(dst.type, kFields));
  for (uint64_t repeat = 0; repeat < count; ++repeat) {
    for (size_t i = 0; i < used.size(); ++i) {
      used[i] = {element(lists[i], repeat * total), used[i].length};
      if (used[i].length != 0 &&
          check::may_share_bytes(whole(core, dst, 0, count * total), whole(core, used[i].proposals, 0, used[i].length)))
        core.report(call, rule::kVectorOverlap, Severity::kError, "the destination of {} overlaps a source", call.api);
    }
    merge(core, call, element(dst, repeat * total), used, stop_when_exhausted);
  }
  std::array<uint16_t, 4> taken{};
  std::ranges::transform(used, taken.begin(), [](const List& list) { return static_cast<uint16_t>(list.taken); });
  store(call, {.address = isa::kMergeCountsRegister, .space = Space::kRegister}, taken.data(), sizeof(taken));
}

}  // namespace belay::kernel
