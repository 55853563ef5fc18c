#include "timing/banks.h"

#include <bit>

namespace belay::timing {
namespace {

using arch::kBlockBytes;
using isa::Operand;

// Consecutive blocks go round 16 groups; each 64 KiB of UB has a bank in every group.
constexpr uint64_t kGroups = 16;
constexpr uint64_t kBlocksPerTier = 65536 / kBlockBytes;

uint64_t bank_of(uint64_t block) { return block / kBlocksPerTier % 4 * kGroups + block % kGroups; }

// The distinct blocks that one repeat reads, or writes.
class Blocks {
 public:
  // Returns one bit for each bank.
  uint64_t add(const Operand& operand, uint64_t repeat) {
    uint64_t banks = 0;
    const uint64_t block_lanes = 8 * kBlockBytes / operand.lane_bits;
    const uint64_t lanes = std::min(operand.lanes.span(repeat), block_lanes * arch::kBlocksPerRepeat);
    for (uint64_t lane = 0; lane < lanes && count_ < blocks_.size(); lane += block_lanes) {
      const uint64_t block = (operand.address + operand.offset_bits(repeat, lane) / 8) / kBlockBytes;
      banks |= uint64_t{1} << bank_of(block);
      if (std::count(blocks_.begin(), blocks_.begin() + count_, block) != 0) continue;
      blocks_[count_++] = block;
      turns = std::max(turns, ++by_group_[block % kGroups]);
    }
    return banks;
  }

  int turns = 1;

 private:
  std::array<uint64_t, size_t{3} * arch::kBlocksPerRepeat> blocks_{};
  size_t count_ = 0;
  std::array<int, kGroups> by_group_{};
};

bool has_blocks(const Operand& operand) { return operand.space == isa::Space::kUnified && operand.lane_bits >= 4; }

uint64_t first_bank(const Operand& operand, uint64_t repeat) {
  return bank_of((operand.address + repeat * operand.repeat_stride_bytes) / kBlockBytes);
}

}  // namespace

BankConflicts ub_conflicts(const isa::Instruction& instruction, arch::Arch arch) {
  const bool is_lanewise = isa::is_lanewise(instruction.opcode);
  if (!arch::kUbBankConflicts[arch] || !(is_lanewise || isa::is_reduction(instruction.opcode))) return {};
  const Operand& dst = instruction.outputs[0];
  // The groups come round again after this many repeats, whatever the strides.
  const uint64_t repeats = std::min(kGroups, (is_lanewise ? dst : instruction.inputs[0]).lanes.repeats);
  double turns = 0;
  double stalled_blocks = 0;
  for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
    Blocks reads;
    Blocks writes;
    const uint64_t written = is_lanewise && has_blocks(dst) ? writes.add(dst, repeat) : 0;
    uint64_t clashing = 0;
    for (const Operand& src : instruction.inputs) {
      if (!has_blocks(src) || (repeat > 0 && src.repeat_stride_bytes == 0)) continue;
      const uint64_t read = reads.add(src, repeat);
      // A write that follows a read bank for bank is put off by a repeat, at no cost.
      if (first_bank(src, repeat) != first_bank(dst, repeat)) clashing |= read & written;
    }
    turns += std::max(reads.turns, writes.turns);
    stalled_blocks += std::popcount(clashing);
  }
  const auto count = static_cast<double>(std::max<uint64_t>(repeats, 1));
  return {std::max(1.0, turns / count), stalled_blocks / arch::kBlocksPerRepeat / count};
}

uint8_t l1_banks(const isa::Instruction& instruction, const arch::Core& core) {
  if (!arch::kL1Banks[core.arch]) return 0;
  uint8_t banks = 0;
  for (const auto operands : {instruction.outputs, instruction.inputs}) {
    for (const Operand& operand : operands) {
      if (operand.space != isa::Space::kL1) continue;
      if (operand.address < core.l1_bytes / 2) banks |= 1;
      if (operand.address + operand.reach_bytes() > core.l1_bytes / 2) banks |= 2;
    }
  }
  return banks;
}

}  // namespace belay::timing
