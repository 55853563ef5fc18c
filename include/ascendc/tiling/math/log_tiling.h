// Another of the names under which CANN offers the scratch-size functions.
#pragma once

#include "tiling/tiling_api.h"
