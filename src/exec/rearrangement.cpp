// Operations that move lanes without changing them. Each reads all of its sources before it writes.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>

#include "arch/soc.h"
#include "exec/operands.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

// Calls move(byte in the packed side, byte in the indexed span, bytes) for each active offset.
template <typename Move>
void for_each_offset(const Instruction& instruction, const Memories& memories, size_t item_bytes, Move move) {
  const Operand& offsets = instruction.inputs[0];
  const uint8_t* memory = locate(offsets, memories);
  for (uint64_t repeat = 0; repeat < offsets.lanes.repeats; ++repeat) {
    for (uint64_t lane = 0; lane < offsets.lanes.span(repeat); ++lane) {
      if (!offsets.lanes.is_active(lane)) continue;
      uint32_t offset = 0;
      std::memcpy(&offset, memory + offsets.offset_bits(repeat, lane) / 8, sizeof(offset));
      move((repeat * offsets.lanes.per_repeat + lane) * item_bytes, offset - instruction.inputs[2].address);
    }
  }
}

// An integer that orders as the score does, with NaN above everything, so that sorting is well defined.
int32_t sort_key(DataType type, const uint8_t* score) {
  float value = 0;
  numeric::convert(DataType::kFloat32, &value, type, score, 1);
  const auto bits = std::bit_cast<int32_t>(value);
  return bits < 0 ? -(bits & INT32_MAX) : bits;
}

}  // namespace

void permute(const Instruction& instruction, const Memories& memories) {
  const size_t ways = instruction.inputs.size();
  const size_t lane_bytes = instruction.inputs[0].lane_bits / 8;
  const uint64_t lanes = instruction.inputs[0].lanes.total_span();
  std::vector<uint8_t> mixed(ways * lanes * lane_bytes);
  for (size_t way = 0; way < ways; ++way) {
    const std::vector<uint8_t> packed = read_all(instruction.inputs[way], memories);
    for (uint64_t lane = 0; lane < lanes; ++lane) {
      std::memcpy(&mixed[(lane * ways + way) * lane_bytes], &packed[lane * lane_bytes], lane_bytes);
    }
  }
  const uint8_t* next = mixed.data();
  for (const Operand& dst : instruction.outputs) {
    write_all(dst, memories, next);
    next += dst.lanes.total_span() * lane_bytes;
  }
}

void broadcast_blocks(const Instruction& instruction, const Memories& memories) {
  constexpr size_t kBlockWords = arch::kBlockBytes / sizeof(uint64_t);
  const Operand& src = instruction.inputs[0];
  const uint8_t* values = locate(src, memories);
  const uint64_t count = src.lanes.total_span();
  Arena arena;
  auto* words = arena.take<uint64_t>(count * kBlockWords);
  const auto spread = [&]<typename Lane>(Lane lane) {
    for (uint64_t i = 0; i < count; ++i) {
      std::memcpy(&lane, values + i * sizeof(lane), sizeof(lane));
      std::fill_n(words + i * kBlockWords, kBlockWords, lane * (UINT64_MAX / std::numeric_limits<Lane>::max()));
    }
  };
  src.lane_bits == 8    ? spread(uint8_t{})
  : src.lane_bits == 16 ? spread(uint16_t{})
  : src.lane_bits == 32 ? spread(uint32_t{})
                        : spread(uint64_t{});
  write_all(instruction.outputs[0], memories, reinterpret_cast<const uint8_t*>(words));
}

void gather(const Instruction& instruction, const Memories& memories) {
  const Operand& dst = instruction.outputs[0];
  const size_t item_bytes = instruction.opcode == Opcode::kGatherBlocks ? arch::kBlockBytes : dst.lane_bits / 8;
  const uint8_t* span = locate(instruction.inputs[1], memories);
  std::vector<uint8_t> packed(dst.lanes.repeats * dst.lanes.per_repeat * dst.lane_bits / 8);
  for_each_offset(instruction, memories, item_bytes,
                  [&](uint64_t to, uint64_t from) { std::memcpy(&packed[to], span + from, item_bytes); });
  write_all(dst, memories, packed.data());
}

