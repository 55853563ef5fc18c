// Races between the pipes of one core, in its own memories. It also plays the compiler's auto-sync.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "check/access_log.h"
#include "check/context.h"
#include "isa/instruction.h"
#include "isa/memory.h"

namespace belay::check {

class PipeRaces {
 public:
  explicit PipeRaces(Context& context) : context_(context) {}

  void read(const isa::Instruction& instruction);

 private:
  // By pipe, then reads and writes; made when first used.
  using Logs = std::array<std::array<std::unique_ptr<AccessLog>, 2>, kPipes.size()>;

  // When a pipe last read or wrote a buffer in global memory.
  struct GlobalUse {
    uint64_t buffer;
    isa::Pipe pipe;
    bool writes;
    Tick tick;
  };

  Logs& logs_of(isa::Space space) { return space == isa::Space::kUnified ? unified_ : cube_[space]; }
  void check(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  void judge(const isa::Instruction& instruction, const isa::Operand& operand, bool writes, const LocalAccess& earlier,
             isa::Pipe earlier_pipe, bool earlier_writes);
  void record(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  void sync_scalar(const isa::Operand& operand, bool writes);

  Context& context_;
  Logs unified_;
  isa::PerCubeMemory<Logs> cube_{};
  std::vector<GlobalUse> global_uses_;
};

}  // namespace belay::check
