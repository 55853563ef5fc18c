// The types of HCCL that the host and the kernel share.
#pragma once

#include "belay/abi/hccl_types.h"
