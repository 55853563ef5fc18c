// The older name of log/log.h.
#pragma once

#include "log/log.h"
