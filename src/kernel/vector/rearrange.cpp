// Broadcasts, gathers, transposes and sorts.
#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

constexpr uint32_t kTransposeBlocks = 16;

// An operand that must be read before its instruction can be described. Null if it is not all inside UB, which the
// checker will report.
const uint8_t* peek(Core& core, const Operand& operand) {
  core.look_at(operand);
  const uint64_t ub_bytes = core.soc().core().physical_ub_bytes();
  const bool inside = operand.space == Space::kUnified && operand.address <= ub_bytes &&
                      operand.reach_bytes() <= ub_bytes - operand.address;
  return inside ? core.unified() + operand.address : nullptr;
}

// The lowest and the highest active offset.
std::pair<uint64_t, uint64_t> offset_range(Core& core, const Operand& offsets) {
  const uint8_t* memory = peek(core, offsets);
  if (memory == nullptr || offsets.lanes.empty()) return {0, 0};
  uint32_t lowest = UINT32_MAX;
  uint32_t highest = 0;
  for (uint64_t repeat = 0; repeat < offsets.lanes.repeats; ++repeat) {
    offsets.for_each_run(repeat, [&](uint64_t /*lane*/, uint64_t count, uint64_t offset_bits) {
      for (uint64_t i = 0; i < count; ++i) {
        uint32_t offset = 0;
        std::memcpy(&offset, memory + offset_bits / 8 + i * sizeof(offset), sizeof(offset));
        lowest = std::min(lowest, offset);
        highest = std::max(highest, offset);
      }
    });
  }
  return {lowest, highest};
}

uint64_t count_kept(Core& core, const Operand& pattern) {
  const uint8_t* bits = peek(core, pattern);
  if (bits == nullptr && pattern.space != Space::kImmediate) return 1;
  uint64_t kept = 0;
  for (uint64_t repeat = 0; repeat < pattern.lanes.repeats; ++repeat) {
    for (uint64_t lane = 0; lane < pattern.lanes.per_repeat; ++lane) {
      kept += (bits == nullptr ? pattern.address : bits[pattern.offset_bits(repeat, lane) / 8]) >> lane % 8 & 1;
    }
  }
  return kept;
}

// The tensor that a result of GetPhyAddr points at. Which buffer it came from is no longer known.
View from_pointer(const Core& core, uint64_t pointer, DataType type) {
  return {.address = pointer - reinterpret_cast<uint64_t>(core.unified()),
          .buffer_bytes = core.soc().core().physical_ub_bytes(),
          .space = Space::kUnified,
          .type = type};
}

bool has_block_transpose(DataType type) {
  using enum DataType;
  return type == kInt8 || type == kUint8 || type == kInt16 || type == kUint16 || type == kFloat16 || type == kInt32 ||
         type == kUint32 || type == kFloat32;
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
  const uint64_t count = core.within(call, "repeatTime", repeats, arch::kMaxRepeats);
  const uint64_t per_repeat = lanes_per_repeat(src.type, src.type);
  core.require_same_type(call, dst.view, src);
  if (!core.has(arch::kBlockBroadcast)) core.warn_undocumented(call);
  const Strided blocks{dst.view, std::max<int64_t>(dst.block_stride, 1), dst.repeat_stride};
  issue_vector(core, call, Opcode::kBroadcastBlocks,
               {strided(core, blocks, Lanes::rows(count, per_repeat), per_repeat)},
               {core.operand(src, Lanes::rows(1, count * arch::kBlocksPerRepeat))});
}

void move_indexed(const Call& call, Opcode opcode, const Extent& extent, const Strided& packed, const View& indexed,
                  const View& offsets, uint64_t base_bytes) {
  Core& core = Core::current();
  core.require_same_type(call, packed.view, indexed);
  const bool by_blocks = opcode == Opcode::kGatherBlocks;
  const uint64_t per_repeat =
      by_blocks ? 8 * arch::kRepeatBytes / size_bits(indexed.type) : lanes_per_repeat(indexed.type, indexed.type);
  const Lanes lanes = by_blocks
                          ? Lanes::rows(core.within(call, "repeatTime", extent.repeats, arch::kMaxRepeats), per_repeat)
                          : resolve(core, call, extent, per_repeat);
  if (lanes.empty()) return;
  Operand table = core.operand(offsets, by_blocks ? Lanes::rows(lanes.repeats, arch::kBlocksPerRepeat) : lanes);
  if (!by_blocks) table.repeat_stride_bytes = per_repeat * sizeof(uint32_t);

  const auto [lowest, highest] = offset_range(core, table);
  const uint64_t item_bytes = by_blocks ? arch::kBlockBytes : size_bytes(indexed.type);
  Operand span = core.operand(advanced(indexed, base_bytes + lowest, indexed.type),
                              Lanes::rows(1, highest - lowest + item_bytes), 8);
  span.alignment_bytes = static_cast<uint8_t>(item_bytes);
  const Operand values = strided(core, packed, lanes, per_repeat);
  const Operand start = core.operand(immediate(DataType::kUint64, lowest), {});
  if (opcode == Opcode::kScatter) return issue_vector(core, call, opcode, {span}, {table, values, start});
  issue_vector(core, call, opcode, {values}, {table, span, start});
}

