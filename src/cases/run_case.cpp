#include "cases/run_case.h"

#include <algorithm>

#include "base/npy.h"
#include "base/text.h"
#include "cases/declared_names.h"
#include "cases/destinations.h"
#include "cases/expect/judge.h"
#include "cases/inputs.h"
#include "cases/offsets.h"
#include "cases/value_style.h"
#include "engine/ranks.h"
#include "engine/rules/accepted.h"
#include "findings/folding.h"

namespace belay::cases {
namespace {

using engine::BoundOperator, engine::Graph;

// Every output, and any input that is expected to have changed.
TensorList results_of(const Graph& graph, const Request& request) {
  TensorList results;
  const auto add = [&](const TensorPtr& tensor) { add_once(results, tensor); };
  for (const BoundOperator& bound : graph.operators) {
    // An operator without outputs can only be meant to change its inputs.
    for (const engine::RankTensors& rank : bound.all_ranks()) {
      for (const TensorList& list : rank.outputs.empty() ? rank.inputs : rank.outputs) std::ranges::for_each(list, add);
    }
  }
  for (const Expected& expectation : request.expectations)
    std::ranges::for_each(graph.tensors.at(expectation.name), add);
  return results;
}

fs::path saved_path(const Tensor& tensor, const Request& request) {
  std::string name = tensor.index ? fmt::format("{}.{}.npy", tensor.name, *tensor.index) : tensor.name + ".npy";
  std::ranges::replace(name, '/', '_');  // the name is the OpDef's, and must not choose a folder
  return request.save_directory / name;
}

Status check_saving(const TensorList& results, const Request& request) {
  if (request.save_directory.empty()) return {};
  std::vector<Destination> files;
  for (const TensorPtr& tensor : results)
    files.push_back({saved_path(*tensor, request), fmt::format("{} of {}", Option{"save"}, tensor->label()), true});
  return check_destinations(files, files_read_by(request));
}

// The caller has those that it gave as values.
Status keep_inputs(TensorTable inputs, const Request& request, Report& report) {
  std::erase_if(inputs, [&](const auto& named) {
    const TensorList& list = named.second;
    return list.empty() || !list[0]->is_given() ||
           std::ranges::all_of(list, [&](const TensorPtr& each) { return spec_of(*each, request).bytes.has_value(); });
  });
  for (const auto& [name, list] : BELAY_TRY(with_new_inputs(inputs, request))) {
    for (const TensorPtr& tensor : list) report.inputs.push_back({tensor->label(), tensor->type, tensor->buffer});
  }
  return {};
}

Result<bool> run_and_judge(Session& session, const Request& request, Graph& graph, Report& report) {
  if (request.is_timing_only()) return advance(session, graph, Goal::kRun);
  const TensorList results = results_of(graph, request);
  BELAY_TRY(check_saving(results, request));
  const TensorList all = engine::tensors_of(graph.operators);
  BELAY_TRY(engine::check_memory(all));
  for (const TensorPtr& tensor : all) {
    if (tensor->is_given()) BELAY_TRY(tensor->materialize());
  }
  auto expectations = BELAY_TRY(prepare_expectations(session, request, graph));
  if (!expectations) return false;
  if (!request.save_directory.empty()) BELAY_TRY(make_directory(request.save_directory));

  const TensorTable inputs = reference_tensors(graph);
  // Without checks, no history of stores is kept.
  if (request.checks != check::Level::kOff && !expectations->empty()) {
    session.choose_element = [&](const Tensor& tensor) {
      // A failure comes again below.
      if (graph.operators.size() == 1) static_cast<void>(complete_expectations(*expectations, inputs, request));
      return worst_element(tensor, *expectations, inputs, request);
    };
    session.referee = referee_of(*expectations, inputs, request);
  }
  // A sweep asks only for the shapes that it reports, and to know why extreme values fail.
  session.wants_special_origin = [&](const Tensor& tensor) {
    if (is_extreme(spread_of(request)) && session.referee) return session.referee->differs(tensor);
    return !request.keeps_host_state && engine::count_special_values(tensor).total() != 0;
  };
  const Result<bool> has_run = advance(session, graph, Goal::kRun);
  session.choose_element = nullptr;
  session.wants_special_origin = nullptr;
  session.referee.reset();
  if (request.keeps_values) BELAY_TRY(keep_inputs(inputs, request, report));
  if (!BELAY_TRY(has_run)) return false;
  BELAY_TRY(complete_expectations(*expectations, inputs, request));
  for (const Expectation& expectation : request.keeps_values ? std::span(*expectations) : std::span<Expectation>()) {
    const TensorPtr kept = BELAY_TRY(tensor_with(expectation.tensor->name, expectation.values));
    report.expected.push_back({expectation.tensor->label(), kept->type, kept->buffer});
  }
  for (const TensorPtr& tensor : results) {
    report::TensorReport& output = report.outputs.emplace_back(judge(session, *tensor, *expectations, inputs, request));
    if (request.save_directory.empty()) continue;
    output.saved_as = saved_path(*tensor, request);
    BELAY_TRY(write_npy(output.saved_as, tensor->type, tensor->bytes()));
  }
  return true;
}

// True if the case reached its end.
Result<bool> take_steps(Session& session, const Request& given, Goal goal, Report& report) {
  if (BELAY_TRY(describe(session)) == nullptr) return false;
  const auto selected = BELAY_TRY(select_operators(session));
  const Request request = BELAY_TRY(with_declared_names(given, selected));
  session.settings.partial_outputs = request.partial_outputs;
  const arch::Soc& soc = *BELAY_TRY(engine::select_soc(*selected.back(), session));
  report.soc = soc.name;

  Graph graph;
  for (const host::OperatorDescription* op : selected) {
    const engine::Operands operands = BELAY_TRY(operands_of(request, *op));
    if (!BELAY_TRY(add_operator(session, graph, *op, soc, operands))) return false;
  }
  if (request.ranks != 0) BELAY_TRY(spread_over_ranks(graph, request.ranks));
  for (const auto& [name, list] : graph.tensors) {
    for (const TensorPtr& tensor : list) {
      report.tensor_bytes += tensor->type.bytes();
      report.most_elements = std::max(report.most_elements, tensor->type.elements());
    }
  }
  for (const TensorPtr& tensor : goal == Goal::kBind ? results_of(graph, request) : TensorList())
    report.outputs.push_back({tensor->label(), tensor->type});
  const bool is_complete =
      BELAY_TRY(goal == Goal::kRun ? run_and_judge(session, request, graph, report) : advance(session, graph, goal));
  for (BoundOperator& bound : graph.operators) report.operators.push_back(std::move(bound.report));
  return is_complete;
}

Result<Report> report_on(Workbench& workbench, const Request& request, Goal goal) {
  Session session(request, workbench);
  Report report{.project_root = session.project.root};
  const Result<bool> is_complete = take_steps(session, request, goal, report);
  if (!is_complete && is_complete.failure().cause != Error::Cause::kRefusal) return is_complete.failure();
  if (!is_complete) report.refusal = is_complete.failure();
  if (is_complete && !*is_complete) session.log.account_for_early_end();
  report.findings = std::move(session.log.findings);
  fold_consequences(report.findings);
  // A sweep, which keeps the host's state, asks this once for all its cases.
  if (!request.keeps_host_state) note_unused_entries(session);
  report.ledger = std::move(session.log.ledger);
  if (!is_complete || !*is_complete || goal != Goal::kRun || request.checks == check::Level::kOff)
    report.ledger.keep_only_stale();
  return report;
}

// It starts by computing nothing, and starts again whenever the kernel looks at a value that was skipped.
Result<Report> time_only(Workbench& workbench, Request request) {
  constexpr int kMostPartialAttempts = 4;
  const Option mode{request.timing->is_for_offsets ? "offsets-only" : "timing-only"};
  if (!request.expectations.empty() || request.reference || !request.save_directory.empty())
    return error("{} computes no outputs, so it cannot go with {} or {}", mode, Option{"expect"}, Option{"save"});
  if (request.operators.size() > 1) return error("{} takes one operator, since the next would need its outputs", mode);
  request.checks = check::Level::kOff;
  timing::Places& computed = request.timing->computed = {};
  for (int attempt = 1;; ++attempt) {
    Report report = BELAY_TRY(report_on(workbench, request, Goal::kRun));
    if (report.operators.empty() || !report.operators.back().tiling) return report;
    const std::optional<timing::Places>& wanted = report.operators.back().wanted_values;
    if (computed == timing::Places::everything() || (report.passed() && !wanted)) return report;
    // A fault may come of a skipped value that a raw pointer has read.
    computed = wanted && attempt < kMostPartialAttempts ? *wanted : timing::Places::everything();
  }
}

}  // namespace

Result<project::Project> open_project(const Request& request) {
  if (!request.soc.empty()) BELAY_TRY(arch::find_soc(request.soc));
  auto project = project::open_project(request.project, request.choices());
  if (project && !project->direct && request.threads != 0)
    return error("{} is for a source file with a SIMT kernel; an operator starts its own threads", Option{"threads"});
  if (project && project->direct && (request.sink || request.operators.size() > 1))
    return error("a kernel that is launched directly runs alone, and has no tiling function to sink");
  return project;
}

Result<Report> carry_out(Workbench& workbench, const Request& request, Goal goal) {
  if (goal != Goal::kRun || !request.is_timing_only()) return report_on(workbench, request, goal);
  const auto run = [&](const Request& own) { return time_only(workbench, own); };
  return request.timing->is_for_offsets ? check_offsets(workbench, request, run) : run(request);
}

Result<Report> run_case(Workbench& workbench, const Request& request, Goal goal) {
  auto report = carry_out(workbench, request, goal);
  if (const auto failure = report ? report->error() : std::nullopt) return *failure;
  return report;
}

report::Verdict verdict_of(const Report& report, const Request& request, const std::string& command) {
  report::Verdict verdict{
      .suite = report.operators.empty() ? report.project_root.filename().string() : report.operators.back().type,
      .name = report.soc,
      .project_root = report.project_root,
      .findings = report.findings,
      .error = report.error().value_or(Error()).message,
      .command = command,
      .ledger = report.ledger,
      .judgement = report.judgement};
  for (const TensorSpec& input : request.inputs)
    verdict.name += fmt::format(" {}={}", input.name, to_string(input.type));
  for (const report::OperatorReport& op : report.operators) verdict.seconds += op.launch ? op.launch->seconds : 0;
  note_uncompared(verdict, report);
  return verdict;
}

}  // namespace belay::cases
