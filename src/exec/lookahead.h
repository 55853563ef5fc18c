// Guesses which rows of global memory a core will load next, so that the host can fetch them while it multiplies.
//
// A matrix's rows lie on many pages, where the host's own prefetcher does not follow. A wrong guess changes no result.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "isa/instruction.h"
#include "numeric/matrix.h"

namespace belay::exec {

class Lookahead {
 public:
  static Lookahead& of_this_thread();

  // `to` and `from` are the host's pointers to the load's operands.
  void note_load(const isa::Instruction& load, const uint8_t* to, const uint8_t* from);
  std::span<numeric::Upcoming> upcoming() { return upcoming_; }

 private:
  // The loads from one tensor.
  struct Walk {
    uint64_t buffer = 0;
    uint64_t address = 0;
    uint64_t last_step_bytes = 0;
    uint64_t usual_step_bytes = 0;
    const uint8_t* to = nullptr;
  };

  static constexpr size_t kWalks = 4;

  std::array<Walk, kWalks> walks_;
  std::array<numeric::Upcoming, 2 * kWalks> upcoming_{};  // each walk's source and destination
  size_t oldest_ = 0;
};

}  // namespace belay::exec
