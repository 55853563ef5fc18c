#include "search/sweep/survey.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "cases/random_bits.h"

namespace belay::search {
namespace {

constexpr uint64_t kBisectionProbes = 4000;  // for all the lines of one variant
constexpr uint64_t kSurveyedRandomPoints = 600;
constexpr int64_t kMaxValue = int64_t{1} << 56;

// Where the other dimensions stand while one moves: at their least, ragged, aligned, and large.
constexpr int64_t kStandpoints[] = {1, 17, 64, 300};

std::set<int64_t> boundary_values(const arch::Soc& soc) {
  std::set<int64_t> values{0,    5,    11,   13,    37,    97,     100,     251,     509,
                           1000, 1021, 4093, 10007, 65521, 100003, 1000003, 16777213};
  const auto add_around = [&](int64_t value) { values.insert({value - 1, value, value + 1}); };
  // Blocks and repeats of every element size are powers of two.
  for (int64_t power = 1; power <= kMaxValue; power *= power < (1LL << 34) ? 2 : 16) add_around(power);
  for (int64_t power = 1LL << 30; power <= (1LL << 32); power *= 2) values.insert(power + power / 3);
  for (const int64_t lanes : {1, 8, 16, 32, 64, 128, 256}) {
    add_around(arch::kMaxRepeats * lanes);
    add_around(soc.vector_cores() * lanes);
    if (lanes <= 16) add_around(soc.cube_cores * lanes);
  }
  return values;
}

// The points of one dimension, with the others fixed; or, with no `through`, of all dimensions growing together.
struct Line {
  const std::vector<Dimension>* dimensions;
  size_t axis;
  Point through;

  const Dimension& along() const { return (*dimensions)[axis]; }

  Point at(int64_t index) const {
    const auto in_step = [&](const Dimension& dimension) { return dimension.snap(along().at(index)); };
    Point point = through.empty() ? mapped(*dimensions, in_step) : through;
    point[axis] = along().at(index);
    return point;
  }
};

std::vector<Line> lines_through(const std::vector<Dimension>& dimensions) {
  std::vector<Line> lines;
  for (size_t axis = 0; axis < dimensions.size(); ++axis) {
    std::set<Point> points;
    for (const int64_t value : kStandpoints) {
      Point point = mapped(dimensions, [&](const Dimension& dimension) { return dimension.snap(value); });
      point[axis] = 0;
      points.insert(point);
    }
    for (const Point& point : points) lines.push_back({&dimensions, axis, point});
  }
  const size_t longest = std::ranges::max_element(dimensions, {}, &Dimension::high) - dimensions.begin();
  if (dimensions.size() > 1) lines.insert(lines.begin(), {&dimensions, longest, {}});
  return lines;
}

std::set<int64_t> seed_indices(const Dimension& dimension, const std::set<int64_t>& values) {
  const int64_t last = dimension.count() - 1;
  std::set<int64_t> indices{0, std::min<int64_t>(1, last), std::max<int64_t>(last - 1, 0), last};
  for (const int64_t value : values) indices.insert(dimension.index_of(value));
  return indices;
}

// Small values are as likely as large, and some are aligned, for operators that refuse the rest.
int64_t random_value(const Dimension& dimension, cases::RandomBits& random) {
  const auto count = static_cast<uint64_t>(dimension.count());
  const uint64_t span = std::min(count, uint64_t{8} << random.next() % std::bit_width(count));
  const int64_t value = dimension.at(static_cast<int64_t>(random.next() % span));
  const int64_t unit = random.next() % 3 == 0 ? int64_t{8} << random.next() % 6 : 1;
  return dimension.snap((value + unit - 1) / unit * unit);
}

// The first `count` of one sequence.
std::vector<Point> random_points(const SweepRequest& request, const std::set<int64_t>& boundaries, uint64_t count) {
  const std::vector<Dimension>& dimensions = request.dimensions;
  // A space that can be run whole, is.
  std::vector<Point> points = point_count(dimensions) <= request.shapes ? all_points(dimensions) : std::vector<Point>();
  points.resize(std::min(points.size(), count));
  if (!points.empty()) return points;

  cases::RandomBits random(request.base.seed, "shapes");
  const std::vector<int64_t> edges(boundaries.begin(), boundaries.end());
  std::set<Point> drawn;
  for (uint64_t attempt = 0; attempt < 20 * count && points.size() < count; ++attempt) {
    Point point;
    for (const Dimension& dimension : dimensions) {
      const size_t edge_count = std::ranges::upper_bound(edges, dimension.high) - edges.begin();
      const bool takes_edge = dimensions.size() > 1 && random.next() % 3 == 0;
      point.push_back(takes_edge ? dimension.snap(edges[random.next() % edge_count]) : random_value(dimension, random));
    }
    if (drawn.insert(point).second) points.push_back(std::move(point));
  }
  return points;
}

class Bisector {
 public:
  Bisector(Laboratory& laboratory, Survey& found, const Line& line, uint64_t probes)
      : laboratory_(laboratory), found_(found), line_(line), probes_left_(probes) {}

