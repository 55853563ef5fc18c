// The values that did not fit a field of a parameter struct, until a call depends on one.
#pragma once

#include <cstdint>
#include <vector>

#include "belay/abi/source_location.h"

namespace belay::kernel {

struct CutValues {
  struct Value {
    SourceLocation where;
    int64_t given;
    uint32_t kept;
    uint32_t field_bits;
  };

  std::vector<Value> values;  // a Cut is an index plus one
  size_t oldest = 0;          // which gives way when all numbers are taken
};

}  // namespace belay::kernel
