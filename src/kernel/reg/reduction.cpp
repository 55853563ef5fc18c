// The calls that make few lanes of many.
#include <cmath>
#include <numeric>

#include "kernel/reg/step.h"
#include "numeric/numeric.h"

namespace belay::kernel::reg {
namespace {

using enum DataType;
using isa::Reduction;

constexpr uint32_t kMaxFloatLanes = kRegisterBytes / 2;

struct Grouping {
  Reduction reduction;
  Shape to;
  Shape from;
  uint32_t group_lanes;
  bool has_index;
};

// A lane outside the mask counts as the value that changes nothing.
void reduce_floats(const Grouping& work, const Activity& activity, uint8_t* dst, const uint8_t* src, bool saturates) {
  const DataType type = work.from.type;
  const uint32_t groups = activity.lanes / work.group_lanes;
  const bool is_greatest = work.reduction == Reduction::kMax;
  const float neutral = work.reduction == Reduction::kSum ? 0 : is_greatest ? -INFINITY : INFINITY;
  float values[kMaxFloatLanes];
  float results[kMaxFloatLanes];
  numeric::convert(kFloat32, values, type, src, activity.lanes);
  for (uint32_t lane = 0; !activity.is_full && lane < activity.lanes; ++lane) {
    if (!activity.is_active(lane)) values[lane] = neutral;
  }
  size_t index = 0;
  if (work.reduction == Reduction::kSum)
    numeric::add_in_groups(type, results, values, activity.lanes, work.group_lanes);
  for (uint32_t group = 0; work.reduction != Reduction::kSum && group < groups; ++group) {
    const std::span lanes(values + size_t{group} * work.group_lanes, work.group_lanes);
    index = numeric::find_extreme(is_greatest, lanes.data(), lanes.size());
    if (lanes[index] == 0) {
      const auto best =
          std::ranges::find_if(lanes, [&](float value) { return value == 0 && std::signbit(value) != is_greatest; });
      if (best != lanes.end()) index = best - lanes.begin();
    }
    results[group] = lanes[index];
  }
  numeric::convert(type, dst, kFloat32, results, groups);
  if (saturates) numeric::saturate(type, type, dst, groups);
  if (work.has_index) set_lane(dst, work.to.lane_bytes, 1, index);
}

void reduce_integers(const Grouping& work, const Activity& activity, uint8_t* dst, const uint8_t* src) {
  const DataType type = work.from.type;
  const bool is_sum = work.reduction == Reduction::kSum;
  const bool is_greatest = work.reduction == Reduction::kMax;
  const auto neutral = static_cast<isa::Whole>(is_sum ? 0 : as_stored(type, is_greatest ? -INFINITY : INFINITY));
  for (uint32_t first = 0; first < activity.lanes; first += work.group_lanes) {
    isa::Whole result = neutral;
    uint32_t index = 0;
    for (uint32_t lane = first; lane < first + work.group_lanes; ++lane) {
      const isa::Whole value =
          activity.is_active(lane) ? static_cast<isa::Whole>(load_value(type, src, lane)) : neutral;
      if (is_sum) {
        result += value;
      } else if (is_greatest ? value > result : value < result) {
        result = value;
        index = lane;
      }
    }
    set_lane(dst, work.to.lane_bytes, first / work.group_lanes, static_cast<uint64_t>(result));
    if (work.has_index) set_lane(dst, work.to.lane_bytes, 1, index);
  }
}

}  // namespace

void reduce(Call call, Reduction reduction, Group group, Shape to, Shape from, Register* dst, const Register* src,
            const Predicate* mask) {
  Step step(call, 2);
  const bool is_sum = reduction == Reduction::kSum;
  step.require(isa::kFloats | (group == Group::kPair ? 0 : isa::kIntegers) | (group == Group::kAll ? isa::kLongs : 0),
               from.type);
  const bool widens = is_sum && (isa::kWords & isa::set_of(from.type)) != 0;
  step.require(isa::set_of(!widens ? from.type : from.type == kInt16 ? kInt32 : kUint32), to.type);
  const Activity activity = step.activity(mask, lanes_of(from));
  const Value value = step.read(src, from);
  const uint32_t group_lanes = group == Group::kAll    ? activity.lanes
                               : group == Group::kPair ? 2
                                                       : arch::kBlockBytes / from.lane_bytes;
  const Grouping work{reduction, to, from, group_lanes, !is_sum && group == Group::kAll};
  Lanes result;
  std::fill_n(result.bytes, bytes_of(to), 0);
  is_floating(from.type)
      ? reduce_floats(work, activity, result.bytes, value.bytes, step.core.number_rules().saturates(from.type))
      : reduce_integers(work, activity, result.bytes, value.bytes);
  for (uint32_t lane = 0; (value.marks != nullptr || activity.mark != 0) && lane < activity.lanes; ++lane) {
    Mark mark = activity.is_active(lane) ? value.mark_in(lane * from.lane_bytes, from.lane_bytes) : 0;
    if (!is_sum && isa::gravity_of(mark) == isa::kRepeatedElement) mark = 0;
    result.mark(lane / group_lanes * to.lane_bytes, (work.has_index ? 2 : 1) * to.lane_bytes,
                std::max(mark, activity.mark_of(lane)));
  }
  step.write(dst, to, result.value());
}

void count_values(Call call, bool upper_half, bool accumulates, Register* dst, const Register* src,
                  const Predicate* mask) {
  constexpr Shape kCounts{kUint16, 2, 1};
  constexpr uint32_t kBins = lanes_of(kCounts);
  Step step(call, 8);
  const Activity activity = step.activity(mask, kRegisterBytes);
  const Value values = step.read(src, {kUint8, 1, 1});
  Lanes result;
  result.take([](uint8_t* to, const uint8_t* from) { std::copy_n(from, kRegisterBytes, to); }, step.read(dst, kCounts));
  uint32_t counts[2 * kBins]{};
  Mark mark = 0;
  for (uint32_t lane = 0; lane < activity.lanes; ++lane) {
    mark = std::max(mark, activity.mark_of(lane));
    if (!activity.is_active(lane)) continue;
    ++counts[values.bytes[lane]];
    mark = std::max(mark, values.mark_in(lane, 1));
  }
  if (accumulates) std::partial_sum(std::begin(counts), std::end(counts), counts);
  for (uint32_t bin = 0; bin < kBins; ++bin)
    set_lane(result.bytes, 2, bin, lane_at(result.bytes, 2, bin) + counts[(upper_half ? kBins : 0) + bin]);
  result.mark(0, kRegisterBytes, mark);
  step.write(dst, kCounts, result.value());
}

}  // namespace belay::kernel::reg
