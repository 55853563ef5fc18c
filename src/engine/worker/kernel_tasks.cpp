// Loads and launches of the author's kernels.

#include <algorithm>
#include <map>

#include "base/file.h"
#include "belay/abi/kernel/hccl.h"
#include "engine/worker/loaded_kernel.h"
#include "engine/worker/tasks.h"
#include "library/hccl/server.h"
#include "process/wire.h"
#include "timing/recording.h"

namespace belay::engine {
namespace {

using isa::Role;
using machine::DeviceBuffer;

// A list of tensors may be long.
constexpr size_t kMaxDrawnOutputs = 8;
// HCCL's default for each of its two windows.
constexpr uint64_t kWindowBytes = 200 << 20;

// By name, place and size.
using Buffers = std::map<std::tuple<std::string, uint64_t, uint64_t, uint64_t>, std::shared_ptr<DeviceBuffer>>;

// Mapping the buffers takes longer than a small kernel does, so each launch leaves its own for the next.
Buffers last_buffers;

// A kernel's arguments, and the buffers behind them.
class Arguments {
 public:
  Arguments() = default;
  Arguments(const Arguments&) = delete;
  ~Arguments() {
    for (DeviceBuffer* buffer : to_wipe_) buffer->wipe();
    last_buffers = std::move(buffers_);
  }

  // What is added from now on is that rank's.
  void begin_rank(uint32_t rank, bool is_named) {
    rank_ = rank;
    of_rank_ = is_named ? fmt::format(" of rank {}", rank) : "";
    pointers.emplace_back();
  }

  Result<machine::GroupMemory> add_group(size_t group) {
    const auto add_window = [&](const char* side) -> Result<const DeviceBuffer*> {
      DeviceBuffer* window =
          BELAY_TRY(add_buffer(fmt::format("the {} window of group {}", side, group), Role::kWorkspace, kWindowBytes));
      prefilled.push_back(to_wipe_.emplace_back(window));
      return window;
    };
    // It has no bytes, so a kernel that reads it as CANN's own struct is told so.
    const std::string context = fmt::format("the undocumented HCCL context {}", group);
    return machine::GroupMemory{BELAY_TRY(add_buffer(context, Role::kInput, 0)), BELAY_TRY(add_window("input")),
                                BELAY_TRY(add_window("output"))};
  }

  Status add(const KernelArgument& argument, int shared_file) {
    std::vector<uint64_t> addresses;
    for (const auto& [label, type, place] : argument.tensors) {
      DeviceBuffer*& buffer = shared[place.offset_bytes];
      if (buffer == nullptr) {
        buffer = BELAY_TRY(buffer_at(place, shared_file));
        if (place.repeated_bytes == 0) buffer->prefault();
      }
      // An in-place tensor comes twice, and counts as the output that it is the second time.
      const size_t earlier =
          std::erase_if(bindings, [&](const machine::Binding& binding) { return binding.buffer == buffer; });
      works_in_place |= earlier != 0 && argument.is_output;
      bindings.push_back({buffer, argument.is_output ? Role::kOutput : Role::kInput, nullptr, rank_});
      if (argument.is_prefilled) prefilled.push_back(buffer);
      addresses.push_back(reinterpret_cast<uint64_t>(buffer->device()));
      if (argument.is_drawn && drawn.size() < kMaxDrawnOutputs) {
        drawn.push_back({label, addresses.back(), type.elements(),
                         type.shape.empty() ? 1 : static_cast<uint64_t>(type.shape.back()), size_bits(type.dtype)});
      }
    }
    if (addresses.empty() || argument.list_name.empty()) {
      pointers.back().push_back(addresses.empty() ? nullptr : reinterpret_cast<uint8_t*>(addresses[0]));
      return {};
    }
    const std::vector<uint64_t> words = list_descriptor(argument, addresses);
    return add_bytes("the tensor list " + argument.list_name, Role::kInput, std::as_bytes(std::span(words)));
  }

  Status add_workspace(uint64_t bytes, uint64_t system_bytes) {
    to_wipe_.push_back(BELAY_TRY(add_own("the workspace", Role::kWorkspace, bytes)));
    to_wipe_.back()->fill_on_demand(system_bytes);  // the system prepares its own part
    pointers.back().back() += system_bytes;
    return {};
  }

  Status add_bytes(const std::string& name, Role role, std::span<const std::byte> bytes) {
    const DeviceBuffer& buffer = *BELAY_TRY(add_own(name, role, bytes.size()));
    std::ranges::copy(bytes, std::as_writable_bytes(buffer.host()).begin());
    return {};
  }

  std::vector<std::vector<uint8_t*>> pointers;  // by rank
  std::vector<machine::Binding> bindings;
  std::vector<const DeviceBuffer*> prefilled;
  bool works_in_place = false;
  std::vector<timing::Output> drawn;
  std::map<uint64_t, DeviceBuffer*> shared;  // by their places

