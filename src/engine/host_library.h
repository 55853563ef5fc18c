// The author's host functions.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

enum class Phase : uint8_t {
  kHost,          // an ordinary call, with the values that the operator depends on
  kGraphCompile,  // a sunk operator's first call, without them
  kDevice,        // its second, of the function that DEVICE_IMPL_OP_OPTILING registers
};

// Reads the suppression files, and compiles and loads the project's host side, the first time. Null if it crashes as it
// loads. The rest need this first.
Result<const host::LibraryDescription*> describe(Session& session);

// What the host functions see. With `values`, that includes the data of materialised value-dependent inputs.
HostCall host_call(const Session& session, const BoundOperator& bound, bool values);

Result<Tile> tiling_task(const Session& session, const BoundOperator& bound, Phase phase);

// A tiling that was refused, or that the function crashed on, is a finding and no value.
Step<host::Tiling> call_tiling(Session& session, BoundOperator& bound, Phase phase);

// The struct that is registered for the key, else for the operator; empty if there is neither.
host::Field registered_layout(const Session& session, const std::string& op_type, uint64_t key);

}  // namespace belay::engine
