// The tiler of Conv3DBackpropFilter.
#pragma once

#include "tiling/conv_backprop/conv_tiler_base.h"

#pragma GCC visibility push(default)
namespace ConvBackpropApi {

class Conv3dBpFilterTilingBase : public belay::host::ConvGradientTilerBase {
 public:
  Conv3dBpFilterTilingBase() { expect_float_weights(); }
  explicit Conv3dBpFilterTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform)
      : ConvGradientTilerBase(ascendcPlatform) {
    expect_float_weights();
  }
  explicit Conv3dBpFilterTilingBase(const PlatformInfo& platform) : ConvGradientTilerBase(platform) {
    expect_float_weights();
  }

  // 0, or -1 with `tiling` left as it was.
  int64_t GetTiling(optiling::Conv3DBackpropFilterTilingData& tiling, BELAY_CALLER);
  int64_t GetTiling(AscendC::tiling::Conv3DBackpropFilterTilingData& tiling, BELAY_CALLER);

 private:
  void expect_float_weights() { settings_.weight.dtype = ConvCommonApi::ConvDtype::FLOAT32; }
};

class Conv3dBpFilterTiling : public Conv3dBpFilterTilingBase {
 public:
  using Conv3dBpFilterTilingBase::Conv3dBpFilterTilingBase;
};

}  // namespace ConvBackpropApi
#pragma GCC visibility pop

// One of the pages spells it this way.
namespace Convolution3DBackprop {
using Conv3dBpFilterTiling = ConvBackpropApi::Conv3dBpFilterTiling;
}  // namespace Convolution3DBackprop
