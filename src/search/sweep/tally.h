// Sums up a sweep's trials.
#pragma once

#include "search/sweep/sweep.h"
#include "search/sweep/trial.h"

namespace belay::search {

using Trials = std::map<Site, Trial>;

// Orders sites from the smallest up.
inline auto size_of(const Site& site) {
  long double product = 1;
  for (const int64_t value : site.point) product *= value + 1;
  return std::tuple(product, site.point, site.variant);
}

// If the same failure is there already, the counts add up and the smaller site stays.
void add_failure(std::vector<Failure>& failures, Failure failure);

// Each at its smallest site, in the report's order, and as yet without a command.
std::vector<Failure> failures_in(const Trials& runs);

std::vector<ShapeRange> refusals_in(const Trials& probes);

// Reasons that differ only in their numbers are one.
void add_errors(std::vector<ShapeRange>& errors, const Trials& trials);

// The finding that is the same failure; else null.
const Finding* find_same(const std::vector<Finding>& findings, const Finding& failure);

}  // namespace belay::search
