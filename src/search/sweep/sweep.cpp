#include "search/sweep/sweep.h"

#include <algorithm>

#include "base/text.h"
#include "cases/command_line.h"
#include "engine/rules/accepted.h"
#include "search/sweep/attribute_dimensions.h"
#include "search/sweep/extremes.h"
#include "search/sweep/guide.h"
#include "search/sweep/huge_shapes.h"
#include "search/sweep/laboratory.h"
#include "search/sweep/shrink.h"
#include "search/sweep/sufficiency.h"

namespace belay::search {
namespace {

// Of the time budget, from its start. A survey that needs longer pauses for a first look at the kernel. Running pauses
// for shrinking, and goes on with what time that leaves.
constexpr double kSurveyShare = 0.3;
constexpr double kFirstLookShare = 0.4;
constexpr double kSlowSurveyShare = 0.9;
constexpr double kFirstRunShare = 0.6;
constexpr double kExtremesShare = 0.7;
constexpr double kGuidedShare = 0.8;
constexpr double kHugeShare = 0.9;
constexpr double kLastRunShare = 0.95;
// Of the whole budget, for one failure whose every run takes long.
constexpr double kHugeShrinkingShare = 0.1;
// Of the shapes, for a part that differs from another only in its count of cores.
constexpr uint64_t kSiblingDivisor = 4;
constexpr uint64_t kLeastSiblingShapes = 50;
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
    const Plan plan = make_plan(laboratory_, request_, survey_with_first_look());
    progress_.shapes_planned = plan.required.size() + plan.further.size();
    for (const double share : {kFirstRunShare, kLastRunShare}) {
      run_sites(plan.required, share);
      if (!has_failed()) run_sites(plan.required, 1);
      run_sites(plan.further, share);
      if (share == kFirstRunShare) look_further();
      shrink_all();
    }
    progress_.activity = "confirming";
    tell_progress();
    const size_t unsettled = settle_hangs();
    count_trials(laboratory_, plan, report_);
    report_.failures = failures_in(laboratory_.runs());
    for (Failure& failure : report_.failures) confirm(failure);
    add_further_failures();
    report_.coverage = laboratory_.coverage();
    BELAY_TRY(judge_refusals());

    report_.shortfalls = shortfalls_of(laboratory_, request_, plan, is_survey_complete_, report_);
    if (unsettled != 0)
      report_.shortfalls.push_back({"budget", fmt::format("the time ran out with {} shapes that may hang; raise {}",
                                                          unsettled, Option{"budget"})});
    report_.is_complete =
        is_survey_complete_ && has_all_points_ && report_.shapes_left == 0 &&
        (laboratory_.has_time() || report_.failures.empty()) &&
        std::ranges::all_of(report_.shortfalls, [](const Shortfall& each) { return each.cause == "all-nan"; });
    if (has_error(report_.findings())) report_.shortfalls.clear();
    return {};
  }

 private:
  // The steps after the plan. They wait for a kernel that passes, since its errors would show in each of them.
  void look_further() {
    const auto each_variant = [&](const char* what, double share, const std::function<void(size_t)>& step) {
      allow_until(share);
      laboratory_.take_cut_short();
      for (size_t i = 0; i < space_.variants().size() && !has_failed(); ++i) {
        if (!space_.variants()[i].is_sibling) step(i);
      }
      if (laboratory_.take_cut_short() && !laboratory_.is_cancelled())
        report_.omissions.insert(fmt::format("some {}, for lack of time; raise {}", what, Option{"budget"}));
    };
    progress_.activity = "looking further";
    const auto is_own = [&](size_t variant) { return variant % request_.shard_count == request_.shard_index; };
    each_variant("extreme values", kExtremesShare, [&](size_t variant) {
      if (is_own(variant))
        std::ranges::move(try_extremes(laboratory_, space_, variant), std::back_inserter(further_failures_));
    });
    report_.extreme_runs = laboratory_.extreme_run_count();
    each_variant("thresholds in the code", kGuidedShare, [&](size_t variant) {
      if (is_own(variant) && point_count(request_.dimensions) > request_.shapes)
        follow_comparisons(laboratory_, request_, variant);
    });
    each_variant("offsets at huge shapes", kHugeShare, [&](size_t variant) {
      if (is_own(variant) && request_.memory_bytes != 0) try_huge_shapes(laboratory_, variant);
    });
    note_huge_shapes();
    shrink_further_failures();
  }

