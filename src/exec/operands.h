// Moves an operand's active lanes between its footprint and a packed array.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <vector>

#include "base/arithmetic.h"
#include "exec/execute.h"

namespace belay::exec {

using isa::Instruction, isa::Opcode, isa::Operand, isa::Space;
using isa::kFractalRowBytes, isa::kFractalRows, isa::kResultColumns;

// The first byte of an operand that is not in global memory.
inline uint8_t* locate(const Operand& operand, const Memories& memories) {
  if (operand.space == Space::kUnified) return memories.unified + operand.address;
  if (operand.space == Space::kScalar) return reinterpret_cast<uint8_t*>(operand.address);
  return (isa::is_cube_memory(operand.space) ? (*memories.cube)[operand.space] : memories.registers) + operand.address;
}

// Arrays that last for one instruction, and hold nothing at first. Small ones cost no call to the heap.
class Arena {
 public:
  template <typename T>
  T* take(size_t count) {
    return static_cast<T*>(memory_.allocate(count * sizeof(T), kAlignmentBytes));
  }

 private:
  static constexpr size_t kAlignmentBytes = 64;

  alignas(kAlignmentBytes) std::byte stack_[16384];
  std::pmr::monotonic_buffer_resource memory_{stack_, sizeof(stack_), std::pmr::new_delete_resource()};
};

inline uint64_t packed_repeat_bytes(const Operand& operand) {
  return divide_up(operand.lanes.per_repeat * operand.lane_bits, 8);
}

// Lane l of the repeat goes to, or comes from, lane l of `packed`. Inactive lanes are left alone.
void read_repeat(const Operand& operand, const Memories& memories, uint64_t repeat, uint8_t* packed);
void write_repeat(const Operand& operand, const Memories& memories, uint64_t repeat, const uint8_t* packed);

// All repeats, `lanes.per_repeat` lanes apart, which must be whole bytes. Inactive lanes read as 0.
std::vector<uint8_t> read_all(const Operand& operand, const Memories& memories);
void write_all(const Operand& operand, const Memories& memories, const uint8_t* packed);

// To `dst`, which is rows of bytes in global memory, with the instruction's atomic mode.
void store_rows(const Instruction& instruction, const Memories& memories, const Operand& dst, const uint8_t* from,
                uint64_t from_pitch_bytes);

// One function for each isa::Loop.
using Executor = void(const Instruction& instruction, const Memories& memories);
Executor execute_lanewise, execute_reduction, execute_copy, execute_mmad, execute_fixpipe;
Executor permute, broadcast_blocks, gather, scatter, gather_mask, sort32, merge_sort;  // rearrangement.cpp
Executor execute_function, spoil;                                                      // function.cpp
Executor copy_blocks, fill_rows, widen, transpose_fractals, execute_unfold;            // cube_load.cpp

}  // namespace belay::exec
