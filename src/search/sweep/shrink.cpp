#include "search/sweep/shrink.h"

#include <algorithm>

namespace belay::search {
namespace {

constexpr int64_t kExactBelow = 130;
constexpr int64_t kPeriod = 64;  // a repeat of floats, and so whole blocks of every type
constexpr int64_t kStepsDown[] = {32, 16, 8, 4, 3, 2, 1};
constexpr size_t kMaxRuns = 300;

struct Shrinker {
  void run() {
    if (index() >= kExactBelow && !adopt_if_failing(0)) {
      bisect(known_pass(), kPeriod);
      bisect(index() - kPeriod, 1);
      for (const int64_t step : kStepsDown) adopt_if_failing(index() - step);
    }
    for (int64_t lower = 0; lower < index() && index() < kExactBelow; ++lower) adopt_if_failing(lower);
  }

  int64_t index() const { return dimension.index_of(smallest.point[axis]); }

  Site site_at(int64_t index) const {
    Site site = smallest;
    site.point[axis] = dimension.at(index);
    return site;
  }

  bool has_failure(const Trial& trial) const { return find_same(trial.findings, failure) != nullptr; }

  bool adopt_if_failing(int64_t index) {
    const Trial* trial = index < 0 ? nullptr : laboratory.run(site_at(index));
    if (trial == nullptr || !has_failure(*trial)) return false;
    smallest = site_at(index);
    return true;
  }

  // One well below: a near one may pass only by its remainder.
  int64_t known_pass() const {
    int64_t best = -1;
    for (const auto& [site, trial] : laboratory.runs()) {
      const int64_t other = dimension.index_of(site.point[axis]);
      if (other <= index() / 4 * 3 && trial.end == Trial::End::kDone && !has_failure(trial) && site == site_at(other))
        best = std::max(best, other);
    }
    return best;
  }

  void bisect(int64_t passing, int64_t stride) {
    for (int64_t strides = 0; (strides = (index() - std::max<int64_t>(passing, -1) - 1) / stride) > 0;) {
      const int64_t middle = index() - (strides + 1) / 2 * stride;
      if (!adopt_if_failing(middle)) passing = middle;
    }
  }

  Laboratory& laboratory;
  const Finding& failure;
  Site& smallest;
  const Dimension& dimension;
  size_t axis;
};

}  // namespace

void shrink(Laboratory& laboratory, const std::vector<Dimension>& dimensions, const Finding& failure, Site site) {
  const size_t last_run = laboratory.runs().size() + kMaxRuns;
  for (Point before; before != site.point && laboratory.runs().size() < last_run;) {
    before = site.point;
    for (size_t axis = 0; axis < dimensions.size(); ++axis)
      Shrinker{laboratory, failure, site, dimensions[axis], axis}.run();
  }
}

}  // namespace belay::search
