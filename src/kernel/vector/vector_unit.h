// From the arguments of a vector call to its lanes and footprints.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "kernel/core.h"

namespace belay::kernel {

using isa::Lanes;
using isa::Operand;

// A repeat is 256 bytes of the widest operand, and has no more lanes than the mask has bits.
uint64_t lanes_per_repeat(DataType a, DataType b);

// Applies the call to the mask register, as CANN's wrappers do, and reads the lanes from it.
Lanes resolve(Core& core, const Call& call, const Extent& extent, uint64_t per_repeat,
              uint64_t max_repeats = arch::kMaxRepeats);

// An operand of `per_repeat` lanes to a repeat, in 32-byte blocks.
Operand strided(const Core& core, const Strided& tensor, const Lanes& lanes, uint64_t per_repeat);

// One bit for each lane.
Operand bit_operand(const Core& core, const View& view, const Lanes& lanes, uint64_t repeat_stride_bytes);

// Lanes that lie `lane_stride_bytes` apart.
Operand spread(const Core& core, const View& view, const Lanes& lanes, uint64_t lane_stride_bytes,
               uint64_t repeat_stride_bytes);

Operand register_operand(uint32_t offset_bytes, uint64_t bytes);

inline View immediate(DataType type, uint64_t bits) {
  return {.address = bits, .space = Space::kImmediate, .type = type};
}

// `view` from `bytes` further on, as another type.
inline View advanced(View view, uint64_t bytes, DataType type) {
  view.address += bytes;
  view.type = type;
  return view;
}

// Something to fill in and issue.
inline isa::Instruction instruction_for(const Call& call, Opcode opcode, Pipe pipe,
                                        std::span<const Operand> outputs = {}, std::span<const Operand> inputs = {},
                                        uint8_t mode = 0) {
  return {opcode, pipe, call.api, call.where, outputs, inputs, mode};
}

// Does nothing if there are no lanes to write, or on a cube core.
void issue_vector(Core& core, const Call& call, Opcode opcode, std::initializer_list<Operand> outputs,
                  std::initializer_list<Operand> inputs, uint8_t mode = 0);

}  // namespace belay::kernel
