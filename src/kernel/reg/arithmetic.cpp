// The calls in which each lane of the result comes from the same lane of each source.
#include <cmath>
#include <complex>

#include "isa/support_sets.h"
#include "kernel/reg/calculation.h"
#include "numeric/numeric.h"
#include "numeric/rounding.h"

namespace belay::kernel::reg {
namespace {

using enum DataType;
using isa::kAllIntegers, isa::kBrain, isa::kBytes, isa::kComplex, isa::kFloats, isa::kIntegers, isa::kLongs,
    isa::kNumbers, isa::set_of;

// Which of the destination and the two sources the opcode takes, in its order.
enum class Operands : uint8_t { kOne, kTwo, kTwoThenDst, kDstFirst };

struct OperationRow {
  Operation operation;
  Opcode opcode;
  Operands operands;
  isa::TypeSet types;
  uint8_t float_cycles = 1;  // for 32-bit lanes; those of 16 bits take twice as long if it is over 1
  uint8_t integer_cycles = 1;
  bool may_merge = false;
  std::optional<Opcode> then;
  double (*of_numbers)(double) = nullptr;  // in the opcode's place
};

constexpr isa::TypeSet kSignedNumbers = kFloats | set_of(kInt8, kInt16, kInt32, kInt64);
constexpr isa::TypeSet kBits = kNumbers | isa::kNarrowFloats | set_of(kBool);
constexpr isa::TypeSet kProducts = kNumbers & ~kBytes;

// clang-format off
constexpr OperationRow kOperations[] = {
    {Operation::kMove, Opcode::kMove, Operands::kOne, isa::kAny, 1, 1, true},
    {Operation::kAdd, Opcode::kAdd, Operands::kTwo, kNumbers | kComplex, 1, 2, true},
    {Operation::kSub, Opcode::kSub, Operands::kTwo, kNumbers | kComplex, 1, 2},
    {Operation::kMul, Opcode::kMul, Operands::kTwo, kProducts | kComplex, 1, 2},
    {Operation::kDiv, Opcode::kDiv, Operands::kTwo, kFloats | kIntegers | kLongs | kComplex, 4, 16},
    {Operation::kMax, Opcode::kMax, Operands::kTwo, kNumbers, 1, 1, true},
    {Operation::kMin, Opcode::kMin, Operands::kTwo, kNumbers, 1, 1, true},
    {Operation::kAnd, Opcode::kAnd, Operands::kTwo, kBits},
    {Operation::kOr, Opcode::kOr, Operands::kTwo, kBits},
    {Operation::kXor, Opcode::kXor, Operands::kTwo, kAllIntegers | set_of(kBool)},
    {Operation::kNot, Opcode::kNot, Operands::kOne, kAllIntegers | kFloats},
    {Operation::kShiftLeft, Opcode::kShiftLeft, Operands::kTwo, kAllIntegers},
    {Operation::kShiftRight, Opcode::kShiftRight, Operands::kTwo, kAllIntegers},
    {Operation::kAbs, Opcode::kAbs, Operands::kOne, kSignedNumbers, 1, 2},
    {Operation::kNeg, Opcode::kNeg, Operands::kOne, kSignedNumbers, 1, 2},
    {Operation::kRelu, Opcode::kRelu, Operands::kOne, kFloats | set_of(kInt32, kInt64)},
    {Operation::kLeakyRelu, Opcode::kLeakyRelu, Operands::kTwo, kFloats},
    {Operation::kExp, Opcode::kExp, Operands::kOne, kFloats, 4},
    {Operation::kLn, Opcode::kLn, Operands::kOne, kFloats, 4},
    {Operation::kLog2, Opcode::kLn, Operands::kOne, kFloats, 5, 1, false, {}, [](double x) { return std::log2(x); }},
    {Operation::kLog10, Opcode::kLn, Operands::kOne, kFloats, 5, 1, false, {}, [](double x) { return std::log10(x); }},
    {Operation::kSqrt, Opcode::kSqrt, Operands::kOne, kFloats, 4},
    {Operation::kAbsSub, Opcode::kSub, Operands::kTwo, kFloats | set_of(kInt64), 1, 2, false, Opcode::kAbs},
    {Operation::kExpSub, Opcode::kSub, Operands::kTwo, set_of(kFloat32), 4, 1, false, Opcode::kExp},
    {Operation::kAxpy, Opcode::kAxpy, Operands::kTwoThenDst, kFloats | kLongs, 1, 2},
    {Operation::kMulAddDst, Opcode::kMulAddDst, Operands::kTwoThenDst, kProducts, 1, 2},
    {Operation::kMulDstAdd, Opcode::kFusedMulAdd, Operands::kDstFirst, kFloats | kBrain},
    {Operation::kTruncate, Opcode::kCast, Operands::kOne, kFloats | kBrain, 2},
};
// clang-format on

static_assert(std::size(kOperations) == static_cast<size_t>(Operation::kEnd) &&
              std::ranges::adjacent_find(kOperations, std::greater_equal(), &OperationRow::operation) ==
                  std::end(kOperations));

// The chip has no instructions for 64-bit lanes, and takes several of 32 bits.
constexpr uint32_t kWideLaneCycles = 4;

uint32_t cycles_of(const OperationRow& row, Shape shape) {
  if (shape.lane_bytes == sizeof(uint64_t)) return kWideLaneCycles * row.integer_cycles;
  if (!is_floating(shape.type)) return row.integer_cycles;
  return row.float_cycles > 1 && shape.lane_bytes == 2 ? 2 * row.float_cycles : row.float_cycles;
}

// A product rounds each of its four parts, as the single calls would.
void calculate_complex(Step& step, Opcode opcode, Shape shape, uint8_t* dst, const uint8_t* a, const uint8_t* b) {
  const DataType part = part_type(shape.type);
  if (opcode == Opcode::kAdd || opcode == Opcode::kSub)
    return calculate(step, opcode, 0, part, dst, {a, b}, 2 * lanes_of(shape));
  for (uint32_t at = 0; at < 2 * lanes_of(shape); at += 2) {
    const std::complex<long double> x(load_value(part, a, at), load_value(part, a, at + 1));
    const std::complex<long double> y(load_value(part, b, at), load_value(part, b, at + 1));
    const auto product = [&](long double first, long double second) { return as_stored(part, first * second); };
    const std::complex<long double> result =
        opcode == Opcode::kDiv ? x * std::conj(y) / std::norm(y)
                               : std::complex(product(x.real(), y.real()) - product(x.imag(), y.imag()),
                                              product(x.real(), y.imag()) + product(x.imag(), y.real()));
    store_value(part, dst, at, result.real());
    store_value(part, dst, at + 1, result.imag());
  }
}

// For what no opcode computes.
void calculate_in_floats(Step& step, const OperationRow& row, Work work, uint8_t* dst, const uint8_t* src) {
  const DataType type = work.shape.type;
  const uint32_t lanes = lanes_of(work.shape);
  float values[kRegisterBytes / 2];
  numeric::convert(kFloat32, values, type, src, lanes);
  if (row.of_numbers == nullptr) {
    numeric::round_to_whole(values, values, lanes, numeric::rounding_of(static_cast<isa::CastMode>(work.mode)));
    return numeric::convert(type, dst, kFloat32, values, lanes);
  }
  const float least_normal = (work.mode & isa::kKeepsSubnormals) != 0 ? 0 : 0x1p-126F;
  for (float& value : std::span(values, lanes))
    value = static_cast<float>(row.of_numbers(std::fabs(value) < least_normal ? 0 : value));
  numeric::convert(type, dst, kFloat32, values, lanes);
  if (step.core.number_rules().saturates(type)) numeric::saturate(type, type, dst, lanes);
}

void evaluate(Step& step, const OperationRow& row, Work work, uint8_t* dst, const exec::Sources& sources) {
  const Shape shape = work.shape;
  if (row.opcode == Opcode::kMove) return static_cast<void>(std::memmove(dst, sources[0], bytes_of(shape)));
  if (row.opcode >= Opcode::kAnd && row.opcode <= Opcode::kNot)
    return calculate(step, row.opcode, 0, kUint32, dst, sources, bytes_of(shape) / sizeof(uint32_t));
  if (row.opcode == Opcode::kCast || row.of_numbers != nullptr)
    return calculate_in_floats(step, row, work, dst, sources[0]);
  if ((kComplex & set_of(shape.type)) != 0)
    return calculate_complex(step, row.opcode, shape, dst, sources[0], sources[1]);
  calculate(step, row.opcode, work.mode, shape.type, dst, sources, lanes_of(shape));
  if (row.then) calculate(step, *row.then, 0, shape.type, dst, {dst}, lanes_of(shape));
}

// Masking is how kernels get rid of garbage: by And and Or, or by a factor of zero.
void spread(Lanes& result, const OperationRow& row, Shape shape, Value src, Value other) {
  using enum isa::Spread;
  if (src.marks == nullptr) return;
  const isa::Spread how = row.then ? kLane : isa::row_of(row.opcode).spread;
  const uint32_t size = how == kBit || how == kAnd || how == kOr ? 1 : shape.lane_bytes;
  const uint64_t sign = is_floating(shape.type) ? uint64_t{1} << (8 * shape.lane_bytes - 1) : 0;
  for (uint32_t first = 0; first < bytes_of(shape); first += size) {
    Mark mark = src.mark_in(first, size);
    if (mark == 0) continue;
    const bool has_other = other.bytes != nullptr && other.mark_in(first, size) == 0;
    const uint64_t value = has_other ? lane_at(other.bytes + first, size, 0) : 1;
    if ((how == kAnd && value == 0) || (how == kOr && value == UINT8_MAX)) continue;
    const bool is_extreme = row.opcode == Opcode::kMax || row.opcode == Opcode::kMin;
    if (is_extreme && has_other && isa::gravity_of(mark) == isa::kRepeatedElement) continue;
    if ((how == kProduct && (value & ~sign) == 0) || (how == kDifference && src.bytes == other.bytes)) {
      // Zero times a stale NaN is no zero, so floating types keep a doubt.
      if (sign == 0 || isa::gravity_of(mark) == isa::kRepeatedElement) continue;
      mark = isa::kDoubtful | (mark & isa::kMarkNumberBits);
    }
    result.mark(first, size, mark);
  }
}

void mark_out_of_range(Step& step, Lanes& result, const isa::Domain& domain, Shape shape, Value src,
                       const Activity& activity) {
  Mark mark = 0;
  const uint32_t size = shape.lane_bytes;
  for (uint32_t lane = 0; lane < activity.lanes; ++lane) {
    lane += numeric::find_outside(domain, shape.type, src.bytes + size_t{lane} * size, activity.lanes - lane);
    if (lane == activity.lanes || !activity.is_active(lane) || src.mark_in(lane * size, size) != 0) continue;
    if (mark == 0) {
      step.core.announce(isa::event::LanesUndefined{mark, step.call.api, step.call.where, nullptr, &domain,
                                                    static_cast<float>(load_value(shape.type, src.bytes, lane))});
    }
    result.mark(lane * size, size, mark);
  }
}

// Each of 32 bits, as the type has it.
int64_t word_at(Value value, Shape shape, uint32_t lane) {
  const auto word = static_cast<uint32_t>(lane_at(value.bytes, sizeof(uint32_t), lane));
  return shape.type == kInt32 ? int64_t{static_cast<int32_t>(word)} : int64_t{word};
}

}  // namespace

void calculate(Step& step, const exec::Calculation& calculation, const exec::NumberRules& rules, uint8_t* dst,
               const exec::Sources& sources, uint32_t lanes) {
  machine::Approximations& approximations = step.core.approximations;
  std::vector<machine::SpecialValues::Lanes> given;
  for (uint8_t i = 0; approximations.special_values && i < calculation.source_count; ++i) {
    const DataType own = calculation.source_types[i];
    if (is_floating(own) && sources[i] != nullptr)
      given.push_back({own, {sources[i], sources[i] + size_bytes(own, lanes)}});
  }
  exec::Calculator(calculation, rules).compute(dst, sources, 0, lanes);
  if (!approximations.may_concern(calculation.opcode)) return;
  const DataType type = calculation.result_type;
  if (auto& special_values = approximations.special_values) {
    special_values->set_sources(std::move(given));
    special_values->judge({dst, size_bytes(type, lanes)}, type, type, step.call.api, step.call.where);
  }
  const isa::Accuracy accuracy = isa::accuracy_of(calculation.opcode, calculation.mode, type, rules.arch());
  if (accuracy != isa::Accuracy::kExact && approximations.meet(accuracy, step.call.api, step.call.where))
    machine::Approximations::disturb({dst, size_bytes(type, lanes)}, type, accuracy);
}

void compute(const char* api, SourceLocation where, Work work, Register* dst, const Register* a, const Register* b,
             uint64_t scalar, const Predicate* mask) {
  const OperationRow& row = kOperations[static_cast<size_t>(work.operation)];
  const Shape shape = work.shape;
  Step step({api, where}, cycles_of(row, shape));
  step.require(row.types, shape.type);
  if (work.merges && !row.may_merge)
    step.core.report(step.call, rule::kDeviceCompiler, Severity::kError, "{} has no MERGING mode; use Select or Move",
                     api);
  const Activity activity = step.activity(mask, lanes_of(shape));
  std::array<Value, exec::kMaxSources> values{step.read(a, shape)};
  if (row.operands != Operands::kOne) values[1] = b != nullptr ? step.read(b, shape) : step.repeat(scalar, shape);
  if (row.operands >= Operands::kTwoThenDst) values[2] = step.read(dst, shape);
  if (row.operands == Operands::kDstFirst) std::swap(values[1], values[2]);
  const exec::Sources sources{values[0].bytes, values[1].bytes, values[2].bytes};
  const isa::Domain* domain = row.opcode == Opcode::kSqrt ? isa::domain_of(row.opcode, work.mode) : nullptr;
  const bool is_defined = std::ranges::all_of(values, [](Value value) { return value.marks == nullptr; });
  if (is_defined && activity.is_full && shape.registers == 1 && domain == nullptr) {
    evaluate(step, row, work, dst->bytes, sources);
    return step.finish(dst);
  }

  Lanes result;
  evaluate(step, row, work, result.bytes, sources);
  spread(result, row, shape, values[0], values[1]);
  spread(result, row, shape, values[1], values[0]);
  spread(result, row, shape, values[2], {});
  if (domain != nullptr) mark_out_of_range(step, result, *domain, shape, values[0], activity);
  step.write(dst, shape, result, activity, work.merges);
}

void compare(const char* api, SourceLocation where, Work work, Predicate* dst, const Register* a, const Register* b,
             uint64_t scalar, const Predicate* mask) {
  const Shape shape = work.shape;
  Step step({api, where}, shape.lane_bytes == sizeof(uint64_t) ? kWideLaneCycles : 1);
  step.require(kNumbers, shape.type);
  const Activity activity = step.activity(mask, lanes_of(shape));
  const Value first = step.read(a, shape);
  const Value second = b != nullptr ? step.read(b, shape) : step.repeat(scalar, shape);
  uint8_t holds[kRegisterBytes / 8];
  exec::Calculator({Opcode::kCompare, work.mode, kUint8, 2, {shape.type, shape.type}}, step.core.number_rules())
      .compute(holds, {first.bytes, second.bytes}, 0, activity.lanes);

  Predicate result{.awaited = step.awaited, .state = State::kDefined, .mark = 0, .bits = {}, .unknown = {}};
  const bool has_marks = first.marks != nullptr || second.marks != nullptr || activity.mark != 0;
  for (uint32_t lane = 0, bit = 0; lane < activity.lanes; ++lane, bit += activity.step) {
    if (activity.is_active(lane)) result.bits[bit / 64] |= uint64_t{holds[lane / 8] >> lane % 8 & 1U} << bit % 64;
    if (!has_marks || !activity.may_be_active(lane)) continue;
    const uint32_t at = lane * shape.lane_bytes;
    const Mark mark =
        std::max({first.mark_in(at, shape.lane_bytes), second.mark_in(at, shape.lane_bytes), activity.mark_of(lane)});
    result.mark = std::max(result.mark, mark);
    result.unknown[bit / 64] |= uint64_t{mark != 0} << bit % 64;
  }
  if (result.mark != 0) result.state = State::kMarked;
  *dst = result;
}

void duplicate(Call call, Work work, Register* dst, const Register* src, bool takes_last, uint64_t scalar,
               const Predicate* mask) {
  const Shape shape = work.shape;
  Step step(call);
  const Activity activity = step.activity(mask, lanes_of(shape));
  Lanes result;
  if (src != nullptr) {
    const Value value = step.read(src, shape);
    const uint32_t lane = takes_last ? activity.lanes - 1 : 0;
    scalar = lane_at(value.bytes, shape.lane_bytes, lane);
    result.mark(0, bytes_of(shape), value.mark_in(lane * shape.lane_bytes, shape.lane_bytes));
  }
  numeric::fill(shape.lane_bytes, result.bytes, scalar, activity.lanes);
  step.write(dst, shape, result, activity, work.merges, src == nullptr);
}

void count_from(Call call, Shape shape, Register* dst, uint64_t first, bool descends) {
  Step step(call, 2);
  step.require(kSignedNumbers, shape.type);
  const uint32_t lanes = lanes_of(shape);
  Lanes result;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    const uint32_t added = descends ? lanes - 1 - lane : lane;
    is_floating(shape.type) ? store_value(shape.type, result.bytes, lane, load_value(shape.type, &first, 0) + added)
                            : set_lane(result.bytes, shape.lane_bytes, lane, first + added);
  }
  step.write(dst, shape, result.value(), true);
}

