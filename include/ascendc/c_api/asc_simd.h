// The C API: the same instructions as the C++ API's, on raw pointers. Auto-sync does not cover it.
#pragma once

#include "c_api/copies.h"
#include "c_api/cube.h"
#include "c_api/system.h"

#if !BELAY_HAS_WIDE_COPY_FIELDS
#include "c_api/vector.h"
#endif
#if BELAY_HAS_EXTENDED_CALLS
#include "c_api/register_casts.h"
#include "c_api/register_transfers.h"
#include "c_api/registers.h"
#endif

#include "basic_api/dialect_words.h"
