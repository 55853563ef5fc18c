// All of the acl runtime that Belay has.
#pragma once

#include "acl/acl_rt.h"
