#include "machine/constants.h"

#include <link.h>

#include <algorithm>

namespace belay::machine {
namespace {

struct Module {
  uintptr_t base = 0;
  std::span<const ElfW(Phdr)> segments;
  std::span<const uint8_t> part;  // that holds the address
};

// It has no segments if no loaded program or library holds the address.
Module module_holding(const void* address) {
  struct Search {
    uintptr_t address;
    Module found;
  } search{reinterpret_cast<uintptr_t>(address), {}};
  const auto visit = [](dl_phdr_info* info, size_t /*size*/, void* state) {
    Search& own = *static_cast<Search*>(state);
    const std::span segments(info->dlpi_phdr, info->dlpi_phnum);
    for (const auto& segment : segments) {
      const uintptr_t begin = segment.p_type == PT_LOAD  ? info->dlpi_addr + segment.p_vaddr
                              : segment.p_type == PT_TLS ? reinterpret_cast<uintptr_t>(info->dlpi_tls_data)
                                                         : 0;
      if (begin == 0 || own.address - begin >= segment.p_memsz) continue;
      own.found = {info->dlpi_addr, segments, {reinterpret_cast<const uint8_t*>(begin), segment.p_memsz}};
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

}  // namespace

std::vector<std::span<const uint8_t>> constants_beside(const void* address) {
  const Module module = module_holding(address);
  std::vector<std::span<const uint8_t>> read_only;
  for (const auto& segment : module.segments) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0)
      read_only.emplace_back(reinterpret_cast<const uint8_t*>(module.base + segment.p_vaddr), segment.p_memsz);
  }
  return read_only;
}

std::span<const uint8_t> statics_at(uint64_t address) {
  return module_holding(reinterpret_cast<const void*>(address)).part;
}

bool are_beside_thread_locals(const std::vector<std::span<const uint8_t>>& constants) {
  return std::ranges::any_of(constants, [](std::span<const uint8_t> part) {
    return std::ranges::count(module_holding(part.data()).segments, PT_TLS, &ElfW(Phdr)::p_type) != 0;
  });
}

}  // namespace belay::machine
