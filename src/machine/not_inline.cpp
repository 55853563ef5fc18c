#include "machine/not_inline.h"

#include "base/file.h"
#include "machine/call_stack.h"
#include "machine/code_lines.h"

namespace belay::machine {
namespace {

// The compiler spells a header's path as it found it, which may be from another folder.
bool may_be_one_file(const char* first, const char* second) {
  const auto spelt = [](const char* path) { return "/" + fs::path(path).lexically_normal().relative_path().string(); };
  return spelt(first).ends_with(spelt(second)) || spelt(second).ends_with(spelt(first));
}

const SourceFunction* function_with(const SourceFunction* functions, SourceLocation where) {
  for (const SourceFunction* function = functions; function->name != nullptr; ++function) {
    if (where.line >= function->begin.line && where.line <= function->last_line &&
        may_be_one_file(where.file, function->begin.file))
      return function;
  }
  return nullptr;
}

}  // namespace

const SourceFunction* function_around(const SourceFunction* functions, SourceLocation where) {
  const SourceFunction* found = function_with(functions, where);
  walk_stack([&](void* frame) {
    for (const SourceLocation line : authors_lines_at(reinterpret_cast<uint64_t>(frame))) {
      if (found == nullptr) found = function_with(functions, line);
    }
    return found == nullptr;
  });
  return found;
}

}  // namespace belay::machine
