#include "engine/timed_launch.h"

#include "kernel/launch.h"
#include "timing/recording.h"

namespace belay::runner {
namespace {

// A list of tensors may be long.
constexpr size_t kMaxDrawnOutputs = 8;

std::vector<timing::Output> outputs_of(const BoundOperator& bound) {
  std::vector<timing::Output> outputs;
  for (const TensorList& list : bound.outputs.empty() ? bound.inputs : bound.outputs) {
    for (const TensorPtr& tensor : list) {
      const TensorType& type = tensor->type;
      if (outputs.size() == kMaxDrawnOutputs) return outputs;
      outputs.push_back({tensor->label(), reinterpret_cast<uint64_t>(tensor->buffer->device()), type.elements(),
                         type.shape.empty() ? 1 : static_cast<uint64_t>(type.shape.back()), size_bits(type.dtype)});
    }
  }
  return outputs;
}

template <typename Items>
void shorten_paths(Items& items, const project::Project& project) {
  std::map<std::string, std::string> shortened{{"", ""}};
  for (auto& item : items) {
    const auto [known, is_new] = shortened.try_emplace(item.file);
    if (is_new) known->second = project.display_path(item.file);
    item.file = known->second;
  }
}

}  // namespace

Result<Launched> launch_and_time(machine::Launch launch, const Session& session, const BoundOperator& bound) {
  const std::optional<Timing>& asked = session.request.timing;
  Launched launched;
  if (session.find_worst_stores)
    launch.on_end = [&](const machine::LastStore& last) {
      launched.worst_stores = session.find_worst_stores(launch, last);
    };
  if (!asked) {
    launched.totals = BELAY_TRY(kernel::run(launch));
    return launched;
  }

  timing::Recording recording(asked->computed);
  launch.recording = &recording;
  launch.on_stop = [&recording, give_up = launch.on_stop] {
    if (!recording.lacks_values()) give_up();
  };
  if (asked->is_timing_only) launch.on_print = {};  // it would show values that were never computed
  launched.totals = BELAY_TRY(kernel::run(launch));
  if (recording.lacks_values()) return Launched{.wanted = recording.wanted()};
  if (!recording.is_complete()) return launched;

  const timing::Trace trace = BELAY_TRY(std::move(recording).finish());
  timing::Profile& profile = launched.profile.emplace(timing::profile_of(trace, asked->wants_advice));
  shorten_paths(profile.lines, session.project);
  shorten_paths(profile.advice, session.project);
  if (!asked->wants_pictures) return launched;
  timing::Pictures& pictures = launched.pictures.emplace(timing::pictures_of(trace, profile, outputs_of(bound)));
  shorten_paths(pictures.sites, session.project);
  shorten_paths(pictures.buffers, session.project);
  return launched;
}

}  // namespace belay::runner
