#include "machine/chip.h"

#include <sys/mman.h>

#include <algorithm>

#include "timing/recording.h"

namespace belay::machine {
namespace {

bool is_prefilled(const Launch& launch, const Binding& binding) {
  return std::ranges::count(launch.prefilled, binding.buffer) != 0;
}

// Programs reach their tiling data through raw pointers, and a trap would stop their debugger. So such memory is not
// watched, and is taken to have met a raw pointer, whether or not running ahead makes one trap.
bool is_programs_own(const Launch& launch, const Binding& binding) {
  return binding.role == isa::Role::kAllocation ||
         (binding.role == isa::Role::kWorkspace && is_prefilled(launch, binding));
}

}  // namespace

isa::Region region_of(const Binding& binding) {
  const DeviceBuffer& buffer = *binding.buffer;
  return {reinterpret_cast<uint64_t>(buffer.device()), buffer.host().size(), buffer.name().c_str(), binding.role};
}

Chip::Chip(const Launch& request, Scheduler& turns)
    : launch(request),
      mix(core_mix(request.type, *request.soc)),
      scheduler(turns),
      history(
          request.on_finding, [this](size_t index) { return core_name(index); }, request.auto_sync) {
  for (const Binding& binding : launch.buffers) {
    const isa::Region region = region_of(binding);
    const uint64_t system_bytes = binding.role == isa::Role::kWorkspace ? launch.soc->core().system_workspace_bytes : 0;
    const bool is_defined = binding.role == isa::Role::kAllocation || is_prefilled(launch, binding);
    history.add_buffer(region, is_defined ? region.bytes : system_bytes, binding.contents);
    if (is_programs_own(launch, binding)) history.note_raw_access(region.begin);
  }
}

const Binding* Chip::buffer_near(uint64_t address) const {
  const auto found =
      std::ranges::find_if(launch.buffers, [&](const Binding& binding) { return binding.buffer->is_near(address); });
  return found == launch.buffers.end() ? nullptr : &*found;
}

std::span<const uint8_t> Chip::constants_from(uint64_t address) const {
  for (const std::span<const uint8_t> constants : launch.constants) {
    const uint64_t offset_bytes = address - reinterpret_cast<uint64_t>(constants.data());
    if (offset_bytes < constants.size()) return constants.subspan(offset_bytes);
  }
  return {};
}

const Binding* Chip::buffer_with_role(isa::Role role) const {
  const auto found = std::ranges::find(launch.buffers, role, &Binding::role);
  return found == launch.buffers.end() ? nullptr : &*found;
}

std::string Chip::core_name(size_t index) const {
  const size_t group = index / (mix.cube + mix.vector);
  const size_t place = index % (mix.cube + mix.vector);
  return place < mix.cube ? fmt::format("cube core {}", group)
                          : fmt::format("vector core {}", group * mix.vector + place - mix.cube);
}

void Chip::lock_buffers() {
  for (const Binding& binding : launch.buffers) {
    const bool skips_work = launch.recording != nullptr && launch.recording->skips_work();
    const bool is_watched = (launch.checks != check::Level::kOff || skips_work) && !is_programs_own(launch, binding);
    if (scheduler.is_serial() && !is_watched && !binding.buffer->fills_on_demand()) continue;
    binding.buffer->protect(check::is_written_by_design(binding.role) ? PROT_NONE : PROT_READ);
    locked.push_back(binding.buffer);
  }
}

void Chip::unlock(const Binding& binding) {
  if (std::erase(locked, binding.buffer) != 0) binding.buffer->protect(PROT_READ | PROT_WRITE);
}

}  // namespace belay::machine
