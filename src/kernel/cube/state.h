// What a core remembers for the cube path.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "belay/abi/kernel/cube.h"

namespace belay::kernel {

struct CubeState {
  // The registers that LoadData and DataCopy read.
  std::array<Image, 2> images;
  LoadRepeat load_repeat;
  uint64_t load_padding = 0;
  uint32_t load_boundary_bytes = 0;
  uint64_t quant_scalar = 0;
  View quant_vector;
  Matrices nd_matrices;
  bool hf32 = false;
  bool hf32_ties_away = false;
  SourceLocation load_boundary_set_at;
  SourceLocation hf32_set_at;
  SourceLocation hf32_ties_set_at;

  // A vector core has registered Matmul objects, so its cube core loads L1 for it.
  bool has_server = false;
  // This vector core is inside a Matmul call, and stands in for its cube core.
  bool is_serving = false;
  uint32_t matmul_objects = 0;

  // The working state of each Matmul and convolution object; a handle is an index plus one.
  struct Engine {
    std::shared_ptr<void> state;
    const Handle* owner;
  };
  std::vector<Engine> engines;
  const void* last_engine = nullptr;  // whose data L1 and L0 hold
};

}  // namespace belay::kernel
