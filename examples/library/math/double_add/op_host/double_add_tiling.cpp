#include "../../add_scalar/op_host/add_scalar_tiling.h"

namespace optiling {
IMPL_OP_OPTILING(DoubleAdd).Tiling(AddScalarTiling);
}  // namespace optiling
