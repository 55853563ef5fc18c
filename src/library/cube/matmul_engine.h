// The working state of a Matmul object: it computes one base block of C at a time, as the tiling cuts it.
#pragma once

#include "library/cube/matmul_layout.h"

namespace belay::library {

class MatmulEngine {
 public:
  struct Block {
    uint64_t m = 0;  // in base blocks
    uint64_t n = 0;
    uint64_t first_k = 0;
    uint64_t k_count = 0;
  };

  void begin(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulProduct& product);
  const MatmulProduct& product() const { return product_; }

  // In the order of Iterate. Some may be skipped by a triangular policy.
  uint64_t block_count() const;
  Block block_at(uint64_t index) const;
  bool skips(const Block& block) const;
  uint64_t rows_of(const Block& block) const;
  uint64_t columns_of(const Block& block) const;
  // What the block takes when it is written by itself.
  uint64_t elements_of(const Block& block) const;

  // Into L0C, or into the author's part of it if `into` has memory.
  void compute(const CubeUnit& unit, const Block& block, bool accumulates = false, const kernel::View& into = {});
  // The block that was last computed.
  void store(const CubeUnit& unit, const MatmulTarget& target);
  void compute_and_store_all(const CubeUnit& unit, MatmulTarget target);

  // Where Iterate and GetTensorC have got to.
  struct Progress {
    uint64_t iterated = 0;
    uint64_t fetched = 0;
    uint64_t fetched_elements = 0;
    bool is_asynchronous = false;
    bool is_in_workspace = false;
    bool has_result = false;
    bool is_partial_sum = false;
  };
  Progress progress;
  // Of IterateNBatch: where each round of results starts, and their size.
  std::vector<kernel::View> rounds;
  uint64_t round_elements = 0;

 private:
  void note(const CubeUnit& unit, CubeUnit::Work action) const { unit.announce(action, kind_->has_constant_tiling); }
  void forget_l1();
  void write_out(const CubeUnit& unit, kernel::Pitched dst, const kernel::Results& src, const isa::WriteOut& shape,
                 const CubeUnit::Store& store, bool is_sequential) const;
  kernel::View load_bias(const CubeUnit& unit, const Block& block);
  kernel::View load_columns(const CubeUnit& unit, const kernel::View& source, const Ring& ring,
                            const Block& block) const;
  uint64_t padded_columns(uint64_t columns) const;
  uint32_t group_columns() const;

  const kernel::MatmulKind* kind_ = nullptr;
  kernel::CallbackData callback_data_;
  MatmulProduct product_;
  MatmulNeeds needs_;
  uint64_t l1_address_ = 0;
  bool m_first_ = true;
  uint64_t m_steps_ = 1;
  uint64_t n_steps_ = 1;
  StagedOperand a_;
  StagedOperand b_;
  StagedScales a_scales_;
  StagedScales b_scales_;
  L0Rings l0_;
  Ring bias_;
  Ring bias_table_;
  Ring scales_;
  Block last_;
  uint32_t result_index_ = 0;
};

}  // namespace belay::library
