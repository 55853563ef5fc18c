// The two phases of an aclnn call: the engine tiles in the first, and launches when the stream comes to the second. So
// the operator is built, isolated and checked exactly as it is from the command line.

#include <algorithm>
#include <cstdio>

#include "acl/exec_link.h"
#include "aclnn/operands.h"
#include "base/text.h"
#include "engine/engine.h"
#include "engine/rules/accepted.h"
#include "engine/warm_projects.h"
#include "host/platform.h"

namespace belay::aclnn {
namespace {

using acl::ApiCall;

// Each keeps a worker.
constexpr size_t kWarmProjects = 64;

struct Executor {
  Operator op;
  std::shared_ptr<engine::Workbench> workbench;
  std::vector<Given> arguments;
  bool deterministic = false;
  std::optional<host::Tiling> tiling;
  bool launches = true;
  bool is_repeatable = false;
};

// Both are guarded by the runtime's lock.
acl::Handles<Executor>& executors() {
  static auto* all = new acl::Handles<Executor>;
  return *all;
}

engine::WarmProjects& projects(const Operator& op) {
  static auto* all = new engine::WarmProjects(kWarmProjects, op.program);
  return *all;
}

std::string soc_of(const Operator& op) {
  const arch::Soc* installed = *host::machine_soc();
  return std::string(*op.soc == '\0' && installed != nullptr ? installed->name : op.soc);
}

engine::Settings settings_for(const ApiCall& call, const Executor& executor) {
  constexpr double kLongestTimeoutSeconds = 1e6;
  return {.operators = {executor.op.type},
          .soc = soc_of(executor.op),
          .deterministic = executor.deterministic,
          .absent_inputs_keep_indices = true,
          .checks = call->console.checks,
          .fast_path = call->console.fast_path,
          .policy = call->console.policy,
          .allows_gaps = call->console.is_for_pytorch(),
          .keeps_host_state = true,
          .jobs = call->console.jobs,
          .timeout_seconds = std::clamp(call->console.timeout_seconds, 0.001, kLongestTimeoutSeconds)};
}

// So that a later use of what the kernel has left unwritten can name it.
void note_kernel(const ApiCall& call, const Executor& executor, const host::Place& entry, bool has_failed) {
  const char* file =
      entry.is_known() ? check::lasting_copy((executor.workbench->project.root / entry.file).c_str()) : "";
  for (const Given& given : executor.arguments) {
    for (const Value& value : given.values) {
      const acl::Memory memory = call->memory_near(value.device);
      if (given.argument.role == Argument::Role::kInput || memory == nullptr || !memory->is_tensor() ||
          memory->contents.undefined_in({0, memory->bytes()}).empty())
        continue;
      memory->note_kernel({executor.op.type, {file, entry.line}, has_failed}, true);
    }
  }
}

// False if a finding has stopped it.
Result<bool> take_steps(const ApiCall& call, Executor& executor, engine::Session& session, engine::Goal goal) {
  if (BELAY_TRY(describe(session)) == nullptr) return false;
  const host::OperatorDescription& op = *BELAY_TRY(select_operators(session)).at(0);
  const arch::Soc& soc = *BELAY_TRY(select_soc(op, session));
  const engine::Operands operands = BELAY_TRY(operands_of(call, op, executor.arguments, goal == engine::Goal::kRun));
  engine::Graph graph;
  if (!BELAY_TRY(add_operator(session, graph, op, soc, operands))) return false;
  engine::BoundOperator& bound = graph.operators[0];
  // Values in device memory may have changed since the first phase.
  if (bound.value_inputs().empty()) bound.report.tiling = executor.tiling;
  const bool is_pytorchs_run = goal == engine::Goal::kRun && call->console.is_for_pytorch();
  if (is_pytorchs_run) BELAY_TRY(read_outputs(*call, op, executor.arguments, graph, session.settings));
  const bool is_complete = BELAY_TRY(advance(session, graph, goal));
  if (goal == engine::Goal::kRun) {
    acl::send_to_exec({acl::ExecEvent::Kind::kLaunch});
    if (is_complete) BELAY_TRY(write_outputs(*call, op, executor.arguments, graph));
    if (is_pytorchs_run) note_kernel(call, executor, bound.kernel_entry, !is_complete);
    return is_complete;
  }
  executor.tiling = bound.report.tiling;
  executor.launches = !bound.is_skipped_by_cann();
  return executor.tiling.has_value();
}

// The same, with the findings shown.
Result<bool> carry_out(const ApiCall& call, Executor& executor, engine::Goal goal) {
  std::fflush(stdout);  // the operator prints there too
  engine::Session session(settings_for(call, executor), *executor.workbench);
  acl::or_give_up(session.log.policy.read_files(session.project.root));
  const bool is_complete = BELAY_TRY(take_steps(call, executor, session, goal));
  if (!is_complete) session.log.account_for_early_end();
  if (goal == engine::Goal::kRun) note_unused_entries(session);
  const SourceLines sources(executor.op.project);
  for (Finding& finding : session.log.findings) make_paths_whole(finding, sources);
  call->console.show_weighed(session.log.findings, with_whole_paths(std::move(session.log.ledger), sources));
  return is_complete;
}

// Nothing has checked the types if the caller has the function from dlsym.
Status take_arguments(const ApiCall& call, Executor& executor, std::initializer_list<Argument> arguments,
                      std::initializer_list<const void*> results) {
  for (const Argument& argument : arguments) executor.arguments.push_back(BELAY_TRY(take(call, argument)));
  if (std::ranges::all_of(results, std::bind_front(is_plain_pointer, std::cref(*call)))) return {};
  return error("it is given more or fewer arguments than it takes");
}

// A program that includes the header is told when it is compiled.
void warn_of_own_interface(const ApiCall& call, const Operator& op) {
  if (*op.own_interface == '\0' || !call->console.is_for_pytorch()) return;
  const std::string source = fs::path(op.project) / op.own_interface;
  call->console.show(Finding::at(
      {source.c_str(), 1}, rule::kBuildAssumed, Severity::kWarning,
      fmt::format(
          "Belay does not build this hand-written interface; aclnn{} passes its arguments straight to the operator",
          op.type)));
}

Result<bool> tile(const ApiCall& call, Executor& executor) {
  warn_of_own_interface(call, executor.op);
  executor.workbench =
      BELAY_TRY(projects(executor.op).find(executor.op.project, {{}, soc_of(executor.op), executor.op.third_party}));
  executor.deterministic = call.is_deterministic();
  return carry_out(call, executor, engine::Goal::kTile);
}

aclnnStatus fail(const ApiCall& call, const Error& cause) {
  if (cause.cause == Error::Cause::kOwn) acl::Console::give_up(fmt::format("{}: {}", call.api, cause.message));
  const aclnnStatus status =
      call.fail(ACLNN_ERR_PARAM_INVALID, rule::kRuntimeMisuse, Severity::kError, "fails: " + cause.message);
  call->console.account_for_early_end();
  return status;
}

aclnnStatus first_phase(const Operator& op, std::initializer_list<Argument> arguments, uint64_t* workspace_bytes,
                        aclOpExecutor** executor) {
  const std::string api = fmt::format("aclnn{}GetWorkspaceSize", op.type);
  const ApiCall call(api.c_str());
  if (workspace_bytes == nullptr || executor == nullptr) return call.refuse_null();
  const auto planned = std::make_shared<Executor>(Executor{op});
  if (const Status taken = take_arguments(call, *planned, arguments, {workspace_bytes, executor}); !taken) {
    const auto names = mapped(arguments, &Argument::name);
    return fail(call, error("{}; it takes {}, in this order", taken.failure().message, fmt::join(names, ", ")));
  }
  const Result<bool> tiled = tile(call, *planned);
  if (!tiled) return fail(call, tiled.failure());
  if (!*tiled) return ACLNN_ERR_INNER_TILING_ERROR;
  *workspace_bytes = planned->tiling->workspace_bytes;
  *executor = static_cast<aclOpExecutor*>(executors().add(planned));
  return ACLNN_SUCCESS;
}

aclnnStatus second_phase(const Operator& op, void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor,
                         aclrtStream stream) {
  const std::string api = fmt::format("aclnn{}", op.type);
  const ApiCall call(api.c_str());
  if (const aclError code = call.require_context()) return code;
  const auto planned = executors().find(executor);
  const auto queue = call->queue(stream);
  if (queue == nullptr) return call.refuse_handle("a stream");
  if (planned == nullptr || std::string_view(planned->op.type) != op.type)
    return fail(call, error("its executor is not from {}GetWorkspaceSize, or has been used already", api));
  const acl::Memory memory = call->memory_near(workspace);
  if (const uint64_t given_bytes = memory == nullptr ? 0 : std::min(workspace_bytes, memory->bytes());
      given_bytes < planned->tiling->workspace_bytes)
    return fail(call,
                error("its workspace has {} bytes, and {} are needed", given_bytes, planned->tiling->workspace_bytes));
  if (!planned->is_repeatable) executors().remove(executor);

  acl::Work work{api, call.where, {}, [planned, api, where = call.where]() -> aclError {
                   const ApiCall running(api.c_str(), where);
                   const Result<bool> ran = planned->launches ? carry_out(running, *planned, engine::Goal::kRun) : true;
                   return !ran ? fail(running, ran.failure()) : *ran ? ACL_SUCCESS : ACL_ERROR_RT_AICORE_EXCEPTION;
                 }};
  for (const Given& given : planned->arguments) {
    for (const Value& value : given.values) work.memory.push_back(value.device);
  }
  call->enqueue(*queue, std::move(work));
  return ACLNN_SUCCESS;
}

aclnnStatus delivered(aclnnStatus status) {
  acl::deliver_findings();
  return status;
}

}  // namespace

aclnnStatus plan(const Operator& op, std::initializer_list<Argument> arguments, uint64_t* workspace_bytes,
                 aclOpExecutor** executor) {
  return delivered(first_phase(op, arguments, workspace_bytes, executor));
}

aclnnStatus execute(const Operator& op, void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor,
                    aclrtStream stream) {
  return delivered(second_phase(op, workspace, workspace_bytes, executor, stream));
}

aclnnStatus refuse(const char* function, const char* reason) {
  const aclnnStatus status = fail(ApiCall(function), {reason});
  return delivered(status);
}

}  // namespace belay::aclnn

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  const belay::acl::ApiCall call(__func__);
  const auto planned = belay::aclnn::executors().find(executor);
  if (planned == nullptr) return call.refuse_handle("an executor");
  planned->is_repeatable = true;
  return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  const belay::acl::ApiCall call(__func__);
  return belay::aclnn::executors().remove(executor) ? ACLNN_SUCCESS : call.refuse_handle("an executor");
}
