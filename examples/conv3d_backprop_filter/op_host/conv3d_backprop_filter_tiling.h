#ifndef CONV3D_BACKPROP_FILTER_TILING_H
#define CONV3D_BACKPROP_FILTER_TILING_H

#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Conv3dBackpropFilterData)
TILING_DATA_FIELD_DEF_STRUCT(Conv3DBackpropFilterTilingData, conv);
// How many rows of grad_output a core takes at a time.
TILING_DATA_FIELD_DEF(uint32_t, shareRows);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Conv3dBackpropFilter, Conv3dBackpropFilterData)
}  // namespace optiling

#endif  // CONV3D_BACKPROP_FILTER_TILING_H