  // The weightier features go first, in case the probes run out.
  void run(const std::set<int64_t>& seeds) {
    for (const int64_t index : seeds) look_at(index, false);
    for (const size_t feature_count : {RegimeMap::kPrimaryCount, found_.regimes.steady_count()}) {
      for (auto left = regimes_.begin(); left != regimes_.end() && std::next(left) != regimes_.end();) {
        if (!split_gap(left, feature_count)) ++left;
      }
    }
  }

 private:
  using Regimes = std::map<int64_t, Regime>;

  const Regime* look_at(int64_t index, bool is_paid) {
    if (is_paid && probes_left_ == 0) return nullptr;
    probes_left_ -= is_paid ? 1 : 0;
    const Site site{found_.variant, line_.at(index)};
    const Trial* trial = laboratory_.probe(site);
    return trial == nullptr ? nullptr : &(regimes_[index] = found_.regimes.regime_of({&site.point, trial}));
  }

  // Halves the gap after `left` if a feature leaves or takes a value there that it has not been seen to leave or take.
  // So a key that alternates with alignment costs two bisections, and not one for each change.
  bool split_gap(Regimes::const_iterator left, size_t feature_count) {
    const auto right = std::next(left);
    const bool are_neighbours = right->first == left->first + 1;
    bool is_news = false;
    for (size_t feature = 0; feature < feature_count; ++feature) {
      const std::pair from(feature, left->second[feature]);
      const std::pair to(feature, right->second[feature]);
      if (from == to || (left_.contains(from) && taken_.contains(to))) continue;
      is_news = true;
      if (!are_neighbours) break;
      left_.insert(from);
      taken_.insert(to);
    }
    if (is_news && are_neighbours) found_.boundaries.insert({line_.at(left->first), line_.at(right->first)});
    return is_news && !are_neighbours && look_at(left->first + (right->first - left->first) / 2, true) != nullptr;
  }

  Laboratory& laboratory_;
  Survey& found_;
  const Line& line_;
  uint64_t probes_left_;
  Regimes regimes_;
  std::set<std::pair<size_t, int64_t>> left_;
  std::set<std::pair<size_t, int64_t>> taken_;
};

}  // namespace

Survey survey(Laboratory& laboratory, const SweepRequest& request, size_t variant, const arch::Soc& soc) {
  laboratory.take_cut_short();
  const std::set<int64_t> values = boundary_values(soc);
  const std::vector<Line> lines = lines_through(request.dimensions);
  std::set<Point> boundaries;
  for (const Line& line : lines) {
    for (const int64_t index : seed_indices(line.along(), values)) boundaries.insert(line.at(index));
  }
  std::vector<Point> random = random_points(request, values, std::min(request.shapes, kSurveyedRandomPoints));

  std::vector<Site> sites = mapped(boundaries, [&](const Point& point) { return Site{variant, point}; });
  laboratory.probe(sites);
  for (const Point& point : random) sites.push_back({variant, point});
  laboratory.probe(sites);
  std::vector<Sample> samples;
  for (const Site& site : std::set(sites.begin(), sites.end())) {
    if (const auto probe = laboratory.probes().find(site); probe != laboratory.probes().end())
      samples.push_back({&probe->first.point, &probe->second});
  }

  Survey found{variant, RegimeMap(samples, soc.vector_cores()), std::move(boundaries), std::move(random)};
  for (const Line& line : lines) {
    std::set<int64_t> indices = seed_indices(line.along(), values);
    for (const Sample& sample : samples) {
      const int64_t index = line.along().index_of((*sample.point)[line.axis]);
      if (line.at(index) == *sample.point) indices.insert(index);
    }
    Bisector(laboratory, found, line, kBisectionProbes / lines.size()).run(indices);
  }
  found.shapes = request.shapes;
  found.is_exhaustive = point_count(request.dimensions) <= request.shapes;
  found.is_complete = !laboratory.take_cut_short();
  for (const auto& [site, trial] : laboratory.probes()) {
    if (site.variant == variant) found.surveyed.insert(site.point);
  }
  return found;
}

void add_random_points(Laboratory& laboratory, const SweepRequest& request, const arch::Soc& soc, Survey& survey) {
  for (uint64_t count = kSurveyedRandomPoints; count < request.shapes;) {
    count = std::min(2 * count, request.shapes);
    survey.random = random_points(request, boundary_values(soc), count);
    laboratory.probe(mapped(survey.random, [&](const Point& point) { return Site{survey.variant, point}; }));
    if (!laboratory.has_time()) return;
  }
}

}  // namespace belay::search
