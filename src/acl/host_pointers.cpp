#include "acl/host_pointers.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/arithmetic.h"

namespace belay::acl {
namespace {

// The upper half of the address space is the system's, so no access to it succeeds.
constexpr uint64_t kFirstDecoy = 0xFFFF'F000'0000'0000;
constexpr uint64_t kDecoyBytes = uint64_t{1} << 34;

}  // namespace

bool is_host_memory(const Runtime& runtime, const void* pointer) {
  const uint64_t page = round_down(reinterpret_cast<uint64_t>(pointer), getpagesize());
  if (runtime.memory_near(pointer) != nullptr || msync(reinterpret_cast<void*>(page), 1, MS_ASYNC) != 0) return false;
  // Much that is mapped is only reserved, as by a program's own sanitizer.
  uint8_t byte = 0;
  const iovec into{&byte, 1};
  const iovec from{const_cast<void*>(pointer), 1};
  return process_vm_readv(getpid(), &into, 1, &from, 1, 0) >= 0 || errno != EFAULT;
}

void HostPointers::withhold(const program::Argument& argument, uint64_t offset_bytes, std::vector<uint64_t>& words) {
  const auto word = std::ranges::find(words, reinterpret_cast<uint64_t>(argument.pointer) + offset_bytes);
  if (word != words.end()) *word = kFirstDecoy + parameters_.size() * kDecoyBytes + kDecoyBytes / 2;
  parameters_.push_back(argument.name);
  descriptions_.push_back(fmt::format("host memory: the launch gives a host pointer for {}", argument.name));
}

const char* HostPointers::describe(uint64_t address) const {
  const uint64_t index = (address - kFirstDecoy) / kDecoyBytes;
  return index < descriptions_.size() ? descriptions_[index].c_str() : nullptr;
}

}  // namespace belay::acl
