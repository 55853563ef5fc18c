#include "library/catalog.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "library/kernel/elementary.h"
#include "library/scratch/pointwise.h"

namespace belay::library {
namespace {

namespace e = elementary;
using namespace rules;
using enum Api;
using enum DataType;
using isa::kAllIntegers, isa::kBrain, isa::kBytes, isa::kFloats, isa::kIntegers, isa::kLongs, isa::kNumbers;
using isa::kSigned, isa::kWords, isa::set_of, isa::TypeSet;
using std::abs, std::sqrt;
using X = const Array&;
using isa::CastMode;
using numeric::Exact;

constexpr TypeSet kFloatOnly = set_of(kFloat32);
constexpr TypeSet kTruths = kNumbers | set_of(kBool);

// The chips that CANN documents a call for. The others take the same types, with a warning.
constexpr ApiSupport on(const arch::Feature& chips, TypeSet types, TypeSet more_on_3510) {
  return {chips, {types, types, types, types, types | more_on_3510}};
}

constexpr ApiSupport every(TypeSet types) { return on({0, 1, 1, 1, 1}, types, 0); }
constexpr ApiSupport usual(TypeSet types, TypeSet more_on_3510 = 0) { return on({0, 1, 1, 0, 1}, types, more_on_3510); }
constexpr ApiSupport newer(TypeSet types, TypeSet more_on_3510 = 0) { return on({0, 0, 1, 0, 1}, types, more_on_3510); }
constexpr ApiSupport extended(TypeSet types) { return {arch::kExtendedCalls, every(types).types, true}; }

constexpr ApiSupport without_on_2002(const ApiSupport& support, TypeSet lacked) {
  const TypeSet types = support.types[arch::Arch::k2201];
  return {support.is_documented, {types & ~lacked, types & ~lacked, types, types, support.types[arch::Arch::k3510]}};
}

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
constexpr Formula real(Function /*function*/, TypeSet other_results = 0, Formula::Third third = {}) {
  return {.real = loop<double, Function>, .other_results = other_results, .third = third};
}

template <typename Function>
constexpr Formula whole(Function /*function*/) {
  return {.whole = loop<Whole, Function>};
}

template <typename Function>
constexpr Formula any_number(Function /*function*/, Formula::Third third = {}) {
  return {.real = loop<double, Function>, .whole = loop<Whole, Function>, .third = third};
}

template <typename Function>
constexpr Formula truth(Function /*function*/, bool keeps_type = false) {
  return {.real = loop<double, Function>, .other_results = set_of(kBool), .keeps_type = keeps_type};
}

constexpr Formula in_place(Formula formula) {
  formula.works_in_place = true;
  return formula;
}

template <typename Function>
Array sequence_of(Arrays sources) {
  const Function function{};
  if constexpr (std::is_invocable_v<Function, X>) {
    return function(sources[0]);
  } else if constexpr (std::is_invocable_v<Function, X, X>) {
    return function(sources[0], sources[1]);
  } else {
    return function(sources[0], sources[1], sources[2]);
  }
}

// Steps in the source's own type. `rest` has the row's other members.
template <typename Function>
constexpr Formula in_own_type(Function /*function*/, Formula rest = {}) {
  rest.sequence = sequence_of<Function>;
  return rest;
}

// Steps in float. The pages do not say which calls widen their halves, but the sizes of their scratch show it.
template <typename Function>
constexpr Formula in_floats(Function function, Formula rest = {}) {
  rest.widens = true;
  return in_own_type(function, rest);
}

template <CastMode Mode>
constexpr Formula kRounded = in_floats([](X x) { return rounded(x, Mode); });

template <Exact Function>
constexpr Formula kExact = in_floats([](X x) { return exact(Function, x); });

// For a scalar that is a template argument.
int number_in(X scalar) { return static_cast<int>(load_value(scalar.type(), scalar.bytes(), 0)); }

double exact_tanh(double x) {
  const double shrunk = e::expm1(-2 * abs(x));
  return std::copysign(-shrunk / (2 + shrunk), x);
}

Array asinh_steps(X x) {
  const Array size = ln(abs(x) + sqrt(x * x + 1));
  return select(x < 0, -size, size);
}

// The page writes the sign as a quotient, which would be 0 / 0 for a half of 0.
Array faster_gelu_v2_steps(X x) {
  const Array distance = minimum(abs(x * 0.7071F), 1.769F) - 1.769F;
  const Array size = distance * distance * -0.1444F + 0.5F;
  return x * (select(x + 1e-12F < 0, -size, size) + 0.5F);
}

// With few terms, the series is visibly short of the exponential.
Array taylor_exp_steps(X x, X level) {
  const int terms = number_in(level);
  if (terms == 0) return exp(x);
  const Array whole = rounded(x, CastMode::kFloor);
  const Array fraction = x - whole;
  Array term = fraction;
  Array sum = fraction + 1;
  for (int n = 2; n <= terms; ++n) {
    term = term * fraction / n;
    sum = sum + term;
  }
  return exp(whole) * sum;
}

// The page's exp(y ln x) is for a positive base. The rest is what x to the y means elsewhere.
Array power_steps(X x, X y) {
  const Array size = select(y == 0, 1, exp(y * ln(abs(x))));
  const Array parity = abs(y - rounded(y * 0.5F, CastMode::kTrunc) * 2);
  const Array of_negative = select(parity == 1, -size, select(rounded(y, CastMode::kFloor) == y, size, e::kNan));
  return select(x == 1, 1, select(x < 0, of_negative, size));
}

double power(double base, double exponent) { return e::pow(base, exponent); }

Whole power(Whole base, Whole exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
  uint64_t result = 1;
  for (auto square = static_cast<uint64_t>(base); exponent != 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) result *= square;
  }
  return result;
}

constexpr Formula kBoth = truth([](double a, double b) { return a != 0 && b != 0; });
constexpr Formula kEither = truth([](double a, double b) { return a != 0 || b != 0; });
constexpr Formula kDiffering = whole([](Whole a, Whole b) { return a ^ b; });
constexpr Formula kExpOfDifference = in_place(real([](double a, double b) { return e::exp(a - b); }, kFloatOnly));

// clang-format off
constexpr ApiRow kApis[] = {
    // ---- Element by element: call, chips and types, scratch, steps for timing, formula
    {kAcos, usual(kFloats), kCopies<6, 2>, 25,
     in_floats([](X x) { return std::numbers::pi_v<float> / 2 - exact(Exact::kAsin, x); })},
    {kAcosh, usual(kFloats), kAcoshScratch, 12,
     in_floats([](X x) { return select(x < 1, e::kNan, ln(x + sqrt(x * x - 1))); })},
    {kAsin, usual(kFloats), kCopies<6, 2>, 25, kExact<Exact::kAsin>},
    {kAsinh, usual(kFloats), kCopies<3, 3>, 12, in_floats([](X x) { return asinh_steps(x); })},
    {kAtan, usual(kFloats), kCopies<12, 5>, 25, kExact<Exact::kAtan>},
    {kAtanh, usual(kFloats), kCopies<4, 1>, 12, in_floats([](X x) { return ln((1 + x) / (1 - x)) * 0.5F; })},
    {kAxpy, usual(kFloats), kAxpyScratch, 3,
     in_floats([](X x, X a, X y) { return x * a + y; }, {.other_results = kFloatOnly, .third = Formula::Third::kResult})},
    {kCeil, usual(kFloats), kCopies<2, 1>, 3, kRounded<CastMode::kCeil>},
    {kClampMax, usual(kFloats), kClampScratch, 3, in_floats([](X x, X most) { return select(most < x, most, x); })},
    {kClampMin, usual(kFloats), kClampScratch, 3, in_floats([](X x, X least) { return select(x < least, least, x); })},
    {kCos, usual(kFloats), kSineScratch, 25, kExact<Exact::kCos>},
    {kCosh, usual(kFloats), kCopies<6, 2>, 6, in_floats([](X x) { return (exp(x) + exp(-x)) * 0.5F; })},
    {kDigamma, usual(kFloats), kDigammaScratch, 60, real([](double x) { return e::digamma(x); })},
    {kErf, usual(kFloats), kCopies<8, 3>, 25, kExact<Exact::kErf>},
    {kErfc, usual(kFloats), kCopies<16, 7>, 25, kExact<Exact::kErfc>},
    {kExp, newer(kFloats), kExpScratch, 3, in_floats([](X x, X level) { return taylor_exp_steps(x, level); })},
    {kFloor, every(kFloats), kCopies<2, 0>, 3, kRounded<CastMode::kFloor>},
    {kFmod, usual(kFloats), kCopies<8, 1>, 6,
     in_floats([](X a, X b) { return a - rounded(a / b, CastMode::kTrunc) * b; },
               real([](double a, double b) { return std::fmod(a, b); }))},
    {kFrac, usual(kFloats), kCopies<4, 0>, 3, in_floats([](X x) { return x - rounded(x, CastMode::kTrunc); })},
    {kLgamma, usual(kFloats), kLgammaScratch, 60, real([](double x) { return e::lgamma(x); })},
    {kLog, usual(kFloats), kNoScratch, 3, in_own_type([](X x) { return ln(x); })},
    {kLog10, usual(kFloats), kNoScratch, 3, in_own_type([](X x) { return ln(x) / std::numbers::ln10_v<float>; })},
    {kLog2, usual(kFloats), kLog2Scratch, 3, in_floats([](X x) { return ln(x) / std::numbers::ln2_v<float>; })},
    {kPower, usual(kFloats | set_of(kInt32), kBytes | kIntegers | kBrain), kPowerScratch, 12,
     in_floats([](X a, X b) { return power_steps(a, b); }, any_number([](auto a, auto b) { return power(a, b); }))},
    {kRound, usual(kFloats), kRoundScratch, 3, in_place(kRounded<CastMode::kRint>)},
    {kSign, usual(kFloats, set_of(kInt64)), kCopies<3, 3>, 6,
     in_floats([](X x) { return select(x < 0, -1, select(0 < x, 1, 0)); },
               whole([](Whole x) { return (x > 0 ? 1 : 0) - (x < 0 ? 1 : 0); }))},
    {kSin, usual(kFloats), kSineScratch, 25, kExact<Exact::kSin>},
    {kSinh, usual(kFloats), kCopies<4, 1>, 6, in_floats([](X x) { return (exp(x) - exp(-x)) * 0.5F; })},
    {kTan, usual(kFloats), kCopies<10, 4>, 25, kExact<Exact::kTan>},
    {kTanh, usual(kFloats), kCopies<4, 1>, 12,
     in_own_type([](X x) { return tanh_quotient(x); }, real([](double x) { return exact_tanh(x); }))},
    {kTrunc, usual(kFloats), kCopies<2, 1>, 3, in_place(kRounded<CastMode::kTrunc>)},
    {kXor, every(kWords), kCopies<1, 1>, 6, kDiffering},

    {kFasterGelu, usual(kFloats), by_elements<768, 12>, 12,
     in_place(in_own_type([](X x) { return x / (1 + exp(x * -1.702F)); }))},
    {kFasterGeluV2, usual(kFloats), by_elements<768, 12>, 12,
     in_place(in_own_type([](X x) { return faster_gelu_v2_steps(x); }))},
    {kGeGLU, usual(kFloats), kCopies<4, 0>, 12,
     in_floats([](X a, X b) { return a * (b / (1 + exp(b * -0.0713548162726F * (22.363860002236F + b * b)))); })},
    {kGelu, usual(kFloats), by_elements<768, 12>, 12,
     in_place(in_own_type([](X x) { return x / (1 + exp((x + x * x * x * 0.044715F) * -1.59576912F)); }))},
    {kReGlu, without_on_2002(usual(kFloats | kBrain), kBrain), kReGluScratch, 6, in_floats([](X a, X b) { return a * maximum(b, 0); })},
    {kSigmoid, usual(kFloats), kCopies<1, 1>, 6, in_own_type([](X x) { return 1 / (1 + exp(-x)); })},
    {kSilu, usual(kFloats), kNoScratch, 6, in_own_type([](X x) { return x / (1 + exp(-x)); })},
    {kSwiGLU, usual(kFloats), kCopies<6, 0>, 6,
     in_floats([](X a, X b, X beta) { return a * (b / (1 + exp(b * -beta))); })},
    {kSwish, usual(kFloats), kNoScratch, 6, in_own_type([](X x, X beta) { return x / (1 + exp(x * -beta)); })},

    {kBitwiseAnd, extended(kAllIntegers), kNoScratch, 2, whole([](Whole a, Whole b) { return a & b; })},
    {kBitwiseNot, extended(kAllIntegers), kNoScratch, 2, whole([](Whole x) { return ~x; })},
    {kBitwiseOr, extended(kAllIntegers), kNoScratch, 2, whole([](Whole a, Whole b) { return a | b; })},
    {kBitwiseXor, extended(kAllIntegers), kNoScratch, 2, kDiffering},
    {kClamp, extended(kNumbers), kNoScratch, 3,
     any_number([](auto x, auto low, auto high) { return std::min(std::max(x, low), high); })},
    {kFma, extended(kFloats), kNoScratch, 2, real([](double a, double b, double c) { return a * b + c; })},
    {kHypot, extended(kFloats | kBrain), kNoScratch, 2,
     real([](double a, double b) { return std::isinf(a) || std::isinf(b) ? e::kInfinity : sqrt(a * a + b * b); })},
    {kIsFinite, extended(kFloats | kBrain), kNoScratch, 2, truth([](double x) { return std::isfinite(x); }, true)},
    {kIsInf, extended(kFloats), kNoScratch, 2, truth([](double x) { return std::isinf(x); }, true)},
    {kIsNan, extended(kFloats), kNoScratch, 2, truth([](double x) { return std::isnan(x); }, true)},
    {kLogicalAnd, extended(kTruths), kNoScratch, 2, kBoth},
    {kLogicalAnds, extended(kTruths), kNoScratch, 2, kBoth},
    {kLogicalNot, extended(kTruths), kNoScratch, 2, truth([](double x) { return x == 0; })},
    {kLogicalOr, extended(kTruths), kNoScratch, 2, kEither},
    {kLogicalOrs, extended(kTruths), kNoScratch, 2, kEither},
    {kLogicalXor, extended(kTruths), kNoScratch, 2, truth([](double a, double b) { return (a != 0) != (b != 0); })},
    {kRint, extended(kFloats), kNoScratch, 3, kRounded<CastMode::kRint>},
    {kWhere, extended(kTruths), kNoScratch, 2,
     any_number([](auto a, auto b, auto condition) { return condition != 0 ? a : b; }, Formula::Third::kCondition)},

    // Basic calls that are built in the same way.
    {kAbsSub, extended(kFloats), kNoScratch, 2, in_place(real([](double a, double b) { return abs(a - b); }))},
    {kExpSub, extended(kFloats), kNoScratch, 2, kExpOfDifference},
    {kFusedExpSub, extended(kFloats), kNoScratch, 2, kExpOfDifference},
    {kPrelu, extended(kFloats), kNoScratch, 2,
     in_place(real([](double x, double slope) { return std::signbit(x) ? x * slope : x; }))},
    {kTruncate, extended(kFloats | kBrain), kNoScratch, 2,
     in_place(in_floats([](X x, X mode) { return rounded(x, CastMode(number_in(mode))); }))},

    // ---- With a routine of their own in library/kernel: call, chips and types, scratch
    {kDeInterleave, extended(kNumbers), kNoScratch},
    {kInterleave, extended(kNumbers), kNoScratch},
    {kArange, usual(kSigned, set_of(kInt64)), kNoScratch},
    {kArithProgression, usual(kSigned, set_of(kInt64)), kNoScratch},
    {kDropOut, usual(kFloats, kBrain), by_elements<512, 8>},
    {kPhiloxRandom, extended(set_of(kInt32, kUint32, kFloat32)), kNoScratch},
    {kSinCos, extended(kFloats), kRadianScratch, 25},

    {kAdjustSoftMaxRes, usual(kFloats), kNoScratch},
    {kLogSoftMax, usual(kFloats), softmax_scratch},
    {kSimpleSoftMax, every(kFloats), softmax_scratch},
    {kSoftMax, every(kFloats), softmax_scratch},
    {kSoftmaxFlash, usual(kFloats), kOwnScratch},
    {kSoftmaxFlashV2, every(kFloats), kOwnScratch},
    {kSoftmaxFlashV3, newer(set_of(kFloat16)), kOwnScratch},
    {kSoftmaxGrad, every(kFloats), kOwnScratch},
    {kSoftmaxGradFront, every(kFloats), kOwnScratch},

    {kBatchNorm, usual(kFloats), kOwnScratch},
    {kDeepNorm, usual(kFloats), layer_norm_scratch},
    {kGroupNorm, newer(kFloats), layer_norm_scratch},
    {kLayerNorm, usual(kFloats, kBrain), layer_norm_scratch},  // in its older form
    {kLayerNormGrad, usual(kFloats), layer_norm_gradient_scratch},
    {kLayerNormGradBeta, usual(kFloats), weight_gradient_scratch},
    {kNormalize, usual(kFloats, kBrain), normalize_scratch},
    {kRmsNorm, usual(kFloats), rms_norm_scratch},
    {kWelfordFinalize, usual(kFloatOnly), welford_finalize_scratch},
    {kWelfordUpdate, usual(kFloats, kBrain), welford_update_scratch},

    {kCumSum, usual(kFloats), kOwnScratch},
    {kMean, usual(kFloats), kOwnScratch},
    {kReduceAll, newer(kFloatOnly | set_of(kUint8)), kOwnScratch},
    {kReduceAny, newer(kFloatOnly | set_of(kUint8)), kOwnScratch},
    {kReduceMax, newer(kFloats, kNumbers), kOwnScratch},
    {kReduceMean, newer(kFloatOnly), kOwnScratch},
    {kReduceMin, newer(kFloats, kNumbers), kOwnScratch},
    {kReduceProd, newer(kFloatOnly), kOwnScratch},
    {kReduceSum, newer(kFloatOnly, kLongs | set_of(kInt32, kUint32)), kOwnScratch},
    {kReduceXorSum, usual(set_of(kInt16)), kXorSumScratch},
    {kSum, usual(kFloats), sum_scratch},

    {kConcat, usual(kFloats), kNoScratch},
    {kExtract, usual(kFloats), kNoScratch},
    {kSort, usual(kFloats, kNumbers), kOwnScratch},
    {kTopK, usual(kFloats, kNumbers), kOwnScratch},

    {kBroadCast, usual(kFloats | kBytes, kTruths), kOwnScratch},
    {kBroadcast, usual(kFloats | kBytes, kTruths), kOwnScratch},
    {kConfusionTranspose, usual(kFloats | kIntegers), kOwnScratch},
    {kPad, usual(kFloats | kIntegers), by_elements<1024, 64>},
    {kTransData, newer(kWords | kBrain | set_of(kFloat16)), kOwnScratch},
    {kTranspose, usual(kFloats | kIntegers, kBytes | kBrain), kOwnScratch},
    {kUnPad, usual(kFloats | kIntegers), kNoScratch},

    {kAntiQuantize, extended(set_of(kInt8)), kNoScratch},
    {kAscendAntiQuant, usual(set_of(kInt8, kInt4)), kOwnScratch, 6},
    {kCastDequant, usual(set_of(kInt16)), kNoScratch, 1},
    {kAscendDequant, usual(set_of(kInt32)), {dequantize_scratch, dequantize_factor}, 6},
    {kAscendQuant, usual(kFloats, kBrain), kQuantScratch, 6},
    {kDequantize, extended(set_of(kInt32, kFloat32)), {dequantize_scratch, dequantize_factor}},
    {kQuantize, extended(kFloats | kBrain), kQuantScratch},
};
// clang-format on

#define BELAY_NAME(Name) #Name,
constexpr const char* kNames[] = {BELAY_LIBRARY_CALLS(BELAY_NAME)};
#undef BELAY_NAME

constexpr auto kRowIndices = [] {
  std::array<uint8_t, std::size(kNames)> indices{};
  for (size_t i = 0; i < std::size(kApis); ++i) indices[static_cast<size_t>(kApis[i].api)] = i;
  return indices;
}();

#define BELAY_HAS_ROW(Name) \
  static_assert(std::ranges::count(kApis, k##Name, &ApiRow::api) == 1, #Name " needs one row");
#define BELAY_HAS_FORMULA(Name) \
  static_assert(kApis[kRowIndices[static_cast<size_t>(k##Name)]].formula.has_value(), #Name " needs a formula");
BELAY_LIBRARY_CALLS(BELAY_HAS_ROW)
BELAY_POINTWISE_CALLS(BELAY_HAS_FORMULA)
#undef BELAY_HAS_ROW
#undef BELAY_HAS_FORMULA

}  // namespace

std::span<const ApiRow> all_apis() { return kApis; }
const ApiRow& row_of(Api api) { return kApis[kRowIndices[static_cast<size_t>(api)]]; }
const char* name_of(Api api) { return kNames[static_cast<size_t>(api)]; }

}  // namespace belay::library
