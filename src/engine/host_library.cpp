#include "engine/host_library.h"

#include <algorithm>

#include "base/text.h"
#include "engine/direct_kernel.h"
#include "engine/rules/failing_return.h"
#include "engine/rules/unset_in_tiling.h"
#include "engine/rules/wrapped_counts.h"
#include "toolchain/debug_info.h"
#include "toolchain/libraries.h"

namespace belay::engine {
namespace {

using host::OperatorDescription;

std::string_view why_null(Phase phase) {
  return phase == Phase::kGraphCompile ? "at graph compile time an input has its shape and no data; test for null, and "
                                         "then ask for the largest workspace"
                                       : "only an input declared with ValueDepend has data in a tiling function";
}

Result<fs::path> device_tiling_library(const Session& session, const std::string& op_type) {
  const project::Project& project = session.project;
  fs::path& library = session.workbench.device_tilings[op_type];
  const Stopwatch stopwatch(session.workbench.compile_seconds);
  if (library.empty())
    library = BELAY_TRY(
        toolchain::build_device_tiling_library(project, *toolchain::find_device_tiling_source(project, op_type)));
  return library;
}

// What went wrong on the way to a refusal harms no kernel, so it is only noted.
void report_refusal(Session& session, const OperatorDescription& op, const host::Tiling& tiling, const Outcome& outcome,
                    Phase phase) {
  const host::Place& null_data = outcome.null_data;
  if (phase == Phase::kGraphCompile && null_data.is_known()) {
    return session.add(null_data, rule::kSinkNullData, Severity::kError,
                       "the tiling function fails after GetData gave null: {}", why_null(phase));
  }
  const std::vector<host::Return> returns = failing_returns(tiling.returns, session.workbench.sources);
  Finding finding = Finding::at(
      (returns.empty() ? op.tiling_place : returns[0].place).location(), rule::kTilingRefused, Severity::kError,
      fmt::format("the tiling function of {} refuses this case: it returns {}", op.type,
                  tiling.status == ge::GRAPH_FAILED ? "GRAPH_FAILED" : fmt::format("status {:#x}", tiling.status)));
  for (size_t i = 1; i < returns.size(); ++i)
    finding.notes.push_back(
        Note::at(returns[i].place.location(), fmt::format("{} passes the failure on here", returns[i].function)));
  if (null_data.is_known())
    finding.message += fmt::format(", after GetData gave null on line {}; {}", null_data.line, why_null(phase));
  if (!tiling.tiler_calls.empty() && !tiling.tiler_calls.back().refusal.empty()) {
    finding.message += "; GetTiling failed because " + tiling.tiler_calls.back().refusal;
    finding.notes.push_back(Note::at(tiling.tiler_calls.back().place.location(), "GetTiling returned -1 here"));
  }
  for (const Finding& earlier : outcome.findings)
    finding.notes.push_back({earlier.message, earlier.file, earlier.line});
  session.add(std::move(finding));
}

// Only after the function has asked for one, since a tiling alone needs no tensors. False if the SoC would not.
Result<bool> show_all_values(Session& session, BoundOperator& bound, const host::Place& asked_at) {
  if (!bound.soc->has(arch::kTilingSeesAllInputs) || bound.reads_all_values) return false;
  bound.reads_all_values = true;
  const TensorList inputs = bound.value_inputs();
  BELAY_TRY(check_memory(inputs));
  for (const TensorPtr& tensor : inputs) {
    if (tensor->is_given()) BELAY_TRY(tensor->materialize());
  }
  Finding finding = Finding::at(
      asked_at.location(), rule::kSinkNullData, Severity::kWarning,
      fmt::format(
          "the tiling function reads an input that has no ValueDepend; {} gives it the data, and other SoCs do not",
          bound.soc->name));
  finding.hint = "declare the input with ValueDepend(REQUIRED) in the OpDef";
  session.add(std::move(finding));
  return true;
}

// The absent optional inputs that stand before one that is present.
std::vector<size_t> vacancies_of(const BoundOperator& bound) {
  std::vector<size_t> vacancies;
  size_t end = bound.inputs.size();
  while (end > 0 && bound.inputs[end - 1].empty()) --end;
  for (size_t i = 0; i < end; ++i) {
    if (bound.inputs[i].empty() && bound.signature->inputs[i].presence == host::Presence::kOptional)
      vacancies.push_back(i);
  }
  return vacancies;
}

// The struct that was saved; else the plain one that was written in place; else the one that is registered.
host::Field layout_of(const Session& session, const host::Tiling& tiling, const std::string& op_type,
                      const fs::path& library) {
  if (!tiling.layout.struct_name.empty()) return tiling.layout;
  if (tiling.plain_struct.empty()) return registered_layout(session, op_type, tiling.key);
  const auto [known, is_new] = session.workbench.plain_layouts.try_emplace(tiling.plain_struct);
  if (is_new) {
    const Stopwatch stopwatch(session.workbench.compile_seconds);
    const auto layout = toolchain::plain_struct_layout(library, tiling.plain_struct, tiling.plain_struct_bytes);
    known->second = layout ? *layout : host::Field{.struct_name = tiling.plain_struct};
  }
  return known->second;
}

}  // namespace

Result<const host::LibraryDescription*> describe(Session& session) {
  std::optional<BuiltHost>& built = session.workbench.host;
  Policy& policy = session.log.policy;
  BELAY_TRY(policy.read_files(session.project.root));
  if (!built && session.project.direct) built.emplace(BELAY_TRY(describe_direct_kernel(session)));
  if (!built) {
    fs::path library =
        BELAY_TRY(toolchain::build_host_library(session.project, session.settings.debug, session.workbench.is_covered));
    auto description = BELAY_TRY(session.call(Describe{library}, "the host library, as it loads,", {}));
    if (!description) return nullptr;
    built.emplace(BuiltHost{std::move(library), std::move(*description)});
  }
  const std::vector<std::string>& chosen = session.settings.operators;
  policy.operators = chosen.empty() ? mapped(built->description.operators, &OperatorDescription::type) : chosen;
  return &built->description;
}

HostCall host_call(const Session& session, const BoundOperator& bound, bool values) {
  HostCall call{.library = session.workbench.host->library,
                .soc = std::string(bound.soc->name),
                .problem = {.op_type = bound.op->type,
                            .attributes = bound.attributes,
                            .max_tiling_bytes = bound.op->max_tiling_bytes,
                            .deterministic = session.settings.deterministic},
                .keeps_state = session.settings.keeps_host_state};
  for (size_t i = 0; i < bound.combination.parameters.size(); ++i) {
    const bool is_input = i < bound.inputs.size();
    const ge::Format format = bound.combination.parameters[i].format;
    std::vector<host::Argument>& arguments = (is_input ? call.problem.inputs : call.problem.outputs).emplace_back();
    for (const TensorPtr& tensor : is_input ? bound.inputs[i] : bound.outputs[i - bound.inputs.size()]) {
      const OriginalForm& original = tensor->original;
      arguments.push_back({tensor->type, format, nullptr, original.shape.value_or(tensor->type.shape),
                           original.format.value_or(format)});
      if (!is_input) continue;
      const bool is_shown = values && bound.shows_values_of(i);
      call.values.push_back(is_shown && tensor->buffer ? std::optional(tensor->buffer->place()) : std::nullopt);
    }
  }
  if (session.settings.absent_inputs_keep_indices) call.problem.vacancies = vacancies_of(bound);
  return call;
}

Result<Tile> tiling_task(const Session& session, const BoundOperator& bound, Phase phase) {
  Tile task{host_call(session, bound, phase != Phase::kGraphCompile), phase == Phase::kDevice};
  task.is_covered = session.workbench.is_covered;
  if (task.is_on_device) task.call.library = BELAY_TRY(device_tiling_library(session, bound.op->type));
  return task;
}

Step<host::Tiling> call_tiling(Session& session, BoundOperator& bound, Phase phase) {
  if (session.project.direct) return std::optional(BELAY_TRY(pack_direct_arguments(session, bound)));
  const OperatorDescription& op = *bound.op;
  Tile task = BELAY_TRY(tiling_task(session, bound, phase));
  Outcome outcome = BELAY_TRY(session.ask(task, op.tiling_place));
  if (phase == Phase::kHost && outcome.null_data.is_known() &&
      BELAY_TRY(show_all_values(session, bound, outcome.null_data))) {
    task = BELAY_TRY(tiling_task(session, bound, phase));
    outcome = BELAY_TRY(session.ask(task, op.tiling_place));
  }
  std::vector<uint8_t> zeroed_data = BELAY_TRY(tile_with_zeros(session, task, op.tiling_place, outcome));

  const host::Place null_data = outcome.null_data;
  if (null_data.is_known() && outcome.is_null_dereference()) {
    Finding finding = session.blame(outcome, "", rule::kSinkNullData, null_data);
    finding.message = fmt::format("the tiling function reads through the null pointer that GetData gave on line {}: {}",
                                  null_data.line, why_null(phase));
    session.add(std::move(finding));
    return {};
  }
  if (outcome.reply.empty())
    return session.accept<host::Tiling>(std::move(outcome), "the tiling function", rule::kTilingResultInvalid,
                                        op.tiling_place);
  Tile::Answer tiling = BELAY_TRY(process::decode<Tile::Answer>(outcome.reply));
  if (!tiling) {
    session.add(op.place, rule::kSinkRegistration, Severity::kError,
                "with DEVICE_OP_TILING_LIB defined, nothing calls DEVICE_IMPL_OP_OPTILING({}).Tiling", op.type);
    return {};
  }
  if (tiling->status != ge::GRAPH_SUCCESS) {
    report_refusal(session, op, *tiling, outcome, phase);
    return {};
  }
  const size_t errors_before = session.log.error_count;
  for (Finding& finding : outcome.findings) session.add(std::move(finding));
  tiling->layout = layout_of(session, *tiling, op.type, task.call.library);
  separate_unset_fields(*tiling, std::move(zeroed_data));
  if (session.log.error_count == errors_before)
    BELAY_TRY(check_wrapped_counts(session, std::move(task), *tiling, op.tiling_place));
  return tiling;
}

host::Field registered_layout(const Session& session, const std::string& op_type, uint64_t key) {
  const auto& structs = session.workbench.host->description.structs;
  for (const std::string& name : {fmt::format("{}_{}", op_type, key), op_type}) {
    const auto registered = std::ranges::find(structs, name, &host::TilingStruct::registered_as);
    if (registered != structs.end()) return registered->layout;
  }
  return {};
}

}  // namespace belay::engine
