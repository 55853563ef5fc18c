// Another of the paths under which CANN offers these names.
#pragma once

#include "graph/types.h"
