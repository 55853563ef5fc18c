// Another of the names under which CANN offers the arguments of an aclnn call.
#pragma once

#include "aclnn/acl_meta.h"
