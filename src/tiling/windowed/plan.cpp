// From a convolution or its weights' gradient to a plan, or to the reason why there is none.
#include <numeric>

#include "tiling/chip.h"
#include "tiling/conv_pins.h"
#include "tiling/reason.h"
#include "tiling/windowed/search.h"

namespace belay::tiling {
namespace windowed {
namespace {

template <typename Problem>
class BlockSearch {
 public:
  using Plan = ConvBlocksPlan;
  static std::optional<Reason> fault_of(const Problem& /*problem*/, const Chip& chip) { return check_chip(chip); }

  BlockSearch(const Problem& problem, const Chip& chip)
      : problem_(problem), chip_(chip), product_(product_of(problem)) {}

  std::optional<Reason> obstacle() const { return product_ ? std::nullopt : std::optional(product_.reason()); }

  Answer<ConvBlocks> best() const {
    const Ranking ranking = rank(*product_, chip_, {problem_.pins, problem_.exhaustive});
    if (ranking.empty()) return why_nothing_fits();
    return ranking.best().item;
  }

  void offer_others(const ConvBlocks& chosen, Others<ConvBlocks>& others) const {
    for (const auto& [cycles, other] : rank(*product_, chip_, {problem_.pins, problem_.exhaustive, true})) {
      if (other.base_m != chosen.base_m || other.base_n != chosen.base_n || other.base_k != chosen.base_k)
        others.offer(cycles, other);
    }
  }

  Plan plan_of(const ConvBlocks& tiling) const {
    return {tiling, product_->split, buffer_bytes(tiling, *product_),
            cost::to_estimate(cost::WindowedCost(*product_, chip_).of(tiling), chip_)};
  }

 private:
  // What stops the smallest tiling that has the pinned values.
  [[gnu::cold]] Reason why_nothing_fits() const {
    const ConvPins& pins = problem_.pins;
    ConvBlocks least{kFractalRows, kFractalRows, kFractalRows, 1, 1, 1, 1, 1, 1, 1};
    if (!product_->sums_positions)
      least.step_ka = least.step_kb =
          product_->window / std::gcd(product_->window, std::max(kFractalRows, pins.base_k.value_or(0)));
    for (const auto& field : kPinnableFields<ConvBlocks>)
      least.*field.field = (pins.*field.pin).value_or(least.*field.field);
    const char* lead = has_pins(pins) ? "no tiling has the pinned values" : "no tiling fits";
    const Violations violations = violations_of(least, *product_, chip_);
    if (violations.empty()) return because("{}", lead);
    return because("{}; in the smallest, {}", lead, static_cast<const char*>(violations[0].reason.text));
  }

  const Problem& problem_;
  const Chip& chip_;
  Answer<Product> product_;
};

Violations validate_blocks(const ConvBlocks& tiling, const auto& problem, const Chip& chip) {
  Verdict verdict;
  const auto product = product_of(problem);
  if (!product) {
    verdict.violations.push_back({"problem", product.reason()});
    return verdict.violations;
  }
  verdict.violations = violations_of(tiling, *product, chip);
  for (const auto& [name, pin, field] : kPinnableFields<ConvBlocks>)
    verdict.require(allows(problem.pins.*pin, tiling.*field), "pin", "{} is {}, but is pinned to {}", name,
                    tiling.*field, (problem.pins.*pin).value_or(0));
  return verdict.violations;
}

template <typename Problem>
Answer<ConvBlocksPlan> assess_blocks(const ConvBlocks& tiling, const Problem& problem, const Chip& chip) {
  const BlockSearch<Problem> search(problem, chip);
  for (const auto& fault : {check_chip(chip), search.obstacle(), fault_of_ranges(tiling)}) {
    if (fault) return *fault;
  }
  return search.plan_of(tiling);
}

}  // namespace
}  // namespace windowed

Answer<ConvBlocksPlan> plan(const ConvForwardProblem& problem, const Chip& chip) {
  return plan_by<windowed::BlockSearch<ConvForwardProblem>>(problem, chip);
}

Answer<ConvBlocksPlan> plan(const ConvFilterProblem& problem, const Chip& chip) {
  return plan_by<windowed::BlockSearch<ConvFilterProblem>>(problem, chip);
}

Violations validate(const ConvBlocks& tiling, const ConvForwardProblem& problem, const Chip& chip) {
  return windowed::validate_blocks(tiling, problem, chip);
}

Violations validate(const ConvBlocks& tiling, const ConvFilterProblem& problem, const Chip& chip) {
  return windowed::validate_blocks(tiling, problem, chip);
}

Answer<ConvBlocksPlan> assess(const ConvBlocks& tiling, const ConvForwardProblem& problem, const Chip& chip) {
  return windowed::assess_blocks(tiling, problem, chip);
}

Answer<ConvBlocksPlan> assess(const ConvBlocks& tiling, const ConvFilterProblem& problem, const Chip& chip) {
  return windowed::assess_blocks(tiling, problem, chip);
}

RunnersUp<ConvBlocksPlan> runners_up(const ConvBlocks& chosen, const ConvForwardProblem& problem, const Chip& chip) {
  return runners_up_by<windowed::BlockSearch<ConvForwardProblem>>(chosen, problem, chip);
}

RunnersUp<ConvBlocksPlan> runners_up(const ConvBlocks& chosen, const ConvFilterProblem& problem, const Chip& chip) {
  return runners_up_by<windowed::BlockSearch<ConvFilterProblem>>(chosen, problem, chip);
}

}  // namespace belay::tiling
