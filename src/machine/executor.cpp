#include "machine/executor.h"

#include <cstring>

#include "exec/operands.h"

namespace belay::machine {
namespace {

using isa::Opcode;

// What only moves or picks lanes passes on any bits.
bool computes(const isa::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (isa::is_reduction(opcode)) return instruction.reduction == isa::Reduction::kSum;
  using enum isa::Arithmetic::Kind;
  const auto& arithmetic = isa::row_of(opcode).arithmetic;
  if (!arithmetic) return opcode == Opcode::kMapLanes;
  return arithmetic->kind == kSteps || arithmetic->kind == kFunction || arithmetic->kind == kCast;
}

// Once the vector unit has executed the instruction: infinities among its results become the largest finite values, and
// NaNs become 0.
void saturate_results(const isa::Instruction& instruction, const exec::Memories& memories) {
  constexpr uint16_t kSign = 0x8000;
  if (!computes(instruction)) return;
  const isa::Operand& dst = instruction.outputs[0];
  if (dst.space != isa::Space::kUnified || (dst.type != DataType::kFloat16 && dst.type != DataType::kBfloat16)) return;
  const uint16_t infinity = dst.type == DataType::kFloat16 ? 0x7C00 : 0x7F80;
  std::vector<uint8_t> bytes = exec::read_all(dst, memories);
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint16_t)) {
    uint16_t bits = 0;
    std::memcpy(&bits, &bytes[at], sizeof(bits));
    const uint16_t size = bits & ~kSign;
    if (size >= infinity) bits = size == infinity ? bits - 1 : 0;
    std::memcpy(&bytes[at], &bits, sizeof(bits));
  }
  exec::write_all(dst, memories, bytes.data());
}

}  // namespace

Executor::Executor(const arch::Core& sizes, exec::GlobalPort& global, bool fast_path)
    : sizes_(sizes),
      unified_(sizes.physical_ub_bytes()),
      memories_{unified_.data(), registers.data(), &global, &cube_, fast_path} {
  unified_.wipe();
}

Executor::~Executor() {
  if (follows_left_ != 0) return;
  unified_.note_written(UINT64_MAX);
  for (std::optional<Block>& block : cube_blocks_.values) {
    if (block) block->note_written(UINT64_MAX);
  }
}

isa::Course Executor::read(const isa::Instruction& instruction) {
  // The history of global memory takes a store's bytes as they are written, so that one is made again.
  if (instruction.pipe == isa::Pipe::kScalar && instruction.mode == isa::kMovedByKernel &&
      instruction.outputs[0].space != isa::Space::kGlobal)
    return isa::Course::kGoOn;
  const bool may_reach_cube = instruction.dense_lanes == 0;  // the checker keeps lane-wise work in UB
  if (cube_[isa::Space::kL1] == nullptr && may_reach_cube && isa::touches_cube_memory(instruction))
    take_cube_memories();
  if (follows_left_ != 0) follow_writes(instruction);
  exec::execute(instruction, memories_);
  if (saturates_) saturate_results(instruction, memories_);
  return isa::Course::kGoOn;
}

bool Executor::observe(const isa::Event& event) {
  if (const auto* saturation = std::get_if<isa::event::Saturation>(&event)) saturates_ = saturation->is_on;
  return true;
}

uint8_t* Executor::expose(isa::Space space) {
  follows_left_ = 0;
  if (!isa::is_cube_memory(space)) return unified_.data();
  if (cube_[space] == nullptr) take_cube_memories();
  return cube_[space];
}

isa::Space Executor::space_near(uint64_t address) const {
  if (unified_.is_near(address)) return isa::Space::kUnified;
  for (const isa::Space space : isa::kCubeMemories) {
    if (cube_blocks_[space] && cube_blocks_[space]->is_near(address)) return space;
  }
  return isa::Space::kGlobal;
}

void Executor::take_cube_memories() {
  for (const isa::Space space : isa::kCubeMemories) {
    Block& block = cube_blocks_[space].emplace(isa::capacity_bytes(space, sizes_));
    block.wipe();
    cube_[space] = block.data();
  }
}

void Executor::follow_writes(const isa::Instruction& instruction) {
  --follows_left_;
  for (const isa::Operand& dst : instruction.outputs) {
    if (dst.space != isa::Space::kUnified && !isa::is_cube_memory(dst.space)) continue;
    Block& block = dst.space == isa::Space::kUnified ? unified_ : cube_blocks_[dst.space].value();
    block.note_written(dst.address + dst.reach_bytes());
  }
}

}  // namespace belay::machine
