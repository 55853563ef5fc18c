#include "search/sweep/guide.h"

#include <bit>
#include <cmath>
#include <numeric>

namespace belay::search {
namespace {

using Relation = machine::CodeCoverage::Relation;

constexpr int kMostRounds = 4;  // a branch that is newly taken may hold another
constexpr int kMostJumps = 8;
constexpr int64_t kLongStrides = 16;
constexpr uint64_t kLeastRuns = 200;
constexpr uint64_t kProbes = 1000;
constexpr uint64_t kBytes = uint64_t{512} << 20;
// A distance that is the same at this many shapes does not follow the shape.
constexpr size_t kTellingCount = 8;

struct Lead {
  uint64_t comparison = 0;
  uint8_t relations = 0;
  size_t count = 0;
  bool varies = false;
  int64_t distance = 0;  // at the site where it is nearest to 0
  Site site;
  uint64_t bytes = 0;

  int64_t target() const {
    return (relations & Relation::kEqual) == 0 ? 0 : (relations & Relation::kLess) == 0 ? -1 : 1;
  }
};

long double size_of(long double distance) { return std::fabs(distance); }

class Guide {
 public:
  Guide(Laboratory& laboratory, const SweepRequest& request, size_t variant, bool is_for_kernel)
      : laboratory_(laboratory),
        dimensions_(request.dimensions),
        variant_(variant),
        is_for_kernel_(is_for_kernel),
        tries_left_(is_for_kernel ? std::max(kLeastRuns, request.shapes / 2) : kProbes) {}

  void run() {
    for (int round = 0; round < kMostRounds; ++round) {
      for (const Lead& lead : leads()) {
        if (!followed_.emplace(lead.comparison, lead.target()).second) continue;
        // A distance may have teeth, as the last core's length has. Then only a long stride shows its slope.
        for (size_t axis = 0; axis < dimensions_.size(); ++axis) {
          const int64_t long_stride = dimensions_[axis].index_of(lead.site.point[axis]) / kLongStrides;
          if (solve(lead, axis, 1) || (long_stride > 1 && solve(lead, axis, long_stride))) break;
        }
      }
    }
  }

 private:
  struct Step {
    int64_t index;
    long double distance;  // from the target
  };

  const Trials& trials() const { return is_for_kernel_ ? laboratory_.runs() : laboratory_.probes(); }

  // Those that have shown the least come first.
  std::vector<Lead> leads() const {
    std::map<uint64_t, Lead> all;
    for (const auto& [site, trial] : trials()) {
      for (const auto& [comparison, nearest, relations] : site.variant == variant_ ? trial.distances : Distances()) {
        Lead& lead = all[comparison];
        lead.relations |= relations;
        lead.varies |= lead.count != 0 && nearest != lead.distance;
        if (lead.count++ != 0 &&
            std::pair(size_of(nearest), trial.bytes) >= std::pair(size_of(lead.distance), lead.bytes))
          continue;
        std::tie(lead.comparison, lead.distance, lead.site, lead.bytes) =
            std::tie(comparison, nearest, site, trial.bytes);
      }
    }
    std::vector<Lead> open;
    for (auto& [comparison, lead] : all) {
      if (lead.relations != Relation::kAll && (lead.varies || lead.count < kTellingCount))
        open.push_back(std::move(lead));
    }
    // A library's number depends on which job came first.
    std::ranges::stable_sort(open, {}, [](const Lead& lead) {
      return std::tuple(lead.target() != 0, std::popcount(lead.relations), static_cast<uint32_t>(lead.comparison),
                        lead.site);
    });
    return open;
  }

  Site site_at(const Lead& lead, size_t axis, int64_t index) const {
    Site site = lead.site;
    site.point[axis] = dimensions_[axis].at(std::clamp<int64_t>(index, 0, dimensions_[axis].count() - 1));
    return site;
  }

  const Trial* run_if_affordable(const Site& site) {
    const Trial* probe = laboratory_.probe(site);
    if (probe == nullptr || laboratory_.runs().contains(site)) return laboratory_.run(site);
    if (!laboratory_.fits_memory(*probe) || probe->bytes > bytes_left_) return nullptr;
    bytes_left_ -= probe->bytes;
    return laboratory_.run(site);
  }

  // Nothing if that shape does not come to the comparison.
  std::optional<Step> measure(const Lead& lead, size_t axis, long double wanted) {
    const auto index =
        static_cast<int64_t>(std::clamp<long double>(std::round(wanted), 0, dimensions_[axis].count() - 1));
    const Site site = site_at(lead, axis, index);
    if (!trials().contains(site) && (tries_left_ == 0 || tries_left_-- == 0)) return std::nullopt;
    const Trial* trial = is_for_kernel_ ? run_if_affordable(site) : laboratory_.probe(site);
    if (trial == nullptr) return std::nullopt;
    const auto found = std::ranges::find(trial->distances, lead.comparison, &Distance::comparison);
    if (found == trial->distances.end()) return std::nullopt;
    return Step{index, static_cast<long double>(found->nearest) - lead.target()};
  }

  // The nearest shape along the axis at which the distance is another.
  std::optional<Step> neighbour(const Lead& lead, size_t axis, const Step& start, int64_t stride) {
    for (; stride < 8 * dimensions_[axis].count(); stride *= 8) {
      for (const int64_t index : {start.index + stride, start.index - stride}) {
        const auto step = measure(lead, axis, index);
        if (step && step->distance != start.distance) return step;
        if (step && step->index == index) break;
      }
    }
    return std::nullopt;
  }

  bool solve(const Lead& lead, size_t axis, int64_t stride) {
    Step last{dimensions_[axis].index_of(lead.site.point[axis]),
              static_cast<long double>(lead.distance) - lead.target()};
    std::optional<Step> next = neighbour(lead, axis, last, stride);
    for (int jumps = 0; next && next->distance * last.distance > 0; ++jumps) {
      if (jumps == kMostJumps || next->distance == last.distance) return false;
      const long double slope = (next->distance - last.distance) / (next->index - last.index);
      if (size_of(next->distance) < size_of(last.distance)) last = *next;
      const long double jump = -last.distance / slope;
      next = measure(lead, axis, last.index + std::copysign(std::max(1.0L, size_of(jump)), jump));
      if (next && size_of(next->distance) >= size_of(last.distance) && next->distance * last.distance > 0) return false;
    }
    if (!next) return false;
    while (next->distance != 0 && std::abs(next->index - last.index) > 1) {
      const auto middle = measure(lead, axis, std::midpoint(next->index, last.index));
      if (!middle) break;
      (middle->distance * last.distance > 0 ? last : *next) = *middle;
    }
    // Faults lie on a threshold, and right beside it.
    for (const int64_t offset : {0, -1, 1}) run_if_affordable(site_at(lead, axis, next->index + offset));
    return next->distance == 0 || lead.target() != 0;
  }

  Laboratory& laboratory_;
  const std::vector<Dimension>& dimensions_;
  size_t variant_;
  bool is_for_kernel_;
  uint64_t tries_left_;
  uint64_t bytes_left_ = kBytes;
  std::set<std::pair<uint64_t, int64_t>> followed_;
};

}  // namespace

void follow_comparisons(Laboratory& laboratory, const SweepRequest& request, size_t variant) {
  Guide(laboratory, request, variant, false).run();
  if (request.memory_bytes != 0) Guide(laboratory, request, variant, true).run();
}

}  // namespace belay::search
