#include "kernel/simt/numbers.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "belay/abi/narrow_float.h"
#include "exec/calculator.h"
#include "kernel/core.h"

namespace belay::kernel::simt {
namespace {

using isa::CastMode;
using isa::Whole;

bool is_signed_integer(DataType type) {
  return type == DataType::kInt8 || type == DataType::kInt16 || type == DataType::kInt32 || type == DataType::kInt64;
}

Whole whole_of(DataType type, uint64_t bits) {
  const uint32_t spare = 64 - size_bits(type);
  if (is_signed_integer(type)) return static_cast<int64_t>(bits << spare) >> spare;
  return bits << spare >> spare;
}

double real_of(DataType type, uint64_t bits) {
  switch (type) {
    case DataType::kFloat32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case DataType::kFloat16: return fp::HalfFormat::decode(bits & UINT16_MAX);
    case DataType::kBfloat16: return fp::BrainFormat::decode(bits & UINT16_MAX);
    default: return fp::decode_narrow(type, bits);
  }
}

// Gives use(the format).
uint64_t with_format(DataType type, auto use) {
  return type == DataType::kFloat16    ? use(fp::HalfFormat())
         : type == DataType::kBfloat16 ? use(fp::BrainFormat())
                                       : use(fp::SingleFormat());
}

uint64_t bits_of_real(DataType type, double value, fp::Rounding rounding = fp::Rounding::kNearestEven) {
  return with_format(type, [&](auto format) { return format.encode(value, rounding); });
}

fp::Rounding rounding_for(CastMode mode) {
  using enum fp::Rounding;
  constexpr fp::Rounding kRoundings[] = {kNearestEven, kNearestEven, kDown, kUp,
                                         kNearestAway, kTowardZero,  kOdd,  kNearestAway};
  return kRoundings[static_cast<size_t>(mode) % std::size(kRoundings)];
}

double round_to_whole(double value, CastMode mode) {
  switch (mode) {
    case CastMode::kFloor: return std::floor(value);
    case CastMode::kCeil: return std::ceil(value);
    case CastMode::kRound: return std::round(value);
    case CastMode::kTrunc: return std::trunc(value);
    default: return std::nearbyint(value);
  }
}

uint64_t nearest_integer(DataType type, double value) {
  if (std::isnan(value)) return 0;
  const Whole end = Whole{1} << (size_bits(type) - (is_signed_integer(type) ? 1 : 0));
  constexpr double kBeyondAll = 0x1p65;
  return std::clamp(static_cast<Whole>(std::clamp(value, -kBeyondAll, kBeyondAll)), is_signed_integer(type) ? -end : 0,
                    end - 1);
}

uint64_t saturated(DataType type, uint64_t bits) {
  return with_format(type, [&](auto format) -> uint64_t {
    const uint64_t magnitude = bits & (format.kSign - 1);
    return magnitude > format.kInfinity ? 0 : magnitude == format.kInfinity ? bits - 1 : bits;
  });
}

// The inverse of erfc, by Newton's method on its logarithm, which is concave.
double erfc_inverse(double y) {
  if (y > 1) return -erfc_inverse(2 - y);
  if (y <= 0 || std::isnan(y)) return y == 0 ? INFINITY : NAN;
  constexpr int kSteps = 8;
  double x = std::sqrt(-std::log(y));
  for (int step = 0; step < kSteps; ++step) {
    const double value = std::erfc(x);
    x += std::log(value / y) * value * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi);
  }
  return x;
}

double erf_inverse(double y) {
  constexpr double kLinearBelow = 1e-4;
  const double linear = y / (2 * std::numbers::inv_sqrtpi);
  return std::abs(y) < kLinearBelow ? linear : std::copysign(erfc_inverse(1 - std::abs(y)), y);
}

double scaled_erfc(double x) {
  constexpr double kSeriesFrom = 25;
  if (x < kSeriesFrom) return std::exp(x * x) * std::erfc(x);
  const double step = 1 / (2 * x * x);
  return (1 - step * (1 - 3 * step)) * std::numbers::inv_sqrtpi / x;
}

double sin_pi(double x) {
  const double turn = std::remainder(x, 2);
  const double folded = std::abs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn;
  return folded == 0 ? std::copysign(0, x) : std::sin(std::numbers::pi * folded);
}

double cos_pi(double x) { return std::sin(std::numbers::pi * (0.5 - std::abs(std::remainder(x, 2)))); }

double bessel_i(int order, double x) {
  constexpr double kOverflowsFloat = 100;
  const double size = std::isnan(x)                   ? x
                      : std::abs(x) > kOverflowsFloat ? INFINITY
                                                      : std::cyl_bessel_i(order, std::abs(x));
  return order == 0 ? size : std::copysign(size, x);
}

}  // namespace

