#include "machine/executor.h"

namespace belay::machine {

Executor::Executor(const Launch& launch, exec::GlobalPort& global, Approximations& approximations)
    : sizes_(launch.soc->core()),
      unified_(sizes_.physical_ub_bytes()),
      memories_{unified_.data(), registers.data(), &global,
                &cube_,          launch.fast_path, exec::NumberRules(launch.soc->arch())},
      approximations_(approximations) {
  unified_.wipe();
  set_saturation({.of_halves = launch.starts_saturated});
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
  const bool is_moved = (instruction.pipe == isa::Pipe::kScalar && instruction.mode == isa::kMovedByKernel) ||
                        isa::is_in_function(instruction);
  if (is_moved && instruction.outputs[0].space != isa::Space::kGlobal) return isa::Course::kGoOn;
  const bool may_reach_cube = instruction.dense_lanes == 0;  // the checker keeps lane-wise work in UB
  if (cube_[isa::Space::kL1] == nullptr && may_reach_cube && isa::touches_cube_memory(instruction))
    take_cube_memories();
  if (follows_left_ != 0) follow_writes(instruction);
  if (approximations_.may_concern(instruction.opcode)) {
    approximations_.execute(instruction, memories_);
  } else {
    exec::execute(instruction, memories_);
  }
  return isa::Course::kGoOn;
}

bool Executor::observe(const isa::Event& event) {
  if (const auto* saturation = std::get_if<isa::event::Saturation>(&event)) set_saturation(*saturation);
  return true;
}

void Executor::set_saturation(const isa::Saturation& saturation) {
  memories_.rules.set(saturation);
  memories_.global->saturates_atomics = saturation.of_halves;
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
