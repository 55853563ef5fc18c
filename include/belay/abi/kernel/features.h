// The features of the SoC that a kernel is compiled for. Belay passes them as macros, from its table of SoCs.
#pragma once

// Code that is compiled for no SoC, as host code is, sees every call.
#ifndef BELAY_UB_BYTES
#define BELAY_HAS_EXTENDED_CALLS 1
#define BELAY_HAS_FIXPIPE 1
#define BELAY_HAS_WIDE_COPY_FIELDS 0
#endif