uint64_t combine(Atomic operation, DataType type, uint64_t old, uint64_t operand, uint64_t expected) {
  const bool is_real = is_floating(type);
  const auto is_less = [&](uint64_t a, uint64_t b) {
    return is_real ? real_of(type, a) < real_of(type, b) : whole_of(type, a) < whole_of(type, b);
  };
  switch (operation) {
    case Atomic::kAdd: return is_real ? bits_of_real(type, real_of(type, old) + real_of(type, operand)) : old + operand;
    case Atomic::kSub: return is_real ? bits_of_real(type, real_of(type, old) - real_of(type, operand)) : old - operand;
    case Atomic::kMax: return is_less(old, operand) ? operand : old;
    case Atomic::kMin: return is_less(operand, old) ? operand : old;
    case Atomic::kAnd: return old & operand;
    case Atomic::kOr: return old | operand;
    case Atomic::kXor: return old ^ operand;
    case Atomic::kIncrement: return old >= operand ? 0 : old + 1;
    case Atomic::kDecrement: return old == 0 || old > operand ? operand : old - 1;
    case Atomic::kExchange: return operand;
    case Atomic::kSwapIfEqual: break;
  }
  return old == expected ? operand : old;
}

uint64_t convert(DataType to, DataType from, CastMode rounding, Saturate saturate, uint64_t value) {
  if (!is_floating(to))
    return is_floating(from) ? nearest_integer(to, round_to_whole(real_of(from, value), rounding))
                             : static_cast<uint64_t>(whole_of(from, value));
  Core& core = Core::current();
  const isa::Saturation& chip = core.control.saturation;
  const bool follows_chip = chip.is_global || saturate == Saturate::kAsTheChipIsSet || size_bits(to) >= size_bits(from);
  const bool saturates = follows_chip ? chip.of_halves : saturate == Saturate::kYes;
  if (is_narrow_float(to)) {
    exec::NumberRules rules = core.number_rules();
    rules.set({.of_halves = saturates, .drops_nan = chip.drops_nan});
    uint64_t result = 0;
    exec::Calculator({Opcode::kCast, static_cast<uint8_t>(rounding), to, 1, {from}}, rules)
        .compute(reinterpret_cast<uint8_t*>(&result), {reinterpret_cast<const uint8_t*>(&value)}, 0, 1);
    return result;
  }
  uint64_t bits = 0;
  if (is_floating(from)) {
    const double real = real_of(from, value);
    bits = bits_of_real(to, to == from ? round_to_whole(real, rounding) : real, rounding_for(rounding));
  } else {
    const Whole whole = whole_of(from, value);
    bits = with_format(to, [&](auto format) {
      return format.encode(whole < 0, static_cast<uint64_t>(whole < 0 ? -whole : whole), 0, rounding_for(rounding));
    });
  }
  return saturates && to != DataType::kFloat32 ? saturated(to, bits) : bits;
}

uint16_t limit_half(uint16_t value) {
  return Core::current().control.saturation.of_halves ? saturated(DataType::kFloat16, value) : value;
}

double special(Special function, double x) {
  switch (function) {
    case Special::kSinPi: return sin_pi(x);
    case Special::kCosPi: return cos_pi(x);
    case Special::kTanPi: return sin_pi(x) / cos_pi(x);
    case Special::kErfcx: return scaled_erfc(x);
    case Special::kErfInverse: return erf_inverse(x);
    case Special::kErfcInverse: return erfc_inverse(x);
    case Special::kBesselI0: return bessel_i(0, x);
    case Special::kBesselI1: break;
  }
  return bessel_i(1, x);
}

}  // namespace belay::kernel::simt
