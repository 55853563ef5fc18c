// What the CANN-spelled cube tilers share.
#pragma once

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

// Records a call of GetTiling for the findings that may follow, and gives what that call returns.
int64_t note_tiler_call(SourceLocation where, const void* target, const tiling::Reason* refusal,
                        const tiling::MatmulProblem* matmul);

// The finding for going on with the struct after a call that failed.
Finding use_after_refusal(const TilerCall& call);

}  // namespace belay::host
