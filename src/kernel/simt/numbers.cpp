#include "kernel/simt/numbers.h"

#include <cmath>
#include <numbers>

#include "exec/calculator.h"
#include "kernel/core.h"
#include "numeric/plain.h"
#include "numeric/rounding.h"

namespace belay::kernel::simt {
namespace {

using isa::CastMode;

long double value_of(DataType type, uint64_t bits) { return load_value(type, &bits, 0); }

template <typename Source>
uint64_t bits_in(DataType to, DataType from, Source value, fp::Rounding rounding = fp::Rounding::kNearestEven) {
  uint64_t bits = 0;
  numeric::convert_exact(to, &bits, from, &value, 1, rounding);
  return bits;
}

uint64_t saturated(DataType type, uint64_t bits) {
  numeric::saturate(type, type, &bits, 1);
  return bits;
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
  const auto is_less = [&](uint64_t a, uint64_t b) { return value_of(type, a) < value_of(type, b); };
  const auto real = [&](uint64_t bits) { return static_cast<double>(value_of(type, bits)); };
  switch (operation) {
    case Atomic::kAdd: return is_real ? bits_in(type, DataType::kFloat64, real(old) + real(operand)) : old + operand;
    case Atomic::kSub: return is_real ? bits_in(type, DataType::kFloat64, real(old) - real(operand)) : old - operand;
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

uint64_t convert(DataType to, DataType from, CastMode mode, bool asks_to_saturate, uint64_t value) {
  const fp::Rounding rounding = numeric::rounding_of(mode);
  if (!is_floating(to))
    return is_floating(from) ? bits_in(to, from, value, rounding)
                             : static_cast<uint64_t>(static_cast<isa::Whole>(value_of(from, value)));
  Core& core = Core::current();
  const isa::Saturation& chip = core.control.saturation;
  const bool saturates = chip.is_global || size_bits(to) >= size_bits(from) ? chip.of_halves : asks_to_saturate;
  if (is_narrow_float(to)) {
    exec::NumberRules rules = core.number_rules();
    rules.set({.of_halves = saturates, .drops_nan = chip.drops_nan});
    uint64_t result = 0;
    exec::Calculator({Opcode::kCast, static_cast<uint8_t>(mode), to, 1, {from}}, rules)
        .compute(reinterpret_cast<uint8_t*>(&result), {reinterpret_cast<const uint8_t*>(&value)}, 0, 1);
    return result;
  }
  if (to == from) {
    const auto real = static_cast<float>(value_of(from, value));
    float whole = 0;
    numeric::round_to_whole(&whole, &real, 1, rounding);
    value = bits_in(to, DataType::kFloat32, std::copysign(whole, real));  // unlike Cast, a thread keeps -0
  }
  const uint64_t bits = bits_in(to, from, value, rounding);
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
