// A or B on its way through L1 into L0.
#pragma once

#include <vector>

#include "library/cube/matmul_product.h"

namespace belay::library {

// How the tiling cuts an operand. A stage is what one copy brings into L1.
struct Staging {
  uint64_t base_own = 0;
  uint64_t base_k = 0;
  uint64_t own_steps = 1;
  uint64_t k_steps = 1;
  uint32_t stages = 0;  // that L1 holds; 0 if the author has put the operand there
  bool k_is_inner = false;
  DataType type = DataType::kOther;

  // A base block's room in L1, which is whole fractals.
  uint64_t block_rows() const;
  uint64_t block_columns() const;
  uint64_t stage_bytes() const { return size_bytes(type, own_steps * k_steps * block_rows() * block_columns()); }
  bool operator==(const Staging&) const = default;
};

class StagedOperand {
 public:
  StagedOperand() = default;
  StagedOperand(const Staging& staging, const Ring& ring) : staging_(staging), ring_(ring), held_(staging.stages) {}

  void forget() { std::ranges::fill(held_, Held{}); }

  // Makes sure that L1 holds one base block. True if that took a copy.
  bool fetch(const CubeUnit& unit, const MatmulSource& source, const kernel::CallbackData& data, uint64_t own_block,
             uint64_t k_block);
  // Brings that block into `l0`, as rows of its own axis.
  void load(const CubeUnit& unit, const MatmulSource& source, uint64_t own_block, uint64_t k_block,
            const Fractals& l0) const;
  void release(const CubeUnit& unit) const;

 private:
  struct Held {
    uint64_t stage = UINT64_MAX;
    uint64_t pitch_rows = 0;
  };

  // Returns the rows between its groups of columns.
  uint64_t fill_stage(const CubeUnit& unit, const MatmulSource& source, const kernel::CallbackData& data,
                      uint64_t own_stage, uint64_t k_stage, const kernel::View& buffer) const;

  Staging staging_;
  Ring ring_;
  std::vector<Held> held_;
  uint32_t fetched_ = 0;
};

}  // namespace belay::library
