// The library tiling structs as host classes, for use in TILING_DATA_FIELD_DEF_STRUCT.
#pragma once

#include "belay/abi/host/plain_tilings.h"
#include "register/tilingdata_base.h"

#define BELAY_HOST_TILING(Name)                                         \
  namespace optiling {                                                  \
  class Name;                                                           \
  }                                                                     \
  namespace belay::host {                                               \
  template <>                                                           \
  struct IsLibraryTiling<optiling::Name> : std::true_type {};           \
  }                                                                     \
  namespace optiling {                                                  \
  BEGIN_TILING_DATA_DEF(Name)                                           \
  BELAY_FIELDS_##Name(TILING_DATA_FIELD_DEF, TILING_DATA_FIELD_DEF_ARR, \
                      TILING_DATA_FIELD_DEF_STRUCT) END_TILING_DATA_DEF \
  }

BELAY_LIBRARY_TILINGS(BELAY_HOST_TILING)
#undef BELAY_HOST_TILING
