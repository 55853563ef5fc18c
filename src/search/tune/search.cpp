#include "search/tune/search.h"

#include <bit>
#include <cmath>
#include <random>
#include <set>

namespace belay::search {
namespace {

class Searcher {
 public:
  explicit Searcher(const Search& search) : search_(search), best_(search.start), random_(search.seed) {}

  void try_all(Point point = {}) {
    if (point.size() == search_.dimensions.size()) return attempt(point);
    const Dimension& dimension = search_.dimensions[point.size()];
    point.push_back(0);
    for (int64_t index = 0; index < dimension.count() && !is_over(); ++index) {
      point.back() = dimension.at(index);
      try_all(point);
    }
  }

  void try_some() {
    // Past this many draws in a row with nothing new, the round values are used up.
    constexpr int kMostRepeats = 1000;
    attempt(search_.start);
    for (int repeats = 0; !is_over() && repeats < kMostRepeats;) {
      const size_t before = tried_.size();
      for (uint64_t draws = 0; draws < std::max<uint64_t>(1, search_.most_points / 3); ++draws) attempt(round_point());
      for (Point last; last != best_ && !is_over();) move_about(last = best_);
      repeats = tried_.size() == before ? repeats + 1 : 0;
    }
  }

 private:
  bool is_over() const { return has_stopped_ || tried_.size() >= search_.most_points; }

  void attempt(const Point& point) {
    if (is_over() || !tried_.insert(point).second) return;
    const std::optional<double> cost = search_.cost_of(point);
    has_stopped_ = !cost;
    if (cost && *cost < least_cost_) std::tie(least_cost_, best_) = std::tie(*cost, point);
  }

  // Sizes must mostly be multiples of a power of two, so values get few significant bits.
  Point round_point() {
    Point point;
    for (const Dimension& dimension : search_.dimensions) {
      if (!dimension.listed.empty()) {
        point.push_back(dimension.listed[random_() % dimension.listed.size()]);
        continue;
      }
      const uint64_t low_bits = std::bit_width<uint64_t>(dimension.low);
      const uint64_t bits = low_bits + random_() % (std::bit_width<uint64_t>(dimension.high) - low_bits + 1);
      const uint64_t leading = 4 + random_() % 4;
      point.push_back(dimension.snap(static_cast<int64_t>(leading << bits >> 3)));
    }
    return point;
  }

  // Along each axis: the neighbours, the ends, and steps from a half of the value down to a sixteenth.
  void move_about(const Point& centre) {
    for (size_t axis = 0; axis < centre.size(); ++axis) {
      const Dimension& dimension = search_.dimensions[axis];
      const int64_t index = dimension.index_of(centre[axis]);
      std::vector values{dimension.at(std::max<int64_t>(index - 1, 0)),
                         dimension.at(std::min(index + 1, dimension.count() - 1)), dimension.low, dimension.high};
      const auto size = static_cast<int64_t>(std::bit_floor<uint64_t>(centre[axis]));
      for (int64_t step = size; step > size / 32; step /= 2)
        values.insert(values.end(), {centre[axis] + step, centre[axis] - step});
      Point point = best_;
      for (const int64_t value : values) {
        point[axis] = dimension.snap(value);
        attempt(point);
      }
    }
  }

  const Search& search_;
  std::set<Point> tried_;
  Point best_;
  double least_cost_ = INFINITY;
  bool has_stopped_ = false;
  std::mt19937_64 random_;
};

}  // namespace

void Search::run() const {
  Searcher searcher(*this);
  space_size() <= static_cast<double>(most_points) ? searcher.try_all() : searcher.try_some();
}

}  // namespace belay::search
