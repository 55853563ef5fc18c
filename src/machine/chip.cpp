#include "machine/chip.h"

#include <sys/mman.h>

#include <algorithm>

#include "isa/memory.h"

namespace belay::machine {

BlockPool::Block BlockPool::take() {
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) return std::make_unique_for_overwrite<uint8_t[]>(block_bytes_);
  Block block = std::move(spare_.back());
  spare_.pop_back();
  return block;
}

void BlockPool::give_back(Block block) {
  const std::lock_guard lock(mutex_);
  spare_.push_back(std::move(block));
}

Chip::Chip(const Launch& request, std::function<void(Scheduler::Task&)> body)
    : launch(request),
      mix(core_mix(request.type, *request.soc)),
      scheduler(core_count(), size_t{resident_blocks(request.type, *request.soc)} * (mix.cube + mix.vector),
                std::min<size_t>(request.jobs, core_count()), std::move(body)),
      unified_buffers(request.soc->core().ub_bytes),
      cube_memories(isa::cube_memory_bytes(request.soc->core())) {}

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

void Chip::lock_buffers() const {
  for (const Binding& binding : launch.buffers) {
    const bool is_constant = binding.role == isa::Role::kInput || binding.role == isa::Role::kTiling;
    binding.buffer->protect(is_constant ? PROT_READ : PROT_NONE);
  }
}

void Chip::serialize() {
  if (std::exchange(buffers_unlocked, true)) return;
  scheduler.serialize();
  for (const Binding& binding : launch.buffers) binding.buffer->protect(PROT_READ | PROT_WRITE);
}

}  // namespace belay::machine
