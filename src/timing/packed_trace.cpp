#include "timing/packed_trace.h"

#include <utility>

namespace belay::timing {
namespace {

struct Step {
  uint64_t advance;
  uint32_t operation;
  bool operator==(const Step&) const = default;
};

}  // namespace

void PackedTrace::append(const CoreTrace& part, std::span<const Operation> operations) {
  last_values_.resize(operations.size());
  std::vector<Step> steps;
  steps.reserve(part.steps.size());
  auto access = part.accesses.begin();
  auto meeting = part.meetings.begin();
  for (const uint32_t index : part.steps) {
    const Action action = operations[index].action;
    const uint64_t value = is_transfer(action) ? (access++)->address : has_meeting(action) ? *meeting++ : 0;
    steps.push_back({value - std::exchange(last_values_[index], value), index});
  }

  // Where a step with each hash last began a piece.
  constexpr int kHashBits = 14;
  std::vector<uint16_t> starts(size_t{1} << kHashBits);
  for (size_t at = 0; at < steps.size();) {
    const Step& step = steps[at];
    const uint64_t hash = (step.advance * 0xD6E8FEB86659FD93 + step.operation) * 0xA0761D6478BD642F;
    const size_t earlier = std::exchange(starts[hash >> (64 - kHashBits)], at);
    size_t end = at + 1;
    while (earlier != at && end < steps.size() && steps[end] == steps[end - (at - earlier)]) ++end;
    pieces_.push_back(
        {step.advance, step.operation, static_cast<uint16_t>(at - earlier), static_cast<uint16_t>(end - at - 1)});
    at = end;
  }
}

CoreTrace PackedTrace::unpack(std::span<const Operation> operations) const {
  CoreTrace trace;
  std::vector<uint64_t> values(operations.size());
  std::vector<Step> recent(kMaxPartSteps);
  const auto add = [&](Step step) {
    recent[trace.steps.size() % kMaxPartSteps] = step;
    trace.steps.push_back(step.operation);
    const uint64_t value = values[step.operation] += step.advance;
    const Action action = operations[step.operation].action;
    if (is_transfer(action)) trace.accesses.push_back({value});
    if (has_meeting(action)) trace.meetings.push_back(value);
  };
  for (const Piece& piece : pieces_) {
    add({piece.advance, piece.operation});
    for (size_t i = 0; i < piece.copy_count; ++i)
      add(recent[(trace.steps.size() - piece.copy_distance) % kMaxPartSteps]);
  }
  return trace;
}

}  // namespace belay::timing
