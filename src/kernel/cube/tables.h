// DataCopy from L1 into the bias table and the Fixpipe buffer, whose lengths have units of their own.
#pragma once

#include "kernel/cube/unit.h"

namespace belay::machine {

constexpr bool is_table(isa::Space space) {
  return space == isa::Space::kBiasTable || space == isa::Space::kFixpipeBuffer;
}

void load_table(Core& core, const kernel::Call& call, const kernel::View& dst, const kernel::View& src,
                uint64_t src_bytes);
void load_table(Core& core, const kernel::Call& call, const kernel::View& dst, const kernel::View& src,
                const kernel::Rows& rows);

}  // namespace belay::machine
