// The on-chip memories: their names, sizes and alignments.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "arch/soc.h"
#include "belay/abi/opcode.h"
#include "isa/cube.h"

namespace belay::isa {

constexpr std::array kCubeMemories{Space::kL1,          Space::kL0A,       Space::kL0B,
                                   Space::kL0C,         Space::kBiasTable, Space::kFixpipeBuffer,
                                   Space::kSparseIndex, Space::kScalesOfA, Space::kScalesOfB};

template <typename T>
struct PerCubeMemory {
  std::array<T, kCubeMemories.size()> values;

  T& operator[](Space space) { return values[static_cast<size_t>(space) - static_cast<size_t>(Space::kL1)]; }
  const T& operator[](Space space) const {
    return values[static_cast<size_t>(space) - static_cast<size_t>(Space::kL1)];
  }
};

// A sparse index has two bits for each byte of L0B.
constexpr uint32_t kBytesPerSparseIndexByte = 4;

constexpr uint64_t capacity_bytes(Space space, const arch::Core& core) {
  switch (space) {
    case Space::kUnified: return core.physical_ub_bytes();
    case Space::kL1: return core.l1_bytes;
    case Space::kL0A: return core.l0a_bytes;
    case Space::kL0B: return core.l0b_bytes;
    case Space::kL0C: return core.l0c_bytes;
    case Space::kBiasTable: return core.bias_table_bytes;
    case Space::kFixpipeBuffer: return core.fixpipe_bytes;
    case Space::kSparseIndex: return core.l0b_bytes / kBytesPerSparseIndexByte;
    case Space::kScalesOfA: return core.l0a_bytes / kBytesPerScaleByte;
    case Space::kScalesOfB: return core.l0b_bytes / kBytesPerScaleByte;
    default: return 0;
  }
}

// The pages give both 64 and 128 for the Fixpipe buffer.
constexpr uint16_t alignment_bytes(Space space) {
  switch (space) {
    case Space::kL0A:
    case Space::kL0B: return 512;
    case Space::kL0C:
    case Space::kBiasTable:
    case Space::kFixpipeBuffer: return 64;
    default: return arch::kBlockBytes;
  }
}

constexpr std::string_view name_of(Space space) {
  switch (space) {
    case Space::kGlobal: return "GM";
    case Space::kUnified: return "UB";
    case Space::kL1: return "L1";
    case Space::kL0A: return "L0A";
    case Space::kL0B: return "L0B";
    case Space::kL0C: return "L0C";
    case Space::kBiasTable: return "the bias table";
    case Space::kFixpipeBuffer: return "the Fixpipe buffer";
    case Space::kSparseIndex: return "the sparse index buffer";
    case Space::kScalesOfA: return "L0A_MX";
    case Space::kScalesOfB: return "L0B_MX";
    default: return "no memory";
  }
}

}  // namespace belay::isa
