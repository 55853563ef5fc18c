// The lines on which one core computes what the chip may compute otherwise, or only roughly.
#pragma once

#include <vector>

#include "exec/execute.h"
#include "machine/launch.h"
#include "machine/special_values.h"

namespace belay::machine {

class Turn;

class Approximations {
 public:
  Approximations(const Launch& launch, Turn& turn);

  // Whether the launch wants to know of instructions with this opcode.
  bool may_concern(isa::Opcode opcode) const { return watched_[static_cast<size_t>(opcode)]; }
  // Executes one, with other results if the launch varies its line.
  void execute(const isa::Instruction& instruction, exec::Memories& memories);

  // Tells the launch of a line's first. True if the launch varies it.
  bool meet(isa::Accuracy accuracy, const char* api, SourceLocation where);

  // Changes the results of a line that is varied.
  static void disturb(std::span<uint8_t> lanes, DataType type, isa::Accuracy accuracy);

  std::optional<SpecialValues> special_values;  // if the launch asks about them; then every opcode may concern it

 private:
  struct Line {
    SourceLocation where;
    isa::Accuracy accuracy;
    bool is_varied;
  };

  const Launch& launch_;
  Turn& turn_;
  isa::OpcodeSet watched_{};
  std::vector<Line> lines_;
};

}  // namespace belay::machine
