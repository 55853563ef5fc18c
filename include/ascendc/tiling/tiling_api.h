// The host side of the high-level API.
#pragma once

#include "exe_graph/runtime/tiling_context.h"
#include "lib/matmul/bmm_tiling.h"
#include "lib/select/selectwithbytesmask_tiling.h"
#include "securec.h"
#include "tiling/conv_backprop/conv3d_bp_input_tiling.h"
#include "tiling/library_tilers.h"
#include "tiling/platform/platform_ascendc.h"
