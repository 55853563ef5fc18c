// One product of a Matmul object, as its settings stood when it began.
#pragma once

#include "belay/abi/kernel/matmul.h"
#include "library/cube/pipeline.h"

namespace belay::library {

struct MatmulScales {
  kernel::View view;
  bool is_fractal = false;
  bool k_is_inner = false;
  uint64_t pitch = 0;  // in pairs of scales: between rows, or along K in a fractal matrix
};

// A or B. Its own axis is M or N.
struct MatmulSource {
  kernel::View view;
  bool is_left = false;
  bool is_fractal = false;
  bool k_is_inner = false;
  uint64_t pitch = 0;  // elements between rows; in a fractal matrix, rows between groups of columns
  uint64_t own = 0;
  uint64_t k = 0;
  kernel::LoadCallback callback = nullptr;
  MatmulScales scales;  // of a microscaled product

  uint64_t rows() const { return k_is_inner ? own : k; }
  uint64_t columns() const { return k_is_inner ? k : own; }
};

struct MatmulProduct {
  MatmulSource a;
  MatmulSource b;
  kernel::View bias;
  kernel::View scales;
  DataType sums = DataType::kFloat32;

  uint64_t m() const { return a.own; }
  uint64_t n() const { return b.own; }
  uint64_t k() const { return a.k; }
};

// Where C goes.
struct MatmulTarget {
  kernel::View view;
  uint64_t rows = 0;  // of the whole matrix there
  uint64_t columns = 0;
  bool is_sequential = false;  // the block alone, at the start of `view`
  isa::Reduction atomic = isa::Reduction::kNone;
  uint32_t sub_block = 0;  // whose UB it is, if the cube core drives
};

// Ends the run if the settings are incomplete, or are of types that the chip lacks.
MatmulProduct product_of(const CubeUnit& unit, const kernel::MatmulSettings& matmul);
MatmulTarget target_of(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulProduct& product,
                       const kernel::MatmulOutput& output);

}  // namespace belay::library
