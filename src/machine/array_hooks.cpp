// What the compiler calls when a kernel leaves a C++ array; belay/abi/kernel/hooks.h gives these their names. The
// host's code in a program's source calls them too, and is left alone.
#include <cstdlib>

#include "findings/array_overrun.h"
#include "machine/code_lines.h"
#include "machine/core.h"

namespace belay::machine {
namespace {

void stop_at(const void* return_address, Core& core, Finding finding) {
  if (const SourceLocation where = line_of_caller(reinterpret_cast<uint64_t>(return_address)).where; where.line != 0)
    std::tie(finding.file, finding.line) = std::tie(where.file, where.line);
  core.from_hook([&] { core.fail(std::move(finding)); });
}

}  // namespace

extern "C" {

void belay_index_overrun(const void* site, uintptr_t index) {
  Core* core = Core::current_or_null();
  if (auto finding = core == nullptr ? std::nullopt : array_overrun(site, index))
    stop_at(__builtin_return_address(0), *core, std::move(*finding));
}

void belay_pointer_overrun() {
  if (Core* core = Core::current_or_null()) {
    stop_at(__builtin_return_address(0), *core,
            {.rule = rule::kArrayOutOfBounds,
             .message = "an access through a pointer is outside the array or the variable that the pointer came from"});
  }
}

void belay_stack_overrun() {
  if (Core* core = Core::current_or_null()) {
    stop_at(__builtin_return_address(0), *core,
            {.rule = rule::kArrayOutOfBounds,
             .message = "a write has gone past a local array of the function that ends here",
             .hint = "look at the calls that are given a pointer to one of its arrays"});
  }
  std::abort();
}

}  // extern "C"

}  // namespace belay::machine
