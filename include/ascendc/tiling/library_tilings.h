// The library tiling structs as host classes, for use in TILING_DATA_FIELD_DEF_STRUCT.
#pragma once

#include "belay/abi/host/plain_tilings.h"
#include "register/tilingdata_base.h"

// Their fields start as zero: kernels may pass one on that nothing has filled.
#define BELAY_ZEROED_NUMBER(Type, name) BELAY_NUMBER_FIELD(Type, name, {})
#define BELAY_ZEROED_ARRAY(Type, count, name) BELAY_ARRAY_FIELD(Type, count, name, {})

#define BELAY_HOST_TILING(Name)                                                                                  \
  namespace optiling {                                                                                           \
  class Name;                                                                                                    \
  }                                                                                                              \
  namespace belay::host {                                                                                        \
  template <>                                                                                                    \
  struct IsLibraryTiling<optiling::Name> : std::true_type {};                                                    \
  }                                                                                                              \
  namespace optiling {                                                                                           \
  BEGIN_TILING_DATA_DEF(Name)                                                                                    \
  BELAY_FIELDS_##Name(BELAY_ZEROED_NUMBER, BELAY_ZEROED_ARRAY, TILING_DATA_FIELD_DEF_STRUCT) END_TILING_DATA_DEF \
  }

BELAY_LIBRARY_TILINGS(BELAY_HOST_TILING)
#undef BELAY_HOST_TILING
#undef BELAY_ZEROED_NUMBER
#undef BELAY_ZEROED_ARRAY
