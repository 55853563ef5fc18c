// Another of the names under which CANN offers this header.
#pragma once

#include "exe_graph/runtime/tiling_context.h"
