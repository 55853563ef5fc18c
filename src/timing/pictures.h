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

// A tensor as rows and columns, in few enough cells to draw. A single long row is folded.
struct Grid {
  static Grid of(uint64_t elements, uint64_t row_elements);

  uint64_t rows = 0;
  uint64_t columns = 0;
  uint64_t grid_rows = 0;
  uint64_t grid_columns = 0;

  uint64_t cell_of(uint64_t element) const {
    return element / columns * grid_rows / rows * grid_columns + element % columns * grid_columns / columns;
  }
};

// An output, sampled in the middle of each cell.
struct Split {
  static constexpr int kNobody = -1;
  static constexpr int kSeveral = -2;

  std::string tensor;
  Grid grid;
  std::vector<int> writers;     // by cell, the core whose copies write it
  std::vector<uint32_t> tiles;  // and which of that core's copies to the tensor is the last, from 1
};

struct Pictures {
  std::vector<Site> sites;
  std::vector<Track> tracks;
  std::vector<BufferUse> buffers;
  std::vector<Split> splits;
  std::vector<std::string> cores;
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
