#include "runner/sweep/sweep.h"

#include <algorithm>

#include "runner/command_line.h"
#include "runner/host_library.h"
#include "runner/sweep/plan.h"
#include "runner/sweep/shrink.h"

namespace belay::runner {
namespace {

// Of the time budget, from its start. Running pauses for shrinking, and goes on with what time that leaves.
constexpr double kSurveyShare = 0.3;
constexpr double kRunShares[] = {0.7, 0.95};
constexpr size_t kHangsTriedPastBudget = 4;

using End = Trial::End;

class Sweeper {
 public:
  Sweeper(Workbench& workbench, const SweepRequest& request, const Space& space, SweepReport& report)
      : workbench_(workbench),
        request_(request),
        space_(space),
        report_(report),
        laboratory_(workbench, request, space, [this] { return tell_progress(); }) {}

  Status run() {
    const std::vector<Site> plan = make_plan(laboratory_, request_, survey_all());
    progress_.shapes_planned = plan.size();
    for (const double share : kRunShares) {
      run_plan(plan, share);
      shrink_all();
    }
    progress_.activity = "confirming";
    tell_progress();
    settle_hangs();
    count(plan);
    report_.failures = failures_in(laboratory_.runs());
    for (Failure& failure : report_.failures) confirm(failure);
    return check_that_something_ran(plan);
  }

 private:
  void allow_until(double share) {
    laboratory_.set_deadline(start_ + std::chrono::duration_cast<Clock::duration>(
                                          std::chrono::duration<double>(share * request_.budget_seconds)));
  }

  bool tell_progress() {
    if (!request_.on_progress) return true;
    progress_.shapes_tiled = laboratory_.probes().size();
    if (std::exchange(progress_.shapes_run, laboratory_.runs().size()) / 32 != progress_.shapes_run / 32)
      progress_.failures = failures_in(laboratory_.runs()).size();
    return request_.on_progress(progress_);
  }

  std::vector<Survey> survey_all() {
    progress_.activity = "tiling";
    std::vector<Survey> surveys;
    const std::vector<Variant>& variants = space_.variants();
    for (size_t i = 0; i < variants.size(); ++i) {
      allow_until(kSurveyShare * static_cast<double>(i + 1) / static_cast<double>(variants.size()));
      surveys.push_back(survey(laboratory_, request_, i, **arch::find_soc(variants[i].soc)));
    }
    is_survey_complete_ = !laboratory_.was_cut_short();
    return surveys;
  }

  void run_plan(const std::vector<Site>& plan, double share) {
    progress_.activity = "running";
    const Clock::time_point start = Clock::now();
    allow_until(share);
    laboratory_.run(plan);
    report_.run_seconds += std::chrono::duration<double>(Clock::now() - start).count();
  }

  // Shrinking one failure may turn up another, or a smaller shape for another.
  void shrink_all() {
    progress_.activity = "shrinking";
    allow_until(1);
    const auto is_new = [&](const Failure& failure) {
      return std::ranges::none_of(shrunk_,
                                  [&](const Finding& other) { return is_same_failure(other, failure.finding); });
    };
    while (true) {
      const std::vector<Failure> failures = failures_in(laboratory_.runs());
      const auto next = std::ranges::find_if(failures, is_new);
      if (next == failures.end()) return;
      shrink(laboratory_, request_.dimensions, shrunk_.emplace_back(next->finding), next->site);
    }
  }

  Goal goal_for(const Failure& failure) const {
    if (laboratory_.runs().at(failure.site).ran_kernel) return Goal::kRun;
    const bool tiling_shows_it = find_same(laboratory_.probes().at(failure.site).findings, failure.finding) != nullptr;
    return tiling_shows_it || request_.memory_bytes == 0 ? Goal::kTile : Goal::kLoad;
  }

  // The smallest case as `belay run` would run it, with the whole timeout.
  const Trial& run_alone(const Failure& failure) {
    Request request = *space_.case_at(failure.site);
    request.output_descriptor = -1;
    const auto [known, is_new] = run_alone_.try_emplace({failure.site, goal_for(failure)});
    if (is_new) known->second = try_case(workbench_, request, goal_for(failure));
    return known->second;
  }

  // A case that was given little time may only have been slow. The smallest are tried in full until one really hangs.
  void settle_hangs() {
    for (size_t attempt = 0;; ++attempt) {
      const std::vector<Failure> failures = failures_in(laboratory_.runs());
      const auto hang =
          std::ranges::find_if(failures, [](const Failure& each) { return each.finding.rule == rule::kHang; });
      if (hang == failures.end()) return;
      const Trial trial =
          attempt < kHangsTriedPastBudget || laboratory_.has_time() ? run_alone(*hang) : Trial{.end = End::kTooSlow};
      if (find_same(trial.findings, hang->finding) != nullptr) return;
      laboratory_.correct_run(hang->site, trial);
    }
  }

  void confirm(Failure& failure) {
    Request request = *space_.case_at(failure.site);
    if (failure.finding.rule != rule::kHang)
      request.timeout_seconds = std::max(request.timeout_seconds, Request().timeout_seconds);
    failure.command = command_line_of(request, goal_for(failure) == Goal::kTile ? "tile" : "run");
    const Trial& alone = run_alone(failure);
    if (const Finding* same = find_same(alone.findings, failure.finding)) {
      failure.finding = *same;
    } else if (alone.findings.empty()) {
      failure.finding.notes.push_back({.message = "this shape passes on its own; the host side may keep state from one "
                                                  "call to the next, or read memory that it never set"});
    }
  }

