// Test programs include this without using it. Belay has none of the functions that it would add.
#pragma once

#include "acl/acl.h"
