// One launch of a program's kernel, on all the memory that the program has allocated.
#pragma once

#include <mutex>

#include "acl/host_pointers.h"
#include "acl/runtime.h"
#include "belay/abi/program/program.h"
#include "machine/launch.h"

namespace belay::acl {

struct KernelRun {
  program::Kernel kernel;
  program::Body cube_body = nullptr;
  const arch::Soc* soc = nullptr;
  uint32_t blocks = 0;
  program::Configuration configuration{};
  std::vector<uint64_t> arguments;  // their bytes, in words so that pointers can be seen
  std::vector<program::Argument> named;
  const void* workspace = nullptr;  // null unless the kernel says which argument it is
  bool is_cpu_mode = false;
  bool is_deterministic = false;
  uint64_t tiling_key = 0;
  std::vector<std::span<const uint8_t>> host_memory;  // that the kernel may read
  HostPointers withheld;
  SourceLocation launched_at;
};

// The findings of one launch. They wait for its end, since a later one may make a warning an error, or follow from it.
class HeldFindings {
 public:
  explicit HeldFindings(Console& console) : console_(console) {}

  void add(Finding finding);
  void show();

 private:
  Console& console_;
  std::recursive_mutex mutex_;  // a hang is shown while the cores still run
  std::vector<Finding> findings_;
};

// Findings go to the console. A crash, a hang or a failure of Belay's own ends the process.
aclError run_kernel(Runtime& runtime, const KernelRun& run);

// Turns a crash or a hang into a finding. Faults of threads that are no cores stay the program's own.
void watch_kernel(Runtime& runtime, const KernelRun& run, HeldFindings& held, machine::Launch& launch);

}  // namespace belay::acl
