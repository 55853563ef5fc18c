// Finds which of many unset values a result depends on, by giving ever more of them another value.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "base/result.h"

namespace belay::engine {

// Whether the result changes when the first `varied` suspects hold the other value. A trial that hangs counts as a
// change, so the answer that is kept comes from trials that are `patient`.
using Trial = std::function<Result<bool>(uint64_t varied, bool is_patient)>;

// Varying all `count` is thought to change the result. Nothing if that cannot be repeated.
inline Result<std::optional<uint64_t>> find_culprit(uint64_t count, const Trial& changes) {
  for (const bool is_patient : {false, true}) {
    uint64_t harmless = 0;
    uint64_t harmful = count;
    while (harmful - harmless > 1) {
      const uint64_t middle = harmless + (harmful - harmless) / 2;
      (BELAY_TRY(changes(middle, is_patient)) ? harmful : harmless) = middle;
    }
    if (!BELAY_TRY(changes(harmless, true)) && BELAY_TRY(changes(harmful, true))) return std::optional(harmless);
  }
  return {};
}

// An unset count often makes a loop all but endless, so a trial gets far less time than the first run did.
inline double trial_timeout_seconds(double usual_seconds, double timeout_seconds, bool is_patient) {
  return std::min(timeout_seconds, (is_patient ? 4 : 1) * (0.5 + 100 * usual_seconds));
}

}  // namespace belay::engine
