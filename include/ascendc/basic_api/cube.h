// The cube's basic API: into L1 and L0, the product, and out of L0C.
#pragma once

#include "cube/fixpipe.h"
#include "cube/load.h"
#include "cube/mmad.h"
