// Cast, and the calls that end with one or begin with one. If the two types differ in size, the lanes of the narrower
// lie apart in their register: the layout says which place in each group they have.
#include <cmath>

#include "isa/support.h"
#include "kernel/reg/calculation.h"

namespace belay::kernel::reg {
namespace {

using enum DataType;
using isa::CastMode, isa::set_of;

constexpr int8_t kSaturates = 1;  // of CANN's SatMode

constexpr uint64_t kExact = UINT64_MAX;  // no mode has any effect
constexpr uint64_t kNearest = set_of(CastMode::kNone, CastMode::kRint);
constexpr uint64_t kRounded = kNearest | set_of(CastMode::kFloor, CastMode::kCeil, CastMode::kRound, CastMode::kTrunc);

struct CastRow {
  DataType from;
  isa::TypeSet to;
  uint64_t modes;
};

constexpr CastRow kCasts[] = {
    {kInt4, set_of(kInt16, kFloat16, kBfloat16), kExact},
    {kInt8, set_of(kInt16, kFloat16, kInt32), kExact},
    {kUint8, set_of(kUint16, kFloat16, kUint32), kExact},
    {kInt16, set_of(kInt4, kUint8, kInt32, kUint32, kFloat32), kExact},
    {kInt16, set_of(kFloat16), kRounded},
    {kUint16, set_of(kUint8, kUint32), kExact},
    {kInt32, set_of(kUint8, kInt16, kUint16, kInt64), kExact},
    {kInt32, set_of(kFloat32), kRounded},
    {kUint32, set_of(kUint8, kInt16, kUint16), kExact},
    {kInt64, set_of(kInt32), kExact},
    {kInt64, set_of(kFloat32), kRounded},
    {kFloat4E2M1, set_of(kBfloat16), kExact},
    {kFloat4E1M2, set_of(kBfloat16), kExact},
    {kFloat8E8M0, set_of(kBfloat16), kExact},
    {kFloat8E5M2, set_of(kFloat32), kExact},
    {kFloat8E4M3, set_of(kFloat32), kExact},
    {kHifloat8, isa::kFloats, kExact},
    {kFloat16, set_of(kFloat32), kExact},
    {kFloat16, set_of(kInt4, kInt8, kUint8, kInt16, kInt32, kBfloat16), kRounded},
    {kFloat16, set_of(kHifloat8), set_of(CastMode::kRound, CastMode::kHybrid)},
    {kBfloat16, set_of(kFloat32, kFloat8E8M0), kExact},
    {kBfloat16, isa::kFloats4 | set_of(kFloat16, kInt32), kRounded},
    {kFloat32, set_of(kInt16, kInt32, kInt64, kBfloat16), kRounded},
    {kFloat32, set_of(kFloat16), kRounded | set_of(CastMode::kOdd)},
    {kFloat32, set_of(kFloat8E5M2, kFloat8E4M3), kNearest},
    {kFloat32, set_of(kHifloat8), set_of(CastMode::kRound, CastMode::kHybrid)},
};

// The mode that the cast takes.
CastMode checked_mode(const Step& step, const Conversion& conversion) {
  const DataType from = conversion.from.type;
  const DataType to = conversion.to.type;
  isa::TypeSet targets = 0;
  for (const CastRow& row : kCasts) {
    if (row.from != from) continue;
    targets |= row.to;
    if ((row.to & set_of(to)) == 0) continue;
    if (row.modes == kExact) return CastMode::kNone;
    if (conversion.rounding >= 0 && (row.modes >> conversion.rounding & 1) != 0)
      return static_cast<CastMode>(conversion.rounding);
    step.core.fail(step.call, rule::kUnsupportedDtype, "{} has no {} of registers {}", step.core.soc().name,
                   step.call.api, isa::why_no_mode(row.modes, conversion.rounding, from, to));
  }
  step.core.fail(step.call, rule::kUnsupportedDtype, "{} has no {} of registers from {} {}", step.core.soc().name,
                 step.call.api, name_of(from), isa::why_not_in(targets, to).value_or(""));
}

void cast(Step& step, const Conversion& conversion, uint8_t* dst, const uint8_t* src, uint32_t count) {
  exec::NumberRules rules = step.core.number_rules();
  isa::Saturation saturation = rules.saturation();
  if (!saturation.is_global) saturation.of_halves = saturation.of_casts = conversion.saturation == kSaturates;
  // Only a cast that narrows, or leaves the floating types, can wrap.
  if (size_bits(conversion.to.type) > size_bits(conversion.from.type) && conversion.from.type != kBfloat16 &&
      conversion.from.type != kFloat32)
    saturation.of_halves = false, saturation.of_casts = true;
  rules.set(saturation);
  const auto mode = static_cast<uint8_t>(checked_mode(step, conversion));
  calculate(step, {Opcode::kCast, mode, conversion.to.type, 1, {conversion.from.type}}, rules, dst, {src}, count);
}

void evaluate(Step& step, const Conversion& conversion, uint8_t* dst, const exec::Sources& sources, uint32_t count) {
  const DataType from = conversion.from.type;
  switch (conversion.step) {
    case Conversion::Step::kNone: return cast(step, conversion, dst, sources[0], count);
    case Conversion::Step::kMuls:
      step.require(set_of(kFloat32), from);
      step.require(set_of(kFloat16), conversion.to.type);
      return calculate(step, {Opcode::kMulsCast, 0, kFloat16, 2, {from, from}}, step.core.number_rules(), dst, sources,
                       count);
    case Conversion::Step::kExpSub:
      step.require(isa::kFloats, from);
      step.require(set_of(kFloat32), conversion.to.type);
      calculate(step, {Opcode::kSub, 0, kFloat32, 2, {from, from}}, step.core.number_rules(), dst, sources, count);
      return calculate(step, Opcode::kExp, 0, kFloat32, dst, {dst}, count);
    case Conversion::Step::kModulus:
      step.require(set_of(kComplex32, kComplex64), from);
      step.require(set_of(part_type(from)), conversion.to.type);
      for (uint64_t lane = 0; lane < count; ++lane) {
        store_value(conversion.to.type, dst, lane,
                    std::hypot(load_value(part_type(from), sources[0], 2 * lane),
                               load_value(part_type(from), sources[0], 2 * lane + 1)));
      }
  }
}

}  // namespace

void convert(Call call, Conversion conversion, Register* dst, const Register* a, const Register* b, uint64_t scalar,
             const Predicate* mask) {
  const auto [to, from] = std::pair(conversion.to, conversion.from);
  const bool is_by_floats =
      is_floating(to.type) && is_floating(from.type) && std::min(to.lane_bytes, from.lane_bytes) > 1;
  Step step(call, conversion.step == Conversion::Step::kExpSub ? 4 : is_by_floats ? 1 : 2);
  // An *item* is a lane, or two lanes if one of the types has 4 bits.
  const uint32_t per_item = size_bits(to.type) == 4 || size_bits(from.type) == 4 ? 2 : 1;
  const uint32_t to_bytes = size_bytes(to.type, per_item);
  const uint32_t from_bytes = size_bytes(from.type, per_item);
  const uint32_t items = std::min(bytes_of(to) / to_bytes, bytes_of(from) / from_bytes);
  const bool is_packed = conversion.step == Conversion::Step::kModulus;
  const uint32_t to_step = is_packed ? 1 : bytes_of(to) / to_bytes / items;
  const uint32_t from_step = bytes_of(from) / from_bytes / items;
  const uint32_t place = to_step * from_step == 1 ? 0 : std::max<int>(conversion.layout, 0);
  if (place >= to_step * from_step)
    step.core.fail(call, rule::kParamRange, "{} from {} to {} has only {} layouts", call.api, name_of(from.type),
                   name_of(to.type), to_step * from_step);
  if (conversion.merges)
    step.core.report(call, rule::kDeviceCompiler, Severity::kError, "{} has no MERGING mode; use Select or Or",
                     call.api);
  const uint32_t from_place = from_step == 1 ? 0 : place;

  std::array<Lanes, 2> picked;
  const auto pick = [&](Lanes& room, Value value) {
    room.take(
        [&](uint8_t* into, const uint8_t* lanes) {
          copy_items(into, 1, lanes + size_t{from_place} * from_bytes, from_step, from_bytes, items);
        },
        value);
    return room.value();
  };
  const Value first = pick(picked[0], step.read(a, from));
  const Value second = b != nullptr                                 ? pick(picked[1], step.read(b, from))
                       : conversion.step == Conversion::Step::kMuls ? step.repeat(scalar, from)
                                                                    : Value();
  Lanes converted;
  evaluate(step, conversion, converted.bytes, {first.bytes, second.bytes}, items * per_item);
  for (const Value src : {first, second}) spread_by_lanes(converted, to_bytes, items, src, from_bytes);

  const Activity activity = step.activity(mask, items * from_step);
  for (uint32_t item = 0; !activity.is_full && item < items; ++item) {
    const uint32_t lane = item * from_step + from_place;
    if (!activity.is_active(lane)) {
      set_lane(converted.bytes, to_bytes, item, 0);
      if (converted.has_marks) set_lane(converted.marks, to_bytes, item, 0);
    }
    converted.mark(item * to_bytes, to_bytes, activity.mark_of(lane));
  }
  Lanes result;
  result.take(
      [&](uint8_t* into, const uint8_t* lanes) {
        if (items * to_bytes != bytes_of(to)) std::fill_n(into, bytes_of(to), 0);
        copy_items(into + size_t{place - from_place} * to_bytes, to_step, lanes, 1, to_bytes, items);
      },
      converted.value());
  step.write(dst, to, result.value());
}

}  // namespace belay::kernel::reg
