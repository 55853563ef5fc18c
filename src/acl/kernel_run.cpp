#include "acl/kernel_run.h"

#include <cstdio>

#include "acl/exec_link.h"
#include "acl/launch_memory.h"
#include "acl/test_link.h"
#include "belay/abi/kernel/threads.h"
#include "findings/folding.h"
#include "kernel/launch.h"
#include "machine/constants.h"
#include "timing/recording.h"

namespace belay::acl {
namespace {

// Null on the cores of an operator, which `belay run` launches.
thread_local const KernelRun* this_cores_run = nullptr;
thread_local uint8_t* chosen_system_workspace = nullptr;

void warn_of_host_pointers(Runtime& runtime, const KernelRun& run) {
  for (const char* parameter : run.withheld.parameters()) {
    Finding finding =
        Finding::at(run.launched_at, rule::kRuntimeMisuse, Severity::kWarning,
                    fmt::format("the launch of {} gives a host pointer for {}, which this run does not use",
                                run.kernel.name, parameter));
    finding.hint = check::kHostMemoryHint;
    runtime.console.show(finding);
  }
}

}  // namespace

void HeldFindings::add(Finding finding) {
  const std::lock_guard lock(mutex_);
  merge(findings_, std::move(finding));
}

void HeldFindings::show() {
  const std::lock_guard lock(mutex_);
  fold_repeats(findings_);
  console_.show_together(std::exchange(findings_, {}));
}

aclError run_kernel(Runtime& runtime, const KernelRun& run) {
  HeldFindings held(runtime.console);
  std::atomic<aclError> outcome = ACL_SUCCESS;
  runtime.console.note_kernel_in(run.kernel.where.file, run.kernel.compiled_in);
  machine::Launch launch{.soc = arch::with_reserved_ub_freed(run.soc, run.kernel.switches),
                         .type = run.kernel.type,
                         .block_dim = run.blocks};
  if (run.configuration.is_simt) std::ranges::copy(run.configuration.blocks, launch.grid.begin());
  if (run.soc->has(arch::kThreads)) launch.dynamic_ub_bytes = run.configuration.dynamic_ub_bytes;
  launch.checks = runtime.console.checks;
  launch.fast_path = runtime.console.fast_path;
  launch.auto_sync = run.kernel.auto_sync;
  launch.switches = run.kernel.switches;
  launch.not_inline = run.kernel.not_inline;
  launch.deterministic = run.is_deterministic;
  launch.declares_type = run.kernel.declares_type;
  launch.constants = machine::constants_beside(reinterpret_cast<const void*>(run.kernel.code->body));
  launch.constants.insert(launch.constants.end(), run.host_memory.begin(), run.host_memory.end());
  launch.constants.emplace_back(reinterpret_cast<const uint8_t*>(run.arguments.data()),
                                run.arguments.size() * sizeof(uint64_t));
  send_to_tester({TestEvent::Kind::kLaunch});
  send_to_exec({ExecEvent::Kind::kLaunch});
  launch.shares_host_memory = run.is_cpu_mode;
  // No turn guards the host's memory, or the C library that such a kernel may print through.
  launch.jobs = run.is_cpu_mode ? 1 : runtime.console.jobs;
  launch.has_hooks = run.kernel.has_hooks;
  if (!launch.has_hooks) runtime.console.say_hooks_are_out();
  launch.kernel = [&](machine::CoreKind kind) {
    this_cores_run = &run;
    chosen_system_workspace = nullptr;
    const auto [across, down, deep] = run.configuration.threads;
    if (run.configuration.is_simt) {
      return kernel::simt::run_threads({"the launch", run.launched_at}, {across, down, deep}, run.kernel.code->body,
                                       run.arguments.data());
    }
    (kind == machine::CoreKind::kCube ? run.cube_body : run.kernel.code->body)(run.arguments.data());
  };
  launch.on_finding = [&](Finding finding) {
    if (finding.file.empty()) {
      finding.file = run.kernel.where.file;
      finding.line = run.kernel.where.line;
    }
    held.add(std::move(finding));
  };
  launch.on_approximation = [&](isa::Accuracy accuracy, const char* api, SourceLocation where) {
    if (accuracy == isa::Accuracy::kEstimate) runtime.console.note_estimate(api, where);
  };
  launch.on_print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); };
  launch.on_stop = [&] { outcome = ACL_ERROR_RT_AICORE_EXCEPTION; };

  launch.name_host_memory = [&](uint64_t address) {
    const char* withheld = run.withheld.describe(address);
    return withheld == nullptr && is_host_memory(runtime, reinterpret_cast<void*>(address)) ? "host memory" : withheld;
  };
  watch_kernel(runtime, run, held, launch);

  LaunchMemory memory(runtime, run, launch);
  timing::Recording recording;
  if (runtime.console.profiles) launch.recording = &recording;
  const auto totals = kernel::run(launch);
  held.show();
  or_give_up(totals);
  outcome == ACL_SUCCESS ? warn_of_host_pointers(runtime, run) : runtime.console.account_for_early_end();
  if (outcome != ACL_SUCCESS) runtime.has_stopped_kernel = true;
  memory.note_end(outcome != ACL_SUCCESS);
  if (recording.is_complete()) Console::show_profile(run.kernel.name, std::move(recording));
  return outcome;
}

}  // namespace belay::acl

namespace belay::program {

using acl::chosen_system_workspace;
using acl::this_cores_run;

bool is_on_core() { return *machine::current_core_name() != '\0'; }

uint64_t tiling_key() { return this_cores_run == nullptr ? 0 : this_cores_run->tiling_key; }

void set_system_workspace(uint8_t* workspace) {
  if (this_cores_run != nullptr && this_cores_run->workspace == nullptr) chosen_system_workspace = workspace;
}

uint8_t* system_workspace() {
  if (this_cores_run != nullptr && this_cores_run->workspace != nullptr)
    return static_cast<uint8_t*>(const_cast<void*>(this_cores_run->workspace));
  return chosen_system_workspace != nullptr ? chosen_system_workspace : kernel::system_workspace();
}

uint8_t* user_workspace(uint8_t* workspace) {
  if (this_cores_run == nullptr) return kernel::user_workspace();
  uint8_t* whole = this_cores_run->workspace != nullptr ? system_workspace() : workspace;
  return whole == nullptr ? nullptr : whole + this_cores_run->soc->core().system_workspace_bytes;
}

}  // namespace belay::program
