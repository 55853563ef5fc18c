// Conv3DBpInputTiling, as a front to belay::tiling.
#include <algorithm>
#include <cstring>

#include "belay/tiling/conv3d_backprop_input.h"
#include "host/platform.h"
#include "library/host/tiler_support.h"
#include "tiling/chip.h"
#include "tiling/conv/plan.h"
#include "tiling/conv_backprop/conv3d_bp_input_tiling.h"
#include "tiling/reason.h"

namespace belay::host {
namespace {

using ConvCommonApi::ConvDtype, ConvCommonApi::ConvFormat;
using tiling::because;

template <size_t kCount>
void store(int64_t (&into)[kCount], const int64_t (&values)[kCount]) {
  std::copy_n(values, kCount, into);
}

void set_type(ConvSettings::Tensor& tensor, ConvCommonApi::TPosition position, ConvFormat format, ConvDtype dtype) {
  tensor.position = position;
  tensor.format = format;
  tensor.dtype = dtype;
}

bool set_shape(ConvSettings::Tensor& tensor, const int64_t (&shape)[5]) {
  store(tensor.shape, shape);
  tensor.has_shape = true;
  return true;
}

std::optional<tiling::ConvElement> element_of(ConvDtype dtype) {
  switch (dtype) {
    case ConvDtype::FLOAT16: return tiling::ConvElement::kFloat16;
    case ConvDtype::BF16: return tiling::ConvElement::kBFloat16;
    case ConvDtype::FLOAT32: return tiling::ConvElement::kFloat32;
    default: return std::nullopt;
  }
}

std::optional<tiling::Reason> check_settings(const ConvSettings& settings) {
  const ConvSettings::Tensor& weight = settings.weight;
  const ConvSettings::Tensor& grad_output = settings.grad_output;
  const ConvSettings::Tensor& input = settings.input;
  if (!weight.has_shape) return because("SetWeightShape was not called");
  if (!grad_output.has_shape) return because("SetGradOutputShape was not called");
  if (weight.position != ConvCommonApi::TPosition::GM || weight.format != ConvFormat::FRACTAL_Z_3D)
    return because("SetWeightType supports only GM and FRACTAL_Z_3D");
  if (grad_output.position != ConvCommonApi::TPosition::GM || grad_output.format != ConvFormat::NDC1HWC0)
    return because("SetGradOutputType supports only GM and NDC1HWC0");
  // The manual's own examples use CO1 and NCDHW, and neither changes the tiling.
  if ((input.position != ConvCommonApi::TPosition::GM && input.position != ConvCommonApi::TPosition::CO1) ||
      (input.format != ConvFormat::NDC1HWC0 && input.format != ConvFormat::NCDHW))
    return because("SetInputType supports only GM or CO1, and NDC1HWC0 or NCDHW");
  if (!element_of(weight.dtype) || !element_of(grad_output.dtype) || !element_of(input.dtype))
    return because("{} supports only FLOAT16, BF16 and FLOAT32", !element_of(weight.dtype)  ? "SetWeightType"
                                                                 : !element_of(input.dtype) ? "SetInputType"
                                                                                            : "SetGradOutputType");
  if (weight.dtype != grad_output.dtype)
    return because("SetWeightType and SetGradOutputType must be given the same data type");
  return std::nullopt;
}

tiling::ConvAxes axes_of(const int64_t* values) { return {values[0], values[1], values[2]}; }

tiling::ConvShape shape_of(const ConvSettings::Tensor& tensor) {
  return {tensor.shape[0], tensor.shape[1], axes_of(tensor.shape + 2)};
}

tiling::Answer<tiling::ConvTiling> plan(const ConvSettings& settings, const tiling::Chip& chip) {
  if (const auto reason = check_settings(settings)) return *reason;
  const int64_t* weight = settings.weight.shape;
  return tiling::conv::choose(
      {.element = *element_of(settings.weight.dtype),
       .weight = {weight[0], weight[1], axes_of(weight + 2)},
       .grad_output = shape_of(settings.grad_output),
       .input = settings.input.has_shape ? std::optional(shape_of(settings.input)) : std::nullopt,
       .stride = axes_of(settings.stride),
       .dilation = axes_of(settings.dilation),
       .pad_before = axes_of(settings.pad_before),
       .pad_after = axes_of(settings.pad_after),
       .output_padding = axes_of(settings.output_padding)},
      chip);
}

}  // namespace
}  // namespace belay::host

