#include "library/host/tiler_support.h"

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

int64_t note_tiler_call(SourceLocation where, CubeTiler tiler, const void* target, const tiling::Reason* refusal,
                        const tiling::MatmulProblem* matmul) {
  ++cube_tiler_calls;
  Trace* trace = active_trace();
  if (trace == nullptr) return refusal == nullptr ? 0 : -1;
  TilerCall call{.place = Place::of(where),
                 .refusal = refusal == nullptr ? "" : refusal->text,
                 .tiler = tiler,
                 .target = reinterpret_cast<uintptr_t>(target)};
  if (matmul != nullptr) {
    call.m = matmul->whole_m != 0 ? matmul->whole_m : matmul->shape.m;
    call.n = matmul->whole_n != 0 ? matmul->whole_n : matmul->shape.n;
    call.k = matmul->whole_ka != 0 ? matmul->whole_ka : matmul->shape.k;
    call.element = matmul->a.element;
    call.bias_element = matmul->bias.element;
  }
  if (refusal != nullptr && trace->on_suspicion) trace->on_suspicion(use_after_refusal(call));
  std::erase_if(trace->tiler_calls, [&](const TilerCall& earlier) {
    return earlier.target == call.target && (refusal == nullptr || !earlier.refusal.empty());
  });
  trace->tiler_calls.push_back(std::move(call));
  return refusal == nullptr ? 0 : -1;
}

Finding use_after_refusal(const TilerCall& call) {
  Finding finding =
      Finding::at(call.place.location(), rule::kCubeTilingInvalid, Severity::kError,
                  "GetTiling returns -1, and the tiling that it left empty is used; it failed because " + call.refusal);
  finding.hint = "return GRAPH_FAILED when GetTiling returns -1";
  return finding;
}

}  // namespace belay::host
