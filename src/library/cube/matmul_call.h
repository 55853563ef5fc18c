// One call of a Matmul object: which core computes it, and how it is ordered against the caller's other work.
//
// On the chip a vector core sends a message to its cube core. Here it issues the cube's instructions itself, with an L1
// and L0 of its own; the cube core would give each message the whole of them too.
#pragma once

#include "library/cube/matmul_engine.h"

namespace belay::library {

class MatmulCall {
 public:
  MatmulCall(const kernel::Call& call, kernel::MatmulSettings& settings);
  MatmulCall(const MatmulCall&) = delete;
  ~MatmulCall();

  // The cube sees what the caller has stored so far, and may overwrite `output`.
  void enter(const kernel::View& output) const;
  // The caller sees what the cube has stored.
  void wait() const;

  // Begins a product if a setter was called since the last one.
  void continue_or_restart() const;

  CubeUnit unit;
  kernel::MatmulSettings& matmul;
  MatmulEngine& engine;
  const bool is_message;
  const bool computes;  // false on the side of a mixed launch that the object is compiled out of

 private:
  // The cube core is free for its other vector core.
  void reply() const;

  bool was_serving_;
  mutable bool has_requested_ = false;
};

}  // namespace belay::library
