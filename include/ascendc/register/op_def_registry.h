// OP_ADD, and with it nearly all of the host side, as CANN's header brings in.
#pragma once

#include "graph/utils/type_utils.h"
#include "register/op_def.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

// Further arguments name a compile-info struct, which only a TilingParse function would fill.
#define OP_ADD(opType, ...) \
  static const bool belay_added_##opType = ::belay::host::register_operator(opType(#opType), {__FILE__, __LINE__})