 private:
  // Without a file, it is the worker's own.
  Result<DeviceBuffer*> buffer_at(const BufferPlace& place, int file) {
    const auto& [name, offset_bytes, bytes, repeated_bytes] = place;
    std::shared_ptr<DeviceBuffer>& buffer = buffers_[{name, offset_bytes, bytes, repeated_bytes}];
    buffer = std::move(last_buffers[{name, offset_bytes, bytes, repeated_bytes}]);
    if (buffer == nullptr)
      buffer =
          BELAY_TRY(file < 0 ? DeviceBuffer::allocate(name, bytes)
                             : DeviceBuffer::map(name, bytes + repeated_bytes, file, offset_bytes, repeated_bytes));
    buffer->reset_surroundings();
    return buffer.get();
  }

  Result<DeviceBuffer*> add_buffer(const std::string& name, Role role, uint64_t bytes) {
    DeviceBuffer* buffer = BELAY_TRY(buffer_at({name + of_rank_, 0, bytes}, -1));
    bindings.push_back({buffer, role, nullptr, rank_});
    return buffer;
  }

  // As an argument too.
  Result<DeviceBuffer*> add_own(const std::string& name, Role role, uint64_t bytes) {
    DeviceBuffer* buffer = BELAY_TRY(add_buffer(name, role, bytes));
    pointers.back().push_back(buffer->device());
    return buffer;
  }

  // In the form that ListTensorDesc reads.
  static std::vector<uint64_t> list_descriptor(const KernelArgument& list, const std::vector<uint64_t>& addresses) {
    std::vector<uint64_t> words{0};
    for (size_t i = 0; i < list.tensors.size(); ++i) {
      const Shape& shape = list.tensors[i].type.shape;
      words.push_back(uint64_t{i} << 32 | shape.size());
      words.insert(words.end(), shape.begin(), shape.end());
      if (shape.empty()) words.push_back(UINT32_MAX);
    }
    words[0] = words.size() * sizeof(uint64_t);
    words.insert(words.end(), addresses.begin(), addresses.end());
    return words;
  }

