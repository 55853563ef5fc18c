// What the trace file and the HTML report draw.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "timing/profile.h"

namespace belay::timing {

struct Site {
  std::string api;
  std::string file;
  int line = 0;
};

// One pipe of one core.
struct Track {
  size_t core = 0;
  size_t pipe = 0;
  // Its first spans, as columns. Times run from the launch.
  std::vector<double> begin_us;
  std::vector<double> length_us;
  std::vector<uint32_t> sites;
  bool is_cut_short = false;
  std::vector<uint8_t> busy_percent;  // in equal steps over the whole run
};

struct BufferUse {
  std::string memory;
  uint64_t capacity_bytes = 0;
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t used_bytes = 0;
  std::string file;
  int line = 0;
};

// An output as rows and columns, sampled on a grid.
struct Split {
  static constexpr int kNobody = -1;
  static constexpr int kSeveral = -2;

  std::string tensor;
  uint64_t rows = 0;
  uint64_t columns = 0;
  uint64_t grid_columns = 0;
  std::vector<int> writers;  // by cell, the core whose copies write it
};

struct Pictures {
  std::vector<Site> sites;
  std::vector<Track> tracks;
  std::vector<BufferUse> buffers;
  std::vector<Split> splits;
};

struct Output {
  std::string name;
  uint64_t address = 0;
  uint64_t elements = 0;
  uint64_t row_elements = 0;
  uint32_t element_bits = 0;
};

Pictures pictures_of(const Trace& trace, const Profile& profile, std::span<const Output> outputs);

}  // namespace belay::timing
