#include "host/tiler_support.h"

#include "host/platform.h"
#include "host/trace.h"
#include "tiling/chip.h"

namespace belay::host {

tiling::Chip chip_of(const platform_ascendc::PlatformAscendC& platform) {
  tiling::Chip chip = tiling::chip_of(platform.belay_soc());
  uint64_t ub_bytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes);  // less whatever ReserveLocalMemory took
  chip.capacity.ub = static_cast<int64_t>(ub_bytes);
  return chip;
}

tiling::Chip default_chip() { return tiling::chip_of(**soc_or_default(nullptr)); }

tiling::Chip chip_of(platform_ascendc::SocVersion version, const tiling::BufferBytes& capacity) {
  const arch::Soc* usual = *soc_or_default(nullptr);
  for (const arch::Soc& soc : arch::all_socs()) {
    if (usual->family.soc_version == static_cast<uint32_t>(version)) break;
    if (soc.family.soc_version == static_cast<uint32_t>(version) && soc.name == soc.family.default_soc) usual = &soc;
  }
  tiling::Chip chip = tiling::chip_of(*usual);
  chip.capacity = capacity;
  chip.capacity.bias_table = usual->core().bias_table_bytes;
  return chip;
}

int64_t note_refusal(const tiling::Reason& reason) {
  if (Trace* trace = active_trace()) trace->last_refusal = reason.text;
  return -1;
}

}  // namespace belay::host
