#ifndef MASKED_FILL_TILING_H
#define MASKED_FILL_TILING_H

#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(MaskedFillTilingData)
TILING_DATA_FIELD_DEF(uint64_t, rows);
TILING_DATA_FIELD_DEF(uint64_t, coreRows);
TILING_DATA_FIELD_DEF(uint32_t, tileRows);
TILING_DATA_FIELD_DEF(uint32_t, rowLength);
TILING_DATA_FIELD_DEF(uint32_t, paddedLength);
TILING_DATA_FIELD_DEF(uint32_t, scratchBytes);
TILING_DATA_FIELD_DEF(float, value);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(MaskedFill, MaskedFillTilingData)
}  // namespace optiling

#endif  // MASKED_FILL_TILING_H
