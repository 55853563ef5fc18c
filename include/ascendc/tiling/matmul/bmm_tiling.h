// Another path to the same header.
#pragma once

#include "lib/matmul/bmm_tiling.h"
