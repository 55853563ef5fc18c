#include "engine/pipeline.h"

#include <algorithm>

#include "acl/stream.h"
#include "engine/computed_shapes.h"
#include "engine/kernel_library.h"
#include "engine/replay.h"
#include "engine/rules/cube_rules.h"
#include "engine/rules/hand_over.h"
#include "engine/rules/project_build.h"
#include "engine/rules/sink.h"
#include "numeric/numeric.h"

namespace belay::runner {
namespace {

// One operator on its way. Each step is true if the next can follow.
class Stage {
 public:
  Stage(Session& session, const HostLibrary& library, const BoundOperator& bound, OperatorReport& report, bool sinks,
        bool replays)
      : session_(session), library_(library), bound_(bound), report_(report), sinks_(sinks), replays_(replays) {}

  bool sinks() const { return sinks_; }
  bool reads_values() const { return !bound_.value_inputs().empty(); }

  Result<bool> tile_for_graph() {
    if (!check_sink_registration(session_, bound_)) return false;
    return tile(Phase::kGraphCompile, report_.compile_time_tiling);
  }

  Result<bool> tile_with_values() {
    for (const TensorPtr& tensor : bound_.value_inputs()) {
      if (tensor->source == nullptr && tensor->buffer == nullptr) {
        return error(
            "the tiling of {} reads {}, which an earlier kernel writes; use `belay run`, or give it with --input",
            bound_.op->type, tensor->name);
      }
      BELAY_TRY(materialize(*tensor, session_.request));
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
    if (unfilled && session_.error_count != 0) session_.add_first(std::move(*unfilled));
  }

  Result<bool> load() { return BELAY_TRY(open_kernel()).has_value(); }

  Result<bool> launch() {
    const host::Tiling& tiling = *report_.tiling;
    const host::Tiling& allotting = sinks_ ? *report_.compile_time_tiling : tiling;
    if (allotting.workspace_bytes > kMaxCaseBytes) {
      session_.add(allotting.workspace_place, rule::kTilingResultInvalid, Severity::kError,
                   "the tiling function asks for {} bytes of workspace, past Belay's limit of 16 GiB; a size may have "
                   "wrapped around",
                   allotting.workspace_bytes);
      return false;
    }
    const auto kernel = BELAY_TRY(open_kernel());
    if (!kernel) return false;
    const auto workspace = BELAY_TRY(machine::DeviceBuffer::allocate("the workspace", allotting.workspace_bytes));
    workspace->fill_on_demand(bound_.soc->core().system_workspace_bytes);  // the system prepares its own part
    if (tiling.needs_atomic) prefill_outputs();

    const size_t first_finding = session_.findings.size();
    auto launched = BELAY_TRY(kernel->launch(bound_, tiling, *workspace));
    for (Finding& finding : std::span(session_.findings).subspan(first_finding)) {
      if (sinks_ && finding.rule == rule::kWorkspaceOutOfBounds) finding.rule = rule::kSinkWorkspace;
    }
    if (!launched) return false;
    session_.wanted_values = launched->wanted;
    std::ranges::move(launched->worst_stores, std::back_inserter(session_.worst_stores));
    report_.launch = launched->totals;
    report_.profile = std::move(launched->profile);
    report_.pictures = std::move(launched->pictures);
    return !launched->wanted;
  }

 private:
  Result<bool> tile(Phase phase, std::optional<host::Tiling>& result) {
    if (!check_struct_names(session_, library_.description(), bound_.op->type)) return false;
    const size_t first_finding = session_.findings.size();
    const size_t errors_before = session_.error_count;
    result = BELAY_TRY(replays_ ? tile_with_replay(session_, library_, bound_)
                                : library_.tile(*bound_.op, bound_.host_case(phase != Phase::kGraphCompile), phase));
    if (!result) return false;
    if (phase != Phase::kGraphCompile) check_cube_tilings(session_, bound_, *result);
    // A kernel given a wrong number would only bury the cause under its effects.
    const auto misleads_kernel = [](const Finding& finding) {
      return finding.severity == Severity::kError && finding.rule != rule::kTilingResultInvalid;
    };
    return !result->is_unusable &&
           (session_.error_count == errors_before ||
            std::ranges::none_of(std::span(session_.findings).subspan(first_finding), misleads_kernel));
  }

  Step<KernelLibrary> open_kernel() {
    const host::Tiling& tiling = *report_.tiling;
    auto kernel = BELAY_TRY(KernelLibrary::open(session_, bound_, tiling, library_));
    if (!kernel || (sinks_ && !check_sink_kernel(session_, bound_, *kernel))) return {};
    const bool takes_workspace = kernel->traits().parameter_count == tensor_argument_count(bound_) + 2;
    if (takes_workspace && !tiling.sets_workspace && session_.request.checks != check::Level::kOff) {
      Finding finding = Finding::at(tiling.workspace_place.location(), rule::kWorkspaceOutOfBounds, Severity::kWarning,
                                    "the tiling function never sets the workspace's size; Belay takes it as 0");
      finding.hint = "set context->GetWorkspaceSizes(1)[0], to 0 if the kernel needs none";
      session_.add(std::move(finding));
    }
    return kernel;
  }

  void prefill_outputs() const {
    for (size_t i = 0; i < bound_.outputs.size(); ++i) {
      const std::vector<double>& values = bound_.signature->outputs[i].initial_values;
      if (values.empty()) continue;
      for (const TensorPtr& tensor : bound_.outputs[i]) {
        const DataType type = part_type(tensor->type.dtype);
        uint64_t bits = 0;
        store_value(type, &bits, 0, values[std::min(bound_.combination.index, values.size() - 1)]);
        numeric::fill(size_bytes(type), tensor->bytes().data(), bits, tensor->bytes().size() / size_bytes(type));
      }
    }
  }

  Session& session_;
  const HostLibrary& library_;
  const BoundOperator& bound_;
  OperatorReport& report_;
  bool sinks_;
  bool replays_;
};

Result<bool> run_stages(std::vector<Stage>& stages, Goal goal) {
  // The graph is compiled before anything runs.
  for (Stage& stage : stages) {
    if (stage.sinks() && !BELAY_TRY(stage.tile_for_graph())) return false;
  }

  acl::Stream stream;
  Result<bool> last_on_stream = true;
  const auto enqueue = [&](Stage& stage, Result<bool> (Stage::*step)()) {
    stream.enqueue([&, step] {
      last_on_stream = (stage.*step)();
      return last_on_stream && *last_on_stream;
    });
  };
  for (Stage& stage : stages) {
    if (stage.sinks()) {
      enqueue(stage, &Stage::tile_with_values);
    } else {
      // This is the wait that sinking saves: the host can read a value only once the device has written it.
      if (stage.reads_values() && !stream.synchronize()) return last_on_stream;
      if (!BELAY_TRY(stage.tile_with_values())) return false;
    }
    if (goal != Goal::kTile) enqueue(stage, goal == Goal::kRun ? &Stage::launch : &Stage::load);
  }
  stream.synchronize();
  return last_on_stream;
}

}  // namespace

Result<bool> run_pipeline(Session& session, const HostLibrary& library, const std::vector<BoundOperator>& operators,
                          Goal goal, std::vector<OperatorReport>& reports) {
  const Request& request = session.request;
  if (request.sink && request.replay.is_wanted())
    return error("a tiling cannot both sink and be given on the command line");
  // If no operator looks meant to sink, the last is tried, so that --sink says why it cannot.
  const bool any_wants_to = request.sink && std::ranges::any_of(operators, [&](const BoundOperator& bound) {
                              return wants_to_sink(session, bound);
                            });
  std::vector<Stage> stages;
  for (size_t i = 0; i < operators.size(); ++i) {
    const AutoSync auto_sync = BELAY_TRY(check_project_build(session, operators[i]));
    if (goal != Goal::kTile) reports[i].auto_sync = auto_sync;
    const bool is_last = i + 1 == operators.size();
    const bool sinks = request.sink && (any_wants_to ? wants_to_sink(session, operators[i]) : is_last);
    stages.emplace_back(session, library, operators[i], reports[i], sinks, is_last && request.replay.is_wanted());
  }
  const bool is_complete = BELAY_TRY(run_stages(stages, goal));
  std::ranges::for_each(stages, goal == Goal::kRun ? &Stage::judge_after_kernel : &Stage::judge_without_kernel);
  return is_complete;
}

}  // namespace belay::runner
