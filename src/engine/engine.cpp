#include "engine/engine.h"

#include <algorithm>

#include "engine/computed_shapes.h"
#include "engine/kernel_library.h"
#include "engine/replay.h"
#include "engine/rules/accepted.h"
#include "engine/rules/cube_rules.h"
#include "engine/rules/hand_over.h"
#include "engine/rules/project_build.h"
#include "engine/rules/sink.h"
#include "engine/rules/unset_in_tiling.h"
#include "machine/device_buffer.h"
#include "numeric/numeric.h"

namespace belay::engine {
namespace {

// One operator on its way. Each step is true if the next can follow.
class Stage {
 public:
  Stage(Session& session, BoundOperator& bound, bool sinks, bool replays)
      : session_(session), bound_(bound), report_(bound.report), sinks_(sinks), replays_(replays) {}

  bool sinks() const { return sinks_; }
  bool reads_values() const { return !bound_.value_inputs().empty() || bound_.soc->has(arch::kTilingSeesAllInputs); }

  Result<bool> tile_for_graph() {
    if (!check_sink_registration(session_, bound_)) return false;
    return tile(Phase::kGraphCompile, report_.compile_time_tiling);
  }

  Result<bool> tile_with_values() {
    if (report_.tiling) return true;
    for (const TensorPtr& tensor : bound_.value_inputs()) {
      if (!tensor->is_given() && tensor->buffer == nullptr) {
        return error(
            "the tiling of {} reads {}, which an earlier kernel writes; run the kernels, or give it as an input",
            bound_.op->type, tensor->name);
      }
      BELAY_TRY(tensor->materialize());
    }
    if (!BELAY_TRY(tile(sinks_ ? Phase::kDevice : Phase::kHost, report_.tiling))) return false;
    return !sinks_ || check_sink_workspace(session_, *report_.compile_time_tiling, *report_.tiling);
  }

  // Without a launch, nothing shows whether the kernel uses an empty cube tiling; with keys, it may well avoid it.
  void judge_without_kernel() {
    auto unfilled = report_.tiling ? find_unfilled_cube_tiling(*report_.tiling) : std::nullopt;
    if (!unfilled) return;
    if (find_in_kernel(session_.project, "TILING_KEY_IS")) unfilled->severity = Severity::kWarning;
    session_.add(std::move(*unfilled));
  }

  // An empty cube tiling comes first, as the likely cause, if anything else went wrong.
  void judge_after_kernel() {
    auto unfilled = report_.tiling ? find_unfilled_cube_tiling(*report_.tiling) : std::nullopt;
    if (unfilled && session_.log.error_count != 0) session_.add_first(std::move(*unfilled));
  }

  Result<bool> load() { return BELAY_TRY(open_kernel()) != nullptr; }

  Result<bool> launch() {
    const host::Tiling& tiling = *report_.tiling;
    const host::Tiling& allotting = sinks_ ? *report_.compile_time_tiling : tiling;
    if (const auto& timing = session_.settings.timing;
        timing && timing->is_for_offsets &&
        allotting.workspace_bytes > timing->most_held_bytes + bound_.soc->core().system_workspace_bytes)
      return error("the workspace takes {} bytes, which would have to be held", allotting.workspace_bytes);
    if (allotting.workspace_bytes > kMaxCaseBytes) {
      session_.add(allotting.workspace_place, rule::kTilingResultInvalid, Severity::kError,
                   "the tiling function asks for {} bytes of workspace, past Belay's limit of 16 GiB; a size may have "
                   "wrapped around",
                   allotting.workspace_bytes);
      return false;
    }
    const BuiltKernel* kernel = BELAY_TRY(open_kernel());
    if (kernel == nullptr) return false;
    if (tiling.needs_atomic) std::ranges::for_each(bound_.all_ranks(), std::bind_front(&Stage::prefill_outputs, this));

    const size_t first_finding = session_.log.findings.size();
    const bool has_ended = BELAY_TRY(launch_kernel(session_, bound_, *kernel, allotting.workspace_bytes));
    for (Finding& finding : std::span(session_.log.findings).subspan(first_finding)) {
      if (sinks_ && finding.rule == rule::kWorkspaceOutOfBounds) finding.rule = rule::kSinkWorkspace;
    }
    return has_ended;
  }