uint64_t gather_mask(const Call& call, const View& dst, const Strided& src, const Strided& pattern, bool counts,
                     uint64_t lanes, int64_t repeats) {
  constexpr uint8_t kBuiltIn[] = {0, 0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
  Core& core = Core::current();
  core.require_same_type(call, dst, src.view);
  set_mask_counts(false);
  const uint64_t per_repeat = counts ? lanes : lanes_per_repeat(dst.type, dst.type);
  const Lanes read = Lanes::rows(core.within(call, "repeatTimes", repeats, UINT16_MAX), per_repeat);
  const Operand source = strided(core, src, read, per_repeat);
  Operand bits = bit_operand(core, pattern.view, read, pattern.repeat_stride * arch::kBlockBytes);
  if (bits.space == Space::kImmediate)
    bits.address = kBuiltIn[core.within(call, "src1Pattern", static_cast<int64_t>(bits.address), 7)];
  const uint64_t kept = peek(core, source) == nullptr && !read.empty() ? 1 : count_kept(core, bits);
  issue_vector(core, call, Opcode::kGatherMask, {core.operand(dst, Lanes::rows(1, kept))}, {bits, source});
  return kept;
}

void transpose_square(const Call& call, const View& dst, const View& src) {
  Core& core = Core::current();
  core.require_type(call, src.type,
                    src.type == DataType::kFloat16 || src.type == DataType::kInt16 || src.type == DataType::kUint16);
  transpose(core, call, dst, src, kTransposeBlocks, kTransposeBlocks);
}

void transpose_channels(const Call& call, const View& dst, const View& src, const View& scratch, uint64_t batches,
                        uint64_t channels, uint64_t positions, bool channels_become_last) {
  Core& core = Core::current();
  core.require_type(call, src.type, has_block_transpose(src.type));
  const uint64_t tile_bytes = uint64_t{kTransposeBlocks} * arch::kBlockBytes * (size_bytes(src.type) == 1 ? 2 : 1);
  const uint64_t scratch_bytes = (channels_become_last ? channels + 2 : 2 * channels + 1) * tile_bytes;
  if (scratch.bytes < scratch_bytes) {
    core.report(call, rule::kUbOutOfBounds, Severity::kError, "{} of {} channels needs {} bytes of scratch, and has {}",
                call.api, channels, scratch_bytes, scratch.bytes);
  }
  if (size_bytes(src.type, positions) % arch::kBlockBytes != 0) {
    core.report(call, rule::kParamRange, Severity::kError,
                "hSize * wSize of {} is {} elements, which is no multiple of 32 bytes", call.api, positions);
  }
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
  core.require_type(call, type, has_block_transpose(type));
  const uint64_t count = core.skips_vector_work() ? 0 : core.within(call, "repeatTimes", repeats, arch::kMaxRepeats);
  const auto block = [&](uint64_t pointer, uint64_t blocks, bool high_half) {
    const bool is_half = element_bytes == 1;
    const uint64_t skipped_bytes = blocks * arch::kBlockBytes + (is_half && high_half ? arch::kBlockBytes / 2 : 0);
    Operand operand = core.operand(from_pointer(core, pointer + skipped_bytes, type),
                                   Lanes::rows(1, is_half ? kTransposeBlocks : arch::kBlockBytes / element_bytes));
    if (is_half) operand.alignment_bytes /= 2;
    return operand;
  };
  for (uint64_t repeat = 0; repeat < count; ++repeat) {
    const uint64_t step = count == 1 ? 1 : repeat;  // a lone repeat starts one stride in
    Operand outputs[kTransposeBlocks];
    Operand inputs[kTransposeBlocks];
    for (uint32_t i = 0; i < kTransposeBlocks; ++i) {
      outputs[i] = block(dst_list[i], step * dst_stride, dst_high_half);
      inputs[i] = block(src_list[i], step * src_stride, src_high_half);
    }
    core.issue(instruction_for(call, Opcode::kPermute, Pipe::kVector, outputs, inputs));
  }
}

void sort32(const Call& call, const View& dst, const View& scores, const View& indices, int64_t repeats) {
  Core& core = Core::current();
  const Lanes lanes = Lanes::rows(core.within(call, "repeatTime", repeats, arch::kMaxRepeats), isa::kSortGroupLanes);
  issue_vector(core, call, Opcode::kSort32, {core.operand(dst, lanes, 8 * isa::kSortEntryBytes)},
               {core.operand(scores, lanes), core.operand(indices, lanes)});
}

void merge_sort(const Call& call, const View& dst, const View* lists, const uint16_t* lengths, uint32_t valid_bits,
                bool stop_when_exhausted, int64_t repeats) {
  constexpr uint64_t kMaxListEntries = 4095;
  Core& core = Core::current();
  if (valid_bits != 3 && valid_bits != 7 && valid_bits != 15) {
    core.fail(call, rule::kParamRange, "validBit of {} is {}; it must be 3, 7 or 15", call.api, valid_bits);
  }
  const uint64_t count = core.skips_vector_work() ? 0 : core.within(call, "repeatTimes", repeats, arch::kMaxRepeats);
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
  load(call, {.address = isa::kMergeCountsRegister, .space = Space::kRegister}, counts, 4 * sizeof(uint16_t));
}

}  // namespace belay::kernel
