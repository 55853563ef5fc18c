// Another path to the same header.
#pragma once

#include "lib/matmul/matmul_tiling.h"
