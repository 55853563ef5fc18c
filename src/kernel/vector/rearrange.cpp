// Broadcasts, transposes and sorts.
#include <algorithm>
#include <bit>
#include <unordered_set>
#include <vector>

#include "check/footprints.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

constexpr uint32_t kTransposeBlocks = 16;

// The tensor that a result of GetPhyAddr points at. Which buffer it came from is no longer known.
View from_pointer(const Core& core, uint64_t pointer, DataType type) {
  return {.address = pointer - reinterpret_cast<uint64_t>(core.unified()),
          .buffer_bytes = core.soc().core().physical_ub_bytes(),
          .space = Space::kUnified,
          .type = type};
}

// The chip transposes in several steps, so it would read what it has overwritten.
void require_apart(Core& core, const Call& call, const View& dst, const View& src, uint64_t bytes,
                   const char* rule_text) {
  if (dst.space != src.space || std::max(dst.address, src.address) - std::min(dst.address, src.address) >= bytes)
    return;
  core.report(call, rule::kVectorOverlap, Severity::kError, "the destination of {} overlaps its source; {}", call.api,
              rule_text);
}

// Whether some repeat's blocks may be among another's.
bool lists_may_meet(const uint64_t* dst_list, const uint64_t* src_list, uint64_t repeats, uint64_t dst_stride,
                    uint64_t src_stride) {
  const auto hull = [&](const uint64_t* list, uint64_t stride) {
    const auto [lowest, highest] = std::ranges::minmax(std::span(list, kTransposeBlocks));
    return check::Range{lowest, highest + ((repeats - 1) * stride + 1) * arch::kBlockBytes};
  };
  return repeats > 1 && hull(dst_list, dst_stride).meets(hull(src_list, src_stride));
}

void transpose(Core& core, const Call& call, const View& dst, const View& src, uint64_t rows, uint64_t columns) {
  core.require_same_type(call, dst, src);
  const Lanes lanes = Lanes::rows(columns, rows);
  const Operand from = spread(core, src, lanes, size_bytes(src.type, columns), size_bytes(src.type));
  issue_vector(core, call, Opcode::kPermute, {core.operand(dst, lanes)}, {from});
}

}  // namespace

void broadcast_blocks(Call call, Strided dst, View src, int64_t repeats) {
  Core& core = Core::current();
  const uint64_t count = repeats_of(core, call, repeats);
  const uint64_t per_repeat = 8 * arch::kRepeatBytes / size_bits(src.type);
  core.require_same_type(call, dst.view, src);
  if (core.skips_vector_work()) return;
  follow(core, call, Page::kBroadcastBlocks);
  if (core.has(arch::kCallsStageInUb)) check_top_scratch(core, call);
  from_one_to(core, call, "dstBlkStride", dst.block_stride, UINT16_MAX);
  // With more repeats, the checker finds that one overwrites the source of the next.
  if (count == 1 && dst.view.space == src.space && dst.view.address == src.address) {
    core.report(call, rule::kVectorOverlap, Severity::kWarning, "{} works in place, which its page does not allow",
                call.api);
  }
  const Strided blocks{dst.view, std::max<int64_t>(dst.block_stride, 1), dst.repeat_stride};
  issue_vector(core, call, Opcode::kBroadcastBlocks,
               {strided(core, blocks, Lanes::rows(count, per_repeat), per_repeat)},
               {core.operand(src, Lanes::rows(1, count * arch::kBlocksPerRepeat))});
}

void transpose_square(const Call& call, const View& dst, const View& src) {
  Core& core = Core::current();
  follow(core, call, Page::kTransposeSquare, src.type);
  if (dst.address != src.address) {
    require_apart(core, call, dst, src, uint64_t{kTransposeBlocks} * arch::kBlockBytes,
                  "the two must be apart, or exactly the same");
  }
  transpose(core, call, dst, src, kTransposeBlocks, kTransposeBlocks);
}

