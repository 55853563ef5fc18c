// The single numbers in a tiling's bytes, by name.
#pragma once

#include "engine/settings.h"
#include "host/call.h"

namespace belay::engine {

struct NumberField {
  std::string name;  // such as "cube.baseM" or "lengths[2]"
  DataType type = DataType::kOther;
  uint64_t offset_bytes = 0;

  // Without the structs around it.
  std::string own_name() const { return name.substr(name.rfind('.') + 1); }
};

// Those that the tiling function stored.
std::vector<NumberField> number_fields(const host::Tiling& tiling);

// By its whole name, or by its own if no other has that; in any letter case.
Result<NumberField> find_field(const host::Tiling& tiling, std::string_view name);

Status set_field(host::Tiling& tiling, const NamedText& value);

}  // namespace belay::engine
