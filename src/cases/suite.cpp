#include "cases/suite.h"

#include <algorithm>
#include <chrono>
#include <list>

#include "base/text.h"
#include "cases/case_file.h"
#include "cases/case_search.h"
#include "cases/command_line.h"
#include "cases/run_case.h"
#include "findings/folding.h"
#include "findings/suppression_match.h"
#include "process/wire.h"
#include "process/worker_pool.h"

namespace belay::cases {
namespace {

struct Entry {
  FiledCase filed;
  fs::path project;
};

constexpr size_t kMaxListedNames = 40;

// The faults that msopst would see too. Any other, such as a race, is not the failure that a case can have meant.
constexpr Rule kVisibleFaults[] = {rule::kTilingRefused,
                                   rule::kTilingResultInvalid,
                                   rule::kTilingKeyUnhandled,
                                   rule::kOutputMismatch,
                                   rule::kInferShapeMismatch,
                                   rule::kKernelAssert,
                                   rule::kCrash,
                                   rule::kHang};

Result<Verdict> expect_failure(Workbench& workbench, const Request& request) {
  Report report;
  // Tiling comes first, since a reference need not take the input that the operator should refuse.
  for (const Goal goal : {Goal::kTile, Goal::kRun}) {
    report = BELAY_TRY(carry_out(workbench, request, goal));
    const auto fault = std::ranges::find_if(report.findings, [](const Finding& finding) {
      return finding.severity == Severity::kError &&
             std::ranges::any_of(kVisibleFaults, [&](Rule rule) { return involves(finding, rule); });
    });
    if (report.refusal || fault != report.findings.end()) {
      const std::string cause = report.refusal ? report.refusal->message : to_string(*fault);
      return Verdict{.remark = "it fails, as expected: " + cause.substr(0, cause.find('\n')),
                     .ledger = {report.ledger.suppressed}};
    }
  }
  if (const auto failure = report.error()) return *failure;
  if (!report.passed()) return Verdict{.findings = report.findings, .ledger = report.ledger};
  Session session(request, workbench);
  BELAY_TRY(describe(session));
  session.log.ledger = report.ledger;
  session.add({}, rule::kUnexpectedPass, Severity::kError,
              R"(the case has "expect": "failed", and the operator takes it with no error)");
  return Verdict{.findings = session.log.findings, .ledger = session.log.ledger};
}

class Server {
 public:
  explicit Server(const Request& base) : base_(base) {}

  // All of the verdict but its labels.
  Verdict run(const Entry& entry) {
    const auto start = std::chrono::steady_clock::now();
    const Result<Verdict> judged = judge(entry);
    Verdict verdict = judged ? *judged : Verdict{.error = judged.failure().message};
    verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return verdict;
  }

 private:
  Result<Verdict> judge(const Entry& entry) {
    if (!entry.filed.error.empty()) return Error{entry.filed.error};
    if (entry.project.empty())
      return error("no folder above it has op_host; name the project with `belay run DIR --cases FILE`");
    if (entry.project != project_ || !workbench_) {
      project_ = entry.project;
      host_error_.reset();
      workbench_.reset();
      workbench_.emplace(BELAY_TRY(project::open_project(project_, base_.compiler_flags)));
    }
    if (host_error_) return *host_error_;
    Request base = base_;
    base.project = project_;
    base.output_descriptor = -1;
    Session opening(base, *workbench_);
    const auto library = describe(opening);
    if (!library) return host_error_.emplace(library.failure());
    if (*library == nullptr) {
      opening.log.account_for_early_end();
      return Verdict{.findings = opening.log.findings};
    }

    const FiledCase filed = entry.filed.fuzz ? BELAY_TRY(draw_fuzzed_case(entry.filed, base)) : entry.filed;
    const Request request = BELAY_TRY(request_for(filed, **library, base));
    if (filed.should_fail) return expect_failure(*workbench_, request);
    const Report report = BELAY_TRY(run_case(*workbench_, request, Goal::kRun));
    Verdict verdict{.findings = report.findings, .ledger = report.ledger};
    note_uncompared(verdict, report);
    return verdict;
  }

