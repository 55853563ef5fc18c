// Another of the names under which CANN offers the kernel API.
#pragma once

#include "kernel_operator.h"
