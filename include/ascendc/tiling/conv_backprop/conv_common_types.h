// The enums that the convolution tilers take. The documentation gives their names and not their numbers, so only
// ConvFormat's are CANN's.
#pragma once

#include <cstdint>

namespace ConvCommonApi {

enum class TPosition : uint32_t { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, MAX };

enum class ConvFormat : uint32_t {
  ND,
  NCHW,
  NHWC,
  HWCN,
  DHWNC,
  DHWCN,
  NDHWC,
  NCDHW,
  NC1HWC0,
  NDC1HWC0,
  FRACTAL_Z_3D,
  MAX
};

enum class ConvDtype : uint32_t { FLOAT16, FLOAT32, BF16, INT4, INT8, UINT8, INT32, INT64, UINT64 };

}  // namespace ConvCommonApi

// The usage pages spell them this way.
namespace Convolution3DBackprop {

using TPosition = ConvCommonApi::TPosition;
using ConvFormat = ConvCommonApi::ConvFormat;
using ConvDtype = ConvCommonApi::ConvDtype;

}  // namespace Convolution3DBackprop
