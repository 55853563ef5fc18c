// One call of the register-level API: it reads registers as arrays of lanes, and writes one.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "belay/abi/kernel/registers.h"
#include "isa/type_set.h"
#include "kernel/core.h"

namespace belay::kernel::reg {

using isa::Mark;

using arch::kBlockBytes;

constexpr uint32_t kPairBytes = 2 * kRegisterBytes;

constexpr uint32_t bytes_of(Shape shape) { return shape.registers * kRegisterBytes; }
constexpr uint32_t lanes_of(Shape shape) { return bytes_of(shape) >> std::countr_zero(shape.lane_bytes); }

inline uint64_t lane_at(const uint8_t* bytes, uint32_t lane_bytes, uint32_t lane) {
  uint64_t value = 0;
  std::memcpy(&value, bytes + size_t{lane} * lane_bytes, lane_bytes);
  return value;
}

inline void set_lane(uint8_t* bytes, uint32_t lane_bytes, uint32_t lane, uint64_t value) {
  std::memcpy(bytes + size_t{lane} * lane_bytes, &value, lane_bytes);
}

// Lanes in their order, with a mark for each byte.
struct Value {
  // The gravest of those of `count` bytes.
  Mark mark_in(uint32_t first, uint32_t count) const {
    return marks == nullptr ? 0 : *std::max_element(marks + first, marks + first + count);
  }

  const uint8_t* bytes = nullptr;
  const Mark* marks = nullptr;  // null if all are defined
};

// Room for a value. It holds nothing at first.
struct Lanes {
  Value value() const { return {bytes, has_marks ? marks : nullptr}; }
  void mark(uint32_t first, uint32_t count, Mark added) {
    if (added == 0) return;
    if (!std::exchange(has_marks, true)) std::fill_n(marks, kPairBytes, 0);
    for (Mark& each : std::span(marks + first, count)) each = std::max(each, added);
  }
  // Calls move(to, from...) on the bytes, and then on the marks if there are any.
  template <typename Move, typename... Values>
  void take(Move move, const Values&... sources) {
    static constexpr Mark kNone[kPairBytes]{};
    move(bytes, sources.bytes...);
    has_marks = ((sources.marks != nullptr) || ...);
    if (has_marks) move(marks, (sources.marks != nullptr ? sources.marks : kNone)...);
  }

  alignas(64) uint8_t bytes[kPairBytes];
  Mark marks[kPairBytes];
  bool has_marks = false;
};

// A mask, as it applies to some number of lanes.
struct Activity {
  bool is_active(uint32_t lane) const { return is_full || bit_of(mask->bits, lane); }
  Mark mark_of(uint32_t lane) const { return mark != 0 && bit_of(mask->unknown, lane) ? mark : 0; }
  bool may_be_active(uint32_t lane) const { return is_active(lane) || mark_of(lane) != 0; }
  bool bit_of(const uint64_t* words, uint32_t lane) const {
    return (words[lane * step / 64] >> lane * step % 64 & 1) != 0;
  }
  // The first lane from this one on that is active if this one is not, or the other way round; else `lanes`.
  uint32_t next_change(uint32_t lane) const;

  const Predicate* mask;
  uint32_t lanes;
  uint32_t step;  // bits for each lane
  Mark mark;      // of the lanes whose bit is unknown
  bool is_full;
};

// Every `step`th bit of a word.
constexpr uint64_t every(uint32_t step) {
  constexpr uint64_t kWords[] = {UINT64_MAX, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101};
  return kWords[std::countr_zero(step)];
}

class Step {
 public:
  explicit Step(const Call& its_call, uint32_t work_cycles = 1) : core(Core::current()), call(its_call) {
    if (core.function.depth == 0) refuse_place();
    core.function.work_cycles += work_cycles;
  }

  // Ends the run unless the chip has this call for the type.
  void require(isa::TypeSet types, DataType type) const {
    if ((types & isa::set_of(type)) == 0) refuse_type(types, type);
  }

  Value read(const Register* src, Shape shape) {
    if (shape.registers != 1) return read_pair(src, shape);
    if (src->state == State::kUnset) meet_unset(*src);
    await(src->awaited);
    return {src->bytes, src->state == State::kMarked ? src->marks : nullptr};
  }
  // In every lane.
  Value repeat(uint64_t scalar, Shape shape);

  Activity activity(const Predicate* mask, uint32_t lanes) {
    const uint32_t step = kRegisterBytes >> std::countr_zero(lanes);
    if (mask == nullptr) return {mask, lanes, step, 0, true};
    if (mask->state == State::kUnset) meet_unset(*mask);
    await(mask->awaited);
    const Mark mark = mask->state == State::kMarked ? mask->mark : 0;
    const uint64_t common = mask->bits[0] & mask->bits[1] & mask->bits[2] & mask->bits[3];
    return {mask, lanes, step, mark, mark == 0 && (~common & every(step)) == 0};
  }
  // A byte for each bit.
  Value read(const Predicate* src);

  // For a result that was computed in place, and is defined.
  void finish(Register* dst, bool is_constant = false) const {
    dst->state = is_constant ? State::kConstant : State::kDefined;
    dst->awaited = {std::max(awaited.load, dst->awaited.load), std::max(awaited.store, dst->awaited.store)};
  }
  void write(Register* dst, Shape shape, Value value, bool is_constant = false) const;
  void write(Register* dst, Shape shape, Lanes& result, const Activity& activity, bool merges,
             bool is_constant = false);
  void write(Predicate* dst, Value bits) const;

  // The mark for lanes that this call leaves undefined; 0 with checks off.
  Mark mark_for(const isa::Story& story) const;
  void steer(Mark mark, const char* use) const;

  Core& core;
  Call call;
  Awaited awaited;  // by the sources so far

 private:
  void await(Awaited other) { awaited = {std::max(awaited.load, other.load), std::max(awaited.store, other.store)}; }
  Lanes& next_room() { return rooms_.at(used_rooms_++); }
  Value read_pair(const Register* src, Shape shape);
  void meet_unset(const Register& src) const;
  void meet_unset(const Predicate& src) const;
  [[noreturn]] void refuse_place() const;
  [[noreturn]] void refuse_type(isa::TypeSet types, DataType type) const;

  size_t used_rooms_ = 0;
  std::array<Lanes, 4> rooms_;
};

// Item i of `to` is item i * from_step of `from`; the items of `to` are `to_step` apart.
void copy_items(uint8_t* to, uint32_t to_step, const uint8_t* from, uint32_t from_step, uint32_t item_bytes,
                uint32_t count);

}  // namespace belay::kernel::reg
