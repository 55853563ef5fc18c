// The library tiling structs as plain C++, which is how kernels and the newer host overloads see them.
#pragma once

#include <cstdint>

#include "belay/abi/host/library_tiling_fields.h"

namespace AscendC {
namespace tiling {

#define BELAY_PLAIN_FIELD(Type, name) Type name{};
#define BELAY_PLAIN_ARRAY(Type, count, name) Type name[count]{};
#define BELAY_PLAIN_MEMBER(Type, name) alignas(8) Type name{};
#define BELAY_PLAIN_STRUCT(Name)                                                  \
  struct Name {                                                                   \
    BELAY_FIELDS_##Name(BELAY_PLAIN_FIELD, BELAY_PLAIN_ARRAY, BELAY_PLAIN_MEMBER) \
  };

BELAY_LIBRARY_TILINGS(BELAY_PLAIN_STRUCT)

#undef BELAY_PLAIN_FIELD
#undef BELAY_PLAIN_ARRAY
#undef BELAY_PLAIN_MEMBER
#undef BELAY_PLAIN_STRUCT

}  // namespace tiling
}  // namespace AscendC
