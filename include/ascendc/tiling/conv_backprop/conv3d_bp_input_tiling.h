// The tiler of Conv3DBackpropInput and Conv3DTranspose. The setters only record; GetTiling does all the checking.
#pragma once

#include <cstdint>

#include "tiling/conv_backprop/conv_common_types.h"
#include "tiling/library_tilings.h"
#include "tiling/platform/platform_ascendc.h"

#pragma GCC visibility push(default)
namespace belay::host {

// What the setters were given.
struct ConvSettings {
  struct Tensor {
    explicit Tensor(ConvCommonApi::ConvFormat usual_format) : format(usual_format) {}

    ConvCommonApi::TPosition position = ConvCommonApi::TPosition::GM;
    ConvCommonApi::ConvFormat format;
    ConvCommonApi::ConvDtype dtype = ConvCommonApi::ConvDtype::FLOAT16;
    bool has_shape = false;
    int64_t shape[5] = {};
  };

  Tensor weight{ConvCommonApi::ConvFormat::FRACTAL_Z_3D};
  Tensor grad_output{ConvCommonApi::ConvFormat::NDC1HWC0};
  Tensor input = grad_output;
  // Depth, height and width.
  int64_t stride[3] = {1, 1, 1};
  int64_t dilation[3] = {1, 1, 1};
  int64_t pad_before[3] = {};
  int64_t pad_after[3] = {};
  int64_t output_padding[3] = {};
};

}  // namespace belay::host

namespace ConvBackpropApi {

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
};

class Conv3DBpInputTilingBase {
 public:
  Conv3DBpInputTilingBase();
  explicit Conv3DBpInputTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform);
  explicit Conv3DBpInputTilingBase(const PlatformInfo& platform);
  virtual ~Conv3DBpInputTilingBase() = default;

  void SetWeightType(ConvCommonApi::TPosition pos, ConvCommonApi::ConvFormat format, ConvCommonApi::ConvDtype dtype);
  void SetGradOutputType(ConvCommonApi::TPosition pos, ConvCommonApi::ConvFormat format,
                         ConvCommonApi::ConvDtype dtype);
  void SetInputType(ConvCommonApi::TPosition pos, ConvCommonApi::ConvFormat format, ConvCommonApi::ConvDtype dtype);

  // These answer true whatever the numbers, as CANN's do.
  bool SetWeightShape(int64_t cout, int64_t cin, int64_t d, int64_t h, int64_t w);
  bool SetGradOutputShape(int64_t n, int64_t c, int64_t d, int64_t h, int64_t w);
  // Leaving this out asks for a transposed convolution.
  bool SetInputShape(int64_t n, int64_t c, int64_t d, int64_t h, int64_t w);
  bool SetOutputPadding(int64_t outputPadD, int64_t outputPadH, int64_t outputPadW);

  [[deprecated(
      "CANN rejects this four-argument form, though its manual prints it; here it means batch 1, so pass 1 "
      "first")]] bool
  SetGradOutputShape(int64_t c, int64_t d, int64_t h, int64_t w) {
    return SetGradOutputShape(1, c, d, h, w);
  }

  void SetPadding(int64_t padFront, int64_t padBack, int64_t padUp, int64_t padDown, int64_t padLeft, int64_t padRight);
  void SetStride(int64_t strideD, int64_t strideH, int64_t strideW);
  void SetDilation(int64_t dilationD, int64_t dilationH, int64_t dilationW);

  // 0, or -1 with `tiling` left as it was.
  int64_t GetTiling(optiling::Conv3DBackpropInputTilingData& tiling, BELAY_CALLER);
  int64_t GetTiling(AscendC::tiling::Conv3DBackpropInputTilingData& tiling, BELAY_CALLER);

  // Not in CANN: why the last GetTiling answered -1, or empty.
  const char* GetFailureReason() const { return failure_reason_; }

 private:
  template <typename Tiling>
  int64_t plan_into(Tiling& tiling, belay::SourceLocation where);

  const belay::arch::Soc* soc_ = nullptr;  // null when the platform is `platform_info_`
  PlatformInfo platform_info_{};
  belay::host::ConvSettings settings_;
  char failure_reason_[248] = {};
};

class Conv3DBpInputTiling : public Conv3DBpInputTilingBase {
 public:
  using Conv3DBpInputTilingBase::Conv3DBpInputTilingBase;
};

}  // namespace ConvBackpropApi
#pragma GCC visibility pop
