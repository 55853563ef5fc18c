#include "machine/code_lines.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "base/debug_file.h"
#include "base/text.h"
#include "machine/call_stack.h"

namespace belay::machine {
namespace {

struct CodeLine {
  std::vector<SourceLocation> authors;  // innermost first
  bool is_described = false;            // by debug information

  SourceLocation innermost() const { return authors.empty() ? SourceLocation() : authors[0]; }
};

class CodeLines {
 public:
  const CodeLine& at(uint64_t address) {
    const std::lock_guard lock(mutex_);
    const auto [line, is_new] = lines_.try_emplace(address);
    if (is_new) line->second = look_up(address);
    return line->second;
  }

 private:
  CodeLine look_up(uint64_t address) {
    Dl_info symbol{};
    link_map* module = nullptr;
    if (dladdr1(reinterpret_cast<void*>(address), &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0 ||
        has_any(module->l_name, {"/libbelay.", "/libbelay_aclnn.", "/libc.", "/libstdc++.", "/libasan.", "/libtsan."}))
      return {};
    const std::string path = *module->l_name == '\0' ? "/proc/self/exe" : module->l_name;
    const std::vector<DebugLine> lines =
        files_.try_emplace(path, path).first->second.lines_at(address - module->l_addr);
    CodeLine found{.is_described = !lines.empty()};
    for (const auto& [directory, name, line] : lines) {
      const fs::path file = directory / name;
      if (is_library_header(file.native())) continue;
      const fs::path given = is_inside(file, directory) ? file.lexically_relative(directory) : file;
      found.authors.emplace_back(names_.insert(given).first->c_str(), line);
    }
    return found;
  }

  std::mutex mutex_;
  std::unordered_map<uint64_t, CodeLine> lines_;
  std::map<std::string, DebugFile> files_;
  std::set<std::string> names_;
};

// Never destroyed, since a program may exit while cores run.
const CodeLine& code_line_at(uint64_t address) {
  static auto* const all = new CodeLines;
  return all->at(address);
}

}  // namespace

SourceLocation authors_line_at(uint64_t address) { return code_line_at(address).innermost(); }

std::span<const SourceLocation> authors_lines_at(uint64_t address) { return code_line_at(address).authors; }

CallersLine line_of_caller(uint64_t return_address) {
  const uint64_t call = return_address - 1;
  const CodeLine& line = code_line_at(call);
  if (!line.authors.empty() || !line.is_described) return {line.innermost(), true};
  SourceLocation where;
  bool is_outside = false;
  walk_stack([&](void* frame) {
    if (is_outside) where = authors_line_at(reinterpret_cast<uint64_t>(frame));
    is_outside |= reinterpret_cast<uint64_t>(frame) == call;
    return where.line == 0;
  });
  return {where, false};
}

}  // namespace belay::machine
