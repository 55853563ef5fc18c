// Another path to the same header.
#pragma once

#include "tiling/library_tilings.h"