  void note_huge_shapes() {
    const Trials& runs = laboratory_.runs(Manner::offsets_only());
    for (const auto& [site, trial] : runs) {
      report_.shapes_for_offsets += trial.end == End::kDone ? 1 : 0;
      if (trial.end == End::kError)
        report_.omissions.insert(
            fmt::format("the offsets at {}: {}", Bindings(request_.dimensions, site.point).to_string(), trial.reason));
    }
    const std::vector<Finding> ordinary = mapped(failures_in(laboratory_.runs()), &Failure::finding);
    for (Failure& failure : failures_in(runs)) {
      failure.manner = Manner::offsets_only();
      if (find_same(ordinary, failure.finding) == nullptr) further_failures_.push_back(std::move(failure));
    }
  }

  void shrink_further_failures() {
    progress_.activity = "shrinking";
    for (Failure& failure : further_failures_) {
      const double seconds = failure.manner.is_offsets_only
                                 ? laboratory_.seconds_used() + kHugeShrinkingShare * request_.budget_seconds
                                 : INFINITY;
      laboratory_.set_deadline(std::min(seconds, request_.budget_seconds));
      if (failure.finding.rule != rule::kHang) shrink(laboratory_, request_.dimensions, failure);
    }
    allow_until(1);
  }

  void add_further_failures() {
    for (Failure& failure : further_failures_) {
      const bool is_confirmed = confirm(failure);
      if (failure.manner.is_offsets_only) {
        report_.failures.insert(report_.failures.begin(), std::move(failure));
      } else if (const auto kept = is_confirmed ? weighed(as_warning(failure.finding, failure.manner)) : std::nullopt) {
        failure.finding = *kept;
        add_failure(report_.failures, std::move(failure));
      }
    }
  }

  // Nothing if the user has turned it off.
  std::optional<Finding> weighed(Finding finding) {
    engine::Session session(request_.base, workbench_);
    session.add(std::move(finding));
    report_.ledger.add(session.log.ledger);
    return session.log.findings.empty() ? std::nullopt : std::optional(session.log.findings[0]);
  }

  SweepRequest request_for(size_t variant) const {
    SweepRequest own = request_;
    if (space_.variants()[variant].is_sibling)
      own.shapes = std::max(own.shapes / kSiblingDivisor, std::min(own.shapes, kLeastSiblingShapes));
    return own;
  }

  void allow_until(double share) { laboratory_.set_deadline(share * request_.budget_seconds); }

  bool has_failed() const {
    return std::ranges::any_of(laboratory_.runs(), [](const auto& run) {
      return run.second.end != End::kRefused && std::ranges::any_of(run.second.findings, [](const Finding& finding) {
               return finding.severity == Severity::kError && finding.rule != rule::kHang &&
                      finding.rule != rule::kLooseTolerance;
             });
    });
  }

  bool tell_progress() {
    if (!request_.on_progress) return true;
    progress_.shapes_tiled = laboratory_.probes().size();
    if (std::exchange(progress_.shapes_run, laboratory_.runs().size()) / 32 != progress_.shapes_run / 32)
      progress_.failures = failures_in(laboratory_.runs()).size();
    return request_.on_progress(progress_);
  }

  const arch::Soc& soc_of(size_t variant) const { return **arch::find_soc(space_.variants()[variant].soc); }

  // Each variant has its part of the time from one share to the other, and what those before it have left.
  void for_each_variant(double from_share, double to_share, const std::function<void(size_t)>& work) {
    progress_.activity = "tiling";
    const size_t count = space_.variants().size();
    for (size_t i = 0; i < count; ++i) {
      allow_until(from_share + (to_share - from_share) * static_cast<double>(i + 1) / static_cast<double>(count));
      work(i);
    }
  }

  std::vector<Survey> survey_all(double from_share, double to_share) {
    std::vector<Survey> surveys;
    for_each_variant(from_share, to_share, [&](size_t variant) {
      surveys.push_back(survey(laboratory_, request_for(variant), variant, soc_of(variant)));
    });
    is_survey_complete_ = std::ranges::all_of(surveys, &Survey::is_complete);
    return surveys;
  }

  std::vector<Survey> survey_with_first_look() {
    std::vector<Survey> surveys = survey_all(0, kSurveyShare);
    if (!is_survey_complete_) {
      run_sites(make_plan(laboratory_, request_, surveys).required, kFirstLookShare);
      if (!has_failed()) surveys = survey_all(kSlowSurveyShare, kSlowSurveyShare);
    }
    laboratory_.take_cut_short();
    for_each_variant(0, kSurveyShare, [&](size_t variant) {
      add_random_points(laboratory_, request_for(variant), soc_of(variant), surveys[variant]);
    });
    has_all_points_ = !laboratory_.take_cut_short();
    return surveys;
  }

