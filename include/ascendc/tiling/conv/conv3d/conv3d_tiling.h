// The tiler of Conv3D. It plans one core's share of one batch.
#pragma once

#include "tiling/conv_backprop/conv_tiler_base.h"

#pragma GCC visibility push(default)
namespace belay::host {

// What only the forward convolution is told.
struct ConvForwardExtras {
  ConvSettings::Tensor bias{ConvCommonApi::ConvFormat::ND};
  bool has_bias_type = false;
  ConvSettings::Tensor weight_share;
  ConvSettings::Tensor output_share;  // channels, depths and positions
  int64_t groups = 1;
  uint64_t bias_table_bytes = 0;  // 0 for those of the usual part
};

}  // namespace belay::host

namespace Conv3dTilingApi {

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
  uint64_t btSize = 0;
  uint64_t fbSize = 0;
};

class Conv3dTilingBase : public belay::host::ConvTilerBase {
 public:
  explicit Conv3dTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform)
      : ConvTilerBase(ascendcPlatform) {}
  explicit Conv3dTilingBase(const PlatformInfo& platform)
      : ConvTilerBase(ConvBackpropApi::PlatformInfo{platform.socVersion, platform.l1Size, platform.l0CSize,
                                                    platform.ubSize, platform.l0ASize, platform.l0BSize}) {
    extras_.bias_table_bytes = platform.btSize;
  }

  void SetOrgWeightShape(int64_t orgCo, int64_t orgKd, int64_t orgKh, int64_t orgKw) {
    settings_.weight.set_shape({orgCo, 0, orgKd, orgKh, orgKw});
  }
  void SetOrgInputShape(int64_t orgCi, int64_t orgDi, int64_t orgHi, int64_t orgWi) {
    settings_.input.set_shape({1, orgCi, orgDi, orgHi, orgWi});
  }
  void SetSingleWeightShape(int64_t singleCi, int64_t singleKd, int64_t singleKh, int64_t singleKw) {
    extras_.weight_share.set_shape({0, singleCi, singleKd, singleKh, singleKw});
  }
  void SetSingleOutputShape(int64_t singleCo, int64_t singleDo, int64_t singleM) {
    extras_.output_share.set_shape({singleCo, singleDo, singleM});
  }
  void SetBiasType(ConvCommonApi::TPosition pos, ConvCommonApi::ConvFormat format, ConvCommonApi::ConvDtype dtype) {
    extras_.bias.set_type(pos, format, dtype);
    extras_.has_bias_type = true;
  }
  void SetOutputType(ConvCommonApi::TPosition pos, ConvCommonApi::ConvFormat format, ConvCommonApi::ConvDtype dtype) {
    settings_.output.set_type(pos, format, dtype);
  }
  void SetGroups(int64_t groups) { extras_.groups = groups; }

  // 0, or -1 with `tiling` left as it was.
  int64_t GetTiling(optiling::TConv3DApiTiling& tiling, BELAY_CALLER);
  int64_t GetTiling(AscendC::tiling::TConv3DApiTiling& tiling, BELAY_CALLER);

 private:
  belay::host::ConvForwardExtras extras_;
};

class Conv3dTiling : public Conv3dTilingBase {
 public:
  using Conv3dTilingBase::Conv3dTilingBase;
};

}  // namespace Conv3dTilingApi
#pragma GCC visibility pop
