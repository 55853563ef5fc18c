// How the two gradients of a convolution are told about a tensor.
#pragma once

#include "tiling/conv_backprop/conv_common_types.h"

namespace ConvBackpropApi {

// The pages give the position in both enums.
template <auto POSITION, ConvCommonApi::ConvFormat FORMAT, typename T>
struct ConvType {
  constexpr static auto pos = POSITION;
  constexpr static ConvCommonApi::ConvFormat format = FORMAT;
  using Type = T;
};

}  // namespace ConvBackpropApi
