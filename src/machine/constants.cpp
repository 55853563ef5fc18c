#include "machine/constants.h"

#include <link.h>

#include <algorithm>

namespace belay::machine {
namespace {

struct Module {
  uintptr_t base = 0;
  std::span<const ElfW(Phdr)> segments;
};

// It has no segments if no loaded program or library holds the address.
Module module_holding(const void* address) {
  struct Search {
    uintptr_t address;
    Module found;
  } search{reinterpret_cast<uintptr_t>(address), {}};
  const auto visit = [](dl_phdr_info* info, size_t /*size*/, void* state) {
    Search& own = *static_cast<Search*>(state);
    const Module module{info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
    const bool holds = std::ranges::any_of(module.segments, [&](const auto& segment) {
      return segment.p_type == PT_LOAD && own.address - (module.base + segment.p_vaddr) < segment.p_memsz;
    });
    if (holds) own.found = module;
    return holds ? 1 : 0;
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

bool are_beside_thread_locals(const std::vector<std::span<const uint8_t>>& constants) {
  return std::ranges::any_of(constants, [](std::span<const uint8_t> part) {
    return std::ranges::count(module_holding(part.data()).segments, PT_TLS, &ElfW(Phdr)::p_type) != 0;
  });
}

}  // namespace belay::machine