  void run_sites(const std::vector<Site>& sites, double share) {
    progress_.activity = "running";
    const engine::Stopwatch stopwatch(report_.run_seconds);
    allow_until(share);
    laboratory_.run(sites);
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
      std::vector<Failure> failures = failures_in(laboratory_.runs());
      const auto next = std::ranges::find_if(failures, is_new);
      if (next == failures.end()) return;
      shrunk_.push_back(next->finding);
      shrink(laboratory_, request_.dimensions, *next);
    }
  }

  Goal goal_for(const Failure& failure) const {
    if (failure.manner.values || laboratory_.runs().at(failure.site).ran_kernel) return Goal::kRun;
    const bool tiling_shows_it = find_same(laboratory_.probes().at(failure.site).findings, failure.finding) != nullptr;
    return tiling_shows_it || request_.memory_bytes == 0 ? Goal::kTile : Goal::kLoad;
  }

  // The smallest case as `belay run` would run it, with the whole timeout.
  const Trial& run_alone(const Failure& failure) {
    Request request = space_.case_at(failure.site, failure.manner);
    request.output_descriptor = -1;
    const auto [known, is_new] = run_alone_.try_emplace({failure.site, failure.manner, goal_for(failure)});
    if (is_new) known->second = try_case(workbench_, request, goal_for(failure));
    return known->second;
  }

  // A case that was given little time may only have been slow. The smallest are tried in full until one really hangs.
  // Gives how many there was no time for.
  size_t settle_hangs() {
    for (size_t attempt = 0, unsettled = 0;; ++attempt) {
      const std::vector<Failure> failures = failures_in(laboratory_.runs());
      const auto hang =
          std::ranges::find_if(failures, [](const Failure& each) { return each.finding.rule == rule::kHang; });
      if (hang == failures.end()) return unsettled;
      if (attempt >= kHangsTriedPastBudget && !laboratory_.has_time()) {
        laboratory_.forget_run(hang->site);
        ++unsettled;
        continue;
      }
      const Trial& trial = run_alone(*hang);
      if (find_same(trial.findings, hang->finding) != nullptr) return 0;
      laboratory_.correct_run(hang->site, trial);
    }
  }

  // False if it does not fail on its own.
  bool confirm(Failure& failure) {
    const bool has_values = goal_for(failure) == Goal::kRun;
    if (has_values && !failure.manner.is_offsets_only &&
        (failure.finding.rule != rule::kHang || !failure.manner.values))
      simplify(failure);
    Request request = space_.case_at(failure.site, has_values ? failure.manner : Manner::plain());
    if (failure.finding.rule != rule::kHang)
      request.timeout_seconds = std::max(request.timeout_seconds, Request().timeout_seconds);
    failure.command = command_line_of(request, goal_for(failure) == Goal::kTile ? "tile" : "run", true);
    const Trial& alone = run_alone(failure);
    if (const Finding* same = find_same(alone.findings, failure.finding)) {
      failure.finding = *same;
      return true;
    }
    if (alone.findings.empty()) {
      failure.finding.notes.push_back({.message = "this shape passes on its own; the host side may keep state from one "
                                                  "call to the next, or read memory that it never set"});
    }
    return false;
  }

  void simplify(Failure& failure) {
    // A few runs are worth their time, even past the budget.
    laboratory_.set_deadline(std::max(request_.budget_seconds, laboratory_.seconds_used() + 1));
    const Manner usual = failure.manner;
    shrink_values(laboratory_, space_, failure);
    if (failure.manner != usual && is_extreme(failure.manner.spread()))
      shrink(laboratory_, request_.dimensions, failure);
    allow_until(1);
    if (failure.manner.spread() != cases::Spread::kPlain)
      failure.values = values_text(space_.case_at(failure.site, failure.manner), failure.manner);
  }

  // An operator may refuse shapes, but a sweep of little else has shown little.
  Status judge_refusals() {
    const auto is_done = [](const auto& entry) { return entry.second.end == End::kDone; };
    if (!report_.errors.empty() && report_.failures.empty() && std::ranges::none_of(laboratory_.runs(), is_done))
      return Error{report_.errors[0].reason};
    const bool refuses_all = std::ranges::none_of(laboratory_.probes(), is_done);
    if (refuses_all && !is_survey_complete_) return {};
    if (refuses_all && report_.refused.empty())
      return error("no value of the dimensions gives shapes that are within Belay's limits");
    const std::vector<Refusals> variants = nearly_all_refused(laboratory_.probes());
    if (variants.empty()) return {};

    const Site& site = variants[0].first;
    const Trial& refusal = laboratory_.probes().at(site);
    if (refuses_all && refusal.findings.empty()) return Error{refusal.reason};
    Failure failure{refusal.findings.empty() ? Finding::at({}, rule::kTilingRefused, Severity::kError, refusal.reason)
                                             : refusal.findings[0],
                    site, command_line_of(space_.case_at(site, Manner::plain()), "run", true)};
    for (const Refusals& each : variants) {
      failure.shape_count += each.refused;
      failure.variants.insert(each.first.variant);
    }
    if (refuses_all) {
      failure.finding.notes.push_back({.message = "every shape that was tried is refused, so nothing was run"});
      report_.failures.push_back(std::move(failure));
    } else {
      warn_of_refusals(std::move(failure), variants[0]);
    }
    return {};
  }

  void warn_of_refusals(Failure failure, const Refusals& counts) {
    const auto kept = weighed(
        {.rule = rule::kTilingRefused,
         .severity = Severity::kWarning,
         .message = fmt::format("the operator refuses {} of the {} shapes that were tried, so the sweep shows little",
                                counts.refused, counts.tiled),
         .file = failure.finding.file,
         .line = failure.finding.line,
         .notes = {{"at the first, " + failure.finding.message}},
         .hint = fmt::format("describe the shapes that it takes, as in {} or {}", Option{"dim", "n", "64..65536:64"},
                             Option{"input", "", "x=float32:64*n"})});
    if (!kept) return;
    failure.finding = *kept;
    report_.failures.push_back(std::move(failure));
  }

  Workbench& workbench_;
  const SweepRequest& request_;
  const Space& space_;
  SweepReport& report_;
  Laboratory laboratory_;
  std::map<std::tuple<Site, Manner, Goal>, Trial> run_alone_;
  std::vector<Failure> further_failures_;
  std::vector<Finding> shrunk_;
  SweepProgress progress_;
  bool is_survey_complete_ = true;
  bool has_all_points_ = true;
};

}  // namespace

