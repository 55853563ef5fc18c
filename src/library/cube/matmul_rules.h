// What the pages of Matmul demand of its template arguments and of each call, as tables.
#pragma once

#include "library/cube/matmul_product.h"

namespace belay::library {

// One call that computes or fetches.
struct MatmulUse {
  enum class Kind : uint8_t { kIterate, kFetch, kAll, kBatch, kRounds };
  Kind kind;
  kernel::MatmulOutput output{};
  kernel::View second{};  // Iterate's tensor in L0C, or GetTensorC's copy in UB
  bool accumulates = false;
  bool is_fake = false;
  kernel::Batches batches{};
};

// At the start of each product. It notes the start, for the rules about the order of calls.
void check_object(const CubeUnit& unit, kernel::MatmulSettings& matmul, const MatmulProduct& product);
void check_use(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulProduct& product,
               const MatmulUse& use);

}  // namespace belay::library
