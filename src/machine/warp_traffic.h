// Counts the accesses of threads as the chip makes them, a warp at a time, for a profile.
//
// Belay runs one lane after another. The n-th access that each lane makes at one place in the code is taken to be one
// instruction of its warp.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace belay::machine {

class WarpTraffic {
 public:
  void select(uint32_t thread);
  void count(uint64_t site, uint64_t address, bool is_global);

  uint64_t instructions = 0;
  uint64_t further_lines = 0;  // of global memory, that an instruction reaches beyond its first

 private:
  struct Site {
    uint64_t round = 0;
    uint64_t turn = 0;
    size_t next = 0;
    std::vector<uint64_t> lines;  // where the lane before went, for each instruction
  };

  std::unordered_map<uint64_t, Site> sites_;
  uint32_t thread_ = 0;
  uint64_t round_ = 1;  // in which each lane of a warp has one turn
  uint64_t turn_ = 1;
};

}  // namespace belay::machine
