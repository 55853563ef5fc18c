// What a core remembers for the cube path.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "belay/abi/kernel/cube.h"

namespace belay::kernel {

struct MatmulKind;

struct CubeState {
  // The registers that LoadData and DataCopy read. A kernel does not inherit them, so it must set the optional ones.
  std::array<std::optional<Image>, 2> images;
  LoadRepeat load_repeat;
  std::optional<uint64_t> load_padding;
  uint32_t load_boundary_bytes = 0;
  std::optional<uint64_t> quant_scalar;
  View quant_vector;
  std::optional<Matrices> nd_matrices;
  std::bitset<512> full_units;  // the unit flags of L0C
  uint32_t partner = 0;         // the vector core of the group that a move into UB is for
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
  // The object that began the last product.
  struct {
    const MatmulKind* kind = nullptr;
    Handle engine = 0;
    bool awaits_end = false;
  } last_matmul;

  // The working state of each Matmul and convolution object; a handle is an index plus one.
  struct Engine {
    std::shared_ptr<void> state;
    const Handle* owner;
  };
  std::vector<Engine> engines;
  const void* last_engine = nullptr;  // whose data L1 and L0 hold
};

}  // namespace belay::kernel