  const Request& base_;
  fs::path project_;
  std::optional<Workbench> workbench_;
  std::optional<Error> host_error_;
};

bool is_called(const FiledCase& filed, const std::string& name) {
  return filed.name.starts_with(name) && (filed.name.size() == name.size() || filed.name[name.size()] == '/');
}

// A file that cannot be read stays, since it may hold a case of that name.
Status keep_named(std::vector<Entry>& entries, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto may_be_meant = [&](const Entry& entry) {
      return entry.filed.name.empty() || is_called(entry.filed, name);
    };
    if (std::ranges::any_of(entries, may_be_meant)) continue;
    const auto choices = mapped(std::span(entries).first(std::min(entries.size(), kMaxListedNames)),
                                [](const Entry& entry) { return entry.filed.name; });
    return error("no case is named {}; choose from: {}{}", name, list_or_none(choices),
                 entries.size() > choices.size() ? ", and more" : "");
  }
  std::erase_if(entries, [&](const Entry& entry) {
    return !names.empty() && !entry.filed.name.empty() &&
           std::ranges::none_of(names, [&](const std::string& name) { return is_called(entry.filed, name); });
  });
  return {};
}

Result<std::vector<Entry>> entries_of(const SuiteRequest& request) {
  std::vector<Entry> entries;
  for (const fs::path& path : request.paths) {
    const std::vector<fs::path> files = BELAY_TRY(find_case_files(path));
    if (files.empty()) return error("there is no msopst case file under {}", path.string());
    for (const fs::path& file : files) {
      const fs::path project = request.base.project.empty() ? project_of(file) : request.base.project;
      for (FiledCase& filed : read_case_file(file)) entries.push_back({std::move(filed), project});
    }
  }
  BELAY_TRY(keep_named(entries, request.names));
  return entries;
}

Verdict label(Verdict verdict, const Entry& entry, Request base) {
  base.project = entry.project.empty() ? "DIR" : entry.project;
  verdict.suite = entry.filed.file.string();
  verdict.name = entry.filed.name.empty() ? entry.filed.file.filename().string() : entry.filed.name;
  verdict.project_root = fs::absolute(entry.project.empty() ? "." : entry.project).lexically_normal();
  verdict.command = fmt::format("{} --cases {} --case {}", command_line_of(base, "run"), shell_quote(verdict.suite),
                                shell_quote(verdict.name));
  return verdict;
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

}  // namespace

Result<std::vector<Verdict>> run_suite(const SuiteRequest& request) {
  const std::vector<Entry> entries = BELAY_TRY(entries_of(request));
  const Ledger stale = BELAY_TRY(stale_entries(request));
  if (!request.base.soc.empty()) BELAY_TRY(arch::find_soc(request.base.soc));
  const size_t workers = std::clamp<size_t>(request.base.jobs, 1, entries.size());
  Request base = request.base;
  base.jobs = std::max<size_t>(base.jobs / workers, 1);
  Server server(base);
  process::WorkerPool pool(workers, [&](std::string_view index) {
    return process::encode(server.run(entries[*parse_number<size_t>(index)]));
  });

  // A project's first case compiles its host side, so the others wait for that.
  std::map<fs::path, bool> has_built;
  const auto can_begin = [&](size_t index) {
    return !has_built.contains(entries[index].project) || has_built[entries[index].project];
  };
  std::list<size_t> waiting;
  for (size_t i = 0; i < entries.size(); ++i) waiting.push_back(i);
  std::map<size_t, Verdict> ended;
  std::vector<Verdict> verdicts;
  while (verdicts.size() < entries.size()) {
    for (auto next = waiting.begin();
         pool.has_room() && (next = std::ranges::find_if(waiting, can_begin)) != waiting.end();) {
      has_built.try_emplace(entries[*next].project, false);
      BELAY_TRY(pool.ask(*next, std::to_string(*next)));
      waiting.erase(next);
    }
    const process::WorkerPool::Answer answer = pool.wait();
    has_built[entries[answer.ticket].project] = true;
    const auto verdict =
        answer.reply ? process::decode<Verdict>(*answer.reply) : error("the process that ran the case died");
    ended[answer.ticket] =
        label(verdict ? *verdict : Verdict{.error = verdict.failure().message}, entries[answer.ticket], request.base);
    while (auto next = ended.extract(verdicts.size())) {
      verdicts.push_back(std::move(next.mapped()));
      if (request.on_verdict) request.on_verdict(verdicts.back());
    }
  }
  verdicts[0].ledger.add(stale);
  return verdicts;
}

std::vector<fs::path> files_read_by(const std::vector<fs::path>& suite_paths) {
  std::vector<fs::path> files;
  for (const fs::path& path : suite_paths) {
    const auto found = find_case_files(path);
    for (const fs::path& file : found ? *found : std::vector<fs::path>()) {
      files.push_back(file);
      for (const FiledCase& filed : read_case_file(file)) {
        if (filed.fuzz) files.push_back(filed.fuzz->script);
        if (filed.reference) files.push_back(filed.reference->file);
        for (const FiledCase::Tensor& input : filed.inputs) files.push_back(input.spec.file);
      }
    }
  }
  return files;
}

}  // namespace belay::cases
