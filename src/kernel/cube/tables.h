// DataCopy from L1 into the bias table and the Fixpipe buffer, whose lengths have units of their own.
#pragma once

#include "kernel/cube/unit.h"

namespace belay::kernel {

constexpr bool is_table(isa::Space space) {
  return space == isa::Space::kBiasTable || space == isa::Space::kFixpipeBuffer;
}

void load_table(Core& core, const Call& call, const View& dst, const View& src, uint64_t src_bytes);
void load_table(Core& core, const Call& call, const View& dst, const View& src, const Rows& rows);

}  // namespace belay::kernel
