#include "search/sweep/laboratory.h"

#include <algorithm>
#include <cmath>
#include <list>

#include "host/layout_walk.h"
#include "process/wire.h"

namespace belay::search {
namespace {

// Waiting out the whole timeout at each shape that hangs would use up the budget. So a case gets many times what it is
// expected to take, and less once something has hung. Only a hang that then outlasts the whole timeout is reported.
constexpr double kProbeSeconds = 0.5;
constexpr double kProbeSecondsAfterHang = 0.02;
constexpr double kRunSeconds = 2;
constexpr double kRunSecondsAfterHang = 0.05;
constexpr double kPatience = 20;
// What a kernel's size can explain: this many times a smaller one's time, grown as a matmul's would.
constexpr double kNoise = 5;
constexpr double kGrowthExponent = 1.5;
constexpr double kSmallBytes = 1 << 16;  // below this, time does not follow size

constexpr uint64_t kMaxWorkers = 16;

struct Question {
  Site site;
  Goal goal;
  Manner manner;
  double timeout_seconds;
};

// Of an array, the two ends.
void add_numbers(const host::Tiling& tiling, std::vector<int64_t>& numbers) {
  for (const host::PlacedField& placed : host::walk(tiling.layout, tiling.data)) {
    if (placed.is_struct() || !placed.is_stored() || placed.bytes.empty() || is_floating(placed.field->type)) continue;
    for (const uint64_t index : std::set<uint64_t>{0, placed.count() - 1})
      numbers.push_back(static_cast<int64_t>(std::min<long double>(placed.value(index), INT64_MAX)));
  }
}

bool has_finding(const Trial& trial, Rule rule) {
  return std::ranges::count(trial.findings, rule, &Finding::rule) != 0;
}

// Mixed values may be outside a call's range, and have a wider tolerance.
bool leaves_doubt(const Trial& trial) {
  return trial.is_eased || !trial.all_nan.empty() || has_finding(trial, rule::kValueOutOfRange) ||
         has_finding(trial, rule::kChipMayDiffer);
}

// What plain values have shown comes first, and of the rest only what rests on no such doubt.
Trial with_plain_values(Trial mixed, Trial plain) {
  for (const Finding& finding : mixed.findings) {
    if (finding.rule != rule::kValueOutOfRange && finding.rule != rule::kChipMayDiffer &&
        find_same(plain.findings, finding) == nullptr)
      plain.findings.push_back(finding);
  }
  plain.covered = std::move(mixed.covered);
  plain.compared.merge(mixed.compared);
  return plain;
}

// Only errors count, and not those of a call that is given values for which its page promises nothing.
void sift_extreme_findings(Trial& trial) {
  const bool is_undocumented = has_finding(trial, rule::kValueOutOfRange) && !trial.overflows;
  std::erase_if(trial.findings, [&](const Finding& finding) {
    return is_undocumented || finding.severity != Severity::kError || finding.rule == rule::kValueOutOfRange ||
           finding.rule == rule::kChipMayDiffer || finding.rule == rule::kLooseTolerance;
  });
}

double seconds_between(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double>(end - start).count();
}

}  // namespace

Trial try_case(Workbench& workbench, const Request& request, Goal goal) {
  auto report = carry_out(workbench, request, goal);
  std::vector<engine::CodeCovered> covered = std::exchange(workbench.coverage, {});
  std::erase_if(covered, [&](const engine::CodeCovered& each) { return each.is_kernel != (goal != Goal::kTile); });
  if (!report) return {.end = Trial::End::kError, .reason = report.failure().message};
  if (report->refusal) return {.end = Trial::End::kRefused, .reason = report->refusal->message};
  const auto refusal = std::ranges::find(report->findings, rule::kTilingRefused, &Finding::rule);
  if (refusal != report->findings.end())
    return {
        .end = Trial::End::kRefused, .reason = refusal->message, .findings = {*refusal}, .covered = std::move(covered)};

  Trial trial{.findings = std::move(report->findings),
              .ledger = std::move(report->ledger),
              .bytes = report->tensor_bytes,
              .most_elements = report->most_elements,
              .covered = std::move(covered)};
  for (const report::OperatorReport& op : report->operators) {
    trial.kernel_keys = op.kernel_keys;
    if (op.launch) trial.kernel_seconds += op.launch->seconds;
    if (op.auto_sync) trial.auto_sync = op.auto_sync;
    if (!op.tiling) continue;
    const uint64_t system_bytes = (*arch::find_soc(report->soc))->core().system_workspace_bytes;
    const uint64_t user_bytes = op.tiling->workspace_bytes - std::min(op.tiling->workspace_bytes, system_bytes);
    // A size that has wrapped around costs nothing: the launch refuses it.
    if (user_bytes <= engine::kMaxCaseBytes) trial.bytes += user_bytes;
    trial.has_tiling = true;
    trial.key = op.tiling->key;
    trial.block_dim = op.tiling->block_dim;
    trial.numbers.push_back(static_cast<int64_t>(std::min<uint64_t>(user_bytes, INT64_MAX)));
    add_numbers(*op.tiling, trial.numbers);
  }
  const auto is_out_of_range = [&](const host::Place& place) {
    return std::ranges::any_of(trial.findings, [&](const Finding& finding) {
      return finding.rule == rule::kValueOutOfRange && finding.line == place.line && finding.file == place.file;
    });
  };
  for (const report::TensorReport& output : report->outputs) {
    if (output.comparison && output.type.elements() != 0) trial.compared.insert(output.name);
    trial.is_eased |= output.comparison && output.comparison->is_eased && output.comparison->matches;
    trial.overflows |=
        output.special_origin && !output.special_origin->makes_nan && !is_out_of_range(output.special_origin->place);
    if (output.expects_only_nan) trial.all_nan.insert(output.name);
  }
  trial.ran_kernel = goal == Goal::kRun;
  return trial;
}

Laboratory::Laboratory(Workbench& workbench, const SweepRequest& request, const Space& space,
                       std::function<bool()> on_trial)
    : workbench_(workbench),
      request_(request),
      space_(space),
      on_trial_(std::move(on_trial)),
      pool_(std::clamp<uint64_t>(request.base.jobs, 1, kMaxWorkers),
            [this](std::string_view question) { return serve(question); }),
      book_(workbench.project) {}

std::string Laboratory::serve(std::string_view question) {
  const Question asked = *process::decode<Question>(question);
  const auto attempt = [&](const Manner& manner) {
    auto found = space_.find_case(asked.site, manner);
    if (!found) return Trial{.end = Trial::End::kError, .reason = found.failure().message};
    std::optional<Request>& request = *found;
    if (!request) return Trial{.end = Trial::End::kOutOfSpace};
    request->keeps_host_state = true;  // it is quicker, and shows faults that a real program would meet
    request->reference_timeout_seconds = std::exchange(request->timeout_seconds, asked.timeout_seconds);
    request->jobs = 1;
    request->output_descriptor = -1;
    if (is_extreme(manner.spread())) request->checks = std::min(request->checks, check::Level::kOn);
    return try_case(workbench_, *request, asked.goal);
  };
  workbench_.compile_seconds = 0;
  Trial trial = attempt(asked.manner);
  if (is_extreme(asked.manner.spread())) sift_extreme_findings(trial);
  if (!asked.manner.values && leaves_doubt(trial) && !space_.free_inputs(asked.site.variant).empty())
    trial = with_plain_values(std::move(trial), attempt(Manner::plain()));
  trial.compile_seconds = workbench_.compile_seconds;
  return process::encode(trial);
}

double Laboratory::seconds_used() const { return seconds_between(start_, Clock::now()) - compile_seconds_; }

uint64_t Laboratory::extreme_run_count() const {
  uint64_t count = 0;
  for (const auto& [manner, trials] : runs_) count += is_extreme(manner.spread()) ? trials.size() : 0;
  return count;
}

// Workers that compile at the same time count once.
void Laboratory::discount_compiling(const Job& job, double seconds) {
  const double end_seconds = seconds_between(start_, job.start) + seconds;
  if (seconds == 0 || end_seconds <= compiled_until_seconds_) return;
  compile_seconds_ += std::min(seconds, end_seconds - std::exchange(compiled_until_seconds_, end_seconds));
}

bool Laboratory::is_known_too_slow(const Site& site) const {
  const Trial& probe = probes_.at(site);
  const auto least = too_slow_bytes_.find({site.variant, probe.key});
  return least != too_slow_bytes_.end() && probe.bytes >= least->second;
}

Status Laboratory::begin(Job& job, size_t ticket) {
  double expected_seconds = 0;
  double seconds = has_probe_hung_ ? kProbeSecondsAfterHang : kProbeSeconds;
  if (const auto probe = probes_.find(job.site); probe != probes_.end()) {
    const auto above = seconds_.upper_bound({job.site.variant, probe->second.bytes});
    if (above != seconds_.begin() && std::prev(above)->first.first == job.site.variant) {
      const auto& [below, below_seconds] = *std::prev(above);
      const double growth =
          std::max(1.0, static_cast<double>(probe->second.bytes) / std::max<double>(below.second, kSmallBytes));
      expected_seconds = below_seconds * growth;
      job.slowest_seconds = below_seconds * std::min(kPatience * growth, kNoise * std::pow(growth, kGrowthExponent));
    }
    seconds = (has_run_hung_ ? kRunSecondsAfterHang : kRunSeconds) + kPatience * expected_seconds;
  }
  if (job.manner.is_offsets_only) seconds = request_.base.timeout_seconds;
  job.start = Clock::now();
  return pool_.ask(ticket, process::encode(Question{job.site, job.goal, job.manner,
                                                    std::min(seconds, request_.base.timeout_seconds)}));
}

Trial Laboratory::conclude(const Job& job, const std::optional<std::string>& reply) {
  const auto decoded = reply ? process::decode<Trial>(*reply) : error("the process that ran the case died");
  if (!decoded) return {.end = Trial::End::kError, .reason = decoded.failure().message};
  Trial trial = *decoded;
  discount_compiling(job, trial.compile_seconds);
  book_.enter(trial);
  if (job.manner.values) return trial;
  if (!probes_.contains(job.site)) {
    has_probe_hung_ |= has_finding(trial, rule::kHang);
    return trial;
  }
  if (!has_finding(trial, rule::kHang)) {
    if (trial.kernel_seconds > 0) seconds_[{job.site.variant, trial.bytes}] = trial.kernel_seconds;
    return trial;
  }
  if (job.slowest_seconds < request_.base.timeout_seconds) {
    has_run_hung_ = true;
  } else {
    trial.end = Trial::End::kTooSlow;
    const Trial& probe = probes_.at(job.site);
    if (!is_known_too_slow(job.site)) too_slow_bytes_[{job.site.variant, probe.key}] = probe.bytes;
    std::erase_if(trial.findings, [](const Finding& finding) { return finding.rule == rule::kHang; });
  }
  return trial;
}

std::optional<std::pair<size_t, uint64_t>> Laboratory::kernel_of(const Job& job) const {
  if (job.goal == Goal::kTile) return std::nullopt;
  return std::pair(job.site.variant, probes_.at(job.site).key);
}

void Laboratory::work_through(std::vector<Job> jobs, Trials& results) {
  std::list<size_t> waiting;
  for (size_t i = 0; i < jobs.size(); ++i) waiting.push_back(i);
  // While one worker compiles a kernel, the others leave its cases alone.
  std::set<std::pair<size_t, uint64_t>> compiling;
  const auto can_begin = [&](size_t index) {
    const auto kernel = kernel_of(jobs[index]);
    return !kernel || !compiling.contains(*kernel);
  };
  while (true) {
    while (pool_.has_room() && has_time()) {
      const auto next = std::ranges::find_if(waiting, can_begin);
      if (next == waiting.end()) break;
      Job& job = jobs[*next];
      if (job.goal == Goal::kRun && !job.manner.is_offsets_only && is_known_too_slow(job.site)) {
        results[job.site] = {.end = Trial::End::kTooSlow};
      } else if (const Status begun = begin(job, *next); !begun) {
        results[job.site] = {.end = Trial::End::kError, .reason = begun.failure().message};
      } else if (const auto kernel = kernel_of(job); kernel && !compiled_.contains(*kernel)) {
        compiling.insert(*kernel);
      }
      waiting.erase(next);
    }
    if (pool_.busy_count() == 0) break;

    const process::WorkerPool::Answer answer = pool_.wait();
    Job& job = jobs[answer.ticket];
    Trial trial = conclude(job, answer.reply);
    if (const auto kernel = kernel_of(job); kernel && compiling.erase(*kernel) != 0) compiled_.insert(*kernel);
    results[job.site] = std::move(trial);
    if (!on_trial_()) is_cancelled_ = true;
  }
  if (!waiting.empty()) was_cut_short_ = true;
}

void Laboratory::probe(const std::vector<Site>& sites) {
  std::vector<Job> jobs;
  for (const Site& site : std::set(sites.begin(), sites.end())) {
    if (!probes_.contains(site)) jobs.push_back({site});
  }
  work_through(std::move(jobs), probes_);
}

void Laboratory::run(const std::vector<Site>& sites, const Manner& manner) {
  probe(sites);
  Trials& runs = runs_[manner];
  std::vector<Job> jobs;
  for (const Site& site : sites) {
    const auto probed = probes_.find(site);
    if (probed == probes_.end() || runs.contains(site)) continue;
    if (probed->second.end != Trial::End::kDone) {
      runs.insert(*probed).first->second.distances.clear();
    } else {
      const bool launches = manner.is_offsets_only || fits_memory(probed->second);
      jobs.push_back({site, launches ? Goal::kRun : request_.memory_bytes == 0 ? Goal::kTile : Goal::kLoad, manner});
    }
  }
  work_through(std::move(jobs), runs);
}

const Trial* Laboratory::probe(const Site& site) {
  probe(std::vector{site});
  return probes_.contains(site) ? &probes_.at(site) : nullptr;
}

const Trial* Laboratory::run(const Site& site, const Manner& manner) {
  run(std::vector{site}, manner);
  return runs(manner).contains(site) ? &runs(manner).at(site) : nullptr;
}

}  // namespace belay::search
