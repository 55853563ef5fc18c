#include "search/sweep/sufficiency.h"

#include <algorithm>

namespace belay::search {
namespace {

using End = Trial::End;

// An operator that takes only multiples of 256 still takes about one in ten of a survey's shapes.
constexpr double kNearlyAll = 0.95;

std::optional<Shortfall> lack_of_runs(const Laboratory& laboratory, const Plan& plan, const SweepReport& report) {
  if (report.shapes_run != 0) return std::nullopt;
  if (report.shapes_too_slow != 0)
    return Shortfall{"nothing-run", fmt::format("no kernel ended in time; raise {}", Option{"timeout"})};
  if (!plan.runs_kernels && report.shapes_past_memory != 0) {
    uint64_t least_bytes = UINT64_MAX;
    for (const auto& [site, trial] : laboratory.probes()) {
      if (trial.end == End::kDone) least_bytes = std::min(least_bytes, trial.bytes);
    }
    return Shortfall{"nothing-run",
                     fmt::format("no kernel ran, since the smallest shape takes {} bytes; raise {}, start the "
                                 "dimensions lower, or give {} to check the tiling alone",
                                 least_bytes, Option{"memory"}, Option{"memory", "", "0"})};
  }
  // A shard may rightly have no kernel of its own to run.
  const auto fits = [&](const Site& site) { return laboratory.fits_memory(laboratory.probes().at(site)); };
  if (plan.runs_kernels && std::ranges::none_of(plan.required, fits) && std::ranges::none_of(plan.further, fits))
    return std::nullopt;
  return Shortfall{"nothing-run", fmt::format("no kernel ran in time; raise {}", Option{"budget"})};
}

}  // namespace

void count_trials(const Laboratory& laboratory, const Plan& plan, SweepReport& report) {
  for (const auto& [site, trial] : laboratory.probes()) {
    if (trial.end == End::kDone || trial.end == End::kRefused) ++report.shapes_tiled;
    if (trial.end == End::kDone && !laboratory.fits_memory(trial)) ++report.shapes_past_memory;
    if (trial.has_tiling) report.runs_by_key.try_emplace(trial.key);
    report.ledger.add(trial.ledger);
  }
  for (const auto& [site, trial] : laboratory.runs()) {
    if (trial.end == End::kTooSlow) ++report.shapes_too_slow;
    if (trial.end == End::kDone && trial.ran_kernel) ++report.shapes_run;
    if (trial.end == End::kDone && trial.ran_kernel && trial.has_tiling) ++report.runs_by_key[trial.key];
    if (trial.auto_sync) report.auto_sync.try_emplace(site.variant, *trial.auto_sync);
    report.ledger.add(trial.ledger);
    if (!trial.compared.empty()) ++report.shapes_compared;
    report.outputs_compared.insert(trial.compared.begin(), trial.compared.end());
    report.keys_never_reached.insert(trial.kernel_keys.begin(), trial.kernel_keys.end());
  }
  std::erase_if(report.keys_never_reached, [&](uint64_t key) { return report.runs_by_key.contains(key); });
  for (const auto* sites : {&plan.required, &plan.further})
    report.shapes_left +=
        std::ranges::count_if(*sites, [&](const Site& site) { return !laboratory.runs().contains(site); });
  report.refused = refusals_in(laboratory.probes());
  add_errors(report.errors, laboratory.probes());
  Trials later = laboratory.runs();
  std::erase_if(later, [&](const auto& run) { return laboratory.probes().at(run.first).end == End::kError; });
  add_errors(report.errors, later);
}

std::vector<Shortfall> shortfalls_of(const Laboratory& laboratory, const SweepRequest& request, const Plan& plan,
                                     bool is_survey_complete, const SweepReport& report) {
  if (laboratory.is_cancelled()) return {{"interrupted", "it was interrupted"}};
  std::vector<Shortfall> shortfalls;
  const bool wants_kernels = request.memory_bytes != 0;
  // A finding of the tiling function is confirmed by a run, at whatever size.
  const auto required_left = std::ranges::count_if(plan.required, [&](const Site& site) {
    const Trial& probe = laboratory.probes().at(site);
    return !laboratory.runs().contains(site) && !laboratory.is_known_too_slow(site) &&
           (laboratory.fits_memory(probe) || !probe.findings.empty());
  });
  if (!is_survey_complete && (wants_kernels || report.shapes_tiled == 0)) {
    shortfalls.push_back(
        {"budget",
         fmt::format("the time ran out before every regime of the tiling was found; raise {}", Option{"budget"})});
  } else if (required_left != 0) {
    shortfalls.push_back({"budget", fmt::format("the time ran out before {} of the {} shapes that a pass needs: the "
                                                "cheapest of each regime, and the largest; raise {}",
                                                required_left, plan.required.size(), Option{"budget"})});
  } else if (const auto lack = wants_kernels ? lack_of_runs(laboratory, plan, report) : std::nullopt) {
    shortfalls.push_back(*lack);
  }
  std::set<std::string> known = report.outputs_compared;
  for (const auto& [site, trial] : laboratory.runs()) {
    for (const std::string& output : trial.all_nan) {
      if (known.insert(output).second)
        shortfalls.push_back({"all-nan", "at each shape, " + report::all_nan_error(output).message, output});
    }
  }
  return shortfalls;
}

std::vector<Refusals> nearly_all_refused(const Trials& probes) {
  std::map<size_t, Refusals> by_variant;
  for (const auto& [site, trial] : probes) {
    Refusals& counts = by_variant[site.variant];
    if (trial.end == End::kDone || trial.end == End::kRefused) ++counts.tiled;
    if (trial.end == End::kRefused && counts.refused++ == 0) counts.first = site;
  }
  std::vector<Refusals> variants;
  for (const auto& [variant, counts] : by_variant) {
    if (counts.refused != 0 && static_cast<double>(counts.refused) >= kNearlyAll * static_cast<double>(counts.tiled))
      variants.push_back(counts);
  }
  return variants;
}

}  // namespace belay::search
