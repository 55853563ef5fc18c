#ifndef HEAD_SUM_TILING_H
#define HEAD_SUM_TILING_H

#include "exe_graph/runtime/tiling_context.h"
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(HeadSumTilingData)
TILING_DATA_FIELD_DEF(uint64_t, length);
TILING_DATA_FIELD_DEF(uint64_t, coreLength);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(HeadSum, HeadSumTilingData)

ge::graphStatus HeadSumTiling(gert::TilingContext* context);
}  // namespace optiling

#endif  // HEAD_SUM_TILING_H
