// A tiling while it is being searched for.
#pragma once

#include <array>
#include <cmath>

#include "tiling/matmul/room.h"

namespace belay::tiling::matmul {

struct Candidate {
  Blocking blocking;
  Staging a;
  Staging b;
  int32_t order = kMFirst;

  MatmulTiling tiling() const {
    const auto field = [](int64_t value) { return static_cast<int32_t>(value); };
    const auto& [blocks, m, n, k, l0a_buffers, l0b_buffers, l0c_buffers] = blocking;
    return {field(blocks),
            field(m.single),
            field(n.single),
            field(k.single),
            field(m.base),
            field(n.base),
            field(k.base),
            field(a.step_own),
            field(b.step_own),
            field(a.step_k),
            field(b.step_k),
            field(a.depth),
            field(b.depth),
            field(l0a_buffers),
            field(l0b_buffers),
            field(l0c_buffers),
            order};
  }
};

// The few items of lowest score, lowest first. Of equals, the earlier stays ahead.
template <typename T, size_t kCapacity>
class Shortlist {
 public:
  struct Entry {
    double score;
    T item;
  };

  bool would_take(double score) const { return size_ < kCapacity || score < entries_[kCapacity - 1].score; }

  // The highest score that would be taken and be within this factor of the best.
  double limit_within(double factor) const {
    if (size_ == 0) return INFINITY;
    return size_ < kCapacity ? best().score * factor : std::min(best().score * factor, entries_[kCapacity - 1].score);
  }

  void offer(double score, const T& item) {
    if (!would_take(score)) return;
    size_t place = size_ < kCapacity ? size_++ : kCapacity - 1;
    for (; place > 0 && score < entries_[place - 1].score; --place) entries_[place] = entries_[place - 1];
    entries_[place] = {score, item};
  }

  bool empty() const { return size_ == 0; }
  const Entry& best() const { return entries_[0]; }
  const Entry* begin() const { return entries_.data(); }
  const Entry* end() const { return entries_.data() + size_; }

 private:
  std::array<Entry, kCapacity> entries_;
  size_t size_ = 0;
};

}  // namespace belay::tiling::matmul
