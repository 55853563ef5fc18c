#include "library/accuracy.h"

#include <array>
#include <limits>

namespace belay::library {
namespace {

using enum Api;
using isa::Domain;
using isa::Opcode;

// clang-format off
// Their pages give no steps, or no coefficients.
constexpr Api kByFormula[] = {kAcos, kAsin, kAtan, kCos, kDigamma, kErf, kErfc, kHypot, kLgamma, kSin, kSinCos, kTan};

// Their steps include Exp or Ln, or their pages leave a detail open, such as the order of a sum.
constexpr Api kBySteps[] = {
    kAcosh, kAsinh, kAtanh, kCosh, kExp, kExpSub, kFusedExpSub, kLog, kLog10, kLog2, kPower, kSinh, kTanh,
    kFasterGelu, kFasterGeluV2, kGeGLU, kGelu, kSigmoid, kSilu, kSwiGLU, kSwish,
    kLogSoftMax, kSimpleSoftMax, kSoftMax, kSoftmaxFlash, kSoftmaxFlashV2, kSoftmaxFlashV3, kSoftmaxGrad,
    kSoftmaxGradFront, kBatchNorm, kDeepNorm, kGroupNorm, kLayerNorm, kLayerNormGrad, kLayerNormGradBeta, kNormalize,
    kRmsNorm, kWelfordFinalize, kWelfordUpdate, kMean, kReduceMean, kReduceProd, kReduceSum, kSum};
// clang-format on

struct DomainRow {
  Api api;
  Domain domain;
  arch::Feature chips{1, 1, 1, 1, 1};
  Opcode opcode = Opcode::kMapLanes;
};

constexpr float kNoLimit = std::numeric_limits<float>::infinity();

// The nearest floats inside an open end.
constexpr float below(float end) { return end * (1 - 0x1p-24F); }
constexpr float above(float end) { return end * (1 + 0x1p-23F); }

constexpr Domain kUnit{"from -1 to 1", -1, 1};
constexpr Domain kWithinHalf{"from -65504 to 65504", -65504, 65504};
constexpr Domain kWithinInt32{"from -2147483647 to 2147483647", -below(0x1p31F), below(0x1p31F)};
constexpr arch::Feature kOnly310P{0, 1, 0, 0, 0};

constexpr Domain of_sources(Domain domain, uint8_t sources) {
  domain.sources = sources;
  return domain;
}

constexpr DomainRow kDomains[] = {
    {kAcos, kUnit},
    {kAcosh, {"from 1 to 65504", 1, 65504}},
    {kAsin, kUnit},
    {kAsinh, kWithinHalf},
    {kAtanh, {"whose size is between 0.001 and 0.99", -below(0.99F), below(0.99F), above(0.001F)}},
    {kCeil, kWithinInt32, kOnly310P},
    {kCos, kWithinHalf},
    {kErfc, {"other than NaN", -kNoLimit, kNoLimit}},
    {kFloor, kWithinInt32, kOnly310P},
    {kFmod, of_sources(kWithinInt32, 0b11), kOnly310P},
    {kFrac, kWithinInt32, kOnly310P},
    {kGroupNorm, of_sources({"of gamma and beta from -100 to 100", -100, 100}, 0b110)},
    {kLogSoftMax, kWithinInt32, {1, 1, 1, 1, 1}, Opcode::kMapRows},
    {kPower, of_sources({"of the exponent below 2147483647", -kNoLimit, below(0x1p31F)}, 0b10), kOnly310P},
    {kSin, kWithinHalf},
    {kTan, {"between -65504 and 65504", -below(65504), below(65504)}},
    {kTrunc, kWithinInt32, kOnly310P},
};

struct Limits {
  isa::Accuracy accuracy = isa::Accuracy::kExact;
  const DomainRow* values = nullptr;
};

// By Api.
constexpr auto kLimits = [] {
  std::array<Limits, UINT8_MAX + 1> limits{};
  for (const Api api : kByFormula) limits[static_cast<size_t>(api)].accuracy = isa::Accuracy::kFormula;
  for (const Api api : kBySteps) limits[static_cast<size_t>(api)].accuracy = isa::Accuracy::kLastPlace;
  for (const DomainRow& row : kDomains) limits[static_cast<size_t>(row.api)].values = &row;
  return limits;
}();

}  // namespace

isa::Accuracy accuracy_of(Api api) { return kLimits[static_cast<size_t>(api)].accuracy; }

const Domain* domain_of(Api api, Opcode opcode, arch::Arch arch) {
  const DomainRow* row = kLimits[static_cast<size_t>(api)].values;
  return row != nullptr && row->chips[arch] && row->opcode == opcode ? &row->domain : nullptr;
}

}  // namespace belay::library