namespace ConvBackpropApi {

namespace host = belay::host;
using ConvCommonApi::ConvDtype, ConvCommonApi::ConvFormat, ConvCommonApi::TPosition;

Conv3DBpInputTilingBase::Conv3DBpInputTilingBase() : soc_(*host::soc_or_default(nullptr)) {}

Conv3DBpInputTilingBase::Conv3DBpInputTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform)
    : soc_(&ascendcPlatform.belay_soc()) {}

Conv3DBpInputTilingBase::Conv3DBpInputTilingBase(const PlatformInfo& platform) : platform_info_(platform) {}

void Conv3DBpInputTilingBase::SetWeightType(TPosition pos, ConvFormat format, ConvDtype dtype) {
  host::set_type(settings_.weight, pos, format, dtype);
}

void Conv3DBpInputTilingBase::SetGradOutputType(TPosition pos, ConvFormat format, ConvDtype dtype) {
  host::set_type(settings_.grad_output, pos, format, dtype);
}

void Conv3DBpInputTilingBase::SetInputType(TPosition pos, ConvFormat format, ConvDtype dtype) {
  host::set_type(settings_.input, pos, format, dtype);
}

bool Conv3DBpInputTilingBase::SetWeightShape(int64_t cout, int64_t cin, int64_t d, int64_t h, int64_t w) {
  return host::set_shape(settings_.weight, {cout, cin, d, h, w});
}

bool Conv3DBpInputTilingBase::SetGradOutputShape(int64_t n, int64_t c, int64_t d, int64_t h, int64_t w) {
  return host::set_shape(settings_.grad_output, {n, c, d, h, w});
}

bool Conv3DBpInputTilingBase::SetInputShape(int64_t n, int64_t c, int64_t d, int64_t h, int64_t w) {
  return host::set_shape(settings_.input, {n, c, d, h, w});
}

bool Conv3DBpInputTilingBase::SetOutputPadding(int64_t outputPadD, int64_t outputPadH, int64_t outputPadW) {
  host::store(settings_.output_padding, {outputPadD, outputPadH, outputPadW});
  return true;
}

void Conv3DBpInputTilingBase::SetPadding(int64_t padFront, int64_t padBack, int64_t padUp, int64_t padDown,
                                         int64_t padLeft, int64_t padRight) {
  host::store(settings_.pad_before, {padFront, padUp, padLeft});
  host::store(settings_.pad_after, {padBack, padDown, padRight});
}

void Conv3DBpInputTilingBase::SetStride(int64_t strideD, int64_t strideH, int64_t strideW) {
  host::store(settings_.stride, {strideD, strideH, strideW});
}

void Conv3DBpInputTilingBase::SetDilation(int64_t dilationD, int64_t dilationH, int64_t dilationW) {
  host::store(settings_.dilation, {dilationD, dilationH, dilationW});
}

template <typename Tiling>
int64_t Conv3DBpInputTilingBase::plan_into(Tiling& tiling, belay::SourceLocation where) {
  const auto plan = host::plan(
      settings_, soc_ != nullptr ? belay::tiling::chip_of(*soc_) : host::chip_of_info(platform_info_, INT64_MAX));
  if (!plan) {
    static_assert(sizeof(failure_reason_) == sizeof(plan.reason().text));
    std::memcpy(failure_reason_, plan.reason().text, sizeof(failure_reason_));
    return host::note_tiler_call(where, &tiling, &plan.reason(), nullptr);
  }
  failure_reason_[0] = '\0';
  belay::tiling::write_to(*plan, tiling);
  return host::note_tiler_call(where, &tiling, nullptr, nullptr);
}

int64_t Conv3DBpInputTilingBase::GetTiling(optiling::Conv3DBackpropInputTilingData& tiling,
                                           belay::SourceLocation where) {
  return plan_into(tiling, where);
}

int64_t Conv3DBpInputTilingBase::GetTiling(AscendC::tiling::Conv3DBackpropInputTilingData& tiling,
                                           belay::SourceLocation where) {
  return plan_into(tiling, where);
}

}  // namespace ConvBackpropApi
