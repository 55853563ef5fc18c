// Which bytes of one of a program's allocations are undefined, and why. It lasts from one launch to the next.
//
// The host's pointers, and kernels without hooks, may write this memory unseen. Then a word counts as undefined only
// while it still has the value that it had when it became so.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "check/origin.h"
#include "check/shadow.h"

namespace belay::check {

// For a name in an origin, which may outlive what it names.
const char* lasting_copy(const char* name);

class Contents {
 public:
  struct Stretch {
    Range offsets;
    std::optional<Origin> origin;  // none if nothing has written it
  };

  // `memory` starts as the loud pattern.
  explicit Contents(std::span<const uint8_t> memory, bool sees_all_writes = false)
      : memory_(memory), sees_all_writes_(sees_all_writes) {}

  // In order. It reads the memory, up to kReachBytes beyond each end of `offsets`.
  std::vector<Stretch> undefined_in(Range offsets);
  static constexpr uint64_t kReachBytes = 8;

  void define(Range offsets);
  // Call remember_values() once the bytes have landed.
  void spoil(Range offsets, Origin origin);
  void remember_values();

  // It changes with every write.
  uint64_t write_count() const { return write_count_; }

 private:
  static constexpr OriginId kNeverWritten = 0;
  static constexpr OriginId kDefined = Origins::kUnwritten;  // an id that no added origin has
  static constexpr uint64_t kPageBytes = 512;

  Range inside(Range offsets) const { return offsets.within({0, memory_.size()}); }
  Range word_at(uint64_t offset) const;
  bool is_unchanged(Range offsets, OriginId cause) const;
  void define_changed_words(Range offsets);

  std::span<const uint8_t> memory_;
  bool sees_all_writes_;
  uint64_t write_count_ = 0;
  Shadow<OriginId> causes_;
  Range hull_{0, memory_.size()};  // all outside it is defined, so a large tensor that is whole needs no walk
  Origins origins_;
  std::unordered_map<uint64_t, std::array<uint8_t, kPageBytes>> spoilt_values_;  // by page
  std::vector<Range> just_spoilt_;
};

}  // namespace belay::check