void transpose_channels(const Call& call, const View& dst, const View& src, const View& scratch, uint64_t batches,
                        uint64_t channels, uint64_t positions, bool channels_become_last) {
  Core& core = Core::current();
  constexpr uint64_t kMaxAxis = 4095;
  follow(core, call, Page::kTransposeChannels, src.type);
  if (batches * channels * positions == 0 || core.skips_vector_work()) return;
  core.within(call, "cSize", static_cast<int64_t>(channels), kMaxAxis);
  core.within(call, "hSize * wSize", static_cast<int64_t>(positions), kMaxAxis);
  require_apart(core, call, dst, src, size_bytes(src.type, batches * channels * positions),
                "between NCHW and NHWC the result needs a buffer of its own");
  const uint64_t tile_bytes = uint64_t{kTransposeBlocks} * arch::kBlockBytes * (size_bytes(src.type) == 1 ? 2 : 1);
  const uint64_t tiles = channels_become_last ? channels + 2 : 2 * channels + 1;
  const uint64_t scratch_bytes = core.has(arch::kTransposesInScratch) ? tiles * tile_bytes : 0;
  if (scratch.bytes < scratch_bytes) {
    core.report(call, rule::kUbOutOfBounds, Severity::kError, "{} of {} channels needs {} bytes of scratch, and has {}",
                call.api, channels, scratch_bytes, scratch.bytes);
  }
  if (size_bytes(src.type, positions) % arch::kBlockBytes != 0) {
    core.report(call, rule::kParamRange, Severity::kError,
                "hSize * wSize of {} is {} elements, which is no multiple of 32 bytes", call.api, positions);
  }
  if (scratch_bytes != 0) spoil_scratch(core, call, scratch, std::min<uint64_t>(scratch_bytes, scratch.bytes));
  for (uint64_t batch = 0; batch < batches; ++batch) {
    const uint64_t offset_bytes = size_bytes(src.type, batch * channels * positions);
    transpose(core, call, advanced(dst, offset_bytes, dst.type), advanced(src, offset_bytes, src.type),
              channels_become_last ? channels : positions, channels_become_last ? positions : channels);
  }
}

void transpose_blocks(const Call& call, DataType type, const uint64_t* dst_list, const uint64_t* src_list,
                      bool dst_high_half, bool src_high_half, int64_t repeats, int64_t dst_stride, int64_t src_stride) {
  Core& core = Core::current();
  const uint64_t element_bytes = size_bytes(type);
  follow(core, call, Page::kTransposeBlocks, type);
  const uint64_t count = core.skips_vector_work() ? 0 : core.within(call, "repeatTimes", repeats, arch::kMaxRepeats);
  const auto block = [&](uint64_t pointer, uint64_t blocks, bool high_half) {
    const bool is_half = element_bytes == 1;
    const uint64_t skipped_bytes = blocks * arch::kBlockBytes + (is_half && high_half ? arch::kBlockBytes / 2 : 0);
    Operand operand = core.operand(from_pointer(core, pointer + skipped_bytes, type),
                                   Lanes::rows(1, is_half ? kTransposeBlocks : arch::kBlockBytes / element_bytes));
    if (is_half) operand.alignment_bytes /= 2;
    return operand;
  };
  const bool may_clobber = lists_may_meet(dst_list, src_list, count, dst_stride, src_stride);
  std::unordered_set<uint64_t> written;
  for (uint64_t repeat = 0; repeat < count; ++repeat) {
    const uint64_t step = count == 1 ? 1 : repeat;  // a lone repeat starts one stride in
    Operand outputs[kTransposeBlocks];
    Operand inputs[kTransposeBlocks];
    for (uint32_t i = 0; i < kTransposeBlocks; ++i) {
      outputs[i] = block(dst_list[i], step * dst_stride, dst_high_half);
      inputs[i] = block(src_list[i], step * src_stride, src_high_half);
    }
    if (may_clobber) {
      if (std::ranges::any_of(inputs, [&](const Operand& input) { return written.contains(input.address); })) {
        core.report(call, rule::kVectorOverlap, Severity::kError,
                    "repeat {} of {} reads what an earlier repeat has overwritten", repeat, call.api);
      }
      for (const Operand& output : outputs) written.insert(output.address);
    }
    core.issue(instruction_for(call, Opcode::kPermute, Pipe::kVector, outputs, inputs));
  }
}

