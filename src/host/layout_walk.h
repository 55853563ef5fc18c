// The one walk over a tiling struct's layout, and over the bytes that hold its values.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "belay/abi/host/tiling_layout.h"

namespace belay::host {

// A field, or the whole struct, at its place in the tiling data.
struct PlacedField {
  const Field* field;
  std::string path;  // such as "cube.baseM"; empty for the whole
  size_t depth;      // 0 for the whole
  uint64_t offset_bytes;
  std::span<const uint8_t> bytes;  // as many of its own as the tiling function stored

  bool is_struct() const { return depth == 0 || !field->struct_name.empty(); }
  bool is_stored() const { return bytes.size() == field->bytes; }

  // These two are for a number or an array of them.
  uint64_t count() const { return field->bytes / size_bytes(field->type); }
  long double value(uint64_t index = 0) const { return load_value(field->type, bytes.data(), index); }
};

// The whole first, then every field in order, each struct before its members. The result points into both arguments.
std::vector<PlacedField> walk(const Field& layout, std::span<const uint8_t> data = {});

}  // namespace belay::host
