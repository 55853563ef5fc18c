// Sorts tilings into regimes: sets of shapes at which a kernel is likely to take the same path.
//
// A field such as a total length changes with every shape, so its value says nothing. What does is which side of a
// hardware limit it lies on, whether it sits at a value that it often has, and how many times it holds another field.
#pragma once

#include <vector>

#include "search/sweep/dimension.h"
#include "search/sweep/trial.h"

namespace belay::search {

struct Sample {
  const Point* point;
  const Trial* trial;
};

// One small number for each feature, the weightiest first.
using Regime = std::vector<int64_t>;

class RegimeMap {
 public:
  // The samples show which fields vary, and which always agree.
  RegimeMap(const std::vector<Sample>& samples, uint32_t cores);

  Regime regime_of(const Sample& sample) const;

  // The first features: how the case ended, its findings, its key, and its block count.
  static constexpr size_t kKey = 2;
  static constexpr size_t kPrimaryCount = 4;
  // The features before this one hold over stretches of shapes. The rest, remainders, come and go from one to the next.
  size_t steady_count() const;

 private:
  struct Quantity {
    size_t index;                    // into the point, and then the trial's numbers
    std::optional<int64_t> plateau;  // the value at which it comes to rest
  };

  size_t paired_count() const;

  std::vector<Quantity> quantities_;
  uint32_t cores_;
};

}  // namespace belay::search
