#include "machine/chip.h"

#include <algorithm>

namespace belay::machine {
namespace {

bool is_prefilled(const Launch& launch, const Binding& binding) {
  return std::ranges::count(launch.prefilled, binding.buffer) != 0;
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
          request.on_finding, [this](size_t index) { return core_name(index); }, request.has_hooks,
          request.allows_gaps) {
  for (const Binding& binding : launch.buffers) {
    const isa::Region region = region_of(binding);
    const uint64_t system_bytes = binding.role == isa::Role::kWorkspace ? launch.soc->core().system_workspace_bytes : 0;
    const bool is_defined = binding.role == isa::Role::kAllocation || is_prefilled(launch, binding);
    history.add_buffer(region, is_defined ? region.bytes : system_bytes, binding.contents);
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

isa::Region Chip::region_near(uint64_t address) const {
  if (const Binding* binding = buffer_near(address)) return region_of(*binding);
  if (const auto constants = constants_from(address); !constants.empty())
    return {address, constants.size(), "the kernel's constants", isa::Role::kConstant};
  return {address, 0, launch.name_host_memory ? launch.name_host_memory(address) : nullptr, isa::Role::kHost};
}

const Binding* Chip::buffer_with_role(isa::Role role, uint32_t rank) const {
  const auto found = std::ranges::find_if(
      launch.buffers, [&](const Binding& binding) { return binding.role == role && binding.rank == rank; });
  return found == launch.buffers.end() ? nullptr : &*found;
}

std::string Chip::core_name(size_t index) const {
  if (index >= first_server())
    return launch.groups.size() == 1 ? "the HCCL server"
                                     : fmt::format("the HCCL server of group {}", index - first_server());
  const std::string rank = launch.names_ranks ? fmt::format(" of rank {}", index / cores_per_rank()) : "";
  const size_t group = index % cores_per_rank() / (mix.cube + mix.vector);
  const size_t place = index % (mix.cube + mix.vector);
  return place < mix.cube ? fmt::format("cube core {}{}", group, rank)
                          : fmt::format("vector core {}{}", group * mix.vector + place - mix.cube, rank);
}

}  // namespace belay::machine
