// Another of the names under which CANN offers this header.
#pragma once

#include "exe_graph/runtime/storage_shape.h"