  static const Finding* find_same(const std::vector<Finding>& findings, const Finding& failure) {
    const auto found =
        std::ranges::find_if(findings, [&](const Finding& other) { return is_same_failure(other, failure); });
    return found == findings.end() ? nullptr : &*found;
  }

  void count(const std::vector<Site>& plan) {
    for (const auto& [site, trial] : laboratory_.probes()) {
      if (trial.end == End::kDone || trial.end == End::kRefused) ++report_.shapes_tiled;
      if (trial.end == End::kDone && !laboratory_.fits_memory(trial)) ++report_.shapes_past_memory;
      if (trial.has_tiling) report_.runs_by_key.try_emplace(trial.key);
    }
    for (const auto& [site, trial] : laboratory_.runs()) {
      if (trial.end == End::kTooSlow) ++report_.shapes_too_slow;
      if (trial.end == End::kDone && trial.ran_kernel) ++report_.shapes_run;
      if (trial.end == End::kDone && trial.ran_kernel && trial.has_tiling) ++report_.runs_by_key[trial.key];
      report_.keys_never_reached.insert(trial.kernel_keys.begin(), trial.kernel_keys.end());
    }
    std::erase_if(report_.keys_never_reached, [&](uint64_t key) { return report_.runs_by_key.contains(key); });
    report_.shapes_left =
        std::ranges::count_if(plan, [&](const Site& site) { return !laboratory_.runs().contains(site); });
    report_.is_complete = is_survey_complete_ && report_.shapes_left == 0 &&
                          (laboratory_.has_time() || failures_in(laboratory_.runs()).empty());
    report_.refused = refusals_in(laboratory_.probes());
    add_errors(report_.errors, laboratory_.probes());
    Trials later = laboratory_.runs();
    std::erase_if(later, [&](const auto& run) { return laboratory_.probes().at(run.first).end == End::kError; });
    add_errors(report_.errors, later);
  }

  // A sweep that judged no shape has not passed. A shard may rightly have none of its own.
  Status check_that_something_ran(const std::vector<Site>& plan) {
    const auto is_done = [](const auto& entry) { return entry.second.end == End::kDone; };
    if (!report_.failures.empty() || std::ranges::any_of(laboratory_.runs(), is_done)) return {};
    if (!report_.errors.empty()) return Error{report_.errors[0].reason};
    if (std::ranges::any_of(laboratory_.probes(), is_done) || !is_survey_complete_) {
      if (plan.empty() && is_survey_complete_) return {};
      return error("no shape was finished in time; raise --budget or --timeout");
    }
    if (report_.refused.empty()) return error("no value of the dimensions gives shapes that are within Belay's limits");
    const Site& site = report_.refused[0].first;
    const Trial& refusal = laboratory_.probes().at(site);
    if (refusal.findings.empty()) return Error{refusal.reason};
    Failure& failure = report_.failures.emplace_back(Failure{refusal.findings[0],
                                                             site,
                                                             command_line_of(*space_.case_at(site), "run"),
                                                             report_.shapes_tiled,
                                                             {site.variant}});
    failure.finding.notes.push_back({.message = "every shape that was tried is refused, so nothing was run"});
    return {};
  }

  Workbench& workbench_;
  const SweepRequest& request_;
  const Space& space_;
  SweepReport& report_;
  Laboratory laboratory_;
  std::map<std::pair<Site, Goal>, Trial> run_alone_;
  std::vector<Finding> shrunk_;
  SweepProgress progress_;
  Clock::time_point start_ = Clock::now();
  bool is_survey_complete_ = true;
};

}  // namespace

std::vector<Finding> SweepReport::findings() const {
  std::vector<Finding> all;
  all.reserve(failures.size());
  for (const Failure& failure : failures) all.push_back(failure.finding);
  return all;
}

Result<SweepReport> sweep(const SweepRequest& request) {
  const Clock::time_point start = Clock::now();
  BELAY_TRY(Space::check_spelling(request));
  if (request.shard_index >= request.shard_count)
    return error("there is no shard {} of {}", request.shard_index, request.shard_count);
  Workbench workbench(BELAY_TRY(toolchain::open_project(request.base.project, request.base.compiler_flags)));
  SweepReport report{
      .project_root = workbench.project.root, .dimensions = request.dimensions, .seed = request.base.seed};
  if (request.on_progress) request.on_progress({"compiling"});
  Session opening(request.base, workbench);
  if (!BELAY_TRY(HostLibrary::open(opening))) {
    opening.account_for_early_end();
    report.variants.emplace_back();
    for (const Finding& finding : opening.findings)
      report.failures.push_back({finding, {}, command_line_of(request.base, "tile")});
    return report;
  }
  const Space space = BELAY_TRY(Space::create(request, workbench.host->description));
  report.op_type = space.op_type();
  report.variants = space.variants();
  BELAY_TRY(Sweeper(workbench, request, space, report).run());
  report.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return report;
}

}  // namespace belay::runner
