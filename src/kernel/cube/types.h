// Which element types the cube multiplies on each architecture.
#pragma once

#include "machine/core.h"

namespace belay::machine {

// The type of the sums. Ends the run if the chip has no such product.
inline DataType accumulator_of(Core& core, const kernel::Call& call, DataType a, DataType b) {
  using enum DataType;
  const arch::Arch arch = core.soc().arch();
  const bool is_early = arch == arch::Arch::k1001 || arch == arch::Arch::k2002;
  if (a == b && (a == kFloat16 || (!is_early && (a == kBfloat16 || a == kFloat32)))) return kFloat32;
  if (a == b && (a == kInt8 || (a == kInt4 && arch != arch::Arch::k3510))) return kInt32;
  if (a == kUint8 && (b == kInt8 || b == kUint8) && (is_early || arch == arch::Arch::k3002)) return kInt32;
  core.fail(call, rule::kUnsupportedDtype, "{} has no {} of {} and {}", core.soc().name, call.api, name_of(a),
            name_of(b));
}

}  // namespace belay::machine
