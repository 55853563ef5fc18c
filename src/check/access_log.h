// The reads, or the writes, that one pipe has made in one on-chip memory.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "belay/abi/source_location.h"
#include "check/footprints.h"
#include "check/pipe_clocks.h"

namespace belay::check {

struct LocalAccess {
  Range hull;
  Tick tick = 0;
  bool has_unit_flag = false;
  const char* api = "";
  SourceLocation where;
  isa::Operand operand;
};

// Footprints are kept whole, so an access costs the same whatever its size and strides.
class AccessLog {
 public:
  explicit AccessLog(uint64_t memory_bytes);

  void add(const LocalAccess& access);

  // The latest access after tick `ended` that shares bytes with `operand`, or null.
  const LocalAccess* find(const isa::Operand& operand, Range hull, Tick ended) const;

  Tick latest() const { return latest_; }

 private:
  static constexpr size_t kPages = 128;

  void compact();

  int page_shift_;
  Tick latest_ = 0;
  std::array<Tick, kPages> page_latest_{};  // spares most searches
  std::vector<LocalAccess> accesses_;       // oldest first
  size_t compact_at_ = 32;
};

}  // namespace belay::check
