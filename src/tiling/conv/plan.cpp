// From a problem to a plan, or to the reason why there is none.
#include <numeric>

#include "base/arithmetic.h"
#include "tiling/chip.h"
#include "tiling/conv/plan.h"
#include "tiling/conv/problem.h"
#include "tiling/conv/search.h"
#include "tiling/conv_pins.h"
#include "tiling/reason.h"

namespace belay::tiling {
namespace conv {
namespace {

// What stops the smallest tiling that has the pinned values.
[[gnu::cold]] Reason why_nothing_fits(const ConvPins& pins, ConvTiling tiling, const Space& space, const Chip& chip) {
  space.write({{kFractalRows, std::min(kFractalRows, space.channels), 1}, {1, 1}, {1, 1, 1, 1, 1}}, tiling);
  for (const auto& field : kPinnableFields<ConvTiling>) {
    const auto& pin = pins.*field.pin;
    if (pin && (*pin < 1 || *pin > UINT16_MAX))
      return because("{} is pinned to {}; it must be 1 to {}", field.name, *pin, UINT16_MAX);
    if (pin) tiling.*field.field = *pin;
  }
  const int64_t taps = std::max(1U, tiling.base_k / tiling.block_channels);
  const int64_t least_step = space.window / std::gcd(space.window, taps);
  tiling.step_ka = pins.step_ka.value_or(least_step);
  tiling.step_kb = pins.step_kb.value_or(least_step);
  tiling.share_cin_blocks = ceil_div(tiling.base_n, tiling.block_channels);
  tiling.share_cin = uint64_t{tiling.share_cin_blocks} * tiling.block_channels;

  const char* lead = has_pins(pins) ? "no tiling has the pinned values" : "no tiling fits";
  const Violations violations = validate(tiling, chip);
  if (violations.empty()) return because("{}", lead);
  return because("{}; in the smallest, {}", lead, static_cast<const char*>(violations[0].reason.text));
}

class ConvSearch {
 public:
  using Plan = ConvPlan;
  static std::optional<Reason> fault_of(const ConvProblem& /*problem*/, const Chip& chip) { return check_chip(chip); }

  ConvSearch(const ConvProblem& problem, const Chip& chip)
      : problem_(problem), chip_(chip), obstacle_(restate(problem, restated_)) {}

  const std::optional<Reason>& obstacle() const { return obstacle_; }

  Answer<ConvTiling> best() const {
    const Space space(restated_, chip_.capacity);
    const auto ranking = rank<1>(space);
    if (ranking.empty()) return why_nothing_fits(problem_.pins, restated_, space, chip_);
    ConvTiling tiling = restated_;
    space.write(ranking.best().item, tiling);
    return tiling;
  }

  void offer_others(const ConvTiling& chosen, Others<ConvTiling>& others) const {
    const Space space(restated_, chip_.capacity);
    ConvTiling other = restated_;
    for (const auto& [cycles, candidate] : rank<kMaxRunnersUp>(space)) {
      space.write(candidate, other);
      if (other.base_m != chosen.base_m || other.base_n != chosen.base_n || other.base_k != chosen.base_k)
        others.offer(cycles, other);
    }
  }

  ConvPlan plan_of(const ConvTiling& tiling) const {
    const auto shares = [](uint64_t total, uint64_t share) {
      return static_cast<int64_t>(divide_up(total, std::max<uint64_t>(share, 1)));
    };
    return {tiling,
            {shares(tiling.batch, tiling.share_batches), shares(tiling.in_depth, tiling.share_depths),
             shares(uint64_t{tiling.in_height} * tiling.in_width, tiling.share_m),
             shares(uint64_t{tiling.cin_blocks} * tiling.block_channels, tiling.share_cin)},
            buffer_bytes(tiling),
            cost::to_estimate(cost::conv_stages(tiling, chip_), chip_)};
  }

 private:
  template <size_t kPlaces>
  Ranking<kPlaces> rank(const Space& space) const {
    const cost::ConvCost cost(restated_, chip_);
    Ranking<kPlaces> ranking;
    if (problem_.exhaustive || has_pins(problem_.pins)) {
      search_exhaustively(space, cost, problem_.pins, restated_.block_channels, ranking);
    } else {
      search_quickly(space, cost, ranking);
    }
    return ranking;
  }

  const ConvProblem& problem_;
  const Chip& chip_;
  ConvTiling restated_;
  std::optional<Reason> obstacle_;
};

}  // namespace

Answer<ConvTiling> choose(const ConvProblem& problem, const Chip& chip) {
  if (auto reason = check_chip(chip)) return *reason;
  const ConvSearch search(problem, chip);
  if (const auto& obstacle = search.obstacle()) return *obstacle;
  return search.best();
}

}  // namespace conv

Answer<ConvPlan> plan(const ConvProblem& problem, const Chip& chip) { return plan_by<conv::ConvSearch>(problem, chip); }

RunnersUp<ConvPlan> runners_up(const ConvTiling& chosen, const ConvProblem& problem, const Chip& chip) {
  return runners_up_by<conv::ConvSearch>(chosen, problem, chip);
}

RunnersUp<ConvPlan> runners_up(const ConvProblem& problem, const Chip& chip) {
  const auto chosen = conv::choose(problem, chip);
  return chosen ? runners_up(*chosen, problem, chip) : RunnersUp<ConvPlan>();
}

Answer<ConvPlan> assess(const ConvTiling& tiling, const ConvProblem& problem, const Chip& chip) {
  if (const auto in_range = estimate(tiling, chip); !in_range) return in_range.reason();
  const conv::ConvSearch search(problem, chip);
  if (const auto& obstacle = search.obstacle()) return *obstacle;
  return search.plan_of(tiling);
}

Answer<Estimate> estimate(const ConvTiling& tiling, const Chip& chip) {
  if (auto reason = check_chip(chip)) return *reason;
  if (const auto in_range = buffer_use(tiling); !in_range) return in_range.reason();
  return cost::to_estimate(cost::conv_stages(tiling, chip), chip);
}

}  // namespace belay::tiling
