#include "acl/host_faults.h"

#include <atomic>
#include <csignal>

#include "acl/program_lines.h"
#include "acl/runtime.h"
#include "belay/abi/program/program.h"

namespace belay::acl {
namespace {

std::atomic<bool> is_watching = false;
struct sigaction programs_action {};

// Ends the process if the pointer is the device's, unless the access can go on. Then it gives true.
bool report_if_device_memory(std::string_view subject, const void* pointer) {
  if (program::is_on_core()) return false;
  const ApiCall call("the host");
  const Memory memory = call->memory_near(pointer);
  if (memory == nullptr || !memory->is_locked()) return false;
  Finding finding = Finding::at(memory->where(), rule::kRuntimeMisuse, Severity::kError,
                                fmt::format("{} follows a device pointer, to byte {} of {}", subject,
                                            static_cast<const uint8_t*>(pointer) - memory->first(), memory->name()));
  finding.hint = "the host cannot reach device memory; move the data with aclrtMemcpy";
  if (memory->is_tensor())
    finding.hint = "the host cannot reach device memory; call cpu() or item() on the tensor first";
  if (!move_to_authors_line(finding, current_frames())) {
    finding.hint += ". Build with -g to see the line of the access";
  } else if (memory->where().line != 0) {
    finding.notes.push_back(Note::at(memory->where(), "the memory is allocated here"));
  }
  // PyTorch gets an exception at its next call, so that one test does not end the others.
  if (!memory->is_tensor() || !memory->buffer().is_mapped(reinterpret_cast<uint64_t>(pointer)))
    call->console.show_and_exit(finding);
  call->console.show(finding);
  memory->buffer().reach(0, memory->bytes());
  return true;
}

void handle_fault(int signal, siginfo_t* info, void* context) {
  if (info->si_code == SEGV_ACCERR && report_if_device_memory("the host", info->si_addr)) return;
  if ((programs_action.sa_flags & SA_SIGINFO) != 0) return programs_action.sa_sigaction(signal, info, context);
  if (programs_action.sa_handler != SIG_DFL && programs_action.sa_handler != SIG_IGN)
    return programs_action.sa_handler(signal);
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

void watch_for_host_faults() {
  if (is_watching.exchange(true)) return;
  struct sigaction action {};
  action.sa_sigaction = handle_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &programs_action);
}

void blame_refused_memory(const char* function, const void* pointer) {
  if (is_watching) report_if_device_memory(fmt::format("the host's {}", function), pointer);
}

}  // namespace belay::acl
