// Which bits of UB are undefined. Compare masks need bits, but most blocks are all one or the other and cost one word.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "check/origin.h"

namespace belay::check {

// Every Range here counts bits.
class UndefinedBits {
 public:
  // All is undefined at first.
  explicit UndefinedBits(uint64_t bytes);

  bool any(Range bits) const {
    return !bits.empty() && any_block(bits.begin / kBlockBits, (bits.end - 1) / kBlockBits + 1) && any_bit(bits);
  }
  // In `count` rows, `pitch_bits` apart, each of which starts a block.
  bool any_in_rows(Range first_row, uint64_t count, uint64_t pitch_bits) const;
  // Appends the undefined stretches, each moved by `shift`.
  void collect(Range bits, uint64_t shift, Taints& taints) const;

  // A constant outlives age().
  void define(Range bits, bool is_constant = false) { assign(bits, is_constant ? kConstant : kDefined); }
  void spoil(Range bits, OriginId origin);
  // Gives `count` more rows, `pitch_bits` apart, what the row has. All are whole blocks.
  void repeat(Range row, uint64_t count, uint64_t pitch_bits);
  // What was computed or loaded there has gone stale.
  void age(Range bits);

  // The states, and the pointer to the words.
  std::pair<const void*, const void*> for_debugger() const { return {blocks_.data(), &words_}; }

 private:
  static constexpr uint64_t kBlockBits = 256;
  static constexpr uint64_t kBlockWords = kBlockBits / 64;

  // An undefined block has twice its origin, plus 1 if only some bits are: those set in `words_`.
  using State = uint16_t;
  static constexpr State kDefined = 0;
  static constexpr State kConstant = 1;
  static constexpr State kSeveralOrigins = UINT16_MAX;            // and then `origins_` has one for each byte
  static constexpr uint64_t kAboveConstant = 0xFFFEFFFEFFFEFFFE;  // in each of four states

  static constexpr uint64_t kStep = 8;  // a loop of fixed length becomes vector code

  bool any_block(uint64_t block, uint64_t end) const {
    const State* states = blocks_.data();
    State all[kStep] = {};
    for (; block + kStep <= end; block += kStep) {
      for (uint64_t i = 0; i < kStep; ++i) all[i] |= states[block + i];
    }
    uint64_t words[2];
    std::memcpy(words, all, sizeof(words));
    for (; block < end; ++block) words[0] |= states[block];
    return ((words[0] | words[1]) & kAboveConstant) != 0;
  }
  bool any_bit(Range bits) const;

  void assign(Range bits, State state) {
    if ((bits.begin | bits.end) % kBlockBits != 0 || bits.empty()) return assign_any(bits, state);
    State* next = &blocks_[bits.begin / kBlockBits];
    const uint64_t count = bits.size() / kBlockBits;
    for (uint64_t steps = count / kStep; steps != 0; --steps) next = std::fill_n(next, kStep, state);
    std::fill_n(next, count % kStep, state);
  }
  void assign_any(Range bits, State state);
  void assign_part(uint64_t block, Range bits, State state);
  State merge_origins(uint64_t block, Range bits, State state);
  void collect_part(Range bits, uint64_t shift, OriginId origin, Taints& taints) const;
  uint64_t next_undefined_block(uint64_t block, uint64_t end) const;

  std::vector<State> blocks_;
  std::unique_ptr<uint64_t[]> words_;    // made when first needed
  std::unique_ptr<OriginId[]> origins_;  // likewise
};

}  // namespace belay::check
