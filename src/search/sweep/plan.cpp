#include "search/sweep/plan.h"

#include <algorithm>

#include "cases/random_bits.h"

namespace belay::search {
namespace {

// The tensors of all a variant's shapes together may take this share of what as many of the largest shape would, or
// this much for each shape, whichever is more.
constexpr double kShareOfLargest = 1.0 / 60;
constexpr double kBytesPerShape = 1 << 19;
constexpr uint64_t kFreeBytes = 1 << 18;  // a shape this small is limited only by the count

class Planner {
 public:
  Planner(const Laboratory& laboratory, const SweepRequest& request, const Survey& survey)
      : laboratory_(laboratory), request_(request), survey_(survey) {}

  Plan run() {
    // The required part must not depend on how many further random points there was time for.
    gather([&](const Point& point) { return survey_.surveyed.contains(point); });
    const double largest_bytes = fitting_.empty() ? 0 : static_cast<double>(bytes_of(fitting_.back()));
    bytes_allowed_ = static_cast<double>(survey_.shapes) * std::max(largest_bytes * kShareOfLargest, kBytesPerShape);
    choose_required();
    const auto required_count = std::ssize(chosen_);
    gather([](const Point&) { return true; });
    choose_further();

    std::ranges::stable_sort(chosen_.begin(), chosen_.begin() + required_count, {}, bytes_of);
    std::ranges::stable_sort(chosen_.begin() + required_count, chosen_.end(), {}, bytes_of);
    Plan plan{.runs_kernels = !fitting_.empty()};
    for (const Sample& sample : chosen_)
      (std::ssize(plan.required) < required_count ? plan.required : plan.further)
          .push_back({survey_.variant, *sample.point});
    return plan;
  }

 private:
  static uint64_t bytes_of(const Sample& sample) { return sample.trial->bytes; }

  void gather(const std::function<bool(const Point&)>& counts) {
    samples_.clear();
    for (const auto& [site, trial] : laboratory_.probes()) {
      if (site.variant == survey_.variant && trial.end == Trial::End::kDone && counts(site.point))
        samples_.push_back({&site.point, &trial});
    }
    std::ranges::stable_sort(samples_, {}, bytes_of);
    fitting_ = {samples_.begin(), std::ranges::find_if(samples_, [&](const Sample& sample) {
                  return !laboratory_.fits_memory(*sample.trial);
                })};
  }

  void choose_required() {
    // Every key and every finding of the tiling function is tried, at whatever size and whatever the limits.
    std::set<Regime> outcomes;
    for (const Sample& sample : samples_) {
      Regime regime = survey_.regimes.regime_of(sample);
      regime.resize(RegimeMap::kKey + 1);
      if (outcomes.insert(regime).second) add(sample);
    }
    if (!fitting_.empty() && chosen_.size() < survey_.shapes) add(fitting_.back());
    cover(survey_.regimes.steady_count(), 0.4);
    cover(SIZE_MAX, 0.6);
  }

  void choose_further() {
    std::vector<Sample> boundaries;
    std::ranges::copy_if(fitting_, std::back_inserter(boundaries),
                         [&](const Sample& sample) { return survey_.boundaries.contains(*sample.point); });
    // Several dimensions have far more boundaries than can be run.
    cases::RandomBits random(request_.base.seed, "boundaries");
    for (size_t count = boundaries.size(); count > 1 && boundaries.size() > survey_.shapes; --count)
      std::swap(boundaries[count - 1], boundaries[random.next() % count]);
    for (const Sample& sample : boundaries) take(sample, 0.8);
    for (const Point& point : survey_.random) {
      const auto probe = laboratory_.probes().find({survey_.variant, point});
      if (probe != laboratory_.probes().end() && probe->second.end == Trial::End::kDone)
        take({&point, &probe->second}, 1);
    }
    for (const Sample& sample : fitting_) take(sample, 1);
  }

  void add(const Sample& sample) {
    if (!points_.insert(*sample.point).second) return;
    chosen_.push_back(sample);
    if (laboratory_.fits_memory(*sample.trial) && bytes_of(sample) > kFreeBytes)
      bytes_taken_ += static_cast<double>(bytes_of(sample));
  }

  // If the shapes and their bytes stay within this share of what is allowed. A small space is run whole.
  void take(const Sample& sample, double share) {
    const bool is_affordable = chosen_.size() < 2 || bytes_of(sample) <= kFreeBytes ||
                               bytes_taken_ + static_cast<double>(bytes_of(sample)) <= share * bytes_allowed_;
    const bool has_room = static_cast<double>(chosen_.size()) < share * static_cast<double>(survey_.shapes);
    if (laboratory_.fits_memory(*sample.trial) && (survey_.is_exhaustive || (has_room && is_affordable))) add(sample);
  }

  // The cheapest shape for each value of each feature, under each key, since a key has code of its own. If they are too
  // many, those of the weightier features are taken.
  void cover(size_t feature_count, double share) {
    std::set<std::tuple<int64_t, size_t, int64_t>> seen;
    std::multimap<size_t, Sample> by_feature;
    for (const Sample& sample : fitting_) {
      const Regime regime = survey_.regimes.regime_of(sample);
      std::optional<size_t> first_new;
      for (size_t feature = std::min(feature_count, regime.size()); feature-- > 0;) {
        if (seen.emplace(regime[RegimeMap::kKey], feature, regime[feature]).second) first_new = feature;
      }
      if (first_new) by_feature.emplace(*first_new, sample);
    }
    for (const auto& [feature, sample] : by_feature) take(sample, share);
  }

  const Laboratory& laboratory_;
  const SweepRequest& request_;
  const Survey& survey_;
  std::vector<Sample> samples_;  // cheapest first
  std::span<const Sample> fitting_;
  std::vector<Sample> chosen_;
  std::set<Point> points_;
  double bytes_allowed_ = 0;
  double bytes_taken_ = 0;
};

}  // namespace

Plan make_plan(const Laboratory& laboratory, const SweepRequest& request, const std::vector<Survey>& surveys) {
  Plan plan;
  std::multimap<size_t, Site> required;
  std::multimap<size_t, Site> further;
  for (const Survey& survey : surveys) {
    const Plan own = Planner(laboratory, request, survey).run();
    plan.runs_kernels |= own.runs_kernels;
    for (size_t rank = 0; rank < own.required.size() + own.further.size(); ++rank) {
      if ((rank + survey.variant) % request.shard_count != request.shard_index) continue;
      rank < own.required.size() ? required.emplace(rank, own.required[rank])
                                 : further.emplace(rank, own.further[rank - own.required.size()]);
    }
  }
  for (auto& [rank, site] : required) plan.required.push_back(std::move(site));
  for (auto& [rank, site] : further) plan.further.push_back(std::move(site));
  return plan;
}

}  // namespace belay::search