  Buffers buffers_;
  std::vector<DeviceBuffer*> to_wipe_;
  uint32_t rank_ = 0;
  std::string of_rank_;  // for names
};

Status launch_and_time(machine::Launch launch, const Timing& asked, const Arguments& arguments, Launched& launched) {
  timing::Recording recording(asked.computed);
  recording.notes_reaches = asked.is_for_offsets;
  launch.recording = &recording;
  launch.on_stop = [&recording, give_up = launch.on_stop] {
    if (!recording.lacks_values()) give_up();
  };
  if (asked.is_timing_only) launch.on_print = {};  // it would show values that were never computed
  launched.totals = BELAY_TRY(kernel::run(launch));
  if (recording.lacks_values()) launched = {.wanted = recording.wanted()};
  launched.reaches = recording.reaches();
  if (launched.wanted || !recording.is_complete() || asked.is_for_offsets) return {};
  const timing::Trace trace = BELAY_TRY(std::move(recording).finish());
  if (!asked.trace_file.empty())
    BELAY_TRY(write_file(asked.trace_file, {process::encode(std::pair(std::string(launch.soc->name), trace))}));
  launched.profile = timing::profile_of(trace, asked.wants_advice);
  if (asked.wants_pictures) launched.pictures = timing::pictures_of(trace, *launched.profile, arguments.drawn);
  if (asked.is_only_drawn) launched.profile.reset();
  return {};
}

bool has_line(const std::vector<host::Place>& places, SourceLocation where) {
  return std::ranges::any_of(places,
                             [&](const host::Place& place) { return check::is_same_line(place.location(), where); });
}

// A first launch tells of what may be unset. A silent one has other values there.
void watch_unset_values(const LaunchKernel& task, const Channel& channel, machine::Launch& launch) {
  if (task.filling) use_filling(*task.filling, {task.kernel.vector_side, task.kernel.cube_side});
  if (!task.is_silent) {
    launch.on_undefined_scalar = [&](const Finding& finding) { tell(channel, UndefinedScalar{finding}); };
    launch.on_pattern_read = [&] { tell(channel, PatternRead()); };
    return;
  }
  launch.on_print = {};
  launch.on_pattern_read = [] {};
  launch.undefined_scalar_byte = [&](SourceLocation where) {
    return has_line(task.varied_scalars, where) ? std::optional(task.varied_scalar_byte) : std::nullopt;
  };
}

// Likewise. `told` lasts for the launch, and keeps a line from being told once for each core.
void watch_approximations(const LaunchKernel& task, const Channel& channel, std::vector<Approximation>& told,
                          machine::Launch& launch) {
  static constexpr auto kHas = [](std::span<const Approximation> lines, isa::Accuracy accuracy, SourceLocation where) {
    return std::ranges::any_of(lines, [&](const Approximation& line) {
      return line.accuracy == accuracy && check::is_same_line(line.place.location(), where);
    });
  };
  launch.starts_saturated = task.starts_saturated;
  if (!task.varied_approximations.empty())
    launch.varies_approximation = std::bind_front(kHas, std::span(task.varied_approximations));
  if (task.is_silent || task.checks == check::Level::kOff) return;
  launch.on_approximation = [&](isa::Accuracy accuracy, const char* api, SourceLocation where) {
    if (kHas(told, accuracy, where)) return;
    told.push_back({accuracy, api, host::Place::of(where)});
    tell(channel, told.back());
  };
}

void watch_special_values(const LaunchKernel& task, const Channel& channel, machine::Launch& launch) {
  if (task.tells_special_values) {
    launch.on_special_value = [&](const machine::SpecialValue& made) {
      tell(channel, SpecialLine{made.is_nan, made.is_given, made.api, host::Place::of(made.where)});
    };
  }
  if (!task.mended_lines.empty()) launch.mends_special_values = std::bind_front(has_line, std::cref(task.mended_lines));
}

}  // namespace

Result<KernelTraits> perform(const LoadKernel& task, Channel& /*channel*/) { return traits_of(task); }

Result<Launched> perform(const LaunchKernel& task, Channel& channel) {
  BELAY_TRY(traits_of(task.kernel));  // which loads it
  const arch::Soc* soc = BELAY_TRY(arch::find_soc(task.soc));
  Arguments arguments;
  const auto ranks = static_cast<uint32_t>(1 + task.other_ranks.size());
  std::vector<std::vector<machine::GroupMemory>> groups(
      std::min<size_t>(task.hccl_groups.value_or(0), kernel::kMaxHcclGroups));
  for (uint32_t rank = 0; rank < ranks; ++rank) {
    arguments.begin_rank(rank, task.hccl_groups.has_value());
    for (const KernelArgument& argument : rank == 0 ? task.arguments : task.other_ranks[rank - 1])
      BELAY_TRY(arguments.add(argument, channel.shared_file));
    BELAY_TRY(arguments.add_workspace(task.workspace_bytes, soc->core().system_workspace_bytes));
    BELAY_TRY(arguments.add_bytes("the tiling data", Role::kTiling, std::as_bytes(std::span(task.tiling_data))));
    for (size_t group = 0; group < groups.size(); ++group)
      groups[group].push_back(BELAY_TRY(arguments.add_group(group)));
  }

  machine::Launch launch{
      .soc = soc,
      .block_dim = task.block_dim,
      .buffers = arguments.bindings,
      .ranks = ranks,
      .names_ranks = task.hccl_groups.has_value(),
      .groups = groups,
      .server = library::serve_collectives,
      .jobs = task.jobs,
      .checks = task.checks,
      .fast_path = task.fast_path,
      .auto_sync = task.auto_sync,
      .deterministic = task.deterministic,
      .batch_scheduled = task.batch_scheduled,
      .allows_gaps = task.allows_gaps,
      .works_in_place = arguments.works_in_place,
      .prefilled = arguments.prefilled,
      .on_finding =
          [&](const Finding& finding) {
            channel.is_spoilt |= finding.severity == Severity::kError;  // a faulty kernel may have written anywhere
            tell(channel, Sighting{finding});
          },
      .on_print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); },
      .on_stop =
          [&] {
            tell_coverage(channel, true);
            channel.give_up();
          },
  };
  watch_unset_values(task, channel, launch);
  watch_special_values(task, channel, launch);
  std::vector<Approximation> approximations;
  watch_approximations(task, channel, approximations, launch);
  Launched launched;
  if (task.traces_stores) {
    launch.on_end = [&](const machine::LastStore& last_store) {
      const auto bytes = process::decode<KernelEnd::Answer>(channel.ask(process::encode(Event(KernelEnd()))));
      for (const KernelEnd::Byte& byte : *bytes)
        launched.last_stores.push_back(last_store(*arguments.shared.at(byte.buffer_offset_bytes), byte.offset_bytes));
    };
  }
  const StateWatch vector_watch(task.kernel.vector_side, channel);
  const StateWatch cube_watch(task.kernel.cube_side, channel);
  channel.buffers = arguments.bindings;
  const machine::CoverageRecording coverage(task.is_covered && !task.is_silent && task.jobs == 1 && !task.timing
                                                ? std::vector{task.kernel.vector_side, task.kernel.cube_side}
                                                : std::vector<std::string>());
  BELAY_TRY(attach_kernel(task.kernel, arguments.pointers, task.tiling_data, launch));
  launch.soc = arch::with_reserved_ub_freed(soc, launch.switches);
  if (task.timing) BELAY_TRY(launch_and_time(launch, *task.timing, arguments, launched));
  if (!task.timing) launched.totals = BELAY_TRY(kernel::run(launch));
  channel.buffers = {};
  tell_coverage(channel, true);
  return launched;
}

}  // namespace belay::engine
