// The pipes of a core, as indices and by name.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "belay/abi/opcode.h"

namespace belay::isa {

constexpr std::array kPipes{Pipe::kScalar, Pipe::kVector, Pipe::kCube,   Pipe::kMte1,
                            Pipe::kMte2,   Pipe::kMte3,   Pipe::kFixpipe};

constexpr size_t index_of(Pipe pipe) { return std::min(static_cast<size_t>(pipe), kPipes.size() - 1); }

// As HardEvent spells it.
constexpr std::string_view name_of(Pipe pipe) {
  constexpr std::array<std::string_view, kPipes.size()> kNames{"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};
  return pipe == Pipe::kAll ? "ALL" : kNames[index_of(pipe)];
}

}  // namespace belay::isa
