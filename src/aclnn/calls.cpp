// The two phases of an aclnn call, as `belay tile` and `belay run` on the operator's project. So the operator is built,
// isolated and checked exactly as it is from the command line, and its tensors travel through files.
#include <nlohmann/json.hpp>

#include "aclnn/values.h"
#include "base/npy.h"
#include "machine/own_failure.h"
#include "process/process.h"

namespace belay::aclnn {
namespace {

using acl::ApiCall;
using Json = nlohmann::json;
using Kind = Argument::Kind;
using Role = Argument::Role;
using toolchain::Command;

struct Bound {
  Argument argument;
  std::vector<Value> values;
};

struct Executor {
  Operator op;
  std::vector<Bound> tensors;
  Command attribute_options;
  uint64_t workspace_bytes = 0;
  bool is_repeatable = false;
};

// Guarded by the runtime's lock.
acl::Handles<Executor>& executors() {
  static auto* all = new acl::Handles<Executor>;
  return *all;
}

Error about(const Argument& argument, const Error& cause) { return error("{} {}", argument.name, cause.message); }

Result<std::string> attribute_text(const Argument& argument) {
  switch (argument.kind) {
    case Kind::kInt: return fmt::to_string(*static_cast<const int64_t*>(argument.value));
    case Kind::kFloat: return fmt::to_string(*static_cast<const double*>(argument.value));
    case Kind::kBool: return fmt::to_string(*static_cast<const bool*>(argument.value));
    case Kind::kString: return std::string(static_cast<const char*>(argument.value));
    default: break;
  }
  const Value array = BELAY_TRY(values_of(argument)).at(0);
  std::vector<std::string> numbers;
  numbers.reserve(array.type.elements());
  for (uint64_t i = 0; i < array.type.elements(); ++i)
    numbers.push_back(format_value(array.type.dtype, load_value(array.type.dtype, array.host_bytes.data(), i)));
  return fmt::to_string(fmt::join(numbers, ","));
}

Status bind(Executor& executor, const Argument& argument) {
  if (argument.value == nullptr) return argument.is_optional ? Status() : error("is null, and is not optional");
  if (argument.role == Role::kAttribute) {
    executor.attribute_options.push_back(
        fmt::format("--attr={}={}", argument.name, BELAY_TRY(attribute_text(argument))));
    return {};
  }
  auto values = BELAY_TRY(values_of(argument));
  const Bound& bound = executor.tensors.emplace_back(Bound{argument, std::move(values)});
  for (const Value& value : bound.values) {
    if (!value.strides.empty() && !argument.takes_strides)
      return error("is not contiguous, and the OpDef does not call AutoContiguous for it");
  }
  return {};
}

Finding read_finding(const Json& json, const fs::path& project) {
  const auto file_of = [&](const Json& place) {
    const std::string file = place.value("file", "");
    return file.empty() ? file : (project / file).string();
  };
  Finding finding = Finding::at({}, json.at("rule").get<Rule>(),
                                json.value("severity", "") == "warning" ? Severity::kWarning : Severity::kError,
                                json.value("message", ""));
  finding.file = file_of(json);
  finding.line = json.value("line", 0);
  finding.core = json.value("core", "");
  finding.core_count = json.value("core_count", 0U);
  finding.hint = json.value("hint", "");
  for (const Json& note : json.value("notes", Json::array()))
    finding.notes.push_back({note.value("message", ""), file_of(note), note.value("line", 0), note.value("core", "")});
  return finding;
}

// For a step whose failure cannot be the program's fault.
template <typename T>
Result<T> as_own(Result<T> result) {
  if (!result) return machine::own_failure("{}", result.failure().message);
  return result;
}

// Only a warning, since the kernel may never use those bytes.
void warn_of_undefined_input(const ApiCall& call, const Argument& argument, const Input& input) {
  Finding finding = Finding::at(call.where, rule::kUninitializedUse, Severity::kWarning,
                                fmt::format("{} takes its input {} from {}, which are undefined", call.api,
                                            argument.name, input.undefined_place));
  finding.hint = "new device memory is not zero; fill it with aclrtMemcpy or aclrtMemset";
  call->console.show(finding);
}

// Gives the report, and shows its findings. `belay tile` is given only the values that the tiling function reads.
Result<Json> ask_belay(const ApiCall& call, const Executor& executor, bool runs_kernel, const fs::path& scratch) {
  constexpr double kLongestTimeoutSeconds = 1e6;  // that the command takes
  acl::Runtime& runtime = *call;
  const Operator& op = executor.op;
  Command command{op.program, runs_kernel ? "run" : "tile", op.project, "--json", "--op", op.type};
  command.insert(command.end(), executor.attribute_options.begin(), executor.attribute_options.end());
  if (*op.soc != '\0') command.push_back(fmt::format("--soc={}", op.soc));
  if (runtime.console.checks() == check::Level::kStrict) command.emplace_back("--strict");
  if (runs_kernel && runtime.console.checks() == check::Level::kOff) command.emplace_back("--no-check");
  command.push_back(
      fmt::format("--timeout={}", std::clamp(runtime.console.timeout_seconds(), 0.001, kLongestTimeoutSeconds)));
  if (runs_kernel) command.push_back("--save=" + scratch.string());
  for (const auto& [argument, values] : executor.tensors) {
    for (const Value& value : values) {
      std::string text =
          fmt::format("{}={}:{}", argument.name, name_of(value.type.dtype), fmt::join(value.type.shape, ","));
      if (argument.role != Role::kOutput && (runs_kernel || argument.feeds_tiling)) {
        const auto input = read_value(runtime, value);
        if (!input) return about(argument, input.failure());
        if (runs_kernel && !input->undefined_place.empty()) warn_of_undefined_input(call, argument, *input);
        const fs::path file = scratch / fmt::format("{}.bin", command.size());
        BELAY_TRY(as_own(write_file(file, {as_text(input->bytes)})));
        text += ":" + file.string();
      }
      command.push_back((argument.role == Role::kOutput ? "--output=" : "--input=") + text);
    }
  }
  // With --json, what the operator prints comes on standard error.
  std::fflush(stdout);
  const toolchain::Finished finished =
      BELAY_TRY(as_own(toolchain::run_program(command, toolchain::ErrorStream::kPrinted)));
  const Json report = Json::parse(finished.output, nullptr, false);
  if (!report.is_object())
    return machine::own_failure("{} ends with status {} and no report", op.program, finished.status);
  if (report.contains("error")) return Error{report.value("error", "")};
  for (const Json& finding : report.at("findings")) runtime.console.show(read_finding(finding, op.project));
  return report;
}

// False if a finding has ended the run, and so left no outputs.
Result<bool> run(const ApiCall& call, const Executor& executor) {
  const ScratchDirectory scratch = BELAY_TRY(as_own(ScratchDirectory::create(fs::temp_directory_path())));
  if (!BELAY_TRY(ask_belay(call, executor, true, scratch.path())).contains("kernel_seconds")) return false;
  for (const auto& [argument, values] : executor.tensors) {
    for (size_t i = 0; i < values.size() && argument.role != Role::kInput; ++i) {
      const std::string place = argument.kind == Kind::kTensorList ? fmt::format(".{}", i) : "";
      const fs::path file = scratch.path() / fmt::format("{}{}.npy", argument.name, place);
      const NpyHeader header = BELAY_TRY(read_npy_header(file));
      if (size_bits(header.type.dtype) != size_bits(values[i].type.dtype))
        return error("Belay does not support {} outputs here", name_of(values[i].type.dtype));
      // An output whose shape the kernel computes may be shorter than its memory.
      std::vector<uint8_t> bytes(header.type.bytes());
      BELAY_TRY(read_npy_data(file, header, bytes));
      if (const Status written = write_value(*call, values[i], bytes); !written)
        return about(argument, written.failure());
    }
  }
  return true;
}

// False if the tiling function has refused.
Result<bool> tile(const ApiCall& call, Executor& executor, std::initializer_list<Argument> arguments) {
  for (const Argument& argument : arguments) {
    if (const Status bound = bind(executor, argument); !bound) return about(argument, bound.failure());
  }
  const ScratchDirectory scratch = BELAY_TRY(as_own(ScratchDirectory::create(fs::temp_directory_path())));
  const Json report = BELAY_TRY(ask_belay(call, executor, false, scratch.path()));
  if (!report.contains("tiling")) return false;
  executor.workspace_bytes = report["tiling"].value("workspace_bytes", uint64_t{0});
  return true;
}

aclnnStatus fail(const ApiCall& call, const Error& cause) {
  if (machine::is_own_failure(cause)) acl::Console::give_up(fmt::format("{}: {}", call.api, cause.message));
  return call.fail(ACLNN_ERR_PARAM_INVALID, rule::kRuntimeMisuse, Severity::kError, "fails: " + cause.message);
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
  *workspace_bytes = planned->workspace_bytes;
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
      given_bytes < planned->workspace_bytes)
    return fail(call, error("its workspace has {} bytes, and {} are needed", given_bytes, planned->workspace_bytes));
  if (!planned->is_repeatable) executors().remove(executor);

  acl::Work work{api, call.where, {}, [planned, api, where = call.where]() -> aclError {
                   const ApiCall running(api.c_str(), where);
                   const Result<bool> ran = run(running, *planned);
                   return !ran ? fail(running, ran.failure()) : *ran ? ACL_SUCCESS : ACL_ERROR_RT_AICORE_EXCEPTION;
                 }};
  for (const Bound& bound : planned->tensors) {
    for (const Value& value : bound.values) work.memory.push_back(value.device);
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
