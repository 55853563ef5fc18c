// A summary of one predicted time over another, row by row.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace belay::test {

class Ratios {
 public:
  void add(double ratio) { ratios_.push_back(ratio); }

  void print(const char* what, double threshold) const {
    double log_sum = 0;
    for (const double ratio : ratios_) log_sum += std::log(ratio);
    fmt::print("{:44} {:4} rows, geometric mean {:.3f}, range {:.2f} to {:.2f}, {} above {}\n", what, ratios_.size(),
               std::exp(log_sum / static_cast<double>(ratios_.size())), std::ranges::min(ratios_),
               std::ranges::max(ratios_),
               std::ranges::count_if(ratios_, [&](double ratio) { return ratio > threshold; }), threshold);
  }

 private:
  std::vector<double> ratios_;
};

}  // namespace belay::test
