// What an .asc program includes in the CPU debugging mode. Its launches need nothing more here.
#pragma once

#include "tikicpulib.h"