void sort32(const Call& call, const View& dst, const View& scores, const View& indices, int64_t repeats) {
  Core& core = Core::current();
  const Lanes lanes = Lanes::rows(repeats_of(core, call, repeats), isa::kSortGroupLanes);
  issue_vector(core, call, Opcode::kSort32, {core.operand(dst, lanes, 8 * isa::kSortEntryBytes)},
               {core.operand(scores, lanes), core.operand(indices, lanes)});
}

void note_merge(Core& core, const Call& call, const View* lists, const uint16_t* lengths, uint32_t valid_bits,
                bool stop_when_exhausted, uint64_t repeats, uint64_t entry_bytes) {
  core.results.has_merge_counts = stop_when_exhausted;
  bool can_repeat = valid_bits == 15 && !stop_when_exhausted;
  for (size_t list = 1; list < 4 && can_repeat; ++list)
    can_repeat =
        lengths[list] == lengths[0] && lists[list].address == lists[0].address + list * lengths[0] * entry_bytes;
  if (repeats <= 1 || can_repeat) return;
  core.report(call, rule::kParamRange, Severity::kWarning,
              "repeatTimes of {} is {}, and holds only for four lists of one length that lie side by side, without "
              "ifExhaustedSuspension",
              call.api, repeats);
}

void merge_sort(const Call& call, const View& dst, const View* lists, const uint16_t* lengths, uint32_t valid_bits,
                bool stop_when_exhausted, int64_t repeats) {
  constexpr uint64_t kMaxListEntries = 4095;
  Core& core = Core::current();
  if (valid_bits != 3 && valid_bits != 7 && valid_bits != 15) {
    core.fail(call, rule::kParamRange, "validBit of {} is {}; it must be 3, 7 or 15", call.api, valid_bits);
  }
  const uint64_t count = core.skips_vector_work() ? 0 : amount(core, call, "repeatTimes", repeats, arch::kMaxRepeats);
  note_merge(core, call, lists, lengths, valid_bits, stop_when_exhausted, count, isa::kSortEntryBytes);
  std::vector<Operand> inputs;
  uint64_t entries = 0;
  for (int list = 0; list < std::popcount(valid_bits); ++list) {
    const uint64_t length = core.within(call, "elementLengths", lengths[list], kMaxListEntries);
    inputs.push_back(core.operand(lists[list], Lanes::rows(1, length), 8 * isa::kSortEntryBytes));
    inputs.back().alignment_bytes = isa::kSortEntryBytes;
    entries += length;
  }
  Operand outputs[] = {core.operand(dst, Lanes::rows(1, entries), 8 * isa::kSortEntryBytes),
                       register_operand(isa::kMergeCountsRegister, 4 * sizeof(uint16_t))};
  for (uint64_t repeat = 0; repeat < count; ++repeat) {
    core.issue(instruction_for(call, Opcode::kMergeSort, Pipe::kVector, outputs, inputs, stop_when_exhausted ? 1 : 0));
    outputs[0].address += entries * isa::kSortEntryBytes;
    for (Operand& input : inputs) input.address += entries * isa::kSortEntryBytes;
  }
}

void read_merge_counts(const Call& call, uint16_t* counts) {
  Core& core = Core::current();
  if (!core.results.has_merge_counts && !core.skips_vector_work())
    warn_against_page(call, "is documented only after a merge with ifExhaustedSuspension");
  load(call, {.address = isa::kMergeCountsRegister, .space = Space::kRegister}, counts, 4 * sizeof(uint16_t));
}

}  // namespace belay::kernel
