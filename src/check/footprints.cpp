#include "check/footprints.h"

#include <vector>

#include "base/arithmetic.h"

namespace belay::check {
namespace {

using isa::Operand;

// How far the operand's bytes spread from its address when all addresses are taken modulo `period`.
uint64_t width_modulo(const Operand& operand, uint64_t period) {
  const uint64_t blocks = divide_up(operand.lanes.per_repeat, operand.block_lanes());
  const uint64_t block_bytes =
      divide_up(std::min(operand.lanes.per_repeat, operand.block_lanes()) * operand.lane_bits, 8);
  return block_bytes + (blocks - 1) * (operand.block_stride_bytes % period) +
         (operand.lanes.repeats - 1) * (operand.repeat_stride_bytes % period);
}

}  // namespace

bool may_share_bytes(const Operand& a, const Operand& b) {
  if (!hull_of(a).meets(hull_of(b))) return false;
  for (const uint64_t period :
       {a.repeat_stride_bytes, a.block_stride_bytes, b.repeat_stride_bytes, b.block_stride_bytes}) {
    if (period == 0) continue;
    const uint64_t distance = (b.address % period + period - a.address % period) % period;
    if (width_modulo(a, period) <= distance && distance + width_modulo(b, period) <= period) return false;
  }
  return true;
}

std::optional<Range> shared_bytes(const Operand& a, const Operand& b) {
  if (!may_share_bytes(a, b)) return std::nullopt;
  if (a.is_dense() && b.is_dense()) return hull_of(a).within(hull_of(b));

  std::vector<Range> stretches;
  for_each_stretch(a, packed_bits_of(a), [&](Range stretch) { stretches.push_back(stretch); });
  std::ranges::sort(stretches, {}, &Range::begin);
  // With the ends in order too, one search finds the only candidate.
  for (size_t i = 1; i < stretches.size(); ++i) stretches[i].end = std::max(stretches[i].end, stretches[i - 1].end);

  std::optional<Range> shared;
  for_each_stretch(b, packed_bits_of(b), [&](Range stretch) {
    if (shared) return;
    const auto candidate = std::ranges::upper_bound(stretches, stretch.begin, {}, &Range::end);
    if (candidate != stretches.end() && candidate->meets(stretch)) shared = candidate->within(stretch);
  });
  return shared;
}

}  // namespace belay::check
