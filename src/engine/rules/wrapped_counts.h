// Finds a size that has wrapped around in a tiling function, in a conversion that no compiler's check sees.
//
// The function is called again for two smaller shapes. A field that grows in step with a tensor there must go on doing
// so, and not follow the tensor's size cut to 32 bits.
#pragma once

#include <vector>

#include "base/shape.h"
#include "engine/session.h"

namespace belay::engine {

// From here on, 32 bits may not hold a size or an offset.
constexpr uint64_t kHugeBytes = uint64_t{1} << 31;

// Halves the longest dimension of these types, and those that are nearly as long and so may follow it. It does so at
// least once, and until each takes less than `most_bytes`.
void halve_shapes(const std::vector<TensorType*>& types, uint64_t most_bytes);

// `tiling` is what `task` gave, and has its layout.
Status check_wrapped_counts(Session& session, Tile task, const host::Tiling& tiling, const host::Place& function);

}  // namespace belay::engine
