// The registers that CheckLocalMemoryIA sets. An access that one of them watches raises an exception on the chip.
#pragma once

#include <array>
#include <optional>

#include "belay/abi/kernel/special_calls.h"
#include "findings/finding.h"
#include "isa/instruction.h"

namespace belay::machine {

class UbWatches {
 public:
  static constexpr size_t kCount = 4;

  void set(size_t number, const kernel::UbWatch& watch, SourceLocation where) { watches_.at(number) = {watch, where}; }
  std::optional<Finding> exception_for(const isa::Instruction& instruction) const;

 private:
  std::array<std::pair<kernel::UbWatch, SourceLocation>, kCount> watches_{};
};

}  // namespace belay::machine
