// The calls in which lanes, or the bits of masks, change places. Their marks move with them.
#include "kernel/reg/calculation.h"

namespace belay::kernel::reg {
namespace {

// Gives the two halves of the result.
std::array<Value, 2> woven(Lanes (&halves)[2], uint32_t lane_bytes, uint32_t bytes, bool undoes, Value first,
                           Value second) {
  const uint32_t count = bytes / lane_bytes / 2;
  for (size_t half = 0; half < 2; ++half) {
    halves[half].take(
        [&](uint8_t* to, const uint8_t* a, const uint8_t* b) {
          const size_t start = half * (undoes ? lane_bytes : bytes / 2);
          copy_items(to, undoes ? 1 : 2, a + start, undoes ? 2 : 1, lane_bytes, count);
          copy_items(to + (undoes ? bytes / 2 : lane_bytes), undoes ? 1 : 2, b + start, undoes ? 2 : 1, lane_bytes,
                     count);
        },
        first, second);
  }
  return {halves[0].value(), halves[1].value()};
}

// Between `count` items that lie together in one half, and items twice as far apart. The rest becomes 0.
void resize(Lanes& result, Value src, uint32_t item_bytes, uint32_t count, bool packs, bool upper_half) {
  result.take(
      [&](uint8_t* to, const uint8_t* from) {
        const size_t start = upper_half ? size_t{count} * item_bytes : 0;
        std::fill_n(to, kPairBytes, 0);
        packs ? copy_items(to + start, 1, from, 2, item_bytes, count)
              : copy_items(to, 2, from + start, 1, item_bytes, count);
      },
      src);
}

}  // namespace

void select(Call call, Shape shape, Register* dst, const Register* a, const Register* b, const Predicate* mask) {
  Step step(call);
  const Activity activity = step.activity(mask, lanes_of(shape));
  const size_t size = shape.lane_bytes;
  Lanes result;
  result.take(
      [&](uint8_t* to, const uint8_t* first, const uint8_t* second) {
        for (uint32_t lane = 0, end = 0; lane < activity.lanes; lane = end) {
          end = activity.next_change(lane);
          std::copy_n((activity.is_active(lane) ? first : second) + lane * size, (end - lane) * size, to + lane * size);
        }
      },
      step.read(a, shape), step.read(b, shape));
  for (uint32_t lane = 0; activity.mark != 0 && lane < activity.lanes; ++lane)
    result.mark(lane * shape.lane_bytes, shape.lane_bytes, activity.mark_of(lane));
  step.write(dst, shape, result.value());
}

void weave(Call call, Shape shape, bool undoes, Register* dst0, Register* dst1, const Register* src0,
           const Register* src1) {
  Step step(call, 2);
  if (dst0 == dst1)
    step.core.report(call, rule::kVectorOverlap, Severity::kError, "the two results of {} need a register each",
                     call.api);
  Lanes room[2];
  const auto halves =
      woven(room, shape.lane_bytes, bytes_of(shape), undoes, step.read(src0, shape), step.read(src1, shape));
  step.write(dst0, shape, halves[0]);
  step.write(dst1, shape, halves[1]);
}

void resize_lanes(Call call, Shape to, Shape from, bool upper_half, Register* dst, const Register* src) {
  Step step(call, 2);
  const bool packs = to.lane_bytes < from.lane_bytes;
  const auto [narrow, wide] = packs ? std::pair(to, from) : std::pair(from, to);
  step.require(isa::kAllIntegers & ~isa::kBytes, wide.type);
  if (2 * narrow.lane_bytes != wide.lane_bytes || (upper_half && wide.registers != 1))
    step.core.fail(call, rule::kUnsupportedDtype,
                   "{} halves or doubles a lane's size, and a pair of registers has only LOWEST", call.api);
  Lanes result;
  resize(result, step.read(src, from), narrow.lane_bytes, lanes_of(wide), packs, upper_half);
  for (uint32_t end = narrow.lane_bytes; !packs && !is_unsigned(from.type) && end < bytes_of(to);
       end += to.lane_bytes) {
    if (static_cast<int8_t>(result.bytes[end - 1]) < 0) std::fill_n(result.bytes + end, narrow.lane_bytes, UINT8_MAX);
    result.mark(end, narrow.lane_bytes, result.value().mark_in(end - 1, 1));
  }
  step.write(dst, to, result.value());
}

void shuffle(Call call, Shape shape, Shape indices_shape, Register* dst, const Register* src, const Register* indices) {
  Step step(call, 8);
  const uint32_t size = shape.lane_bytes;
  const uint32_t lanes = lanes_of(shape);
  if (indices_shape.lane_bytes != size || size > sizeof(uint32_t))
    step.core.fail(call, rule::kUnsupportedDtype,
                   "{} of a register takes lanes of up to 32 bits, and indices of their size", call.api);
  const Value places = step.read(indices, indices_shape);
  Lanes result;
  result.take(
      [&](uint8_t* to, const uint8_t* from) {
        for (uint32_t lane = 0; lane < lanes; ++lane)
          set_lane(to, size, lane, lane_at(from, size, lane_at(places.bytes, size, lane) % lanes));
      },
      step.read(src, shape));
  spread_by_lanes(result, size, lanes, places, size);
  step.write(dst, shape, result.value());
}

void squeeze(Call call, Shape shape, bool notes_count, Register* dst, const Register* src, const Predicate* mask) {
  Step step(call, 10);
  const uint32_t size = shape.lane_bytes;
  const Activity activity = step.activity(mask, lanes_of(shape));
  Lanes result;
  uint32_t kept = 0;
  result.take(
      [&](uint8_t* to, const uint8_t* from) {
        std::fill_n(to, bytes_of(shape), 0);
        kept = 0;
        for (uint32_t lane = 0; lane < activity.lanes; ++lane) {
          if (activity.is_active(lane)) set_lane(to, size, kept++, lane_at(from, size, lane));
        }
      },
      step.read(src, shape));
  // An unknown bit moves every lane that is kept after it.
  for (uint32_t lane = 0, before = 0; activity.mark != 0 && lane < activity.lanes; ++lane) {
    if (activity.mark_of(lane) != 0) {
      result.mark(before * size, bytes_of(shape) - before * size, activity.mark);
      if (notes_count) step.steer(activity.mark, "counts its lanes by an undefined mask");
      break;
    }
    before += activity.is_active(lane) ? 1 : 0;
  }
  if (notes_count) step.core.function.squeezes.push_back(kept * size);
  step.write(dst, shape, result.value());
}

void count_active(Call call, Shape shape, Register* dst, const Predicate* mask) {
  Step step(call, 8);
  step.require(isa::kBytes | isa::kIntegers, shape.type);
  const Activity activity = step.activity(mask, lanes_of(shape));
  Lanes result;
  Mark mark = 0;
  for (uint32_t lane = 0, count = 0; lane < activity.lanes; ++lane) {
    set_lane(result.bytes, shape.lane_bytes, lane, count);
    result.mark(lane * shape.lane_bytes, shape.lane_bytes, mark);
    count += activity.is_active(lane) ? 1 : 0;
    mark = std::max(mark, activity.mark_of(lane));
  }
  step.write(dst, shape, result.value());
}

Predicate make_mask(uint32_t lanes, uint32_t active, uint32_t step) {
  const uint32_t lane_bits = kRegisterBytes >> std::countr_zero(lanes);
  const uint32_t end = std::min(lanes, active) * lane_bits;
  Predicate mask{.state = State::kDefined, .mark = 0, .bits = {}, .unknown = {}};
  for (uint32_t bit = 0; step != 1 && bit < end; bit += step * lane_bits)
    mask.bits[bit / 64] |= uint64_t{1} << bit % 64;
  for (uint32_t bit = 0; step == 1 && bit < end; bit += 64)
    mask.bits[bit / 64] = every(lane_bits) & UINT64_MAX >> (64 - std::min(end - bit, 64U));
  return mask;
}

void combine_masks(Call call, Logic logic, Predicate* dst, const Predicate* a, const Predicate* b,
                   const Predicate* mask) {
  // Of 64 bits, those that may be 1 and those that may be 0.
  struct Bits {
    uint64_t one;
    uint64_t zero;
    Bits operator~() const { return {zero, one}; }
    Bits operator&(Bits other) const { return {one & other.one, zero | other.zero}; }
    Bits operator|(Bits other) const { return ~(~*this & ~other); }
  };
  Step step(call);
  const std::array sources{step.activity(a, kRegisterBytes), step.activity(b, kRegisterBytes),
                           step.activity(mask, kRegisterBytes)};
  Predicate result{
      .awaited = step.awaited, .state = State::kDefined, .mark = std::ranges::max(sources, {}, &Activity::mark).mark};
  for (size_t word = 0; word < std::size(result.bits); ++word) {
    const auto combined = [&](bool with_unknown) {
      const auto bits_of = [&](const Activity& src) {
        const uint64_t bits = src.mask == nullptr ? UINT64_MAX : src.mask->bits[word];
        const uint64_t unknown = with_unknown && src.mark != 0 ? src.mask->unknown[word] : 0;
        return Bits{bits | unknown, ~bits | unknown};
      };
      const auto [x, y, chosen] = std::tuple(bits_of(sources[0]), bits_of(sources[1]), bits_of(sources[2]));
      switch (logic) {
        case Logic::kMove: return x & chosen;
        case Logic::kNot: return ~x & chosen;
        case Logic::kAnd: return x & y & chosen;
        case Logic::kOr: return (x | y) & chosen;
        case Logic::kXor: return ((x & ~y) | (~x & y)) & chosen;
        case Logic::kSelect: break;
      }
      return (x & chosen) | (y & ~chosen);
    };
    const Bits possible = combined(true);
    result.bits[word] = combined(false).one;
    result.unknown[word] = possible.one & possible.zero;
    if (result.unknown[word] != 0) result.state = State::kMarked;
  }
  *dst = result;
}

void weave_masks(Call call, uint32_t lane_bits, bool undoes, Predicate* dst0, Predicate* dst1, const Predicate* src0,
                 const Predicate* src1) {
  Step step(call);
  Lanes room[2];
  const auto halves = woven(room, lane_bits, kRegisterBytes, undoes, step.read(src0), step.read(src1));
  step.write(dst0, halves[0]);
  step.write(dst1, halves[1]);
}

void resize_mask(Call call, bool packs, bool upper_half, Predicate* dst, const Predicate* src) {
  Step step(call);
  Lanes result;
  resize(result, step.read(src), 1, kRegisterBytes / 2, packs, upper_half);
  step.write(dst, result.value());
}

void spread_mask(Call call, uint32_t lane_bytes, Predicate* dst, const Register* src, int32_t part) {
  Step step(call, 4);
  if (lane_bytes != 2 && lane_bytes != 4)
    step.core.fail(call, rule::kUnsupportedDtype, "{} takes types of 16 or 32 bits", call.api);
  const uint32_t part_bytes = kRegisterBytes / 8 / lane_bytes;
  const uint64_t first = part_bytes * (step.core.within(call, "offset", part, kRegisterBytes / part_bytes - 1) %
                                       (kRegisterBytes / part_bytes));
  const Value bits = src != nullptr ? step.read(src, {DataType::kUint8, 1, 1})
                                    : Value{reinterpret_cast<const uint8_t*>(step.core.control.mask.data())};
  Lanes result;
  for (uint32_t bit = 0; bit < kRegisterBytes; ++bit) {
    const uint32_t lane = bit / lane_bytes;
    result.bytes[bit] = bits.bytes[first + lane / 8] >> lane % 8 & 1;
    result.mark(bit, 1, bits.mark_in(first + lane / 8, 1));
  }
  step.write(dst, result.value());
}

}  // namespace belay::kernel::reg
