#include "engine/worker/tasks.h"

#include <link.h>

#include "process/wire.h"

namespace belay::engine {
namespace {

// Of its writable segments.
size_t state_digest(const std::string& library) {
  std::pair<std::string_view, size_t> search{library, 0};
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* state) {
    auto& [name, digest] = *static_cast<decltype(search)*>(state);
    if (name != module->dlpi_name) return 0;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
      const auto* first = reinterpret_cast<const char*>(module->dlpi_addr + segment.p_vaddr);
      digest ^= std::hash<std::string_view>()({first, segment.p_memsz});
    }
    return 1;
  };
  if (!library.empty()) dl_iterate_phdr(visit, &search);
  return search.second;
}

}  // namespace

StateWatch::StateWatch(std::string library, Channel& channel, bool keeps_state)
    : library_(std::move(library)), channel_(channel), keeps_state_(keeps_state), digest_(state_digest(library_)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory throws, and that ends the worker anyway
StateWatch::~StateWatch() {
  if (state_digest(library_) == digest_) return;
  if (keeps_state_) tell(channel_, StateChanged());
  channel_.is_spoilt |= !keeps_state_;
}

void tell(const Channel& channel, const Event& event) { channel.tell(process::encode(event)); }

void tell_coverage(const Channel& channel, bool is_kernel) {
  for (machine::CodeCoverage& code : machine::CoverageRecording::finish())
    tell(channel, CodeCovered{is_kernel, std::move(code)});
}

Result<std::string> perform_task(std::string_view task, Channel& channel) {
  const auto answer = [&](const auto& chosen) -> Result<std::string> {
    return process::encode(BELAY_TRY(perform(chosen, channel)));
  };
  return std::visit(answer, BELAY_TRY(process::decode<Task>(task)));
}

}  // namespace belay::engine
