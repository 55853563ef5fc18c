// PlatFormInfos, with the three names from std that operators take for granted once they include this.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "platform/platform_infos_def.h"

// NOLINTBEGIN(misc-unused-using-decls)
using std::map;
using std::string;
using std::vector;
// NOLINTEND(misc-unused-using-decls)
