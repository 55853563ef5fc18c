// A profile and its pictures as JSON, for reports and for the way back from a child process.
#pragma once

#include <nlohmann/json.hpp>

#include "report/json.h"
#include "timing/pictures.h"

namespace belay::timing {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, api, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Track, core, pipe, begin_us, length_us, sites, is_cut_short, busy_percent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferUse, memory, capacity_bytes, address, bytes, used_bytes, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Split, tensor, rows, columns, grid_columns, writers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pictures, sites, tracks, buffers, splits)
}  // namespace belay::timing

namespace belay::runner {

// In the format that docs/profile.md describes.
Json estimate_json(const timing::Profile& profile);

}  // namespace belay::runner
