// What the marks in one vector function's registers stand for.
#pragma once

#include <algorithm>
#include <vector>

#include "check/origin.h"
#include "isa/registers.h"

namespace belay::check {

class Marks {
 public:
  explicit Marks(Origins& origins) : origins_(origins) {}

  void clear() { ids_.clear(); }

  isa::Mark mark_of(OriginId id) {
    // Once the numbers are used up, the last origin stands for all that follow.
    if (std::ranges::count(ids_, id) == 0 && ids_.size() < isa::kMarkNumberBits) ids_.push_back(id);
    const auto number = std::min<size_t>(std::ranges::find(ids_, id) - ids_.begin() + 1, ids_.size());
    const Origin& origin = origins_[id];
    const isa::Gravity gravity = origin.is_doubtful                           ? isa::kDoubtful
                                 : origin.kind == Origin::Kind::kFirstElement ? isa::kRepeatedElement
                                 : origin.breach != nullptr                   ? isa::kSpoilt
                                                                              : isa::kUndefined;
    return static_cast<isa::Mark>(gravity | number);
  }

  // 0 if the mark is of an earlier function.
  OriginId origin_of(isa::Mark mark) {
    const size_t number = mark & isa::kMarkNumberBits;
    if (number == 0 || number > ids_.size()) return 0;
    return isa::gravity_of(mark) == isa::kDoubtful ? origins_.doubtful(ids_[number - 1]) : ids_[number - 1];
  }

 private:
  Origins& origins_;
  std::vector<OriginId> ids_;
};

}  // namespace belay::check
