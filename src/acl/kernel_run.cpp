#include "acl/kernel_run.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "belay/detail/device.h"
#include "machine/constants.h"
#include "machine/launch.h"
#include "timing/recording.h"

namespace belay::acl {
namespace {

// Null on the cores of an operator, which `belay run` launches.
thread_local const KernelRun* this_cores_run = nullptr;
thread_local uint8_t* chosen_system_workspace = nullptr;

// Turns a fault on a core into a finding, for the length of one launch. Other threads' faults stay the program's own.
class CrashWatch {
 public:
  explicit CrashWatch(Runtime& runtime) {
    watched_ = &runtime;
    struct sigaction action {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &previous_[i]);
  }
  CrashWatch(const CrashWatch&) = delete;
  ~CrashWatch() { restore(); }

 private:
  static constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

  static void restore() {
    for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
  }

  static void handle(int signal, siginfo_t* info, void* /*context*/) {
    restore();
    if (this_cores_run == nullptr) return static_cast<void>(raise(signal));
    const program::Kernel& kernel = this_cores_run->kernel;
    Finding finding = Finding::at(kernel.where, rule::kCrash, Severity::kError,
                                  fmt::format("{} crashes: {}", kernel.name, strsignal(signal)));
    if (const Buffer buffer = signal == SIGSEGV ? watched_->buffer_near(info->si_addr) : nullptr) {
      finding.rule = rule::kGmOutOfBounds;
      finding.message =
          fmt::format("a raw pointer in {} touches byte {} of {}, which has {}", kernel.name,
                      static_cast<uint8_t*>(info->si_addr) - buffer->device(), buffer->name(), buffer->host().size());
    }
    finding.core = machine::current_core_name();
    finding.core_count = 1;
    finding.hint = "to find the line, build with -g and run the program in gdb";
    watched_->console.show_and_exit(finding);
  }

  static inline Runtime* watched_ = nullptr;
  static inline std::array<struct sigaction, kSignals.size()> previous_{};
};

}  // namespace

aclError run_kernel(Runtime& runtime, const KernelRun& run) {
  aclError outcome = ACL_SUCCESS;
  // Any allocation may be an output, so no core could run ahead of its turn: one thread at a time is as fast.
  machine::Launch launch{.soc = run.soc, .type = run.kernel.type, .block_dim = run.blocks};
  launch.checks = runtime.console.checks();
  launch.auto_sync = run.kernel.auto_sync;
  launch.declares_type = run.kernel.declares_type;
  launch.constants = machine::constants_beside(reinterpret_cast<const void*>(run.kernel.body));
  launch.constants.insert(launch.constants.end(), run.host_memory.begin(), run.host_memory.end());
  launch.kernel = [&](machine::CoreKind kind) {
    this_cores_run = &run;
    (kind == machine::CoreKind::kCube ? run.cube_body : run.kernel.body)(run.arguments.data());
  };
  launch.on_finding = [&](Finding finding) {
    if (finding.file.empty()) {
      finding.file = run.kernel.where.file;
      finding.line = run.kernel.where.line;
    }
    runtime.console.show(finding);
  };
  launch.on_print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); };
  launch.on_stop = [&] { outcome = ACL_ERROR_RT_AICORE_EXCEPTION; };

  // The library's own APIs need a system workspace whether or not the program has one.
  Buffer workspace = runtime.buffer_near(run.workspace);
  if (workspace == nullptr) {
    if (auto own = machine::DeviceBuffer::allocate("the system workspace", run.soc->core().system_workspace_bytes))
      workspace = *own;
  }
  if (workspace != nullptr) {
    launch.buffers.push_back({workspace.get(), isa::Role::kWorkspace});
    launch.prefilled.push_back(workspace.get());
  }
  for (const auto& [first, buffer] : runtime.device_memory) {
    if (buffer != workspace) launch.buffers.push_back({buffer.get(), isa::Role::kAllocation});
  }
  const CrashWatch watch(runtime);
  timing::Recording recording;
  if (runtime.console.profiles()) launch.recording = &recording;
  machine::run(launch);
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
