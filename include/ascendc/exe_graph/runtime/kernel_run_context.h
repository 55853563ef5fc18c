// Another of the names under which CANN offers the contexts.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
