// A tiling while it is being searched for.
#pragma once

#include "tiling/matmul/room.h"
#include "tiling/search.h"

namespace belay::tiling::matmul {

struct Candidate {
  Blocking blocking;
  Staging a;
  Staging b;
  int32_t order = kMFirst;

  MatmulTiling tiling() const {
    const auto field = [](int64_t value) { return static_cast<int32_t>(value); };
    const auto& [blocks, m, n, k, l0a_buffers, l0b_buffers, l0c_buffers] = blocking;
    return {field(blocks),
            field(m.single),
            field(n.single),
            field(k.single),
            field(m.base),
            field(n.base),
            field(k.base),
            field(a.step_own),
            field(b.step_own),
            field(a.step_k),
            field(b.step_k),
            field(a.depth),
            field(b.depth),
            field(l0a_buffers),
            field(l0b_buffers),
            field(l0c_buffers),
            order};
  }
};

}  // namespace belay::tiling::matmul
