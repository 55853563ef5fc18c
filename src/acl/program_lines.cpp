#include "acl/program_lines.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/file.h"
#include "base/text.h"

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

// "FILE:LINE" for each address, and for each call that it was inlined into.
std::string ask_addr2line(const link_map& module, std::span<void* const> addresses) {
  // The shell is given a descriptor, and so never sees the file's name.
  const int file = open(*module.l_name == '\0' ? "/proc/self/exe" : module.l_name, O_RDONLY);
  if (file < 0) return "";
  std::string answer;
  std::string command = fmt::format("2>/dev/null addr2line -i -e /proc/self/fd/{}", file);
  for (void* address : addresses)
    command += fmt::format(" {:#x}", reinterpret_cast<uintptr_t>(address) - module.l_addr);
  if (std::FILE* output = popen(command.c_str(), "re")) {  // NOLINT(cert-env33-c, bugprone-command-processor)
    for (int c = 0; (c = std::fgetc(output)) != EOF;) answer += static_cast<char>(c);
    pclose(output);
  }
  close(file);
  return answer;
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
    const std::string answer = ask_addr2line(*module, {first, next});
    for (std::string_view place : split(answer, '\n')) {
      place = place.substr(0, place.rfind(" (discriminator"));
      const std::string_view file = place.substr(0, place.rfind(':'));
      const int line = file == place ? 0 : parse_number<int>(place.substr(file.size() + 1)).value_or(0);
      if (line == 0 || file == "??" ||
          has_any(file, {"/include/ascendc/", "/include/belay/", "/include/c++/", "/usr/include/", "/lib/gcc/"}))
        continue;
      finding.file = shortened(file);
      finding.line = line;
      return true;
    }
  }
  return false;
}

}  // namespace belay::acl
