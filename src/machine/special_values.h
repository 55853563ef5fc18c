// Finds the lines on which one core makes an infinity or NaN out of values that are neither.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "exec/operands.h"
#include "isa/instruction.h"
#include "machine/launch.h"

namespace belay::machine {

class Turn;

class SpecialValues {
 public:
  // Packed values of one type. A scalar argument is none of them: its line is the first that Belay sees of it.
  struct Lanes {
    DataType type;
    std::vector<uint8_t> bytes;
  };

  SpecialValues(const Launch& launch, Turn& turn) : launch_(launch), turn_(turn) {}

  // Around an instruction's execution, since it may write over its sources.
  void read_sources(const isa::Instruction& instruction, const exec::Memories& memories);
  void judge_results(const isa::Instruction& instruction, const exec::Memories& memories);

  // The same two for a call that is no instruction. A result in `held_as` is to be stored as that type. True if the
  // launch mends the line, and a result has been replaced by 1 or -1.
  void set_sources(std::vector<Lanes> sources) { sources_ = std::move(sources); }
  bool judge(std::span<uint8_t> results, DataType type, DataType held_as, const char* api, SourceLocation where);

 private:
  const Launch& launch_;
  Turn& turn_;
  std::vector<Lanes> sources_;
  bool is_lane_by_lane_ = true;
  bool has_special_scalar_ = false;
  std::vector<SourceLocation> told_;
};

}  // namespace belay::machine
