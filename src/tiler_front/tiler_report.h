// A tiler's answer as text and as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "tiler_front/tiler.h"

namespace belay::tiler_front {

std::string to_text(const Tiler& tiler, const tiling::Chip& chip, const TilerReport& report);
nlohmann::ordered_json to_json(const Tiler& tiler, const tiling::Chip& chip, const TilerReport& report);

}  // namespace belay::tiler_front
