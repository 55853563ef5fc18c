#include "library/kernel/formulas.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "library/kernel/elementary.h"

namespace belay::library {
namespace {

namespace e = elementary;
using std::abs, std::copysign, std::sqrt;

// The loop over a function of one to three numbers.
template <typename Number, typename Function>
void loop(Numbers<Number> results, Numbers<Number> sources) {
  const Function function{};
  const std::span<Number> out = results[0];
  for (size_t i = 0; i < out.size(); ++i) {
    if constexpr (std::is_invocable_v<Function, Number>) {
      out[i] = function(sources[0][i]);
    } else if constexpr (std::is_invocable_v<Function, Number, Number>) {
      out[i] = function(sources[0][i], sources[1][i]);
    } else {
      out[i] = function(sources[0][i], sources[1][i], sources[2][i]);
    }
  }
}

template <typename Function>
constexpr Loop<double> real(Function /*function*/) {
  return loop<double, Function>;
}

template <typename Function>
constexpr Loop<Whole> whole(Function /*function*/) {
  return loop<Whole, Function>;
}

template <typename Function>
constexpr Formula any_number(std::string_view name, Function function, bool works_in_place = false) {
  return {name, real(function), whole(function), works_in_place};
}

template <typename Function>
constexpr Formula truth(std::string_view name, Function function, bool keeps_type = false) {
  return {
      .name = name, .real = real(function), .other_results = isa::set_of(DataType::kBool), .keeps_type = keeps_type};
}

// x times the sigmoid of `gate`.
double gated(double x, double gate) { return x / (1 + e::exp(-gate)); }

double gelu(double x) { return gated(x, 1.5957691216057308 * (x + 0.044715 * x * x * x)); }

double faster_gelu_v2(double x) {
  const double distance = std::min(abs(0.7071 * x), 1.769) - 1.769;
  const double tail = 0.1444 * distance * distance;
  return x * (x < 0 ? tail : 1 - tail);
}

double asinh(double x) {
  const double size = abs(x);
  return std::isinf(x) ? x : copysign(e::log1p(size + size * size / (1 + sqrt(1 + size * size))), x);
}

double sinh(double x) {
  const double grown = e::expm1(abs(x));
  return copysign(0.5 * grown * (1 + 1 / (grown + 1)), x);
}

double tanh(double x) {
  const double shrunk = e::expm1(-2 * abs(x));
  return copysign(-shrunk / (2 + shrunk), x);
}

// With few terms, the series that the page gives is visibly short of the exponential.
double taylor_exp(double x, double terms) {
  if (terms == 0 || !std::isfinite(x)) return e::exp(x);
  const double fraction = x - std::floor(x);
  double sum = 1;
  for (int term = std::min(static_cast<int>(terms), 20); term >= 1; --term) sum = 1 + sum * (fraction / term);
  return e::exp(std::floor(x)) * sum;
}

Whole whole_power(Whole base, Whole exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
  uint64_t result = 1;
  for (auto square = static_cast<uint64_t>(base); exponent != 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) result *= square;
  }
  return result;
}

constexpr auto kClampMax = [](auto x, auto highest) { return x > highest ? highest : x; };
constexpr auto kClampMin = [](auto x, auto lowest) { return x < lowest ? lowest : x; };
constexpr auto kBoth = [](double a, double b) { return a != 0 && b != 0; };
constexpr auto kEither = [](double a, double b) { return a != 0 || b != 0; };
constexpr auto kXor = [](Whole a, Whole b) { return a ^ b; };
constexpr auto kRint = [](double x) { return std::nearbyint(x); };
constexpr auto kExpSub = [](double a, double b) { return e::exp(a - b); };
constexpr isa::TypeSet kFloatOnly = isa::set_of(DataType::kFloat32);

const Formula kFormulas[] = {
    {"Acos", real([](double x) { return 2 * e::atan(sqrt((1 - x) / (1 + x))); })},
    {"Acosh", real([](double x) { return x < 1 ? e::kNan : e::log1p((x - 1) + sqrt((x - 1) * (x + 1))); })},
    {"Asin", real([](double x) { return e::atan(x / sqrt((1 - x) * (1 + x))); })},
    {"Asinh", real([](double x) { return asinh(x); })},
    {"Atan", real([](double x) { return e::atan(x); })},
    {"Atanh", real([](double x) { return copysign(0.5 * e::log1p(2 * abs(x) / (1 - abs(x))), x); })},
    {.name = "Axpy", .real = real([](double x, double a, double y) { return a * x + y; }), .other_results = kFloatOnly},
    {"Ceil", real([](double x) { return std::ceil(x); })},
    {.name = "ClampMax", .real = real(kClampMax), .family = "Clamp"},
    {.name = "ClampMin", .real = real(kClampMin), .family = "Clamp"},
    {"Cos", real([](double x) { return e::cos(x); })},
    {"Cosh", real([](double x) { return 0.5 * (e::exp(x) + e::exp(-x)); })},
    {"Digamma", real([](double x) { return e::digamma(x); })},
    {"Erf", real([](double x) { return e::erf(x); })},
    {"Erfc", real([](double x) { return e::erfc(x); })},
    {"Exp", real([](double x, double terms) { return taylor_exp(x, terms); })},
    {"Floor", real([](double x) { return std::floor(x); })},
    {"Fmod", real([](double a, double b) { return std::fmod(a, b); })},
    {"Frac", real([](double x) { return x - std::trunc(x); })},
    {"Lgamma", real([](double x) { return e::lgamma(x); })},
    {"Log", real([](double x) { return e::log(x); })},
    {"Log10", real([](double x) { return e::log(x) * std::numbers::log10e; })},
    {"Log2", real([](double x) { return e::log(x) * std::numbers::log2e; })},
    {"Power", real([](double a, double b) { return e::pow(a, b); }),
     whole([](Whole a, Whole b) { return whole_power(a, b); })},
    {"Round", real(kRint), nullptr, true},
    any_number("Sign", [](auto x) { return (x > 0 ? 1 : 0) - (x < 0 ? 1 : 0); }),
    {"Sin", real([](double x) { return e::sin(x); })},
    {"Sinh", real([](double x) { return sinh(x); })},
    {"Tan", real([](double x) { return e::sin(x) / e::cos(x); })},
    {"Tanh", real([](double x) { return tanh(x); })},
    {"Trunc", real([](double x) { return std::trunc(x); }), nullptr, true},
    {"Xor", nullptr, whole(kXor)},

    {"FasterGelu", real([](double x) { return gated(x, 1.702 * x); }), nullptr, true, "Gelu"},
    {"FasterGeluV2", real([](double x) { return faster_gelu_v2(x); }), nullptr, true, "Gelu"},
    {"GeGLU", real([](double a, double b) { return a * gelu(b); })},
    {"Gelu", real([](double x) { return gelu(x); }), nullptr, true},
    {"ReGlu", real([](double a, double b) { return a * std::max(b, 0.0); })},
    {"Sigmoid", real([](double x) { return gated(1, x); })},
    {"Silu", real([](double x) { return gated(x, x); })},
    {"SwiGLU", real([](double a, double b, double beta) { return a * gated(b, beta * b); })},
    {"Swish", real([](double x, double beta) { return gated(x, beta * x); })},

    {"BitwiseAnd", nullptr, whole([](Whole a, Whole b) { return a & b; })},
    {"BitwiseNot", nullptr, whole([](Whole x) { return ~x; })},
    {"BitwiseOr", nullptr, whole([](Whole a, Whole b) { return a | b; })},
    {"BitwiseXor", nullptr, whole(kXor)},
    {.name = "Clamp",
     .real = real([](double x, double low, double high) { return kClampMax(kClampMin(x, low), high); }),
     .whole = whole([](Whole x, Whole low, Whole high) { return kClampMax(kClampMin(x, low), high); }),
     .family = "no scratch"},
    {"Fma", real([](double a, double b, double c) { return a * b + c; })},
    {"Hypot",
     real([](double a, double b) { return std::isinf(a) || std::isinf(b) ? e::kInfinity : sqrt(a * a + b * b); })},
    truth(
        "IsFinite", [](double x) { return std::isfinite(x); }, true),
    truth(
        "IsInf", [](double x) { return std::isinf(x); }, true),
    truth(
        "IsNan", [](double x) { return std::isnan(x); }, true),
    truth("LogicalAnd", kBoth),
    truth("LogicalAnds", kBoth),
    truth("LogicalNot", [](double x) { return x == 0; }),
    truth("LogicalOr", kEither),
    truth("LogicalOrs", kEither),
    truth("LogicalXor", [](double a, double b) { return (a != 0) != (b != 0); }),
    {"Rint", real(kRint)},
    any_number("Where", [](auto a, auto b, auto condition) { return condition != 0 ? a : b; }),

    {"AbsSub", real([](double a, double b) { return abs(a - b); }), nullptr, true},
    {"ExpSub", real(kExpSub), nullptr, true, "", kFloatOnly},
    {"FusedExpSub", real(kExpSub), nullptr, true, "", kFloatOnly},
    any_number(
        "Neg", [](auto x) { return -x; }, true),
    {"Prelu", real([](double x, double slope) { return x >= 0 ? x : x * slope; }), nullptr, true},
    {"Truncate",
     real([](double x, double mode) { return round_by(static_cast<isa::CastMode>(static_cast<int>(mode)), x); }),
     nullptr, true},
};

}  // namespace

const Formula& find_formula(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Formula*> index;
    for (const Formula& formula : kFormulas) index[formula.name] = &formula;
    return index;
  }();
  return *by_name.at(name);
}

double round_by(isa::CastMode mode, double value) {
  switch (mode) {
    case isa::CastMode::kFloor: return std::floor(value);
    case isa::CastMode::kCeil: return std::ceil(value);
    case isa::CastMode::kRound: return std::round(value);
    case isa::CastMode::kTrunc: return std::trunc(value);
    default: return std::nearbyint(value);
  }
}

}  // namespace belay::library
