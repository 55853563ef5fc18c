// Which bits of UB are undefined. Compare masks need bits, but most blocks are all one or the other and cost one word.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "check/origin.h"

namespace belay::check {

// Every Range here counts bits.
class UndefinedBits {
 public:
  // All is undefined at first.
  explicit UndefinedBits(uint64_t bytes);

  bool any(Range bits) const;
  // Appends the undefined stretches, each moved by `shift`.
  void collect(Range bits, uint64_t shift, Taints& taints) const;

  // A constant outlives age().
  void define(Range bits, bool is_constant = false) { assign(bits, is_constant ? kConstant : kDefined); }
  void spoil(Range bits, OriginId origin);
  // What was computed or loaded there has gone stale.
  void age(Range bits);

 private:
  static constexpr uint64_t kBlockBits = 256;
  static constexpr uint64_t kBlockWords = kBlockBits / 64;

  // An undefined block has twice its origin, plus 1 if only some bits are: those set in `words_`.
  using State = uint16_t;
  static constexpr State kDefined = 0;
  static constexpr State kConstant = 1;

  void assign(Range bits, State state);
  void assign_part(uint64_t block, Range bits, State state);
  void collect_part(Range bits, uint64_t shift, OriginId origin, Taints& taints) const;
  uint64_t next_undefined_block(uint64_t block, uint64_t end) const;

  std::vector<State> blocks_;
  std::unique_ptr<uint64_t[]> words_;  // made when first needed
};

}  // namespace belay::check
