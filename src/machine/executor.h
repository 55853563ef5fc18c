// The reader that owns one core's memories, and gives each instruction its effect on them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "exec/execute.h"
#include "isa/stream.h"
#include "machine/approximations.h"
#include "machine/block.h"

namespace belay::machine {

class Executor final : public isa::Reader {
 public:
  Executor(const Launch& launch, exec::GlobalPort& global, Approximations& approximations);
  ~Executor() override;

  isa::Course read(const isa::Instruction& instruction) override;
  isa::Course read(isa::RegisterAccess& /*access*/) override { return isa::Course::kGoOn; }
  isa::Need need_of(const isa::Instruction& /*accesses*/) override { return isa::Need::kCount; }
  bool observe(const isa::Event& event) override;

  // The first byte of UB or of one of the cube's memories, for a kernel that may write anywhere through it.
  uint8_t* expose(isa::Space space);
  isa::Space space_near(uint64_t address) const;
  const exec::NumberRules& rules() const { return memories_.rules; }
  const uint8_t* unified() const { return unified_.data(); }
  const isa::PerCubeMemory<uint8_t*>& cube() const { return cube_; }

  std::array<uint8_t, isa::kRegisterBytes> registers{};

 private:
  // A core that issues more than this spends little of its time on wiping all its memory.
  static constexpr uint32_t kFollowedInstructions = 256;

  void set_saturation(const isa::Saturation& saturation);
  void take_cube_memories();
  void follow_writes(const isa::Instruction& instruction);

  const arch::Core& sizes_;
  Block unified_;
  isa::PerCubeMemory<std::optional<Block>> cube_blocks_;  // taken when first used
  isa::PerCubeMemory<uint8_t*> cube_{};
  exec::Memories memories_;
  uint32_t follows_left_ = kFollowedInstructions;  // at 0, any byte may have been written
  Approximations& approximations_;
};

}  // namespace belay::machine
