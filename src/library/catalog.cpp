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
using std::abs, std::copysign, std::sqrt;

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

double power(double base, double exponent) { return e::pow(base, exponent); }

Whole power(Whole base, Whole exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
  uint64_t result = 1;
  for (auto square = static_cast<uint64_t>(base); exponent != 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) result *= square;
  }
  return result;
}

constexpr auto kAtMost = [](auto x, auto highest) { return x > highest ? highest : x; };
constexpr auto kAtLeast = [](auto x, auto lowest) { return x < lowest ? lowest : x; };
constexpr Formula kBoth = truth([](double a, double b) { return a != 0 && b != 0; });
constexpr Formula kEither = truth([](double a, double b) { return a != 0 || b != 0; });
constexpr Formula kDiffering = whole([](Whole a, Whole b) { return a ^ b; });
constexpr Formula kNearest = real([](double x) { return std::nearbyint(x); });
constexpr Formula kExpOfDifference = in_place(real([](double a, double b) { return e::exp(a - b); }, kFloatOnly));

// clang-format off
constexpr ApiRow kApis[] = {
    // ---- Element by element: call, chips and types, scratch, steps, formula
    {kAcos, usual(kFloats), kCopies<6, 2>, 25, real([](double x) { return 2 * e::atan(sqrt((1 - x) / (1 + x))); })},
    {kAcosh, usual(kFloats), kAcoshScratch, 12,
     real([](double x) { return x < 1 ? e::kNan : e::log1p((x - 1) + sqrt((x - 1) * (x + 1))); })},
    {kAsin, usual(kFloats), kCopies<6, 2>, 25, real([](double x) { return e::atan(x / sqrt((1 - x) * (1 + x))); })},
    {kAsinh, usual(kFloats), kCopies<3, 3>, 12, real([](double x) { return asinh(x); })},
    {kAtan, usual(kFloats), kCopies<12, 5>, 25, real([](double x) { return e::atan(x); })},
    {kAtanh, usual(kFloats), kCopies<4, 1>, 12,
     real([](double x) { return copysign(0.5 * e::log1p(2 * abs(x) / (1 - abs(x))), x); })},
    {kAxpy, usual(kFloats), kAxpyScratch, 3,
     real([](double x, double a, double y) { return a * x + y; }, kFloatOnly, Formula::Third::kResult)},
    {kCeil, usual(kFloats), kCopies<2, 1>, 3, real([](double x) { return std::ceil(x); })},
    {kClampMax, usual(kFloats), kClampScratch, 3, real(kAtMost)},
    {kClampMin, usual(kFloats), kClampScratch, 3, real(kAtLeast)},
    {kCos, usual(kFloats), kSineScratch, 25, real([](double x) { return e::cos(x); })},
    {kCosh, usual(kFloats), kCopies<6, 2>, 6, real([](double x) { return 0.5 * (e::exp(x) + e::exp(-x)); })},
    {kDigamma, usual(kFloats), kDigammaScratch, 60, real([](double x) { return e::digamma(x); })},
    {kErf, usual(kFloats), kCopies<8, 3>, 25, real([](double x) { return e::erf(x); })},
    {kErfc, usual(kFloats), kCopies<16, 7>, 25, real([](double x) { return e::erfc(x); })},
    {kExp, newer(kFloats), kExpScratch, 3, real([](double x, double terms) { return taylor_exp(x, terms); })},
    {kFloor, every(kFloats), kCopies<2, 0>, 3, real([](double x) { return std::floor(x); })},
    {kFmod, usual(kFloats), kCopies<8, 1>, 6, real([](double a, double b) { return std::fmod(a, b); })},
    {kFrac, usual(kFloats), kCopies<4, 0>, 3, real([](double x) { return x - std::trunc(x); })},
    {kLgamma, usual(kFloats), kLgammaScratch, 60, real([](double x) { return e::lgamma(x); })},
    {kLog, usual(kFloats), kNoScratch, 3, real([](double x) { return e::log(x); })},
    {kLog10, usual(kFloats), kNoScratch, 3, real([](double x) { return e::log(x) * std::numbers::log10e; })},
    {kLog2, usual(kFloats), kLog2Scratch, 3, real([](double x) { return e::log(x) * std::numbers::log2e; })},
    {kPower, usual(kFloats | set_of(kInt32), kBytes | kIntegers | kBrain), kPowerScratch, 12,
     any_number([](auto a, auto b) { return power(a, b); })},
    {kRound, usual(kFloats), kRoundScratch, 3, in_place(kNearest)},
    {kSign, usual(kFloats, set_of(kInt64)), kCopies<3, 3>, 6,
     any_number([](auto x) { return (x > 0 ? 1 : 0) - (x < 0 ? 1 : 0); })},
    {kSin, usual(kFloats), kSineScratch, 25, real([](double x) { return e::sin(x); })},
    {kSinh, usual(kFloats), kCopies<4, 1>, 6, real([](double x) { return sinh(x); })},
    {kTan, usual(kFloats), kCopies<10, 4>, 25, real([](double x) { return e::sin(x) / e::cos(x); })},
    {kTanh, usual(kFloats), kCopies<4, 1>, 12, real([](double x) { return tanh(x); })},
    {kTrunc, usual(kFloats), kCopies<2, 1>, 3, in_place(real([](double x) { return std::trunc(x); }))},
    {kXor, every(kWords), kCopies<1, 1>, 6, kDiffering},

    {kFasterGelu, usual(kFloats), by_elements<768, 12>, 12,
     in_place(real([](double x) { return gated(x, 1.702 * x); }))},
    {kFasterGeluV2, usual(kFloats), by_elements<768, 12>, 12,
     in_place(real([](double x) { return faster_gelu_v2(x); }))},
    {kGeGLU, usual(kFloats), kCopies<4, 0>, 12, real([](double a, double b) { return a * gelu(b); })},
    {kGelu, usual(kFloats), by_elements<768, 12>, 12, in_place(real([](double x) { return gelu(x); }))},
    {kReGlu, usual(kFloats | kBrain), kReGluScratch, 6, real([](double a, double b) { return a * std::max(b, 0.0); })},
    {kSigmoid, usual(kFloats), kCopies<1, 1>, 6, real([](double x) { return gated(1, x); })},
    {kSilu, usual(kFloats), kNoScratch, 6, real([](double x) { return gated(x, x); })},
    {kSwiGLU, usual(kFloats), kCopies<6, 0>, 6,
     real([](double a, double b, double beta) { return a * gated(b, beta * b); })},
    {kSwish, usual(kFloats), kNoScratch, 6, real([](double x, double beta) { return gated(x, beta * x); })},

    {kBitwiseAnd, extended(kAllIntegers), kNoScratch, 2, whole([](Whole a, Whole b) { return a & b; })},
    {kBitwiseNot, extended(kAllIntegers), kNoScratch, 2, whole([](Whole x) { return ~x; })},
    {kBitwiseOr, extended(kAllIntegers), kNoScratch, 2, whole([](Whole a, Whole b) { return a | b; })},
    {kBitwiseXor, extended(kAllIntegers), kNoScratch, 2, kDiffering},
    {kClamp, extended(kNumbers), kNoScratch, 3,
     any_number([](auto x, auto low, auto high) { return kAtMost(kAtLeast(x, low), high); })},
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
    {kRint, extended(kFloats), kNoScratch, 3, kNearest},
    {kWhere, extended(kTruths), kNoScratch, 2,
     any_number([](auto a, auto b, auto condition) { return condition != 0 ? a : b; }, Formula::Third::kCondition)},

    // Basic calls that are built in the same way.
    {kAbsSub, extended(kFloats), kNoScratch, 2, in_place(real([](double a, double b) { return abs(a - b); }))},
    {kExpSub, extended(kFloats), kNoScratch, 2, kExpOfDifference},
    {kFusedExpSub, extended(kFloats), kNoScratch, 2, kExpOfDifference},
    {kPrelu, extended(kFloats), kNoScratch, 2,
     in_place(real([](double x, double slope) { return x >= 0 ? x : x * slope; }))},
    {kTruncate, extended(kFloats | kBrain), kNoScratch, 2,
     in_place(real([](double x, double mode) { return round_by(isa::CastMode(static_cast<int>(mode)), x); }))},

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