void scatter(const Instruction& instruction, const Memories& memories) {
  const size_t item_bytes = instruction.inputs[1].lane_bits / 8;
  const std::vector<uint8_t> packed = read_all(instruction.inputs[1], memories);
  uint8_t* span = locate(instruction.outputs[0], memories);
  // Into a copy, since a store could change an offset that is yet to be read.
  std::vector<uint8_t> updated(span, span + instruction.outputs[0].reach_bytes());
  for_each_offset(instruction, memories, item_bytes,
                  [&](uint64_t from, uint64_t to) { std::memcpy(&updated[to], &packed[from], item_bytes); });
  std::ranges::copy(updated, span);
}

void gather_mask(const Instruction& instruction, const Memories& memories) {
  const Operand& pattern = instruction.inputs[0];
  const Operand& src = instruction.inputs[1];
  const uint8_t* bits = pattern.space == Space::kImmediate ? nullptr : locate(pattern, memories);
  const uint8_t* values = locate(src, memories);
  std::vector<uint8_t> kept;
  for (uint64_t repeat = 0; repeat < src.lanes.repeats; ++repeat) {
    for (uint64_t lane = 0; lane < src.lanes.span(repeat); ++lane) {
      const uint64_t bit = pattern.offset_bits(repeat, lane);
      if (((bits == nullptr ? pattern.address : bits[bit / 8]) >> lane % 8 & 1) == 0) continue;
      const uint8_t* value = values + src.offset_bits(repeat, lane) / 8;
      kept.insert(kept.end(), value, value + src.lane_bits / 8);
    }
  }
  write_all(instruction.outputs[0], memories, kept.data());
}

void sort32(const Instruction& instruction, const Memories& memories) {
  const DataType type = instruction.inputs[0].type;
  const size_t score_bytes = size_bytes(type);
  const std::vector<uint8_t> scores = read_all(instruction.inputs[0], memories);
  const std::vector<uint8_t> indices = read_all(instruction.inputs[1], memories);
  std::vector<size_t> order(scores.size() / score_bytes);
  std::iota(order.begin(), order.end(), 0);
  for (auto group = order.begin(); group != order.end(); group += isa::kSortGroupLanes) {
    std::stable_sort(group, group + isa::kSortGroupLanes, [&](size_t a, size_t b) {
      return sort_key(type, &scores[a * score_bytes]) > sort_key(type, &scores[b * score_bytes]);
    });
  }
  std::vector<uint8_t> entries(order.size() * isa::kSortEntryBytes);
  for (size_t i = 0; i < order.size(); ++i) {
    std::memcpy(&entries[i * isa::kSortEntryBytes], &scores[order[i] * score_bytes], score_bytes);
    std::memcpy(&entries[i * isa::kSortEntryBytes + 4], &indices[order[i] * 4], 4);
  }
  write_all(instruction.outputs[0], memories, entries.data());
}

void merge_sort(const Instruction& instruction, const Memories& memories) {
  const auto lists = instruction.inputs;
  const bool stops_when_one_ends = instruction.mode != 0;
  std::array<uint16_t, 4> taken{};
  const auto head = [&](size_t list) {
    return locate(lists[list], memories) + size_t{taken[list]} * isa::kSortEntryBytes;
  };
  const auto has_more = [&](size_t list) {
    return size_t{taken[list]} * isa::kSortEntryBytes < lists[list].reach_bytes();
  };
  std::vector<uint8_t> merged;
  while (true) {
    size_t best = lists.size();
    for (size_t list = 0; list < lists.size(); ++list) {
      const DataType type = lists[list].type;
      if (has_more(list) && (best == lists.size() || sort_key(type, head(list)) > sort_key(type, head(best))))
        best = list;
    }
    if (best == lists.size()) break;
    merged.insert(merged.end(), head(best), head(best) + isa::kSortEntryBytes);
    ++taken[best];
    if (stops_when_one_ends && !has_more(best)) break;
  }
  std::ranges::copy(merged, locate(instruction.outputs[0], memories));
  std::memcpy(locate(instruction.outputs[1], memories), taken.data(), sizeof(taken));
}

}  // namespace belay::exec
