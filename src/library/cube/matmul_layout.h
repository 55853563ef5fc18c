// Where a Matmul's buffers lie in L1, and whether its tiling can run at all.
#pragma once

#include "library/cube/matmul_scales.h"

namespace belay::library {

// All that the layout depends on.
struct MatmulNeeds {
  Staging a;
  Staging b;
  Staging a_scales;
  Staging b_scales;
  uint64_t bias_bytes = 0;
  uint64_t scale_bytes = 0;
  int64_t l0a_buffers = 0;
  int64_t l0b_buffers = 0;
  int64_t l0c_buffers = 0;

  bool operator==(const MatmulNeeds&) const = default;
};

struct MatmulLayout {
  Ring::Place a;
  Ring::Place b;
  Ring::Place a_scales;
  Ring::Place b_scales;
  Ring::Place bias;
  Ring::Place scales;
};

// Both end the run with cube-tiling-invalid if the tiling is at fault.
MatmulNeeds needs_of(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulProduct& product);
void validate(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulProduct& product);

MatmulLayout lay_out(const CubeUnit& unit, const MatmulNeeds& needs, bool separates_banks);

}  // namespace belay::library