std::vector<Finding> SweepReport::findings() const { return mapped(failures, &Failure::finding); }

std::string_view SweepReport::status() const {
  return has_error(findings()) ? "failed" : errors.empty() && shortfalls.empty() ? "passed" : "error";
}

Result<SweepReport> sweep(const SweepRequest& request) {
  const Clock::time_point start = Clock::now();
  BELAY_TRY(Space::check_spelling(request));
  if (request.shard_index >= request.shard_count)
    return error("there is no shard {} of {}", request.shard_index, request.shard_count);
  Workbench workbench(BELAY_TRY(cases::open_project(request.base)));
  workbench.is_covered = true;
  SweepReport report{
      .project_root = workbench.project.root, .dimensions = request.dimensions, .seed = request.base.seed};
  if (request.on_progress) request.on_progress({"compiling"});
  engine::Session opening(request.base, workbench);
  if (BELAY_TRY(describe(opening)) == nullptr) {
    opening.log.account_for_early_end();
    report.variants.emplace_back();
    for (const Finding& finding : opening.log.findings)
      report.failures.push_back({finding, {}, command_line_of(request.base, "tile")});
    return report;
  }
  note_unused_entries(opening);
  report.ledger = opening.log.ledger;
  SweepRequest with_files = request;  // so that no case reads the suppression files again
  with_files.base.policy = opening.log.policy;
  const auto operators = BELAY_TRY(select_operators(opening));
  BELAY_TRY(add_attribute_dimensions(with_files, operators));
  const Space space = BELAY_TRY(Space::create(with_files, opening, operators));
  report.dimensions = with_files.dimensions;
  report.op_type = space.op_type();
  report.variants = space.variants();
  BELAY_TRY(Sweeper(workbench, with_files, space, report).run());
  if (report.status() != "passed" || report.shapes_run == 0 || request.base.checks == check::Level::kOff)
    report.ledger.keep_only_stale();
  // A shape that is only slow has met a hang, which is no failure.
  std::erase_if(report.ledger.undrafted, [found = report.findings()](Rule rule) {
    return std::ranges::count(found, rule, &Finding::rule) == 0;
  });
  report.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return report;
}

}  // namespace belay::search
