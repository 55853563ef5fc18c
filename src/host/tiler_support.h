// What the CANN-spelled cube tilers share.
#pragma once

#include "belay/tiling/chip.h"
#include "tiling/platform/platform_ascendc.h"

namespace belay::host {

tiling::Chip chip_of(const platform_ascendc::PlatformAscendC& platform);

// For the constructors that take no platform: the SoC that `belay` was given.
tiling::Chip default_chip();

// For the constructors that take a PlatformInfo, which has no core count or clock: those are of the family's usual
// part. Its bias table is too, whatever `capacity` says.
tiling::Chip chip_of(platform_ascendc::SocVersion version, const tiling::BufferBytes& capacity);

// Keeps the reason for the finding that follows if the tiling function gives up. Returns GetTiling's -1.
int64_t note_refusal(const tiling::Reason& reason);

}  // namespace belay::host
