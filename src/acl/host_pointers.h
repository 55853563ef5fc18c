// Pointers to host memory among a kernel's arguments. In this process they would work; on a chip they do not.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "acl/runtime.h"
#include "belay/abi/program/program.h"

namespace belay::acl {

// Whether the address is memory of this process that is not the device's.
bool is_host_memory(const Runtime& runtime, const void* pointer);

// The kernel gets an address that leads nowhere in place of each, so that a use shows, even by a raw pointer.
class HostPointers {
 public:
  // `words` are the bytes of the kernel's arguments. The kernel was to get the pointer plus `offset_bytes`.
  void withhold(const program::Argument& argument, uint64_t offset_bytes, std::vector<uint64_t>& words);

  // Such as "host memory: the launch gives a host pointer for x"; null for any other address.
  const char* describe(uint64_t address) const;
  const std::vector<const char*>& parameters() const { return parameters_; }

 private:
  std::vector<const char*> parameters_;
  std::vector<std::string> descriptions_;
};

}  // namespace belay::acl
