// Goes through the transfers of one physical core.
#pragma once

#include "timing/trace.h"

namespace belay::timing {

// `TraceType` is Trace, or const Trace.
template <typename TraceType>
class TransferCursor {
 public:
  TransferCursor(TraceType& trace, size_t place) : operations_(&trace.operations), core_(&trace.places[place]) {}

  // False past the last.
  bool advance() {
    while (step_ < core_->steps.size()) {
      operation_ = &(*operations_)[core_->steps[step_++]];
      if (!is_transfer(operation_->action)) continue;
      ++accesses_seen_;
      return true;
    }
    return false;
  }

  const Operation& operation() const { return *operation_; }
  auto& access() const { return core_->accesses[accesses_seen_ - 1]; }

 private:
  const std::vector<Operation>* operations_;
  decltype(std::declval<TraceType&>().places.data()) core_;
  const Operation* operation_ = nullptr;
  size_t step_ = 0;
  size_t accesses_seen_ = 0;
};

}  // namespace belay::timing
