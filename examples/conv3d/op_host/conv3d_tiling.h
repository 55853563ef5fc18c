#ifndef CONV3D_TILING_H
#define CONV3D_TILING_H

#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Conv3dData)
TILING_DATA_FIELD_DEF_STRUCT(TConv3DApiTiling, conv);
TILING_DATA_FIELD_DEF(uint32_t, batch);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Conv3d, Conv3dData)
}  // namespace optiling

#endif  // CONV3D_TILING_H
