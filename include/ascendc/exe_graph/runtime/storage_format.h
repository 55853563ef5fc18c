// Another of the paths under which CANN offers these names.
#pragma once

#include "exe_graph/runtime/tensor.h"
