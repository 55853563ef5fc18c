// The buffers that a kernel has made on the chip, so that findings can point at them.
#pragma once

#include <string>
#include <vector>

#include "check/footprints.h"
#include "findings/finding.h"

namespace belay::check {

struct LocalBuffer {
  isa::Space space = isa::Space::kNone;
  Range bytes;
  SourceLocation made_at;  // line 0 if no InitBuffer made it

  // "the 1024-byte buffer at UB offset 0"
  std::string name() const;
  // "bytes 0 to 32 of the 1024-byte buffer at UB offset 0"
  std::string name(Range addresses) const;
  void add_note(Finding& finding) const;
};

class LocalBuffers {
 public:
  void add(const LocalBuffer& buffer);
  LocalBuffer of(const isa::Operand& operand) const;

 private:
  std::vector<LocalBuffer> buffers_;  // oldest first
};

}  // namespace belay::check
