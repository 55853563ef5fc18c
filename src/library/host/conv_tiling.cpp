// The CANN-spelled tilers of the three convolutions, as fronts to belay::tiling.
#include <algorithm>
#include <cstring>

#include "belay/tiling/conv3d.h"
#include "belay/tiling/conv3d_backprop_input.h"
#include "host/platform.h"
#include "library/host/tiler_support.h"
#include "tiling/chip.h"
#include "tiling/conv/conv3d/conv3d_tiling.h"
#include "tiling/conv/plan.h"
#include "tiling/conv_backprop/conv3d_bp_filter_tiling.h"
#include "tiling/conv_backprop/conv3d_bp_input_tiling.h"
#include "tiling/reason.h"

namespace belay::host {
namespace {

using ConvCommonApi::ConvDtype, ConvCommonApi::ConvFormat;
using tiling::because;
using ConvFault = std::optional<tiling::Reason>;

std::optional<tiling::ConvElement> element_of(ConvDtype dtype) {
  switch (dtype) {
    case ConvDtype::FLOAT16: return tiling::ConvElement::kFloat16;
    case ConvDtype::BF16: return tiling::ConvElement::kBFloat16;
    case ConvDtype::FLOAT32: return tiling::ConvElement::kFloat32;
    default: return std::nullopt;
  }
}

// The manual's own examples give a result's position both as GM and as CO1.
ConvFault fault_of_layout(const char* setter, const ConvSettings::Tensor& tensor, ConvFormat format,
                          bool is_result = false) {
  using ConvCommonApi::TPosition;
  if (tensor.format == format && (tensor.position == TPosition::GM || (is_result && tensor.position == TPosition::CO1)))
    return {};
  return because("{} supports only {} and {}", setter, is_result ? "GM or CO1," : "GM",
                 format == ConvFormat::ND         ? "ND"
                 : format == ConvFormat::NDC1HWC0 ? "NDC1HWC0"
                                                  : "FRACTAL_Z_3D");
}

ConvFault fault_of_shapes(std::initializer_list<std::pair<const char*, const ConvSettings::Tensor*>> needed) {
  for (const auto& [setter, tensor] : needed) {
    if (!tensor->has_shape) return because("{} was not called", setter);
  }
  return {};
}

tiling::ConvAxes axes_of(const ConvSettings::Axes& axes) { return {axes.depth, axes.height, axes.width}; }

tiling::ConvShape shape_of(const ConvSettings::Tensor& tensor) {
  return {tensor.shape[0], tensor.shape[1], {tensor.shape[2], tensor.shape[3], tensor.shape[4]}};
}

tiling::ConvWeightShape weight_of(const ConvSettings& settings) {
  const auto [out_channels, in_channels, kernel] = shape_of(settings.weight);
  return {out_channels, in_channels, kernel};
}

tiling::Chip chip_of(const ConvSettings& settings) {
  return settings.soc != nullptr ? tiling::chip_of(*settings.soc) : chip_of_info(settings.platform_info, INT64_MAX);
}

tiling::Answer<tiling::ConvTiling> plan_input_gradient(const ConvSettings& settings,
                                                       const ConvSettings::Axes& output_padding) {
  const ConvSettings::Tensor& weight = settings.weight;
  const ConvSettings::Tensor& grad_output = settings.output;
  const ConvSettings::Tensor& input = settings.input;
  if (ConvFault fault = fault_of_shapes({{"SetWeightShape", &weight}, {"SetGradOutputShape", &grad_output}}))
    return *fault;
  if (ConvFault fault = fault_of_layout("SetWeightType", weight, ConvFormat::FRACTAL_Z_3D)) return *fault;
  if (ConvFault fault = fault_of_layout("SetGradOutputType", grad_output, ConvFormat::NDC1HWC0)) return *fault;
  // The manual's own example has NCDHW, which does not change the tiling.
  if (fault_of_layout("SetInputType", input, input.format == ConvFormat::NCDHW ? input.format : ConvFormat::NDC1HWC0,
                      true))
    return because("SetInputType supports only GM or CO1, and NDC1HWC0 or NCDHW");
  if (!element_of(weight.dtype) || !element_of(grad_output.dtype) || !element_of(input.dtype))
    return because("{} supports only FLOAT16, BF16 and FLOAT32", !element_of(weight.dtype)  ? "SetWeightType"
                                                                 : !element_of(input.dtype) ? "SetInputType"
                                                                                            : "SetGradOutputType");
  if (weight.dtype != grad_output.dtype)
    return because("SetWeightType and SetGradOutputType must be given the same data type");
  return tiling::conv::choose({.element = *element_of(weight.dtype),
                               .weight = weight_of(settings),
                               .grad_output = shape_of(grad_output),
                               .input = input.has_shape ? std::optional(shape_of(input)) : std::nullopt,
                               .stride = axes_of(settings.stride),
                               .dilation = axes_of(settings.dilation),
                               .pad_before = axes_of(settings.pad_before),
                               .pad_after = axes_of(settings.pad_after),
                               .output_padding = axes_of(output_padding)},
                              chip_of(settings));
}

tiling::Answer<tiling::Convolution> convolution_of(const ConvSettings& settings) {
  if (ConvFault fault = fault_of_layout("SetInputType", settings.input, ConvFormat::NDC1HWC0)) return *fault;
  if (settings.input.dtype != ConvDtype::FLOAT16 && settings.input.dtype != ConvDtype::BF16)
    return because("SetInputType supports only FLOAT16 and BF16");
  return tiling::Convolution{*element_of(settings.input.dtype), weight_of(settings),
                             shape_of(settings.input),          axes_of(settings.stride),
                             axes_of(settings.dilation),        axes_of(settings.pad_before),
                             axes_of(settings.pad_after)};
}

template <typename Problem>
auto planned_fields(const Problem& problem, const tiling::Chip& chip) -> decltype(fields_of({}, problem, chip)) {
  const auto chosen = plan(problem, chip);
  if (!chosen) return chosen.reason();
  return fields_of(chosen->tiling, problem, chip);
}

tiling::Answer<tiling::ConvFilterFields> plan_filter(const ConvSettings& settings) {
  for (const ConvFault& fault : {fault_of_shapes({{"SetWeightShape", &settings.weight},
                                                  {"SetInputShape", &settings.input},
                                                  {"SetGradOutputShape", &settings.output}}),
                                 fault_of_layout("SetWeightType", settings.weight, ConvFormat::FRACTAL_Z_3D, true),
                                 fault_of_layout("SetGradOutputType", settings.output, ConvFormat::NDC1HWC0)}) {
    if (fault) return *fault;
  }
  const auto convolution = convolution_of(settings);
  if (!convolution) return convolution.reason();
  if (settings.weight.dtype != ConvDtype::FLOAT32) return because("SetWeightType supports only FLOAT32");
  if (settings.output.dtype != settings.input.dtype)
    return because("SetInputType and SetGradOutputType must be given the same data type");
  const auto output = conv_forward_shape(*convolution);
  if (!output) return output.reason();
  const int64_t* given = settings.output.shape;
  const int64_t derived[] = {output->batch, output->channels, output->size.depth, output->size.height,
                             output->size.width};
  if (!std::ranges::equal(settings.output.shape, derived))
    return because("grad_output is {} x {} x {} x {} x {}, but the convolution gives {} x {} x {} x {} x {}", given[0],
                   given[1], given[2], given[3], given[4], derived[0], derived[1], derived[2], derived[3], derived[4]);
  return planned_fields(tiling::ConvFilterProblem{*convolution}, chip_of(settings));
}

tiling::Answer<tiling::ConvForwardFields> plan_forward(ConvSettings settings, const ConvForwardExtras& extras) {
  for (const ConvFault& fault : {fault_of_shapes({{"SetOrgWeightShape", &settings.weight},
                                                  {"SetOrgInputShape", &settings.input},
                                                  {"SetSingleWeightShape", &extras.weight_share},
                                                  {"SetSingleOutputShape", &extras.output_share}}),
                                 fault_of_layout("SetWeightType", settings.weight, ConvFormat::FRACTAL_Z_3D),
                                 fault_of_layout("SetOutputType", settings.output, ConvFormat::NDC1HWC0, true),
                                 fault_of_layout("SetBiasType", extras.bias, ConvFormat::ND)}) {
    if (fault) return *fault;
  }
  settings.weight.shape[1] = settings.input.shape[1];
  const auto convolution = convolution_of(settings);
  if (!convolution) return convolution.reason();
  const ConvDtype dtype = settings.input.dtype;
  if (settings.weight.dtype != dtype || settings.output.dtype != dtype)
    return because("SetInputType, SetWeightType and SetOutputType must be given the same data type");
  if (extras.has_bias_type && extras.bias.dtype != (dtype == ConvDtype::FLOAT16 ? dtype : ConvDtype::FLOAT32))
    return because("SetBiasType takes FLOAT16 for an input of FLOAT16, and FLOAT32 for one of BF16");
  if (extras.groups != 1) return because("SetGroups is given {}; only 1 is supported", extras.groups);
  const int64_t* whole = settings.weight.shape;
  const int64_t* part = extras.weight_share.shape;
  const auto channel_blocks = [](int64_t channels) { return channels < 1 ? -1 : (channels - 1) / 16; };
  if (channel_blocks(part[1]) != channel_blocks(whole[1]) || !std::equal(part + 2, part + 5, whole + 2))
    return because("SetSingleWeightShape is given {} x {} x {} x {}, but a core sums over all of {} x {} x {} x {}",
                   part[1], part[2], part[3], part[4], whole[1], whole[2], whole[3], whole[4]);
  const tiling::ConvShare share{extras.output_share.shape[0], extras.output_share.shape[1],
                                extras.output_share.shape[2]};
  if (std::min({share.channels, share.depths, share.positions}) < 1)
    return because("SetSingleOutputShape is given {}, {} and {}; each must be positive", share.channels, share.depths,
                   share.positions);
  tiling::Chip chip = chip_of(settings);
  if (extras.bias_table_bytes != 0)
    chip.capacity.bias_table = static_cast<int64_t>(std::min<uint64_t>(extras.bias_table_bytes, INT32_MAX));
  return planned_fields(tiling::ConvForwardProblem{*convolution, share}, chip);
}

// What GetTiling returns.
int64_t deliver(const auto& answer, CubeTiler tiler, auto& into, ConvSettings& settings, SourceLocation where) {
  if (!answer) {
    static_assert(sizeof(settings.failure_reason) == sizeof(tiling::Reason));
    std::memcpy(settings.failure_reason, answer.reason().text, sizeof(settings.failure_reason));
    return note_tiler_call(where, tiler, &into, &answer.reason());
  }
  settings.failure_reason[0] = '\0';
  tiling::write_to(*answer, into);
  return note_tiler_call(where, tiler, &into, nullptr);
}

}  // namespace

ConvTilerBase::ConvTilerBase() { settings_.soc = *soc_or_default(nullptr); }

}  // namespace belay::host

#define BELAY_GET_TILING(Class, Struct, tiler, answer)                                            \
  int64_t Class::GetTiling(optiling::Struct& tiling, belay::SourceLocation where) {               \
    return belay::host::deliver(answer, belay::host::CubeTiler::tiler, tiling, settings_, where); \
  }                                                                                               \
  int64_t Class::GetTiling(AscendC::tiling::Struct& tiling, belay::SourceLocation where) {        \
    return belay::host::deliver(answer, belay::host::CubeTiler::tiler, tiling, settings_, where); \
  }

BELAY_GET_TILING(ConvBackpropApi::Conv3DBpInputTilingBase, Conv3DBackpropInputTilingData, kConvInputGradient,
                 belay::host::plan_input_gradient(settings_, output_padding_))
BELAY_GET_TILING(ConvBackpropApi::Conv3dBpFilterTilingBase, Conv3DBackpropFilterTilingData, kConvFilterGradient,
                 belay::host::plan_filter(settings_))
BELAY_GET_TILING(Conv3dTilingApi::Conv3dTilingBase, TConv3DApiTiling, kConv,
                 belay::host::plan_forward(settings_, extras_))
#undef BELAY_GET_TILING
