// Vector kernels often include this without using it. Belay has no Matmul, and says so to a kernel that names it.
#pragma once

#include "kernel_operator.h"

namespace matmul {}
