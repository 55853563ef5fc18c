// Another of the names under which CANN offers assert.
#pragma once

#include "kernel_operator.h"
