// What the CANN-spelled tilers share.
#pragma once

#include <algorithm>

#include "belay/tiling/chip.h"
#include "host/trace.h"
#include "tiling/platform/platform_ascendc.h"

namespace belay::host {

tiling::Chip chip_of(const platform_ascendc::PlatformAscendC& platform);

// For the constructors that take no platform: the SoC that `belay` was given.
tiling::Chip default_chip();

// For the constructors that take a PlatformInfo, which has no core count or clock: those are of the family's usual
// part. Its bias table is too, whatever `capacity` says.
tiling::Chip chip_of(platform_ascendc::SocVersion version, const tiling::BufferBytes& capacity);

template <typename PlatformInfo>
tiling::Chip chip_of_info(const PlatformInfo& info, uint64_t most_bytes) {
  const auto bytes = [&](uint64_t size) { return static_cast<int64_t>(std::min(size, most_bytes)); };
  return chip_of(info.socVersion, {.l1 = bytes(info.l1Size),
                                   .l0a = bytes(info.l0ASize),
                                   .l0b = bytes(info.l0BSize),
                                   .l0c = bytes(info.l0CSize),
                                   .ub = bytes(info.ubSize)});
}

// Records a call of GetTiling for the findings that may follow, and gives what that call returns.
int64_t note_tiler_call(SourceLocation where, CubeTiler tiler, const void* target, const tiling::Reason* refusal,
                        const tiling::MatmulProblem* matmul = nullptr);

// The finding for going on with the struct after a call that failed.
Finding use_after_refusal(const TilerCall& call);

template <typename Plain, typename Class, typename... Copiers>
void copy_fields(const Plain& from, Class& to, Copiers... copiers) {
  (copiers(from, to), ...);
}

}  // namespace belay::host

// From a library's plain tiling struct, of numbers alone, to its host class.
#define BELAY_COPIER(Type, name) , [](const auto& plain, auto& host) { host.set_##name(plain.name); }
#define BELAY_COPY_FIELDS(Name, from, to) ::belay::host::copy_fields(from, to BELAY_FIELDS_##Name(BELAY_COPIER, , ))
