#include "suite/filed_cases.h"

#include <algorithm>
#include <chrono>

#include "base/text.h"
#include "cases/command_line.h"
#include "cases/judged_case.h"
#include "cases/kit_file.h"
#include "findings/folding.h"
#include "project/library_folders.h"

namespace belay::suite {
namespace {

using cases::FiledCase, cases::Goal, cases::Request, engine::Session, engine::Workbench, report::Report;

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

Result<Verdict> expect_success(Workbench& workbench, const Request& request) {
  const Report report = BELAY_TRY(run_case(workbench, request, Goal::kRun));
  Verdict verdict{.findings = report.findings, .ledger = report.ledger};
  note_uncompared(verdict, report);
  return verdict;
}

Result<Verdict> run_kit_case(Workbench& workbench, const FiledCase& filed, const arch::Soc& soc, const Request& base) {
  cases::KitCase kit(filed, soc, base);
  if (const std::string reason = BELAY_TRY(kit.take_inputs(workbench.host->description)); !reason.empty())
    return Verdict{.skipped = reason};
  // The golden function may take long, and is of no use to a case that does not start.
  const Report loaded = BELAY_TRY(carry_out(workbench, kit.request, Goal::kLoad));
  const auto refusal = std::ranges::find(loaded.findings, rule::kTilingRefused, &Finding::rule);
  if (project::lies_in_other_arch(filed.file, soc) && (loaded.refusal || refusal != loaded.findings.end())) {
    const std::string cause = loaded.refusal ? loaded.refusal->message : refusal->message;
    return Verdict{.skipped = fmt::format("it is for another SoC, and on {} {}", soc.name, split(cause, '\n')[0])};
  }
  if (!loaded.passed()) return expect_success(workbench, kit.request);
  const std::string reason = BELAY_TRY(kit.take_expected_outputs());
  Verdict verdict = BELAY_TRY(expect_success(workbench, kit.request));
  if (!reason.empty() && !has_error(verdict.findings))
    verdict.skipped = "the kernel ran and was not compared: " + reason;
  return verdict;
}

bool is_candidates_own(const Job& job) { return is_inside(real_path(job.filed.file), real_path(job.project)); }

Verdict verdict_on(const Report& judged) { return cases::verdict_of(judged, {}, ""); }

Verdict verdict_on_error(const Job& job, Request base, const Error& failure) {
  base.project = job.project;
  const bool is_harnesses = !job.filed.error.empty() && !is_candidates_own(job);
  return verdict_on(is_harnesses ? harness_failure(base, failure) : rejection(base, failure));
}

}  // namespace

Verdict CaseServer::run(const Job& job) {
  const auto start = std::chrono::steady_clock::now();
  const Result<Verdict> judged = judge(job);
  Verdict verdict = judged ? *judged : Verdict{.error = judged.failure().message};
  if (!judged && base_.is_judged) verdict = verdict_on_error(job, base_, judged.failure());
  verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return verdict;
}

Result<Verdict> CaseServer::judge(const Job& job) {
  if (!job.filed.error.empty()) return Error{job.filed.error};
  if (job.project.empty())
    return error("no folder above it has op_host; name the project with `belay run DIR --cases FILE`");
  if (job.project != project_ || !workbench_) {
    project_ = job.project;
    host_error_.reset();
    workbench_.reset();
    workbench_.emplace(BELAY_TRY(project::open_project(project_, base_.choices())));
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

  if (job.filed.kit_row != nullptr) {
    if (base.is_judged) return error("Belay does not support the test kit's cases under {}", Option{"judge"});
    if ((*library)->operators.empty()) return error("{} registers no operator", project_.string());
    return run_kit_case(*workbench_, job.filed, *BELAY_TRY(select_soc((*library)->operators[0], opening)), base);
  }
  const FiledCase filed = job.filed.fuzz ? BELAY_TRY(draw_fuzzed_case(job.filed, base)) : job.filed;
  Request request = BELAY_TRY(request_for(filed, **library, base));
  if (base.is_judged) {
    if (is_candidates_own(job)) request.filed_tolerance.reset();
    return verdict_on(judge_case(request, [&] { return Result<Workbench*>(&*workbench_); }));
  }
  if (filed.should_fail) return expect_failure(*workbench_, request);
  return expect_success(*workbench_, request);
}

}  // namespace belay::suite