 private:
  Result<bool> tile(Phase phase, std::optional<host::Tiling>& result) {
    if (!check_struct_names(session_, session_.workbench.host->description, bound_.op->type)) return false;
    const size_t first_finding = session_.log.findings.size();
    const size_t errors_before = session_.log.error_count;
    result = BELAY_TRY(replays_ ? tile_with_replay(session_, bound_) : call_tiling(session_, bound_, phase));
    if (!result) return false;
    if (phase != Phase::kGraphCompile) check_cube_tilings(session_, bound_, *result);
    // A kernel given a wrong number would only bury the cause under its effects.
    const auto misleads_kernel = [](const Finding& finding) {
      return finding.severity == Severity::kError && finding.rule != rule::kTilingResultInvalid;
    };
    return !result->is_unusable &&
           (session_.log.error_count == errors_before ||
            std::ranges::none_of(std::span(session_.log.findings).subspan(first_finding), misleads_kernel));
  }

  Result<const BuiltKernel*> open_kernel() {
    const BuiltKernel* kernel = BELAY_TRY(load_kernel(session_, bound_));
    if (kernel == nullptr || (sinks_ && !check_sink_kernel(session_, bound_, *kernel))) return nullptr;
    return kernel;
  }

  void prefill_outputs(const RankTensors& rank) const {
    for (size_t i = 0; i < bound_.outputs.size(); ++i) {
      const std::vector<double>& values = bound_.signature->outputs[i].initial_values;
      if (values.empty()) continue;
      for (const TensorPtr& tensor : rank.outputs[i]) {
        const DataType type = part_type(tensor->type.dtype);
        uint64_t bits = 0;
        store_value(type, &bits, 0, values[std::min(bound_.combination.index, values.size() - 1)]);
        numeric::fill(size_bytes(type), tensor->bytes().data(), bits, tensor->bytes().size() / size_bytes(type));
      }
    }
  }

