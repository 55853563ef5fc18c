// The search: shares, then base blocks, then L1, keeping only the most promising of each step for the next.
#include <span>

#include "tiling/matmul/problem.h"
#include "tiling/matmul/search.h"
#include "tiling/reason.h"

namespace belay::tiling {
namespace {

using namespace matmul;

constexpr int kSharesPursued = 2;
// A share that is roughly this much worse than the best is not looked at further.
constexpr double kShareMargin = 1.04;

std::optional<Scored> search_quickly(const Room& room, const cost::MatmulCost& cost) {
  const auto shares = promising_shares(room, cost);
  Blockings blockings;
  for (const auto& [score, share] :
       std::span(shares.begin(), std::min(shares.end(), shares.begin() + kSharesPursued))) {
    if (score <= shares.best().score * kShareMargin) offer_bases(share, room, cost, blockings);
  }
  std::optional<Scored> best;
  const auto finish = [&](const Blocking& blocking) {
    std::optional<Scored> scored = best_staging(blocking, room, cost);
    if (scored) scored->cycles *= irregularity_of(blocking, room);
    if (scored && (!best || scored->cycles < best->cycles)) best = scored;
  };
  for (const auto& [score, blocking] : blockings) {
    if (score <= blockings.best().score * kBlockingMargin) finish(blocking);
  }
  if (!best) finish(smallest_blocking(shares.best().item, room));
  return best;
}

// The quick search heeds bounds only on shares, base blocks and the order.
bool needs_exhaustive_search(const MatmulProblem& problem) {
  const MatmulChoices<Range>& bounds = problem.bounds;
  return problem.schedule != MatmulSchedule::kInnerProduct || bounds.blocks.min > 1 || bounds.order.min > kNFirst ||
         !bounds.step_m.is_free() || !bounds.step_n.is_free() || !bounds.step_ka.is_free() ||
         !bounds.step_kb.is_free() || !bounds.depth_a.is_free() || !bounds.depth_b.is_free() ||
         !bounds.l0a_buffers.is_free() || !bounds.l0b_buffers.is_free() || !bounds.l0c_buffers.is_free();
}

// Sizes beyond these fit in no buffer, and would overflow the sums.
std::optional<Reason> fault_of_sizes(const MatmulTiling& t) {
  constexpr int32_t kMaxBase = 1 << 14;
  constexpr int32_t kMaxSteps = 1 << 14;
  if (std::min({t.single_m, t.single_n, t.single_k, t.base_m, t.base_n, t.base_k, t.step_m, t.step_n, t.step_ka,
                t.step_kb, t.depth_a, t.depth_b, t.l0a_buffers, t.l0b_buffers, t.l0c_buffers}) < 1)
    return because("the tiling has a size that is not positive; `validate` names it");
  if (std::max({t.base_m, t.base_n, t.base_k}) > kMaxBase ||
      std::max({t.step_m, t.step_n, t.step_ka, t.step_kb, t.depth_a, t.depth_b}) > kMaxSteps ||
      std::max({t.l0a_buffers, t.l0b_buffers, t.l0c_buffers}) > 2)
    return because("the tiling has a size far beyond any buffer; `validate` names it");
  return {};
}

class MatmulSearch {
 public:
  using Plan = MatmulPlan;
  static constexpr auto fault_of = matmul::fault_of;

  MatmulSearch(const MatmulProblem& problem, const Chip& chip) : problem_(problem), chip_(chip), room_(problem, chip) {}

  std::optional<Reason> obstacle() const { return room_.obstacle(); }

  Answer<MatmulTiling> best() const {
    const bool is_pinned = needs_exhaustive_search(problem_);
    std::optional<Scored> best =
        is_pinned ? std::nullopt : search_quickly(room_, {problem_, chip_, cost::cautious_rates_of(chip_)});
    // The quick search can miss the one share with which an operand fits in L1 whole.
    if (problem_.exhaustive || !best) {
      const cost::MatmulCost cost = likely_cost();
      if (best) best->cycles = cost.stages(best->candidate.tiling()).total;
      best = search_exhaustively(problem_, room_, cost, best);
    }
    if (best) return best->candidate.tiling();
    if (problem_.schedule == MatmulSchedule::kThreeByThree)
      return because("no share of the {} x {} matrix A among {} blocks is 3 x 3 base blocks that fit", room_.m.length,
                     room_.k.length, room_.max_blocks);
    if (problem_.schedule == MatmulSchedule::kOuterProduct)
      return because(
          "no outer product fits: it needs two blocks of C in L0C and, under MDL, all {} of K in one base block",
          room_.k.length);
    if (is_pinned) return because("no legal tiling has the blocks, steps, depths and buffers that were fixed");
    return because("an operand in L1 must be there whole, and no share of it fits in {} bytes beside the other operand",
                   room_.limit.l1);
  }

