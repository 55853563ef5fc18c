#include "suite/suite.h"

#include <algorithm>
#include <list>

#include "base/text.h"
#include "cases/case_search.h"
#include "cases/command_line.h"
#include "findings/suppression_match.h"
#include "process/wire.h"
#include "process/worker_pool.h"
#include "suite/filed_cases.h"
#include "suite/programs.h"

namespace belay::suite {
namespace {

void label(Verdict& verdict, const Job& job, cases::Request base) {
  base.project = job.project.empty() ? "DIR" : job.project;
  verdict.kind = kKindNames[static_cast<size_t>(job.kind)];
  if (job.kind != Kind::kCases) {
    if (verdict.suite.empty()) verdict.suite = verdict.name = job.project;
    verdict.command = fmt::format("{} --only {}{}", command_line_of(base, "test"), verdict.kind,
                                  verdict.suite.ends_with(verdict.name) ? "" : " --case " + shell_quote(verdict.name));
    return;
  }
  verdict.suite = job.filed.file.string();
  verdict.name = job.filed.name.empty() ? job.filed.file.filename().string() : job.filed.name;
  verdict.project_root = fs::absolute(job.project.empty() ? "." : job.project).lexically_normal();
  verdict.command = fmt::format("{} --cases {} --case {}", command_line_of(base, "run"), shell_quote(verdict.suite),
                                shell_quote(verdict.name));
}

// Reads the suppression files that all cases share, so that a bad one is refused once. Gives their entries for code
// under the suite's folders that is gone, such as an operator that was removed.
Result<Ledger> stale_entries(const SuiteRequest& request) {
  Ledger ledger;
  for (const fs::path& path : request.paths) {
    const fs::path folder = real_path(path);
    Policy policy = request.base.policy;
    BELAY_TRY(policy.read_files(request.base.project.empty() ? folder : real_path(request.base.project)));
    std::erase_if(policy.files, [](const Policy::ReadFile& file) { return file.is_named; });
    SourceLines sources(folder);
    for (UnusedEntry& entry : entries_within({.seen = {folder}}, policy, sources)) ledger.add(std::move(entry));
  }
  return ledger;
}

// A project's first job of each kind compiles what the others need, so they wait for that.
class Order {
 public:
  explicit Order(const std::vector<Job>& jobs) : jobs_(jobs) {
    for (size_t i = 0; i < jobs.size(); ++i) waiting_.push_back(i);
  }

  std::optional<size_t> take_next() {
    const auto next =
        std::ranges::find_if(waiting_, [&](size_t index) { return !building_.contains(jobs_[index].project); });
    if (next == waiting_.end()) return std::nullopt;
    const size_t index = *next;
    waiting_.erase(next);
    if (begun_.emplace(jobs_[index].project, jobs_[index].kind).second) building_.emplace(jobs_[index].project, index);
    return index;
  }

  void end(size_t index) {
    std::erase_if(building_, [&](const auto& entry) { return entry.second == index; });
  }

 private:
  const std::vector<Job>& jobs_;
  std::list<size_t> waiting_;
  std::set<std::pair<fs::path, Kind>> begun_;
  std::map<fs::path, size_t> building_;
};

}  // namespace

Result<std::vector<Verdict>> run_suite(const SuiteRequest& request) {
  const std::vector<Job> jobs = BELAY_TRY(jobs_of(request));
  const Ledger stale = BELAY_TRY(stale_entries(request));
  if (!request.base.soc.empty()) BELAY_TRY(arch::find_soc(request.base.soc));
  const size_t workers = std::clamp<size_t>(request.base.jobs, 1, std::max<size_t>(jobs.size(), 1));
  SuiteRequest each = request;
  each.base.jobs = std::max<size_t>(request.base.jobs / workers, 1);
  CaseServer server(each.base);
  process::WorkerPool pool(workers, [&](std::string_view index) {
    const Job& job = jobs[*parse_number<size_t>(index)];
    return process::encode(job.kind == Kind::kCases ? std::vector{server.run(job)} : run_programs(job, each));
  });

  std::map<fs::path, size_t> numbers = operator_numbers(jobs);
  Order order(jobs);
  std::map<size_t, std::vector<Verdict>> ended;
  std::vector<Verdict> verdicts;
  for (size_t shown = 0; shown < jobs.size();) {
    for (std::optional<size_t> next; pool.has_room() && (next = order.take_next());)
      BELAY_TRY(pool.ask(*next, std::to_string(*next)));
    const process::WorkerPool::Answer answer = pool.wait();
    order.end(answer.ticket);
    const auto decoded = answer.reply ? process::decode<std::vector<Verdict>>(*answer.reply)
                                      : error("the process that ran the case died");
    ended[answer.ticket] = decoded ? *decoded : std::vector{Verdict{.error = decoded.failure().message}};
    for (; ended.contains(shown); ended.erase(shown++)) {
      for (Verdict& verdict : ended[shown]) {
        label(verdict, jobs[shown], request.base);
        if (request.base.is_judged && !verdict.judgement)
          verdict.judgement = {request.base.seed, report::fault_of(verdict.findings, true)};
        if (request.on_verdict) request.on_verdict(verdict, numbers[jobs[shown].project], numbers.size());
        verdicts.push_back(std::move(verdict));
      }
    }
  }
  if (verdicts.empty() && !request.names.empty()) return error("no test is named {}", list_or_none(request.names));
  if (!verdicts.empty()) verdicts[0].ledger.add(stale);
  return verdicts;
}

std::vector<fs::path> files_read_by(const std::vector<fs::path>& suite_paths) {
  std::vector<fs::path> files;
  for (const fs::path& path : suite_paths) {
    const auto found = cases::find_case_files(path);
    for (const fs::path& file : found ? *found : std::vector<fs::path>()) {
      files.push_back(file);
      for (const cases::FiledCase& filed : cases::read_case_file(file)) {
        if (filed.fuzz) files.push_back(filed.fuzz->script);
        if (filed.reference) files.push_back(filed.reference->file);
        for (const cases::FiledCase::Tensor& input : filed.inputs) files.push_back(input.spec.file);
      }
    }
  }
  return files;
}

}  // namespace belay::suite
