// The author's kernel, compiled for one case's dtypes and tiling key, and launched in a child process.
#pragma once

#include "engine/timed_launch.h"

namespace belay::runner {

class KernelLibrary {
 public:
  // No value if the kernel cannot take this tiling: it lacks the key, or its arguments are not the OpDef's.
  static Step<KernelLibrary> open(Session& session, const BoundOperator& bound, const host::Tiling& tiling,
                                  const HostLibrary& host);

  const KernelTraits& traits() const { return built_->traits; }
  const host::Place& entry() const { return built_->entry; }

  // No value if a finding ended the run early.
  Step<Launched> launch(const BoundOperator& bound, const host::Tiling& tiling,
                        const machine::DeviceBuffer& workspace) const;

 private:
  KernelLibrary(Session& session, const BuiltKernel& built) : session_(&session), built_(&built) {}
  bool fits(const BoundOperator& bound, const host::Tiling& tiling) const;

  Session* session_;
  const BuiltKernel* built_;
};

}  // namespace belay::runner
