// Another of the names under which CANN offers printf.
#pragma once

#include "kernel_operator.h"
