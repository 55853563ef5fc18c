// From a problem to a plan, or to the reason why there is none.
#include <array>
#include <numeric>

#include "tiling/conv/pins.h"
#include "tiling/conv/problem.h"
#include "tiling/conv/search.h"
#include "tiling/reason.h"

namespace belay::tiling {
namespace conv {
namespace {

bool has_pins(const ConvPins& pins) {
  bool any = false;
#pragma GCC unroll 16
  for (const PinnableField& field : kPinnableFields) any |= (pins.*field.pin).has_value();
  return any;
}

void search(const ConvProblem& problem, const ConvTiling& restated, const Space& space, const Chip& chip,
            std::span<Ranked> places) {
  const cost::ConvCost cost(restated, chip);
  Ranking ranking(places);
  if (problem.exhaustive || has_pins(problem.pins)) {
    search_exhaustively(space, cost, problem.pins, restated.block_channels, ranking);
  } else {
    search_quickly(space, cost, ranking);
  }
}

// What stops the smallest tiling that has the pinned values.
[[gnu::cold]] Reason why_nothing_fits(const ConvPins& pins, ConvTiling tiling, const Space& space, const Chip& chip) {
  space.write({{kFractalRows, std::min(kFractalRows, space.channels), 1}, {1, 1}, {1, 1, 1, 1, 1}}, tiling);
  for (const PinnableField& field : kPinnableFields) {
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

}  // namespace
}  // namespace conv

Answer<ConvPlan> plan(const ConvProblem& problem, const Chip& chip) {
  ConvPlan plan;
  ConvTiling& tiling = plan.tiling;
  if (auto reason = conv::check_chip(chip)) return *reason;
  if (auto reason = conv::restate(problem, tiling)) return *reason;
  const conv::Space space(tiling, chip.capacity);
  conv::Ranked best;
  conv::search(problem, tiling, space, chip, {&best, 1});
  if (!best.found()) return conv::why_nothing_fits(problem.pins, tiling, space, chip);
  space.write(best.candidate, tiling);
  plan.split = {.batch = tiling.batch,
                .depth = tiling.in_depth,
                .rows = conv::ceil_div(space.positions, static_cast<int64_t>(tiling.share_m)),
                .channels = conv::ceil_div(space.channels, tiling.base_n)};
  return plan;
}

ConvRunnersUp runners_up(const ConvProblem& problem, const Chip& chip) {
  ConvTiling tiling;
  if (conv::check_chip(chip) || conv::restate(problem, tiling)) return {};
  const conv::Space space(tiling, chip.capacity);
  std::array<conv::Ranked, 4> places;
  conv::search(problem, tiling, space, chip, places);
  ConvRunnersUp list;
  for (const conv::Ranked& ranked : std::span(places).subspan(1)) {
    if (!ranked.found()) break;
    space.write(ranked.candidate, tiling);
    list.push_back({tiling, cost::to_estimate(cost::conv_stages(tiling, chip), chip)});
  }
  return list;
}

Answer<Estimate> estimate(const ConvTiling& tiling, const Chip& chip) {
  if (auto reason = conv::check_chip(chip)) return *reason;
  if (const auto in_range = buffer_use(tiling); !in_range) return in_range.reason();
  return cost::to_estimate(cost::conv_stages(tiling, chip), chip);
}

}  // namespace belay::tiling
