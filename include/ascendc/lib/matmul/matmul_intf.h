// Another of the names under which CANN offers Matmul.
#pragma once

#include "lib/matmul_intf.h"
