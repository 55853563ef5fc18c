#include "acl/test_link.h"

#include <fcntl.h>
#include <unistd.h>

#include <iostream>

#include "base/environment.h"
#include "base/text.h"
#include "belay/abi/program/test_events.h"
#include "host/trace.h"
#include "process/link.h"
#include "process/wire.h"

namespace belay::acl {
namespace {

// Programs that a test starts get neither the variable nor the descriptor.
const process::Link* tester() {
  static const process::Link* const link = []() -> process::Link* {
    const auto descriptor = parse_number<int>(environment(kTestLinkVariable));
    unsetenv(kTestLinkVariable);
    return descriptor && fcntl(*descriptor, F_SETFD, FD_CLOEXEC) == 0 ? new process::Link(*descriptor) : nullptr;
  }();
  return link;
}

}  // namespace

// It waits for an answer, so that the tester knows how much of the output came before.
void send_to_tester(const TestEvent& event) {
  if (tester() == nullptr) return;
  std::cout.flush();
  std::fflush(nullptr);
  if (!tester()->send({process::encode(event)}) || !tester()->receive()) _exit(EXIT_FAILURE);
}

}  // namespace belay::acl

namespace belay::program {

using Kind = acl::TestEvent::Kind;

void note_test_start(const char* suite, const char* name) {
  host::cube_tiler_calls = 0;
  acl::send_to_tester({Kind::kStart, {.message = fmt::format("{}.{}", suite, name)}});
}

void note_test_failure(const char* file, int line, const char* message) {
  acl::send_to_tester({Kind::kFailure, Finding::at({file == nullptr ? "" : file, std::max(line, 0)}, rule::kTestFailed,
                                                   Severity::kError, std::string(trim(message)))});
}

void note_test_end(bool is_skipped) {
  acl::send_to_tester({is_skipped ? Kind::kSkip : Kind::kEnd, {}, host::cube_tiler_calls});
}

void note_command(const char* command, int status) {
  acl::send_to_tester({Kind::kCommand, {.message = command}, static_cast<uint32_t>(status)});
}

}  // namespace belay::program
