// The kernel side of Ascend C. These headers hold no standard containers or streams, so that a kernel compiles quickly;
// each call hands a few plain values to the library.
#pragma once

#include "adv_api/select.h"
#include "basic_api/block_order.h"
#include "basic_api/builtins.h"
#include "basic_api/cube.h"
#include "basic_api/data_copy.h"
#include "basic_api/debug.h"
#include "basic_api/launch.h"
#include "basic_api/list_tensor.h"
#include "basic_api/pipe.h"
#include "basic_api/scalar.h"
#include "basic_api/std.h"
#include "basic_api/sync.h"
#include "basic_api/system.h"
#include "basic_api/tensor.h"
#include "basic_api/vector_arithmetic.h"
#include "basic_api/vector_compare.h"
#include "basic_api/vector_mask.h"
#include "basic_api/vector_rearrange.h"
#include "basic_api/vector_reduce.h"
#include "kernel_tiling/kernel_tiling.h"
