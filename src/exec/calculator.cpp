#include "exec/calculator.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/narrow_float.h"
#include "numeric/fused.h"
#include "numeric/numeric.h"
#include "numeric/rounding.h"

namespace belay::exec {

using numeric::Operation;
using numeric::Rounding;
using numeric::rounding_of;
using Kind = isa::Arithmetic::Kind;

Calculation Calculation::of(const Instruction& instruction) {
  Calculation calculation{instruction.opcode,
                          instruction.mode,
                          instruction.outputs[0].type,
                          static_cast<uint8_t>(instruction.inputs.size()),
                          {},
                          instruction.pipe == isa::Pipe::kVector};
  std::ranges::transform(instruction.inputs, calculation.source_types.begin(), &Operand::type);
  return calculation;
}

Calculator::Calculator(const Calculation& calculation, const NumberRules& rules)
    : calculation_(calculation),
      rules_(rules),
      arithmetic_(*isa::row_of(calculation.opcode).arithmetic),
      source_type_(calculation.source_types[0]),
      result_type_(calculation.result_type),
      is_plain_(rules.is_plain(calculation.opcode) && is_floating(source_type_)),
      fuses_(arithmetic_.first == Operation::kMul && arithmetic_.second == Operation::kAdd &&
             is_floating(source_type_) && rules.has(arch::kFusedMultiplyAdd)),
      flushes_(!is_plain_ && is_floating(source_type_) && rules.flushes(calculation.opcode) &&
               (calculation.mode & isa::kKeepsSubnormals) == 0),
      work_type_(choose_work_type()) {}

void Calculator::compute(uint8_t* dst, const Sources& sources, uint64_t first_lane, size_t count) {
  switch (arithmetic_.kind) {
    case Kind::kMove: std::memmove(dst, sources[0], size_bytes(result_type_, count)); return;
    case Kind::kSelect:
      return numeric::select(size_bytes(result_type_), dst, sources[0], sources[1], sources[2], count);
    case Kind::kCompare: return compare(dst, sources, count);
    case Kind::kIndex: count_up(dst, sources[0], first_lane, count); break;
    case Kind::kCast:
      calculation_.source_count == 1 ? cast(dst, sources[0], count) : evaluate(dst, sources, count);
      break;
    case Kind::kSteps:
    case Kind::kFunction: evaluate(dst, sources, count);
  }
  if (is_plain_) return;
  const bool widens_range = source_type_ == DataType::kFloat16 && result_type_ == DataType::kBfloat16;
  if (is_floating(result_type_) && rules_.saturates(result_type_) && !widens_range)
    numeric::saturate(result_type_, result_type_, dst, count);
}

// A compound call is no more exact than its steps as calls of their own, unless its result is wider than its sources.
DataType Calculator::choose_work_type() const {
  if (!is_floating(result_type_) && !is_floating(source_type_)) return source_type_;
  const bool stays_half = source_type_ == DataType::kFloat16 && result_type_ != DataType::kFloat32 &&
                          arithmetic_.kind == Kind::kSteps && !fuses_;
  return stays_half ? DataType::kFloat16 : DataType::kFloat32;
}

const uint8_t* Calculator::source(const Sources& sources, size_t index, size_t count) {
  const DataType type = calculation_.source_types[index];
  uint8_t* const copy = wide_[index].bytes;
  if (type != work_type_) {
    numeric::convert(work_type_, copy, type, sources[index], count);
    return copy;
  }
  if (!flushes_) return sources[index];
  flush(copy, sources[index], count);
  return copy;
}

void Calculator::flush(uint8_t* dst, const uint8_t* src, size_t count) const {
  const int fraction_bits =
      work_type_ == DataType::kFloat16 ? fp::HalfFormat::kFractionBits : fp::SingleFormat::kFractionBits;
  const uint64_t least_normal = uint64_t{1} << fraction_bits;
  numeric::apply_scalar(Operation::kFlush, work_type_, dst, src, least_normal, count);
}

void Calculator::take_step(Operation operation, uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count) const {
  using enum Operation;
  if (is_plain_) return numeric::apply(operation, work_type_, dst, a, b, count);
  if (!is_floating(work_type_)) {
    // The sum inside a call that narrows it does not wrap.
    const bool saturates = rules_.saturates(work_type_) || result_type_ != work_type_;
    if (saturates && (operation == kAdd || operation == kSub || operation == kMul))
      return numeric::apply_saturating(operation, work_type_, dst, a, b, count);
    if (operation == kShiftRight && calculation_.mode != 0) operation = kShiftRightRounded;
  }
  if (rules_.estimates(calculation_.opcode)) operation = operation == kRsqrt ? kRsqrtEstimate : kReciprocalEstimate;
  numeric::apply(operation, work_type_, dst, a, b, count);
  if (flushes_) flush(dst, dst, count);
  if (work_type_ == DataType::kFloat16 && rules_.saturates(work_type_))
    numeric::saturate(work_type_, work_type_, dst, count);
}

// It rounds correctly, and past its range the root is 0.
void Calculator::take_fast_inverse(uint8_t* dst, const uint8_t* src, size_t count) const {
  for (size_t lane = 0; lane < count; ++lane) {
    const auto value = static_cast<double>(load_value(source_type_, src, lane));
    const double root = value > isa::kLargestForFastInverse ? 0 : std::sqrt(value);
    const double result = calculation_.opcode == Opcode::kRsqrt ? 1 / root : root;
    store_value(result_type_, dst, lane, std::isnan(result) ? std::numeric_limits<double>::quiet_NaN() : result);
  }
}

void Calculator::evaluate(uint8_t* dst, const Sources& sources, size_t count) {
  const bool is_root = calculation_.opcode == Opcode::kSqrt || calculation_.opcode == Opcode::kRsqrt;
  if (is_root && (calculation_.mode & isa::kByFastInverse) != 0) return take_fast_inverse(dst, sources[0], count);
  // The destination may be the third source, so only the last step writes it.
  uint8_t* const partial = wide_[0].bytes;
  uint8_t* const result = result_type_ == work_type_ ? dst : partial;
  const uint8_t* first = source(sources, 0, count);
  const uint8_t* second = calculation_.source_count > 1 ? source(sources, 1, count) : first;
  if (!arithmetic_.first) {
    numeric::apply(arithmetic_.function, work_type_, result, first, second, count);
  } else if (!arithmetic_.second) {
    take_step(*arithmetic_.first, result, first, second, count);
  } else if (fuses_) {
    numeric::multiply_add(result_type_, result, first, second, source(sources, 2, count), count);
  } else {
    take_step(*arithmetic_.first, partial, first, second, count);
    take_step(*arithmetic_.second, result, partial, source(sources, 2, count), count);
  }
  if (arithmetic_.relu) numeric::apply(Operation::kRelu, work_type_, result, result, result, count);
  // AddReluCast and SubReluCast make 0 of a float's NaN, and keep its infinity.
  if (arithmetic_.relu && source_type_ == DataType::kFloat32 && result_type_ == DataType::kFloat16) {
    const auto no_limit = std::bit_cast<uint32_t>(std::numeric_limits<float>::infinity());
    numeric::apply_scalar(Operation::kSaturate, work_type_, result, result, no_limit, count);
  }
  if (result != dst) numeric::convert(result_type_, dst, work_type_, result, count, rounding_of(arithmetic_.rounding));
}

void Calculator::compare(uint8_t* bits, const Sources& sources, size_t count) {
  using enum isa::Comparison;
  const auto comparison = static_cast<isa::Comparison>(calculation_.mode);
  const uint8_t* a = source(sources, 0, count);
  const uint8_t* b = source(sources, 1, count);
  if (comparison != kNotEqual || !is_floating(work_type_) || !rules_.has(arch::kNanIsNeverUnequal))
    return numeric::compare(comparison, work_type_, bits, a, b, count);
  uint8_t* const greater = wide_[2].bytes;
  numeric::compare(kGreater, work_type_, greater, a, b, count);
  numeric::compare(kLess, work_type_, bits, a, b, count);
  for (size_t byte = 0; byte < divide_up(count, 8); ++byte) bits[byte] |= greater[byte];
}

void Calculator::cast(uint8_t* dst, const uint8_t* src, size_t count) const {
  if (is_narrow_float(result_type_)) return cast_to_narrow(dst, src, count);
  const Rounding rounding = rounding_of(static_cast<isa::CastMode>(calculation_.mode));
  const bool may_wrap = !rules_.saturation().of_casts && calculation_.is_vector_units;
  if (may_wrap && !is_floating(result_type_) &&
      (is_floating(source_type_) || size_bits(result_type_) < size_bits(source_type_)))
    return numeric::convert_wrapping(result_type_, dst, source_type_, src, count, rounding);
  if (source_type_ != result_type_) return numeric::convert(result_type_, dst, source_type_, src, count, rounding);
  numeric::round_to_whole(reinterpret_cast<float*>(dst), reinterpret_cast<const float*>(src), count, rounding);
}

void Calculator::cast_to_narrow(uint8_t* dst, const uint8_t* src, size_t count) const {
  const auto mode = static_cast<isa::CastMode>(calculation_.mode);
  const isa::Saturation& saturation = rules_.saturation();
  const bool is_scale = result_type_ == DataType::kFloat8E8M0;  // it keeps the exponent alone, and always saturates
  const bool drops_nan =
      saturation.of_halves && !is_scale && (saturation.drops_nan || result_type_ == DataType::kHifloat8);
  const float largest = saturation.of_halves || is_scale ? fp::largest_narrow(result_type_) : INFINITY;
  float values[kChunkLanes];
  numeric::convert(DataType::kFloat32, values, source_type_, src, count);
  for (size_t lane = 0; lane < count; ++lane) {
    const float value = drops_nan && std::isnan(values[lane]) ? 0 : std::clamp(values[lane], -largest, largest);
    const uint8_t bits =
        mode == isa::CastMode::kHybrid && std::fabs(value) != largest
            ? fp::encode_hifloat8_by_chance(value, source_type_ == DataType::kFloat16)
            : fp::encode_narrow(result_type_, value, is_scale ? Rounding::kTowardZero : rounding_of(mode));
    store_bits(result_type_, dst, lane, bits);
  }
}

// As Adds would, on the numbers of the lanes.
void Calculator::count_up(uint8_t* dst, const uint8_t* start, uint64_t first_lane, size_t count) const {
  const long double first = load_value(result_type_, start, 0) + static_cast<long double>(first_lane);
  if (is_floating(result_type_) || rules_.saturates(result_type_)) {
    for (size_t lane = 0; lane < count; ++lane)
      store_value(result_type_, dst, lane, first + static_cast<long double>(lane));
    return;
  }
  auto value = static_cast<uint64_t>(static_cast<isa::Whole>(first));
  const size_t lane_bytes = size_bytes(result_type_);
  for (size_t lane = 0; lane < count; ++lane, ++value) std::memcpy(dst + lane * lane_bytes, &value, lane_bytes);
}

}  // namespace belay::exec
