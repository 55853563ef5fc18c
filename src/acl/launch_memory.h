// The program's memory during one launch. A kernel may follow any pointer, so it gets all of it.
#pragma once

#include <list>

#include "acl/kernel_run.h"

namespace belay::acl {

class LaunchMemory {
 public:
  // Adds the buffers to `launch`. They are open for as long as this lives.
  LaunchMemory(Runtime& runtime, const KernelRun& run, machine::Launch& launch);

  // The tensors that the kernel has reached remember it, and are locked again.
  void note_end(bool has_failed);

 private:
  struct BoundTensor {
    Allocation* memory;
    uint64_t write_count;  // before the launch
  };

  const KernelRun& run_;
  std::shared_ptr<machine::DeviceBuffer> own_workspace_;
  std::list<Allocation::Access> accesses_;
  std::vector<BoundTensor> tensors_;
};

}  // namespace belay::acl
