// Checks a convolution, and states it or its weights' gradient as a matrix product.
#pragma once

#include "cost/windowed_cost.h"

namespace belay::tiling::windowed {

using cost::ceil_div;
using cost::ceil_to;
using cost::kFractalRows;
using cost::Side;
using Product = cost::WindowedProduct;

constexpr int64_t kMaxBaseSize = 4080;     // the cube's instruction has 12 bits for each size
constexpr int64_t kMaxImageIndex = 65535;  // and the load to L0 has 16 for a position or a column of the image

Answer<Product> product_of(const ConvForwardProblem& problem);
Answer<Product> product_of(const ConvFilterProblem& problem);

// The tiling's fields must be in range. A convolution always has room for a bias, since its tiler is not told of one.
BufferBytes buffer_bytes(const ConvBlocks& tiling, const Product& product);

// If a "field-range" is broken, nothing else is checked.
Violations violations_of(const ConvBlocks& tiling, const Product& product, const Chip& chip);
std::optional<Reason> fault_of_ranges(const ConvBlocks& tiling);

}  // namespace belay::tiling::windowed
