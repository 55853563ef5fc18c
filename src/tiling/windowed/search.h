// Choosing the blocks of a windowed product by modelled time.
#pragma once

#include "tiling/search.h"
#include "tiling/windowed/product.h"

namespace belay::tiling::windowed {

// Best first, each with its own base block. Empty if nothing fits.
using Ranking = Shortlist<ConvBlocks, kMaxRunnersUp + 1>;

struct Wishes {
  const ConvPins& pins;
  bool exhaustive = false;
  bool ranks_all = false;  // otherwise only the first place is sure
};

// Unless it is exhaustive or something is pinned, it tries a bounded number of tilings, whatever the shape.
Ranking rank(const Product& product, const Chip& chip, const Wishes& wishes);

}  // namespace belay::tiling::windowed
