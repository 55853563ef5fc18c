// The kernel side of Ascend C. These headers hold no standard containers or streams, so that a kernel compiles quickly;
// each call hands a few plain values to the library.
#pragma once

#include "adv_api/math.h"
#include "adv_api/math_extended.h"
#include "adv_api/normalization.h"
#include "adv_api/quantization.h"
#include "adv_api/reduce.h"
#include "adv_api/select.h"
#include "adv_api/softmax.h"
#include "adv_api/sort.h"
#include "adv_api/transform.h"
#include "basic_api/block_order.h"
#include "basic_api/builtins.h"
#include "basic_api/cube.h"
#include "basic_api/custom_pool.h"
#include "basic_api/data_copy.h"
#include "basic_api/debug.h"
#include "basic_api/internals.h"
#include "basic_api/intrinsics.h"
#include "basic_api/launch.h"
#include "basic_api/list_tensor.h"
#include "basic_api/pipe.h"
#include "basic_api/raw_pointers.h"
#include "basic_api/scalar.h"
#include "basic_api/std.h"
#include "basic_api/sync.h"
#include "basic_api/system.h"
#include "basic_api/tensor.h"
#include "basic_api/tensor_trait.h"
#include "basic_api/vector_arithmetic.h"
#include "basic_api/vector_compare.h"
#include "basic_api/vector_composed.h"
#include "basic_api/vector_extended.h"
#include "basic_api/vector_mask.h"
#include "basic_api/vector_proposals.h"
#include "basic_api/vector_rearrange.h"
#include "basic_api/vector_reduce.h"
#include "cube/intrinsics.h"
#include "kernel_tiling/kernel_tiling.h"
#include "lib/hccl/hccl.h"

#if BELAY_HAS_EXTENDED_CALLS
#include "basic_api/data_copy_extended.h"
#include "reg_compute/intrinsics.h"
#include "reg_compute/rearrange.h"
#include "simt_api/cpp_names.h"
#include "simt_api/math_constants.h"
// It changes words that the headers above must not use.
#include "basic_api/dialect_words.h"
#endif

// Clang finds the function of `Add<half>(x, ...)` by its arguments alone. GCC must know first that the name is a
// template.
#ifdef BELAY_FOUND_BY_ARGUMENTS
#define BELAY_TEMPLATE_NAME(name)                                  \
  template <typename Never, typename = typename Never::BelayNever> \
  void name();
BELAY_FOUND_BY_ARGUMENTS
#endif
