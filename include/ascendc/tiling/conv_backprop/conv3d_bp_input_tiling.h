// The tiler of Conv3DBackpropInput. Leaving out SetInputShape asks for a transposed convolution.
#pragma once

#include "tiling/conv_backprop/conv_tiler_base.h"

#pragma GCC visibility push(default)
namespace ConvBackpropApi {

class Conv3DBpInputTilingBase : public belay::host::ConvGradientTilerBase {
 public:
  using ConvGradientTilerBase::ConvGradientTilerBase;
  using ConvGradientTilerBase::SetGradOutputShape;

  bool SetOutputPadding(int64_t outputPadD, int64_t outputPadH, int64_t outputPadW) {
    output_padding_ = {outputPadD, outputPadH, outputPadW};
    return true;
  }

  [[deprecated(
      "CANN rejects this four-argument form, though its manual prints it; here it means batch 1, so pass 1 "
      "first")]] bool
  SetGradOutputShape(int64_t c, int64_t d, int64_t h, int64_t w) {
    return SetGradOutputShape(1, c, d, h, w);
  }

  // 0, or -1 with `tiling` left as it was.
  int64_t GetTiling(optiling::Conv3DBackpropInputTilingData& tiling, BELAY_CALLER);
  int64_t GetTiling(AscendC::tiling::Conv3DBackpropInputTilingData& tiling, BELAY_CALLER);

 private:
  belay::host::ConvSettings::Axes output_padding_;
};

class Conv3DBpInputTiling : public Conv3DBpInputTilingBase {
 public:
  using Conv3DBpInputTilingBase::Conv3DBpInputTilingBase;
};

}  // namespace ConvBackpropApi
#pragma GCC visibility pop