void add_with_carry(Call call, Work work, Predicate* carry, Register* dst, const Register* a, const Register* b,
                    const Predicate* carried, const Predicate* mask) {
  constexpr uint32_t kSize = sizeof(uint32_t);
  const Shape shape = work.shape;
  Step step(call, 2);
  step.require(set_of(kInt32, kUint32), shape.type);
  const bool subtracts = work.operation == Operation::kSub;
  const Activity activity = step.activity(mask, lanes_of(shape));
  const Activity carries = step.activity(carried, lanes_of(shape));
  const Value first = step.read(a, shape);
  const Value second = step.read(b, shape);
  Lanes result;
  Lanes bits;
  std::fill_n(bits.bytes, kRegisterBytes, 0);
  for (uint32_t lane = 0; lane < activity.lanes; ++lane) {
    const uint64_t addend = lane_at(second.bytes, kSize, lane) ^ (subtracts ? UINT32_MAX : 0);
    const bool has_carry = carried != nullptr ? carries.is_active(lane) : subtracts;
    const uint64_t sum = lane_at(first.bytes, kSize, lane) + addend + (has_carry ? 1 : 0);
    const uint32_t at = lane * kSize;
    const Mark mark = std::max({first.mark_in(at, kSize), second.mark_in(at, kSize), carries.mark_of(lane)});
    set_lane(result.bytes, kSize, lane, sum);
    result.mark(at, kSize, mark);
    bits.bytes[at] = activity.is_active(lane) ? sum >> 32 : 0;
    bits.mark(at, 1, std::max(activity.is_active(lane) ? mark : Mark{0}, activity.mark_of(lane)));
  }
  step.write(dst, shape, result, activity, false);
  step.write(carry, bits.value());
}

void multiply_long(Call call, Shape shape, Register* low, Register* high, const Register* a, const Register* b,
                   const Predicate* mask) {
  Step step(call, 2);
  step.require(set_of(kInt32, kUint32), shape.type);
  const Activity activity = step.activity(mask, lanes_of(shape));
  const std::array sources{step.read(a, shape), step.read(b, shape)};
  std::array<Lanes, 2> halves;
  for (uint32_t lane = 0; lane < activity.lanes; ++lane) {
    const uint64_t product = static_cast<uint64_t>(word_at(sources[0], shape, lane)) * word_at(sources[1], shape, lane);
    set_lane(halves[0].bytes, shape.lane_bytes, lane, product);
    set_lane(halves[1].bytes, shape.lane_bytes, lane, product >> 32);
  }
  for (Lanes& half : halves) {
    for (const Value src : sources) spread_by_lanes(half, shape.lane_bytes, activity.lanes, src, shape.lane_bytes);
  }
  step.write(low, shape, halves[0], activity, false);
  step.write(high, shape, halves[1], activity, false);
}

}  // namespace belay::kernel::reg
