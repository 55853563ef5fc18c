// The author's kernel, compiled for one case's dtypes and tiling key, and launched in a child process.
#pragma once

#include <set>

#include "machine/launch.h"
#include "runner/binding.h"

namespace belay::runner {

// What a kernel library says of itself as it loads.
struct KernelTraits {
  isa::KernelType type = isa::KernelType::kVectorOnly;
  std::set<uint64_t> tiling_keys;
  size_t parameter_count = 0;
};

class KernelLibrary {
 public:
  // No value if the kernel cannot take this tiling: it lacks the key, or its arguments are not the OpDef's.
  static Step<KernelLibrary> open(Session& session, const BoundOperator& bound, const host::Tiling& tiling,
                                  const std::vector<host::TilingStruct>& structs);

  const KernelTraits& traits() const { return traits_; }
  const host::Place& entry() const { return entry_; }

  // No value if a finding ended the run early.
  Step<machine::LaunchTotals> launch(const BoundOperator& bound, const host::Tiling& tiling,
                                     const machine::DeviceBuffer& workspace) const;

 private:
  explicit KernelLibrary(Session& session) : session_(&session) {}
  bool fits(const BoundOperator& bound, const host::Tiling& tiling) const;

  Session* session_;
  host::Place entry_;
  KernelTraits traits_;
  fs::path vector_side_;
  fs::path cube_side_;  // empty unless the kernel type has cube cores
};

}  // namespace belay::runner