  Session& session_;
  BoundOperator& bound_;
  OperatorReport& report_;
  bool sinks_;
  bool replays_;
};

Result<bool> run_stages(std::vector<Stage>& stages, Goal goal) {
  // The graph is compiled before anything runs.
  for (Stage& stage : stages) {
    if (stage.sinks() && !BELAY_TRY(stage.tile_for_graph())) return false;
  }

  // The device's work waits until the host does, as on a stream.
  std::vector<std::function<Result<bool>()>> stream;
  const auto enqueue = [&](Stage& stage, auto step) { stream.emplace_back(std::bind_front(step, &stage)); };
  const auto synchronize = [&]() -> Result<bool> {
    for (const auto& step : std::exchange(stream, {})) {
      if (!BELAY_TRY(step())) return false;
    }
    return true;
  };
  for (Stage& stage : stages) {
    if (stage.sinks()) {
      enqueue(stage, &Stage::tile_with_values);
    } else {
      // This is the wait that sinking saves: the host can read a value only once the device has written it.
      if (stage.reads_values() && !BELAY_TRY(synchronize())) return false;
      if (!BELAY_TRY(stage.tile_with_values())) return false;
    }
    if (goal != Goal::kTile) enqueue(stage, goal == Goal::kRun ? &Stage::launch : &Stage::load);
  }
  return synchronize();
}

// A large tensor need not be held whole if any random values will do, or if the kernel never looks at what it has
// written there.
Status abridge_tensors(const BoundOperator& bound, const Timing& timing) {
  constexpr uint64_t kMaxBytes = uint64_t{256} << 30;  // twice the largest HBM
  const TensorList tiling_inputs = bound.value_inputs();
  uint64_t total_bytes = 0;
  uint64_t held_bytes = 0;
  for (const TensorPtr& tensor : tensors_of({&bound, 1})) {
    total_bytes += tensor->size_bytes();
    if (total_bytes > kMaxBytes)
      return error("the tensors would take over 256 GiB, which no chip has; {} takes any size", Option{"tile"});
    const auto holds_it = [&](const TensorList& list) { return std::ranges::count(list, tensor) != 0; };
    const std::string name = tensor->buffer_name();
    const bool is_read_back =
        (bound.outputs.empty() || std::ranges::any_of(bound.outputs, holds_it)) &&
        timing.computed.meets(timing::Places::of(isa::Region{.name = name.c_str(), .role = isa::Role::kOutput}));
    if (!is_read_back && !holds_it(tiling_inputs) && (tensor->is_random || !tensor->is_given()))
      tensor->repeated_bytes = machine::DeviceBuffer::repeatable_bytes(tensor->size_bytes());
    held_bytes += tensor->repeated_bytes == 0 ? tensor->size_bytes() : 0;
  }
  if (held_bytes <= timing.most_held_bytes || !timing.is_for_offsets) return {};
  return error("the kernel's course depends on {} bytes of values, which would have to be held", held_bytes);
}

Status prepare_to_run(const Graph& graph, const Settings& settings) {
  if (const arch::Soc& soc = *graph.operators.back().soc; !soc.has(arch::kTilingData)) {
    return error(
        "{} is a first-generation Atlas training part, which has no GET_TILING_DATA; choose another with {}, "
        "such as Ascend910B1",
        soc.name, Option{"soc"});
  }
  if (settings.is_timing_only()) BELAY_TRY(abridge_tensors(graph.operators.back(), *settings.timing));
  const TensorList tensors = tensors_of(graph.operators);
  BELAY_TRY(check_memory(tensors));
  for (const TensorPtr& tensor : tensors) BELAY_TRY(tensor->materialize());
  return {};
}

}  // namespace

Result<bool> advance(Session& session, Graph& graph, Goal goal) {
  if (goal == Goal::kBind) return true;
  const Settings& settings = session.settings;
  if (settings.sink && settings.replay.is_wanted()) return error("a tiling cannot both sink and be given by the user");
  if (settings.ranks != 0 && settings.timing)
    return error("Belay cannot estimate the time of a case with {}, since no published time covers the links",
                 Option{"ranks"});
  if (goal == Goal::kRun) BELAY_TRY(prepare_to_run(graph, settings));
  check_comments(session);
  // If no operator looks meant to sink, the last is tried, so that the findings say why it cannot.
  const auto wants_to = std::bind_front(wants_to_sink, std::cref(session));
  const bool any_wants_to = settings.sink && std::ranges::any_of(graph.operators, wants_to);
  std::vector<Stage> stages;
  for (BoundOperator& bound : graph.operators) {
    const AutoSync auto_sync = BELAY_TRY(check_project_build(session, bound));
    if (goal != Goal::kTile) bound.report.auto_sync = auto_sync;
    const bool is_last = &bound == &graph.operators.back();
    const bool sinks = settings.sink && (any_wants_to ? wants_to(bound) : is_last);
    stages.emplace_back(session, bound, sinks, is_last && settings.replay.is_wanted());
  }
  const bool is_complete = BELAY_TRY(run_stages(stages, goal));
  std::ranges::for_each(stages, goal == Goal::kRun ? &Stage::judge_after_kernel : &Stage::judge_without_kernel);
  // A sweep, which keeps the host's state, goes on to launch what it has only tiled.
  if (goal != Goal::kTile || settings.keeps_host_state || settings.checks == check::Level::kOff) return is_complete;
  for (const BoundOperator& bound : graph.operators) {
    if (bound.report.tiling) BELAY_TRY(warn_of_unset_fields(session, bound));
  }
  return is_complete;
}

}  // namespace belay::engine
