// Names the line that made the first infinity or NaN of an output.
//
// Many kernels make such values in lanes that nothing uses. So a line counts only if finite results there change the
// output.
#pragma once

#include "engine/graph.h"
#include "engine/reruns.h"
#include "engine/session.h"

namespace belay::engine {

struct SpecialCounts {
  uint64_t nans = 0;
  uint64_t infinities = 0;
  uint64_t total() const { return nans + infinities; }
};

SpecialCounts count_special_values(const Tensor& tensor);

// Fills in the session's `special_origins`, for the tensors that its `wants_special_origin` chooses. If such a tensor
// is all finite, its origin is an overflow that changes its values.
Status trace_special_values(Session& session, const BoundOperator& bound, Reruns& reruns, const Outcome& outcome);

}  // namespace belay::engine
