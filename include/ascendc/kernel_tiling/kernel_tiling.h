// The library tiling structs, under the unqualified names that kernels use.
#pragma once

#include "belay/abi/host/plain_tilings.h"

using namespace AscendC::tiling;
