// Which points of a space to try, when each is costly and many are illegal.
#pragma once

#include <functional>

#include "search/sweep/dimension.h"

namespace belay::search {

struct Search {
  std::vector<Dimension> dimensions;
  Point start;
  uint64_t most_points = 0;
  uint64_t seed = 0;
  // A point's cost: infinite if it is illegal, or no value to end the search. It is never asked twice about one point.
  std::function<std::optional<double>(const Point&)> cost_of;

  double space_size() const { return static_cast<double>(point_count(dimensions)); }

  // Every point if they are few enough. Otherwise it tries round values, and then moves about the best.
  void run() const;
};

}  // namespace belay::search
