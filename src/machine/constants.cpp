#include "machine/constants.h"

#include <link.h>

namespace belay::machine {

std::vector<std::span<const uint8_t>> constants_beside(const void* address) {
  struct Search {
    uintptr_t address;
    std::vector<std::span<const uint8_t>> read_only;
  } search{reinterpret_cast<uintptr_t>(address), {}};
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* state) {
    Search& found = *static_cast<Search*>(state);
    bool holds_address = false;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      const uintptr_t begin = module->dlpi_addr + segment.p_vaddr;
      holds_address = holds_address || found.address - begin < segment.p_memsz;
      if ((segment.p_flags & PF_W) == 0)
        found.read_only.emplace_back(reinterpret_cast<const uint8_t*>(begin), segment.p_memsz);
    }
    if (!holds_address) found.read_only.clear();
    return holds_address ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.read_only;
}

}  // namespace belay::machine
