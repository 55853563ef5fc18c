// Calls of the author's host functions.
#include <fcntl.h>

#include <iostream>

#include "engine/worker/tasks.h"
#include "host/registry.h"

namespace belay::engine {
namespace {

[[gnu::noinline, gnu::no_sanitize_address]] void fill_stack(uint32_t word) {
  wchar_t words[16384];
  std::wmemset(words, static_cast<wchar_t>(word), std::size(words));
  asm volatile("" : : "r"(words) : "memory");
}

// Drops what this process prints, while it lives.
class Silence {
 public:
  Silence() {
    static const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  }
  Silence(const Silence&) = delete;
  ~Silence() {
    std::cout.flush();
    std::fflush(stdout);
    dup2(usual_->first, STDOUT_FILENO);
    dup2(usual_->second, STDERR_FILENO);
  }

 private:
  static const std::pair<int, int>* usual_streams() {
    static const std::pair streams(dup(STDOUT_FILENO), dup(STDERR_FILENO));
    return &streams;
  }

  const std::pair<int, int>* usual_ = usual_streams();
};

// Calls function(the operator's functions or null, the case).
template <typename Answer, typename Function>
Result<Answer> with_case(const HostCall& call, Channel& channel, Function function) {
  host::Case problem = call.problem;
  problem.soc = BELAY_TRY(arch::find_soc(call.soc));
  std::vector<std::shared_ptr<machine::DeviceBuffer>> buffers;
  auto place = call.values.begin();
  for (std::vector<host::Argument>& list : problem.inputs) {
    for (host::Argument& input : list) {
      if (const auto& values = *place++) {
        buffers.push_back(
            BELAY_TRY(machine::DeviceBuffer::map(values->name, values->bytes + values->repeated_bytes,
                                                 channel.shared_file, values->offset_bytes, values->repeated_bytes)));
        input.values = buffers.back()->device();
      }
    }
  }
  const host::Implementation* functions = BELAY_TRY(host::load_library(call.library))->find(problem.op_type);
  problem.unset_word = call.filling.field_word;
  use_filling(call.filling, {call.library});
  const StateWatch watch(call.library, channel, call.keeps_state);
  return function(functions, problem);
}

}  // namespace

Result<Describe::Answer> perform(const Describe& task, Channel& /*channel*/) {
  return BELAY_TRY(host::load_library(task.library))->describe();
}

Result<InferShapes::Answer> perform(const InferShapes& task, Channel& channel) {
  return with_case<InferShapes::Answer>(task.call, channel, [](const auto* functions, const host::Case& problem) {
    return host::call_infer_shape(functions->infer_shape, problem);
  });
}

Result<InferDtypes::Answer> perform(const InferDtypes& task, Channel& channel) {
  return with_case<InferDtypes::Answer>(task.call, channel, [](const auto* functions, const host::Case& problem) {
    return host::call_infer_dtype(functions->infer_datatype, problem);
  });
}

Result<Tile::Answer> perform(const Tile& task, Channel& channel) {
  const auto send = [&](const Finding& finding) {
    const bool may_be_in_library = finding.rule == rule::kTilingNarrowing || finding.file.starts_with('/');
    tell(channel, Sighting{finding, may_be_in_library && !task.is_silent ? current_frames() : std::vector<Frame>()});
  };
  host::Trace trace{.on_finding = send,
                    .on_null_data = [&](SourceLocation where) { tell(channel, NullData{host::Place::of(where)}); },
                    .on_stop = [&] { channel.give_up(); },
                    .on_suspicion = [&](const Finding& finding) { tell(channel, Suspicion{finding}); }};
  std::optional<machine::CoverageRecording> coverage;
  const auto tile = [&](const host::Implementation* functions, const host::Case& problem) -> Tile::Answer {
    if (task.is_covered && !task.is_silent && !task.is_on_device) coverage.emplace(std::vector{task.call.library});
    if (functions == nullptr || (task.is_on_device && !functions->device_tiling)) return std::nullopt;
    const auto function = [&](gert::TilingContext* context) {
      fill_stack(task.call.filling.word_at(0));
      return (task.is_on_device ? functions->device_tiling : functions->tiling)(context);
    };
    return task.is_on_device ? host::call_tiling(function, problem, trace, functions->device_where)
                             : host::call_tiling(function, problem, trace, functions->tiling_where, *functions);
  };
  std::optional<Silence> silence;
  if (task.is_silent) silence.emplace();
  auto answer = with_case<Tile::Answer>(task.call, channel, tile);
  tell_coverage(channel, false);
  return answer;
}

}  // namespace belay::engine
