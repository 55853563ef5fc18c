// Another of the names under which CANN offers PlatformAscendC.
#pragma once

#include "tiling/platform/platform_ascendc.h"
