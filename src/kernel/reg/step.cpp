#include "kernel/reg/step.h"

#include "exec/execute.h"
#include "numeric/numeric.h"

namespace belay::kernel::reg {
namespace {

constexpr isa::Story kUnsetRegister{
    "reads a register that nothing has set",
    "load or Duplicate the register first; the lanes that MERGING keeps need a value too"};
constexpr isa::Story kUnsetMask{"reads a mask that nothing has set", "give it a value with CreateMask or UpdateMask"};

template <size_t kBytes>
void copy_sized(uint8_t* to, size_t to_step, const uint8_t* from, size_t from_step, size_t count) {
  for (size_t i = 0; i < count; ++i) std::memcpy(to + i * to_step * kBytes, from + i * from_step * kBytes, kBytes);
}

}  // namespace

void copy_items(uint8_t* to, uint32_t to_step, const uint8_t* from, uint32_t from_step, uint32_t item_bytes,
                uint32_t count) {
  constexpr std::array kCopies{copy_sized<1>, copy_sized<2>,  copy_sized<4>,
                               copy_sized<8>, copy_sized<16>, copy_sized<32>};
  kCopies.at(std::countr_zero(item_bytes))(to, to_step, from, from_step, count);
}

uint32_t Activity::next_change(uint32_t lane) const {
  if (is_full) return lanes;
  const uint64_t flip = is_active(lane) ? UINT64_MAX : 0;
  for (uint32_t bit = lane * step; bit < kRegisterBytes; bit = (bit | 63) + 1) {
    const uint64_t later = ((mask->bits[bit / 64] ^ flip) & every(step)) >> bit % 64;
    if (later != 0) return (bit + std::countr_zero(later)) / step;
  }
  return lanes;
}

Value Step::read_pair(const Register* src, Shape shape) {
  const Shape halves{DataType::kOther, static_cast<uint8_t>(shape.lane_bytes / 2), 1};
  Lanes& room = next_room();
  room.take(
      [&](uint8_t* to, const uint8_t* low, const uint8_t* high) {
        copy_items(to, 2, low, 1, halves.lane_bytes, lanes_of(halves));
        copy_items(to + halves.lane_bytes, 2, high, 1, halves.lane_bytes, lanes_of(halves));
      },
      read(&src[0], halves), read(&src[1], halves));
  return room.value();
}

Value Step::repeat(uint64_t scalar, Shape shape) {
  Lanes& room = next_room();
  numeric::fill(shape.lane_bytes, room.bytes, scalar, lanes_of(shape));
  return room.value();
}

Value Step::read(const Predicate* src) {
  const Activity bits = activity(src, kRegisterBytes);
  Lanes& room = next_room();
  for (uint32_t bit = 0; bit < kRegisterBytes; ++bit) {
    room.bytes[bit] = bits.is_active(bit) ? 1 : 0;
    room.mark(bit, 1, bits.mark_of(bit));
  }
  return room.value();
}

void Step::write(Register* dst, Shape shape, Value value, bool is_constant) const {
  const auto* end = value.marks == nullptr ? nullptr : value.marks + bytes_of(shape);
  const bool has_marks = std::any_of(value.marks, end, [](Mark mark) { return mark != 0; });
  for (uint32_t part = 0; part < shape.registers; ++part) {
    const auto take = [&](uint8_t* to, const uint8_t* from) {
      if (shape.registers == 1) return static_cast<void>(std::memmove(to, from, kRegisterBytes));
      copy_items(to, 1, from + part * shape.lane_bytes / 2, 2, shape.lane_bytes / 2, lanes_of(shape));
    };
    take(dst[part].bytes, value.bytes);
    finish(&dst[part], is_constant);
    if (!has_marks) continue;
    take(dst[part].marks, value.marks);
    dst[part].state = State::kMarked;
  }
}

void Step::write(Register* dst, Shape shape, Lanes& result, const Activity& activity, bool merges, bool is_constant) {
  const uint32_t size = shape.lane_bytes;
  const Value kept = merges && !activity.is_full ? read(dst, shape) : Value();
  for (uint32_t lane = 0, end = 0; lane < activity.lanes; lane = end) {
    end = activity.next_change(lane);
    if (activity.is_active(lane)) continue;
    const uint32_t first = lane * size;
    const uint32_t count = (end - lane) * size;
    merges ? std::copy_n(kept.bytes + first, count, result.bytes + first) : std::fill_n(result.bytes + first, count, 0);
    if (result.has_marks) std::fill_n(result.marks + first, count, 0);
    for (uint32_t at = first; kept.marks != nullptr && at < first + count; ++at) result.mark(at, 1, kept.marks[at]);
  }
  for (uint32_t lane = 0; activity.mark != 0 && lane < activity.lanes; ++lane)
    result.mark(lane * size, size, activity.mark_of(lane));
  write(dst, shape, result.value(), is_constant && kept.bytes == nullptr);
}

void Step::write(Predicate* dst, Value bits) const {
  Predicate result{
      .awaited = awaited, .state = State::kDefined, .mark = bits.mark_in(0, kRegisterBytes), .bits = {}, .unknown = {}};
  for (uint32_t bit = 0; bit < kRegisterBytes; ++bit) {
    result.bits[bit / 64] |= uint64_t{bits.bytes[bit] != 0} << bit % 64;
    if (result.mark != 0) result.unknown[bit / 64] |= uint64_t{bits.marks[bit] != 0} << bit % 64;
  }
  if (result.mark != 0) result.state = State::kMarked;
  *dst = result;
}

Mark Step::mark_for(const isa::Story& story) const {
  Mark mark = 0;
  core.announce(isa::event::LanesUndefined{mark, call.api, call.where, &story});
  return mark;
}

void Step::steer(Mark mark, const char* use) const {
  if (mark != 0) core.announce(isa::event::LanesSteer{mark, call.api, call.where, use});
}

void Step::meet_unset(const Register& src) const {
  auto& unset = const_cast<Register&>(src);
  std::ranges::fill(unset.bytes, exec::kUndefinedByte);
  std::ranges::fill(unset.marks, mark_for(kUnsetRegister));
  unset.state = State::kMarked;
}

void Step::meet_unset(const Predicate& src) const {
  auto& unset = const_cast<Predicate&>(src);
  std::ranges::fill(unset.bits, 0);
  std::ranges::fill(unset.unknown, UINT64_MAX);
  unset.mark = mark_for(kUnsetMask);
  unset.state = State::kMarked;
}

void Step::refuse_place() const {
  core.fail(call, rule::kDeviceCompiler,
            "{} works on registers, which only a vector function has; call it from a __simd_vf__ function, or inside "
            "__VEC_SCOPE__",
            call.api);
}

void Step::refuse_type(isa::TypeSet types, DataType type) const {
  core.fail(call, rule::kUnsupportedDtype, "{} has no {} of registers {}", core.soc().name, call.api,
            isa::why_not_in(types, type).value_or(""));
}

}  // namespace belay::kernel::reg
