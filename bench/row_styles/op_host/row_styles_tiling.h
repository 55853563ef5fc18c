#ifndef ROW_STYLES_TILING_H
#define ROW_STYLES_TILING_H

#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(RowStylesTilingData)
TILING_DATA_FIELD_DEF(uint32_t, tileCount);
TILING_DATA_FIELD_DEF(uint32_t, scratchBytes);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(RowStyles, RowStylesTilingData)
}  // namespace optiling

#endif  // ROW_STYLES_TILING_H
