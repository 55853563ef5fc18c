// Finds what a tiling depends on that its function never set: a local variable, a member, new memory, or a field.
//
// All of those hold the loud pattern in the first call. The function is then called again, silently, with zeros in
// them. The block count, the key and the like must not change. The tiling data may, if the kernel ignores those bytes.
#pragma once

#include "engine/graph.h"
#include "engine/tiling_fields.h"

namespace belay::engine {

// Makes the second call. Takes out of `first` the findings that only the pattern
// has caused. Gives the second call's tiling data if that is all that differs; otherwise nothing.
Result<std::vector<uint8_t>> tile_with_zeros(Session& session, const Tile& task, const host::Place& function,
                                             Outcome& first);

// Makes `zeroed_data` the tiling's own, and keeps what differs as its loud data. Needs the layout.
void separate_unset_fields(host::Tiling& tiling, std::vector<uint8_t> zeroed_data);

// Those in which the loud data differs, and such words after the struct.
std::vector<NumberField> unset_fields(const host::Tiling& tiling);

// The error for a field on which `effect`, such as "output z", depends.
Result<Finding> blame_unset_field(Session& session, const BoundOperator& bound, const NumberField& field,
                                  std::string_view effect);

// Without a launch, nothing shows whether the kernel uses a field that was given an unset variable.
Status warn_of_unset_fields(Session& session, const BoundOperator& bound);

}  // namespace belay::engine
