// The documentation gives this path too.
#pragma once

#include "tiling/conv_backprop/conv3d_bp_input_tiling.h"
