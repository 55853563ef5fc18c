#include "library/kernel/catalog.h"

#include <unordered_map>

namespace belay::library {
namespace {

using namespace isa;
using enum DataType;

constexpr uint8_t kUsual = k2201 | k2002 | k3510;
constexpr uint8_t kEvery = kUsual | k3002;
constexpr uint8_t kNewer = k2201 | k3510;
constexpr TypeSet kFloat = set_of(kFloat32);
constexpr TypeSet kTruths = kNumbers | set_of(kBool);

// The types are those of the source, and for Arange, Where and PhiloxRandom those of the result.
// clang-format off
constexpr Api kApis[] = {
    {"Acos", kUsual, kFloats}, {"Acosh", kUsual, kFloats}, {"Asin", kUsual, kFloats}, {"Asinh", kUsual, kFloats},
    {"Atan", kUsual, kFloats}, {"Atanh", kUsual, kFloats}, {"Axpy", kUsual, kFloats}, {"Ceil", kUsual, kFloats},
    {"ClampMax", kUsual, kFloats}, {"ClampMin", kUsual, kFloats}, {"Cos", kUsual, kFloats}, {"Cosh", kUsual, kFloats},
    {"CumSum", kUsual, kFloats}, {"Digamma", kUsual, kFloats}, {"Erf", kUsual, kFloats}, {"Erfc", kUsual, kFloats},
    {"Exp", kNewer, kFloats}, {"Floor", kEvery, kFloats}, {"Fmod", kUsual, kFloats}, {"Frac", kUsual, kFloats},
    {"Lgamma", kUsual, kFloats}, {"Log", kUsual, kFloats}, {"Log10", kUsual, kFloats}, {"Log2", kUsual, kFloats},
    {"Power", kUsual, kFloats | set_of(kInt32), kBytes | kIntegers | kBrain}, {"Round", kUsual, kFloats},
    {"Sign", kUsual, kFloats, set_of(kInt64)}, {"Sin", kUsual, kFloats}, {"Sinh", kUsual, kFloats},
    {"Tan", kUsual, kFloats}, {"Tanh", kUsual, kFloats}, {"Trunc", kUsual, kFloats}, {"Xor", kEvery, kWords},

    {"BitwiseAnd", k3510, kAllIntegers}, {"BitwiseNot", k3510, kAllIntegers}, {"BitwiseOr", k3510, kAllIntegers},
    {"BitwiseXor", k3510, kAllIntegers}, {"Clamp", k3510, kNumbers}, {"Fma", k3510, kFloats},
    {"Hypot", k3510, kFloats | kBrain}, {"IsFinite", k3510, kFloats | kBrain}, {"IsInf", k3510, kFloats},
    {"IsNan", k3510, kFloats}, {"LogicalAnd", k3510, kTruths}, {"LogicalAnds", k3510, kTruths},
    {"LogicalNot", k3510, kTruths}, {"LogicalOr", k3510, kTruths}, {"LogicalOrs", k3510, kTruths},
    {"LogicalXor", k3510, kTruths}, {"Rint", k3510, kFloats}, {"SinCos", k3510, kFloats}, {"Where", k3510, kTruths},

    {"FasterGelu", kUsual, kFloats}, {"FasterGeluV2", kUsual, kFloats}, {"GeGLU", kUsual, kFloats},
    {"Gelu", kUsual, kFloats}, {"ReGlu", kUsual, kFloats | kBrain}, {"Sigmoid", kUsual, kFloats},
    {"Silu", kUsual, kFloats}, {"SwiGLU", kUsual, kFloats}, {"Swish", kUsual, kFloats},

    {"AdjustSoftMaxRes", kUsual, kFloats}, {"LogSoftMax", kUsual, kFloats}, {"SimpleSoftMax", kEvery, kFloats},
    {"SoftMax", kEvery, kFloats}, {"SoftmaxFlash", kUsual, kFloats}, {"SoftmaxFlashV2", kEvery, kFloats},
    {"SoftmaxFlashV3", kNewer, set_of(kFloat16)}, {"SoftmaxGrad", kEvery, kFloats}, {"SoftmaxGradFront", kEvery, kFloats},

    {"BatchNorm", kUsual, kFloats}, {"DeepNorm", kUsual, kFloats}, {"GroupNorm", kNewer, kFloats},
    {"LayerNorm", kUsual, kFloats, kBrain}, {"LayerNormGrad", kUsual, kFloats}, {"LayerNormGradBeta", kUsual, kFloats},
    {"Normalize", kUsual, kFloats, kBrain}, {"RmsNorm", kUsual, kFloats}, {"WelfordFinalize", kUsual, kFloat},
    {"WelfordUpdate", kUsual, kFloats, kBrain},

    {"Mean", kUsual, kFloats}, {"ReduceAll", kNewer, kFloat | set_of(kUint8)},
    {"ReduceAny", kNewer, kFloat | set_of(kUint8)}, {"ReduceMax", kNewer, kFloats, kNumbers},
    {"ReduceMean", kNewer, kFloat}, {"ReduceMin", kNewer, kFloats, kNumbers}, {"ReduceProd", kNewer, kFloat},
    {"ReduceSum", kNewer, kFloat, kLongs | set_of(kInt32, kUint32)}, {"ReduceXorSum", kUsual, set_of(kInt16)},
    {"Sum", kUsual, kFloats},

    {"Concat", kUsual, kFloats}, {"Extract", kUsual, kFloats}, {"Sort", kUsual, kFloats, kNumbers},
    {"TopK", kUsual, kFloats, kNumbers},

    {"Broadcast", kUsual, kFloats | kBytes, kTruths}, {"BroadCast", kUsual, kFloats | kBytes, kTruths},
    {"ConfusionTranspose", kUsual, kFloats | kIntegers}, {"Pad", kUsual, kFloats | kIntegers},
    {"TransData", kNewer, kWords | kBrain | set_of(kFloat16)},
    {"Transpose", kUsual, kFloats | kIntegers, kBytes | kBrain}, {"UnPad", kUsual, kFloats | kIntegers},

    {"AntiQuantize", k3510, set_of(kInt8)}, {"AscendAntiQuant", kUsual, set_of(kInt8, kInt4)},
    {"AscendDequant", kUsual, set_of(kInt32)}, {"AscendQuant", kUsual, kFloats, kBrain},
    {"Dequantize", k3510, set_of(kInt32, kFloat32)}, {"Quantize", k3510, kFloats | kBrain},

    {"Arange", kUsual, kSigned, set_of(kInt64)}, {"ArithProgression", kUsual, kSigned, set_of(kInt64)},
    {"DropOut", kUsual, kFloats, kBrain}, {"PhiloxRandom", k3510, set_of(kInt32, kUint32, kFloat32)},

    // Basic calls that are built in the same way.
    {"AbsSub", k3510, kFloats}, {"DeInterleave", k3510, kNumbers}, {"ExpSub", k3510, kFloats},
    {"FusedExpSub", k3510, kFloats}, {"Interleave", k3510, kNumbers}, {"Neg", k3510, kSigned | set_of(kInt8, kInt64)},
    {"Prelu", k3510, kFloats}, {"Truncate", k3510, kFloats | kBrain},
};
// clang-format on

}  // namespace

bool Api::is_documented_for(arch::Arch arch) const {
  switch (arch) {
    case arch::Arch::k2201: return (chips & k2201) != 0;
    case arch::Arch::k3002: return (chips & k3002) != 0;
    case arch::Arch::k2002: return (chips & k2002) != 0;
    case arch::Arch::k3510: return (chips & k3510) != 0;
    default: return false;
  }
}

std::span<const Api> all_apis() { return kApis; }

const Api& find_api(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Api*> index;
    for (const Api& api : kApis) index[api.name] = &api;
    return index;
  }();
  return *by_name.at(name);
}

}  // namespace belay::library
