// Where the author's local variables lie in the stack frames of a library that was built with -O0 and -g.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "host/description.h"

namespace belay::toolchain {

// A variable, or one member of it.
struct LocalVariable {
  enum class Kind : uint8_t {
    kValue,
    kTilingField,  // of a class that BEGIN_TILING_DATA_DEF makes
    kHolder,       // its members follow it in the list, and leave only its padding
  };
  enum class Base : uint8_t { kFrameAddress, kFramePointer, kStackPointer };  // the first is DWARF's canonical one

  std::string name;  // such as "op.sum_"
  host::Place place;
  uint64_t function_begin = 0;  // as offsets in the library
  uint64_t function_end = 0;
  Base base = Base::kFrameAddress;
  int64_t offset_bytes = 0;
  uint64_t bytes = 0;
  Kind kind = Kind::kValue;
  bool is_bool = false;  // or an array of them
};

// Always in the same order, with those of one function together.
std::vector<LocalVariable> local_variables(const fs::path& library);

}  // namespace belay::toolchain
