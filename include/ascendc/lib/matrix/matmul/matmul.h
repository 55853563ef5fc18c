// A path from older releases of CANN.
#pragma once

#include "lib/matmul/matmul.h"
