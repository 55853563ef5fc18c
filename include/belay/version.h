// The release of Belay that these headers belong to.
#pragma once

#define BELAY_VERSION "0.1.0"
