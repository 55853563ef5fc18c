// One launch, timed if the request asks for that.
#pragma once

#include <optional>

#include "engine/binding.h"
#include "machine/launch.h"
#include "timing/pictures.h"

namespace belay::runner {

struct Launched {
  machine::LaunchTotals totals;
  std::optional<timing::Profile> profile;
  std::optional<timing::Pictures> pictures;
  // A timing-only run has ended early, and must start afresh with these computed.
  std::optional<timing::Places> wanted;
  std::vector<WorstStore> worst_stores;
};

Result<Launched> launch_and_time(machine::Launch launch, const Session& session, const BoundOperator& bound);

}  // namespace belay::runner
