// The host side of the high-level API.
#pragma once

// Operators rely on it. CANN has it here, and not in the headers of register/.
#include <cmath>

#include "exe_graph/runtime/tiling_context.h"
#include "lib/matmul/bmm_tiling.h"
#include "lib/select/selectwithbytesmask_tiling.h"
#include "securec.h"
#include "tiling/conv/conv3d/conv3d_tiling.h"
#include "tiling/conv_backprop/conv3d_bp_filter_tiling.h"
#include "tiling/conv_backprop/conv3d_bp_input_tiling.h"
#include "tiling/hccl/hccl_tiling.h"
#include "tiling/library_tilers.h"
#include "tiling/platform/platform_ascendc.h"
