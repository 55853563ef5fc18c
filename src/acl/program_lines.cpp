#include "acl/program_lines.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <future>

#include "base/debug_file.h"

namespace belay::acl {
namespace {

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// Null for an address in no module.
const link_map* module_of(void* address) {
  Dl_info symbol{};
  void* module = nullptr;
  return dladdr1(address, &symbol, &module, RTLD_DL_LINKMAP) == 0 ? nullptr : static_cast<const link_map*>(module);
}

// As the compiler was most likely given it, which is how other findings name it.
std::string shortened(const fs::path& file) {
  std::error_code ignored;
  const fs::path relative = file.lexically_relative(fs::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? file : relative;
}

}  // namespace

Frames current_frames() {
  Frames frames{};
  machine::walk_stack([next = frames.begin()](void* address) mutable { *next++ = address; });
  return frames;
}

bool move_to_authors_line(Finding& finding, const Frames& frames) {
  for (auto next = frames.begin(); next != frames.end();) {
    const auto first = next;
    const link_map* module = module_of(*first);
    next = std::find_if(first, frames.end(), [&](void* address) { return module_of(address) != module; });
    if (module == nullptr ||
        has_any(module->l_name, {"/libbelay.", "/libbelay_aclnn.", "/libc.", "/libstdc++.", "/libasan.", "/libtsan."}))
      continue;
    const DebugFile debug(*module->l_name == '\0' ? "/proc/self/exe" : module->l_name);
    for (void* address : std::span(first, next)) {
      // libdw needs a larger stack than a signal handler has.
      const uint64_t offset = reinterpret_cast<uintptr_t>(address) - module->l_addr;
      for (const auto& [directory, name, line] :
           std::async(std::launch::async, &DebugFile::lines_at, &debug, offset).get()) {
        const fs::path file = directory / name;
        if (has_any(file.native(),
                    {"/include/ascendc/", "/include/belay/", "/include/c++/", "/usr/include/", "/lib/gcc/"}))
          continue;
        finding.file = shortened(file);
        finding.line = line;
        return true;
      }
    }
  }
  return false;
}

}  // namespace belay::acl
