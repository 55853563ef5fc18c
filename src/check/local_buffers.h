// The buffers that a kernel has made on the chip, so that findings can point at them.
#pragma once

#include <map>
#include <string>
#include <tuple>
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
  std::vector<Range> meeting(isa::Space space, Range bytes) const;
  LocalBuffer of(const isa::Operand& operand) const;

 private:
  // By space and bytes. A kernel may reset its pipe and make the same buffers again and again.
  std::map<std::tuple<isa::Space, uint64_t, uint64_t>, SourceLocation> made_at_;
};

}  // namespace belay::check
