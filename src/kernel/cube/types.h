// Which element types the cube multiplies on each architecture.
#pragma once

#include "kernel/core.h"

namespace belay::kernel {

// The type of the sums. Ends the run if the chip has no such product.
inline DataType accumulator_of(Core& core, const Call& call, DataType a, DataType b) {
  using enum DataType;
  if (a == b && (a == kFloat16 || (core.has(arch::kWideFloatProducts) && (a == kBfloat16 || a == kFloat32))))
    return kFloat32;
  if (a == b && (a == kInt8 || (a == kInt4 && core.has(arch::kInt4Products)))) return kInt32;
  if (a == kUint8 && (b == kInt8 || b == kUint8) && core.has(arch::kUnsignedProducts)) return kInt32;
  core.fail(call, rule::kUnsupportedDtype, "{} has no {} of {} and {}", core.soc().name, call.api, name_of(a),
            name_of(b));
}

}  // namespace belay::kernel
