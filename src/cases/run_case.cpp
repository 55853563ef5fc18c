#include "cases/run_case.h"

#include <algorithm>

#include "base/npy.h"
#include "cases/destinations.h"
#include "cases/expect/judge.h"
#include "engine/pipeline.h"
#include "engine/rules/unset_variables.h"

namespace belay::runner {
namespace {

Status check_runnable(const arch::Soc& soc) {
  if (!soc.has(arch::kTilingData)) {
    return error(
        "{} is a first-generation Atlas training part, which has no GET_TILING_DATA; choose another with --soc, such "
        "as Ascend910B1",
        soc.name);
  }
  return {};
}

TensorList tensors_of(const std::vector<BoundOperator>& operators) {
  TensorList all;
  for (const BoundOperator& bound : operators) {
    for (const auto* lists : {&bound.inputs, &bound.outputs}) {
      for (const TensorList& list : *lists) {
        std::ranges::copy_if(list, std::back_inserter(all),
                             [&](const TensorPtr& tensor) { return std::ranges::count(all, tensor) == 0; });
      }
    }
  }
  return all;
}

// Every output, and any input that is expected to have changed.
TensorList results_of(const std::vector<BoundOperator>& operators, const TensorTable& tensors, const Request& request) {
  TensorList results;
  const auto add = [&](const TensorPtr& tensor) {
    if (std::ranges::count(results, tensor) == 0) results.push_back(tensor);
  };
  for (const BoundOperator& bound : operators) {
    // An operator without outputs can only be meant to change its inputs.
    for (const TensorList& list : bound.outputs.empty() ? bound.inputs : bound.outputs)
      std::ranges::for_each(list, add);
  }
  for (const NamedText& expectation : request.expectations) std::ranges::for_each(tensors.at(expectation.name), add);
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
    files.push_back({saved_path(*tensor, request), "--save of " + tensor->label(), true});
  return check_destinations(files, files_read_by(request));
}

Result<bool> run_and_judge(Session& session, const HostLibrary& library, const std::vector<BoundOperator>& operators,
                           const TensorTable& tensors, Report& report) {
  const Request& request = session.request;
  const TensorList results = results_of(operators, tensors, request);
  BELAY_TRY(check_saving(results, request));
  const TensorList all = tensors_of(operators);
  uint64_t total_bytes = 0;
  for (const TensorPtr& tensor : all) BELAY_TRY(check_memory(total_bytes += tensor->type.bytes(), "the tensors"));
  for (const TensorPtr& tensor : all) {
    if (tensor->source != nullptr) BELAY_TRY(materialize(*tensor, request));
  }
  const auto expectations = BELAY_TRY(prepare_expectations(session, operators, tensors));
  if (!expectations) return false;
  for (const TensorPtr& tensor : all) BELAY_TRY(materialize(*tensor, request));
  if (!request.save_directory.empty()) BELAY_TRY(make_directory(request.save_directory));

  const Judge judge(session, reference_tensors(operators, tensors), *expectations);
  if (!BELAY_TRY(run_pipeline(session, library, operators, Goal::kRun, report.operators))) return false;
  if (request.is_timing_only()) return true;
  for (const TensorPtr& tensor : results) {
    TensorReport& output = report.outputs.emplace_back(judge.judge(*tensor));
    if (request.save_directory.empty()) continue;
    output.saved_as = saved_path(*tensor, request);
    BELAY_TRY(write_npy(output.saved_as, tensor->type, tensor->bytes()));
  }
  return true;
}

// True if the case reached its end.
Result<bool> take_steps(Session& session, Goal goal, Report& report) {
  const auto library = BELAY_TRY(HostLibrary::open(session));
  if (!library) return false;
  const auto selected = BELAY_TRY(select_operators(library->description(), session.request));
  session.request = BELAY_TRY(with_declared_names(session.request, selected));
  const arch::Soc& soc = *BELAY_TRY(select_soc(*selected.back(), session.request));
  report.soc = soc.name;
  if (goal == Goal::kRun) BELAY_TRY(check_runnable(soc));

  TensorTable tensors;
  std::vector<BoundOperator> operators;
  for (const host::OperatorDescription* op : selected) {
    auto bound = BELAY_TRY(bind_operator(session, *library, *op, soc, tensors));
    if (!bound) return false;
    operators.push_back(std::move(*bound));
  }
  for (const BoundOperator& bound : operators) report.operators.push_back({bound.op->type});
  for (const auto& [name, list] : tensors) {
    for (const TensorPtr& tensor : list) report.tensor_bytes += tensor->type.bytes();
  }
  const bool is_complete =
      BELAY_TRY(goal == Goal::kRun ? run_and_judge(session, *library, operators, tensors, report)
                                   : run_pipeline(session, *library, operators, goal, report.operators));
  for (size_t i = 0; i < operators.size() && session.error_count != 0; ++i) {
    look_for_unset_variable(session, operators[i], report.operators[i].tiling);
    if (!report.operators[i].tiling) break;
  }
  return is_complete;
}

Result<Report> report_on(Session& session, Goal goal) {
  Report report{.project_root = session.project.root};
  const Result<bool> is_complete = take_steps(session, goal, report);
  if (!is_complete && !session.is_refused) return is_complete.failure();
  if (!is_complete) report.refusal = is_complete.failure();
  if (is_complete && !*is_complete) session.account_for_early_end();
  report.findings = std::move(session.findings);
  report.turned_off_count = session.turned_off.size();
  report.kernel_keys = std::move(session.kernel_keys);
  return report;
}

// It starts by computing nothing, and starts again whenever the kernel looks at a value that was skipped.
Result<Report> time_only(Workbench& workbench, Request request) {
  constexpr int kMostPartialAttempts = 4;
  if (!request.expectations.empty() || request.reference || !request.save_directory.empty())
    return error("--timing-only computes no outputs, so it cannot go with --expect or --save");
  if (request.operators.size() > 1)
    return error("--timing-only takes one operator, since the next would need its outputs");
  request.checks = check::Level::kOff;
  timing::Places& computed = request.timing->computed = {};
  for (int attempt = 1;; ++attempt) {
    Session session(request, workbench);
    Report report = BELAY_TRY(report_on(session, Goal::kRun));
    const bool has_tiling = !report.operators.empty() && report.operators.back().tiling;
    if (!has_tiling || computed == timing::Places::everything() || (report.passed() && !session.wanted_values))
      return report;
    // A fault may come of a skipped value that a raw pointer has read.
    computed =
        session.wanted_values && attempt < kMostPartialAttempts ? *session.wanted_values : timing::Places::everything();
  }
}

Result<Report> carry_out_alone(const Request& request, Goal goal) {
  if (!request.soc.empty()) BELAY_TRY(arch::find_soc(request.soc));  // before the seconds that compiling takes
  Workbench workbench(BELAY_TRY(project::open_project(request.project, request.compiler_flags)));
  auto report = carry_out(workbench, request, goal);
  if (const auto failure = report ? report->error() : std::nullopt) return *failure;
  return report;
}

}  // namespace

std::optional<Error> Report::error() const {
  const auto void_output = std::ranges::find_if(outputs, &TensorReport::expects_only_nan);
  if (refusal || has_error(findings) || void_output == outputs.end()) return refusal;
  return all_nan_error(void_output->name);
}

Result<Report> carry_out(Workbench& workbench, const Request& request, Goal goal) {
  if (goal == Goal::kRun && request.is_timing_only()) return time_only(workbench, request);
  Session session(request, workbench);
  return report_on(session, goal);
}

Result<Report> run_case(const Request& request) { return carry_out_alone(request, Goal::kRun); }

Result<Report> tile_case(const Request& request) { return carry_out_alone(request, Goal::kTile); }

}  // namespace belay::runner
