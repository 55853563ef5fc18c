// What the three tilers of convolutions share. The setters only record; GetTiling does all the checking.
#pragma once

#include <cstdint>

#include "tiling/conv_backprop/conv_common_types.h"
#include "tiling/library_tilings.h"
#include "tiling/platform/platform_ascendc.h"

#pragma GCC visibility push(default)
namespace ConvBackpropApi {

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
};

}  // namespace ConvBackpropApi

namespace belay::host {

// What the constructor and the setters were given.
struct ConvSettings {
  struct Tensor {
    void set_type(ConvCommonApi::TPosition its_position, ConvCommonApi::ConvFormat its_format,
                  ConvCommonApi::ConvDtype its_dtype) {
      position = its_position;
      format = its_format;
      dtype = its_dtype;
    }
    bool set_shape(const int64_t (&sizes)[5]) {
      __builtin_memcpy(shape, sizes, sizeof(shape));
      return has_shape = true;
    }

    ConvCommonApi::ConvFormat format = ConvCommonApi::ConvFormat::NDC1HWC0;
    ConvCommonApi::TPosition position = ConvCommonApi::TPosition::GM;
    ConvCommonApi::ConvDtype dtype = ConvCommonApi::ConvDtype::FLOAT16;
    bool has_shape = false;
    int64_t shape[5] = {};
  };
  struct Axes {
    int64_t depth = 0, height = 0, width = 0;
  };

  const arch::Soc* soc = nullptr;  // null when the platform is `platform_info`
  ConvBackpropApi::PlatformInfo platform_info{};
  Tensor weight{ConvCommonApi::ConvFormat::FRACTAL_Z_3D};
  Tensor output;  // or its gradient
  Tensor input;
  Axes stride{1, 1, 1};
  Axes dilation{1, 1, 1};
  Axes pad_before;
  Axes pad_after;
  char failure_reason[248] = {};
};

class ConvTilerBase {
 public:
  ConvTilerBase();
  explicit ConvTilerBase(const platform_ascendc::PlatformAscendC& ascendcPlatform) {
    settings_.soc = &ascendcPlatform.belay_soc();
  }
  explicit ConvTilerBase(const ConvBackpropApi::PlatformInfo& platform) { settings_.platform_info = platform; }
  virtual ~ConvTilerBase() = default;

  void SetWeightType(ConvCommonApi::TPosition pos, ConvCommonApi::ConvFormat format, ConvCommonApi::ConvDtype dtype) {
    settings_.weight.set_type(pos, format, dtype);
  }
  void SetInputType(ConvCommonApi::TPosition pos, ConvCommonApi::ConvFormat format, ConvCommonApi::ConvDtype dtype) {
    settings_.input.set_type(pos, format, dtype);
  }
  void SetPadding(int64_t padFront, int64_t padBack, int64_t padUp, int64_t padDown, int64_t padLeft,
                  int64_t padRight) {
    settings_.pad_before = {padFront, padUp, padLeft};
    settings_.pad_after = {padBack, padDown, padRight};
  }
  void SetStride(int64_t strideD, int64_t strideH, int64_t strideW) { settings_.stride = {strideD, strideH, strideW}; }
  void SetDilation(int64_t dilationD, int64_t dilationH, int64_t dilationW) {
    settings_.dilation = {dilationD, dilationH, dilationW};
  }

  // Not in CANN: why the last GetTiling answered -1, or empty.
  const char* GetFailureReason() const { return settings_.failure_reason; }

 protected:
  ConvSettings settings_;
};

class ConvGradientTilerBase : public ConvTilerBase {
 public:
  using ConvTilerBase::ConvTilerBase;

  void SetGradOutputType(ConvCommonApi::TPosition pos, ConvCommonApi::ConvFormat format,
                         ConvCommonApi::ConvDtype dtype) {
    settings_.output.set_type(pos, format, dtype);
  }

  // These answer true whatever the numbers, as CANN's do.
  bool SetWeightShape(int64_t cout, int64_t cin, int64_t d, int64_t h, int64_t w) {
    return settings_.weight.set_shape({cout, cin, d, h, w});
  }
  bool SetGradOutputShape(int64_t n, int64_t c, int64_t d, int64_t h, int64_t w) {
    return settings_.output.set_shape({n, c, d, h, w});
  }
  bool SetInputShape(int64_t n, int64_t c, int64_t d, int64_t h, int64_t w) {
    return settings_.input.set_shape({n, c, d, h, w});
  }
};

}  // namespace belay::host
#pragma GCC visibility pop
