#include "acl/tensor_pool.h"

#include <unistd.h>

#include <ranges>

#include "acl/host_faults.h"
#include "acl/runtime.h"
#include "base/arithmetic.h"

namespace belay::acl {
namespace {

constexpr size_t kKeptBlocks = 256;
constexpr uint64_t kKeptBytes = uint64_t{1} << 30;
// A smaller block waits, so that a launch which still points to it is noticed. A larger one is worth keeping in the
// processor's cache.
constexpr uint64_t kReusedAtOnceBytes = uint64_t{256} << 10;
constexpr uint64_t kWaitingAllocations = 32;

uint64_t padded_by_torch_npu(uint64_t bytes) { return round_up(bytes + arch::kBlockBytes, uint64_t{512}); }

}  // namespace

Allocation* TensorPool::reuse(const Runtime& runtime, uint64_t bytes) {
  const auto latest_first = std::views::reverse(freed_);
  const auto taken = std::ranges::find_if(latest_first, [&](const Freed& freed) {
    return padded_by_torch_npu(freed.memory->bytes()) == padded_by_torch_npu(bytes);
  });
  if (taken == latest_first.end()) return nullptr;
  taken->memory->life = Allocation::Life::kTaken;

  const auto found = std::find_if(taken, latest_first.end(), [&, process = getpid()](const Freed& freed) {
    const bool has_waited =
        bytes >= kReusedAtOnceBytes || allocation_count_ - freed.allocation_count > kWaitingAllocations;
    // A forked process shares its parent's pages.
    return freed.memory->bytes() == bytes && has_waited && freed.memory->process() == process &&
           !runtime.has_work_on(freed.memory->first());
  });
  if (found == latest_first.end()) return nullptr;
  Allocation* memory = found->memory.get();
  freed_.erase(std::next(found).base());
  freed_bytes_ -= bytes;
  memory->start_again();
  return memory;
}

Allocation* TensorPool::allocate(Runtime& runtime, uint64_t bytes) {
  if (bytes > capacity_bytes(runtime.soc()) - std::min(live_bytes_, capacity_bytes(runtime.soc()))) return nullptr;
  ++allocation_count_;
  Allocation* memory = reuse(runtime, bytes);
  if (memory == nullptr) {
    const auto buffer = machine::DeviceBuffer::allocate("a tensor", bytes);
    if (!buffer) return nullptr;
    watch_for_host_faults();
    auto& added = runtime.device_memory[(*buffer)->device()];
    added = std::make_shared<Allocation>(*buffer, SourceLocation{}, Allocation::Reach::kTensor);
    memory = added.get();
  }
  live_bytes_ += bytes;
  return memory;
}

void TensorPool::release(Runtime& runtime, std::shared_ptr<Allocation> memory) {
  memory->life = Allocation::Life::kFreed;
  runtime.default_queue->uses.erase(memory->first());
  live_bytes_ -= memory->bytes();
  freed_bytes_ += memory->bytes();
  const uint64_t kept_bytes = std::max(kKeptBytes, memory->bytes());
  freed_.push_back({std::move(memory), allocation_count_});
  trim(runtime, kKeptBlocks, kept_bytes);
}

void TensorPool::trim(Runtime& runtime, size_t kept_count, uint64_t kept_bytes) {
  for (auto oldest = freed_.begin();
       oldest != freed_.end() && (freed_.size() > kept_count || freed_bytes_ > kept_bytes);) {
    if (runtime.has_work_on(oldest->memory->first())) {
      ++oldest;
      continue;
    }
    freed_bytes_ -= oldest->memory->bytes();
    runtime.device_memory.erase(oldest->memory->first());
    oldest = freed_.erase(oldest);
  }
}

}  // namespace belay::acl
