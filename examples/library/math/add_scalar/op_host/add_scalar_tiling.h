#pragma once

#include "register/op_impl_registry.h"

namespace optiling {
ge::graphStatus AddScalarTiling(gert::TilingContext* context);
}  // namespace optiling
