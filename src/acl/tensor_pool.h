// The memory of PyTorch's tensors. Each has an allocation of its true size, and a freed one stays for a while.
//
// Bindings rely on that: EXEC_NPU_CMD frees its workspace before the launch. It also saves mapping new pages.
#pragma once

#include <deque>
#include <memory>

#include "acl/allocation.h"

namespace belay::acl {

struct Runtime;

class TensorPool {
 public:
  // Null if the device, or this process, has no room.
  Allocation* allocate(Runtime& runtime, uint64_t bytes);
  void release(Runtime& runtime, std::shared_ptr<Allocation> memory);
  // Gives the system all but the latest `kept_count` freed blocks, and all but `kept_bytes` of those.
  void trim(Runtime& runtime, size_t kept_count, uint64_t kept_bytes);

 private:
  struct Freed {
    std::shared_ptr<Allocation> memory;
    uint64_t allocation_count;  // when it was freed
  };

  Allocation* reuse(const Runtime& runtime, uint64_t bytes);

  std::deque<Freed> freed_;  // the oldest first
  uint64_t freed_bytes_ = 0;
  uint64_t live_bytes_ = 0;
  uint64_t allocation_count_ = 0;
};

}  // namespace belay::acl
