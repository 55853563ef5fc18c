// The calls of the high-level API. Each has a row in src/library/catalog.cpp. Compiles as C++11.
#pragma once

#include <cstdint>

// clang-format off
// Element-wise calls with the usual two size functions on the host, which are made from these lists. Those of the
// second list take a platform.
#define BELAY_PLAIN_SIZES(X) \
  X(Acos) X(Acosh) X(Asin) X(Asinh) X(Atan) X(Atanh) X(Axpy) X(Ceil) X(Cos) X(Cosh) X(Digamma) X(Erf) X(Erfc) X(Floor) \
  X(Fmod) X(Frac) X(GeGLU) X(Hypot) X(Lgamma) X(Log) X(Log10) X(Log2) X(Sign) X(Sin) X(Sinh) X(Tan) X(Tanh) X(Trunc) \
  X(Xor)
#define BELAY_PLATFORM_SIZES(X) \
  X(BitwiseAnd) X(BitwiseNot) X(BitwiseOr) X(BitwiseXor) X(Fma) X(IsInf) X(IsNan) X(LogicalAnd) X(LogicalAnds) \
  X(LogicalNot) X(LogicalOr) X(LogicalOrs) X(LogicalXor) X(Rint) X(Round) X(Where)

// The rest have other size functions, or none.
#define BELAY_POINTWISE_CALLS(X) \
  BELAY_PLAIN_SIZES(X) BELAY_PLATFORM_SIZES(X) \
  X(AbsSub) X(Clamp) X(ClampMax) X(ClampMin) X(Exp) X(ExpSub) X(FasterGelu) X(FasterGeluV2) X(FusedExpSub) X(Gelu) \
  X(IsFinite) X(Power) X(Prelu) X(ReGlu) X(Sigmoid) X(Silu) X(SwiGLU) X(Swish) X(Truncate)

#define BELAY_LIBRARY_CALLS(X) \
  BELAY_POINTWISE_CALLS(X) \
  X(AdjustSoftMaxRes) X(AntiQuantize) X(Arange) X(ArithProgression) X(AscendAntiQuant) X(AscendDequant) X(AscendQuant) \
  X(BatchNorm) X(BroadCast) X(Broadcast) X(Concat) X(ConfusionTranspose) X(CumSum) X(DeInterleave) X(DeepNorm) \
  X(Dequantize) X(DropOut) X(Extract) X(GroupNorm) X(Interleave) X(LayerNorm) X(LayerNormGrad) X(LayerNormGradBeta) \
  X(LogSoftMax) X(Mean) X(Normalize) X(Pad) X(PhiloxRandom) X(Quantize) X(ReduceAll) X(ReduceAny) X(ReduceMax) \
  X(ReduceMean) X(ReduceMin) X(ReduceProd) X(ReduceSum) X(ReduceXorSum) X(RmsNorm) X(SimpleSoftMax) X(SinCos) \
  X(SoftMax) X(SoftmaxFlash) X(SoftmaxFlashV2) X(SoftmaxFlashV3) X(SoftmaxGrad) X(SoftmaxGradFront) X(Sort) X(Sum) \
  X(TopK) X(TransData) X(Transpose) X(UnPad) X(WelfordFinalize) X(WelfordUpdate) X(CastDequant)

// X(the name after Reduce, its Fold)
#define BELAY_REDUCTIONS(X) \
  X(All, kAll) X(Any, kAny) X(Max, kMax) X(Mean, kMean) X(Min, kMin) X(Prod, kProduct) X(Sum, kSum)
// clang-format on

namespace belay {
namespace library {

#define BELAY_ENUMERATOR(Name) k##Name,
enum class Api : uint8_t { BELAY_LIBRARY_CALLS(BELAY_ENUMERATOR) };
#undef BELAY_ENUMERATOR

enum class Fold : uint8_t { kSum, kMean, kProduct, kMax, kMin, kAny, kAll };

// As authors spell it.
[[gnu::visibility("default")]] const char* name_of(Api api);

}  // namespace library
}  // namespace belay
