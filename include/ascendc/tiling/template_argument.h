// Another of the names under which CANN offers template arguments.
#pragma once

#include "ascendc/host_api/tiling/template_argument.h"
