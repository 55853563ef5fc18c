#include "acl/launch_memory.h"

#include "base/text.h"

namespace belay::acl {

LaunchMemory::LaunchMemory(Runtime& runtime, const KernelRun& run, machine::Launch& launch) : run_(run) {
  // The library's own APIs need a system workspace whether or not the program has one.
  const Memory workspace = runtime.memory_near(run.workspace);
  if (workspace == nullptr) {
    own_workspace_ =
        or_give_up(machine::DeviceBuffer::allocate("the system workspace", run.soc->core().system_workspace_bytes));
    launch.buffers.push_back({own_workspace_.get(), isa::Role::kWorkspace});
  }
  launch.prefilled.push_back(workspace == nullptr ? own_workspace_.get() : &workspace->buffer());

  const auto bind = [&](Allocation& memory) {
    if (memory.is_tensor()) tensors_.push_back({&memory, memory.contents.write_count()});
    // A tensor opens when the kernel reaches it, if that can be seen.
    if (!memory.is_tensor() || !launch.has_hooks) accesses_.emplace_back(memory);
    launch.buffers.push_back({&memory.buffer(),
                              &memory == workspace.get() ? isa::Role::kWorkspace : isa::Role::kAllocation,
                              launch.checks == check::Level::kOff ? nullptr : &memory.contents});
  };
  // Those that the arguments point to come first, since each access searches the list.
  std::vector<Allocation*> named;
  for (const uint64_t word : run.arguments) {
    if (const Memory memory = runtime.memory_near(reinterpret_cast<const void*>(word))) add_once(named, memory.get());
  }
  for (Allocation* memory : named) {
    bind(*memory);
    if (memory->is_tensor()) memory->buffer().open();
  }
  for (const auto& [first, memory] : runtime.device_memory) {
    if (memory->life == Allocation::Life::kLive && std::ranges::count(named, memory.get()) == 0) bind(*memory);
  }
}

void LaunchMemory::note_end(bool has_failed) {
  for (const auto& [memory, write_count] : tensors_) {
    if (memory->buffer().is_closed()) continue;
    memory->buffer().close();
    memory->note_kernel({run_.kernel.name, run_.kernel.where, has_failed},
                        memory->contents.write_count() != write_count);
    // Nothing has seen its raw stores.
    if (!run_.kernel.has_hooks) memory->contents.define({0, memory->bytes()});
  }
}

}  // namespace belay::acl
