// The scales of a microscaled A or B, on their way through L1 into their buffer beside L0.
//
// Two scales that follow each other along K always move together, as one element of 16 bits: a pair.
#pragma once

#include "library/cube/matmul_operand.h"

namespace belay::library {

// The scales of global memory come stage by stage, as their operand does. Those of UB come all at once.
Staging staging_of_scales(const Staging& operand, const MatmulSource& source);
uint64_t scale_stage_bytes(const Staging& scales);

class StagedScales {
 public:
  StagedScales() = default;
  StagedScales(const Staging& staging, const Ring& ring) : staging_(staging), ring_(ring), held_(staging.stages) {}

  void forget() { std::ranges::fill(held_, kNoStage); }
  // Brings the scales of one base block beside its elements, which are in `l0`. Does nothing if there are none.
  void load(const CubeUnit& unit, const MatmulSource& source, uint64_t own_block, uint64_t k_block,
            const kernel::View& l0);

 private:
  static constexpr uint64_t kNoStage = UINT64_MAX;

  Staging staging_;
  Ring ring_;
  std::vector<uint64_t> held_;
};

}  // namespace belay::library
