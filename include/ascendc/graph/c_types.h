// Another of the names under which CANN offers the data types.
#pragma once

#include "graph/types.h"
