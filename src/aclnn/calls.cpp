// The two phases of an aclnn call: the engine tiles in the first, and launches when the stream comes to the second. So
// the operator is built, isolated and checked exactly as it is from the command line.

#include <algorithm>
#include <cstdio>

#include "aclnn/operands.h"
#include "base/processors.h"
#include "engine/engine.h"
#include "engine/rules/accepted.h"
#include "engine/warm_projects.h"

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

engine::Settings settings_for(const ApiCall& call, const Executor& executor) {
  constexpr double kLongestTimeoutSeconds = 1e6;
  return {.operators = {executor.op.type},
          .soc = executor.op.soc,
          .deterministic = executor.deterministic,
          .checks = call->console.checks,
          .fast_path = call->console.fast_path,
          .policy = call->console.policy,
          .keeps_host_state = true,
          .jobs = usable_processors(),
          .timeout_seconds = std::clamp(call->console.timeout_seconds, 0.001, kLongestTimeoutSeconds)};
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
  const bool is_complete = BELAY_TRY(advance(session, graph, goal));
  if (goal == engine::Goal::kRun) {
    if (is_complete) BELAY_TRY(write_outputs(*call, op, executor.arguments, graph));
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
  for (Finding& finding : session.log.findings) make_paths_whole(finding, executor.op.project);
  call->console.show_weighed(session.log.findings,
                             with_whole_paths(std::move(session.log.ledger), executor.op.project));
  return is_complete;
}

Result<bool> tile(const ApiCall& call, Executor& executor, std::initializer_list<Argument> arguments) {
  for (const Argument& argument : arguments) executor.arguments.push_back(BELAY_TRY(take(argument)));
  executor.workbench =
      BELAY_TRY(projects(executor.op).find(executor.op.project, {{}, executor.op.soc, executor.op.third_party}));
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

}  // namespace

aclnnStatus plan(const Operator& op, std::initializer_list<Argument> arguments, uint64_t* workspace_bytes,
                 aclOpExecutor** executor) {
  const std::string api = fmt::format("aclnn{}GetWorkspaceSize", op.type);
  const ApiCall call(api.c_str());
  if (workspace_bytes == nullptr || executor == nullptr) return call.refuse_null();
  const auto planned = std::make_shared<Executor>(Executor{op});
  const Result<bool> tiled = tile(call, *planned, arguments);
  if (!tiled) return fail(call, tiled.failure());
  if (!*tiled) return ACLNN_ERR_INNER_TILING_ERROR;
  *workspace_bytes = planned->tiling->workspace_bytes;
  *executor = static_cast<aclOpExecutor*>(executors().add(planned));
  return ACLNN_SUCCESS;
}

aclnnStatus execute(const Operator& op, void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor,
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