  void offer_others(const MatmulTiling& chosen, Others<MatmulTiling>& others) const {
    if (needs_exhaustive_search(problem_)) return;
    const cost::MatmulCost cost = likely_cost();
    for (const auto& [share_score, share] : promising_shares(room_, cost)) {
      Blockings blockings;
      offer_bases(share, room_, cost, blockings);
      for (const auto& [rough_score, blocking] : blockings) {
        const auto scored = best_staging(blocking, room_, cost);
        const bool is_winner = share.m == chosen.single_m && share.n == chosen.single_n && share.k == chosen.single_k &&
                               blocking.m.base == chosen.base_m && blocking.n.base == chosen.base_n;
        if (scored && !is_winner) others.offer(scored->cycles, scored->candidate.tiling());
      }
    }
  }

  MatmulPlan plan_of(const MatmulTiling& tiling) const {
    MatmulPlan plan = bare_plan_of(tiling);
    plan.estimate = cost::to_estimate(likely_cost().stages(tiling), chip_);
    return plan;
  }

  MatmulPlan bare_plan_of(const MatmulTiling& tiling) const {
    const auto blocks_along = [](const Axis& axis, int32_t single) {
      return static_cast<int32_t>(ceil_div(axis.length, single));
    };
    return {tiling,
            {blocks_along(room_.m, tiling.single_m), blocks_along(room_.n, tiling.single_n),
             blocks_along(room_.k, tiling.single_k)},
            room_.use_of(tiling)};
  }

 private:
  cost::MatmulCost likely_cost() const { return {problem_, chip_, cost::rates_of(chip_)}; }

  const MatmulProblem& problem_;
  const Chip& chip_;
  Room room_;
};

struct SearchWithoutEstimate : MatmulSearch {
  using MatmulSearch::MatmulSearch;
  MatmulPlan plan_of(const MatmulTiling& tiling) const { return bare_plan_of(tiling); }
};

}  // namespace

Answer<MatmulPlan> plan(const MatmulProblem& problem, const Chip& chip) { return plan_by<MatmulSearch>(problem, chip); }

Answer<MatmulPlan> matmul::plan_without_estimate(const MatmulProblem& problem, const Chip& chip) {
  return plan_by<SearchWithoutEstimate>(problem, chip);
}

RunnersUp<MatmulPlan> runners_up(const MatmulTiling& chosen, const MatmulProblem& problem, const Chip& chip) {
  return runners_up_by<MatmulSearch>(chosen, problem, chip);
}

Answer<MatmulPlan> assess(const MatmulTiling& tiling, const MatmulProblem& problem, const Chip& chip) {
  if (const auto fault = fault_of_description(problem, chip)) return *fault;
  if (const auto fault = fault_of_sizes(tiling)) return *fault;
  MatmulProblem unbounded = problem;
  unbounded.bounds = {};
  unbounded.single_multiple = {1, 1, 1};
  return MatmulSearch(unbounded, chip).plan_of(tiling);
}

bool can_separate_l1_banks(const MatmulTiling& tiling, const MatmulProblem& problem, const Chip& chip) {
  const bool is_global = problem.a.position == Position::kGlobal && problem.b.position == Position::kGlobal &&
                         (!problem.has_bias || problem.bias.position == Position::kGlobal);
  if (problem.loop != MatmulLoop::kMdl || !is_global) return false;

  MatmulTiling first = tiling;
  first.depth_a = static_cast<int32_t>(std::clamp<int64_t>(int64_t{tiling.step_m} * tiling.step_ka, 0, INT32_MAX));
  first.depth_b = static_cast<int32_t>(std::clamp<int64_t>(int64_t{tiling.step_n} * tiling.step_kb, 0, INT32_MAX));
  MatmulProblem without_scales = problem;
  without_scales.has_scale_vector = false;
  // The first bank has one buffer of each operand, and the bias; the second has the rest.
  const auto first_bank = assess(first, without_scales, chip);
  const auto both_banks = assess(tiling, problem, chip);
  const int64_t bank_bytes = chip.capacity.l1 / 2;
  return first_bank && both_banks && first_bank->used.l1 <= bank_bytes &&
         both_banks->used.l1 - first_bank->used.l1 <= bank_bytes;
}

}  // namespace belay::tiling
