#include "kernel/cube/tables.h"

#include "kernel/cube/limits.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {

void load_table(Core& core, const Call& call, const View& dst, const View& src, uint64_t src_bytes) {
  if (core.skips_cube_work()) return;
  if (src.space != Space::kL1) refuse_path(core, call, dst.space, src.space);
  const CubeUnit unit(core, call);
  if (dst.space == Space::kFixpipeBuffer) {
    require_moved_type(core, call, limit::kScales, src.type);
    return unit.copy_rows({dst}, {src}, 1, src_bytes);
  }
  require_form(core, call, limit::kBiasTable);
  const bool widens =
      src.type == DataType::kFloat16 || (src.type == DataType::kBfloat16 && core.has(arch::kBfloat16Bias));
  if (!widens && size_bits(src.type) != 32)
    core.fail(call, rule::kUnsupportedDtype, "the bias table of {} takes no {}", core.soc().name, name_of(src.type));
  unit.copy_bias(dst, src, src_bytes / size_bytes(src.type));
}

void load_table(Core& core, const Call& call, const View& dst, const View& src, const Rows& rows) {
  if (core.skips_cube_work()) return;
  const uint64_t unit_bytes =
      arch::kBiasTableUnitBytes[core.soc().arch()] * (dst.space == Space::kBiasTable ? 1UL : 2UL);
  const uint64_t src_bytes = rows.length * unit_bytes;
  const uint64_t dst_bytes = dst.space == Space::kBiasTable && size_bits(src.type) == 16 ? 2 * src_bytes : src_bytes;
  // The bias table is written in pieces of 64 bytes, whatever the unit.
  if (dst.space == Space::kBiasTable && unit_bytes < isa::alignment_bytes(dst.space))
    hold_to(core, call, limit::kBiasBlocks, rows.length);
  const uint64_t count = core.within(call, "blockCount", rows.count, 4095);
  for (uint64_t row = 0; row < count; ++row) {
    load_table(core, call, advanced(dst, row * (dst_bytes + rows.dst_gap * unit_bytes), dst.type),
               advanced(src, row * (src_bytes + rows.src_gap * arch::kBlockBytes), src.type), src_bytes);
  }
}

}  // namespace belay::kernel
