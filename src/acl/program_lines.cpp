#include "acl/program_lines.h"

#include <future>

#include "machine/code_lines.h"

namespace belay::acl {

Frames current_frames() {
  Frames frames{};
  machine::walk_stack([next = frames.begin()](void* address) mutable {
    *next++ = address;
    return true;
  });
  return frames;
}

SourceLocation authors_line_in(const Frames& frames) {
  for (void* address : frames) {
    // libdw needs a larger stack than a signal handler has.
    const SourceLocation where =
        std::async(std::launch::async, machine::authors_line_at, reinterpret_cast<uint64_t>(address)).get();
    if (where.line != 0) return where;
  }
  return {};
}

bool move_to_authors_line(Finding& finding, const Frames& frames) {
  const SourceLocation where = authors_line_in(frames);
  if (where.line == 0) return false;
  finding.file = where.file;
  finding.line = where.line;
  return true;
}

}  // namespace belay::acl
