// Lane-wise arithmetic on registers. It is that of the calls on tensors.
#pragma once

#include "exec/calculator.h"
#include "kernel/reg/step.h"

namespace belay::kernel::reg {

// `dst` may be a source.
void calculate(Step& step, const exec::Calculation& calculation, const exec::NumberRules& rules, uint8_t* dst,
               const exec::Sources& sources, uint32_t lanes);

// The same, where all have one type and the chip's modes hold.
inline void calculate(Step& step, Opcode opcode, uint8_t mode, DataType type, uint8_t* dst,
                      const exec::Sources& sources, uint32_t lanes) {
  const uint8_t count = sources[2] != nullptr ? 3 : sources[1] != nullptr ? 2 : 1;
  calculate(step, {opcode, mode, type, count, {type, type, type}}, step.core.number_rules(), dst, sources, lanes);
}

// Each lane of the result gets the gravest mark of that lane of `src`.
inline void spread_by_lanes(Lanes& result, uint32_t lane_bytes, uint32_t lanes, Value src, uint32_t src_lane_bytes) {
  for (uint32_t lane = 0; src.marks != nullptr && lane < lanes; ++lane)
    result.mark(lane * lane_bytes, lane_bytes, src.mark_in(lane * src_lane_bytes, src_lane_bytes));
}

}  // namespace belay::kernel::reg
