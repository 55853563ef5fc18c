// The lane-wise calls that a core has decoded. In a loop, a call differs from its last time in little but addresses.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "isa/instruction.h"

namespace belay::kernel {

struct DecodedCall {
  // All that decoding depends on.
  struct Key {
    uint64_t kinds;  // the opcode and its mode, and each argument's space and dtype
    uint64_t block_strides;
    uint64_t repeat_strides;
    bool operator==(const Key&) const = default;
  };

  Key key{};
  bool is_plain = false;  // else the slow path takes the call, and nothing below is set
  uint64_t lanes_per_repeat = 0;
  int64_t count = 0;  // that gave the operands their lanes; 0 if a mask did
  // Where the second source lies among `operands`, and where the destination is read. A call may use neither.
  uint8_t second_source = 0;
  uint8_t destination_read = 0;
  std::array<isa::Operand, 4> operands;  // the destination, then the instruction's inputs
  isa::Instruction instruction{};
};

// By line and key. Each is made when it is first needed, since most launches are small.
using DecodedCalls = std::array<std::unique_ptr<DecodedCall>, 128>;

}  // namespace belay::kernel
