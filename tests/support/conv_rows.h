// A row of conv3d_bp_input.csv as a problem, as the vendor's tiling, and as calls of the CANN API. The benchmark uses
// this too, so it needs no gtest.
#pragma once

#include <map>
#include <string>
#include <type_traits>

#include "belay/tiling/conv3d_backprop_input.h"
#include "tiling/conv_backprop/conv3d_bp_input_tiling.h"

namespace belay::test {

inline tiling::ConvProblem conv_problem_of(const std::map<std::string, std::string>& row) {
  const auto number = [&](const char* column) -> int64_t { return std::stoll(row.at(column)); };
  const auto axes = [&](const char* depth, const char* height, const char* width) {
    return tiling::ConvAxes{number(depth), number(height), number(width)};
  };
  tiling::ConvProblem problem{.element = row.at("dtype") == "fp32"   ? tiling::ConvElement::kFloat32
                                         : row.at("dtype") == "bf16" ? tiling::ConvElement::kBFloat16
                                                                     : tiling::ConvElement::kFloat16,
                              .weight = {number("c_out"), number("c_in"), axes("k_d", "k_h", "k_w")},
                              .grad_output = {number("n"), number("c_out"), axes("d_out", "h_out", "w_out")},
                              .stride = axes("stride_d", "stride_h", "stride_w"),
                              .dilation = axes("dil_d", "dil_h", "dil_w"),
                              .pad_before = axes("pad_front", "pad_up", "pad_left"),
                              .pad_after = axes("pad_back", "pad_down", "pad_right"),
                              .output_padding = axes("outpad_d", "outpad_h", "outpad_w")};
  if (row.at("mode") == "dx") problem.input = {number("n"), number("c_in"), axes("d_in", "h_in", "w_in")};
  return problem;
}

// The vendor accepted two invalid problems.
inline bool vendor_solved_conv(const std::map<std::string, std::string>& row) {
  return row.at("ret") == "0" && row.at("variant") != "invalid";
}

inline tiling::ConvTiling vendor_conv_tiling(const std::map<std::string, std::string>& row) {
  tiling::ConvTiling tiling;
  tiling::for_each_conv_field(tiling, [&](const char* name, auto& field) {
    field = static_cast<std::remove_reference_t<decltype(field)>>(std::stoll(row.at(std::string("t_") + name)));
  });
  return tiling;
}

// In the order in which the reference answers were recorded.
inline void call_conv_setters(const tiling::ConvProblem& problem, ConvBackpropApi::Conv3DBpInputTiling& tiler) {
  using ConvCommonApi::ConvDtype;
  using ConvCommonApi::ConvFormat;
  using ConvCommonApi::TPosition;
  const ConvDtype dtype = problem.element == tiling::ConvElement::kFloat32    ? ConvDtype::FLOAT32
                          : problem.element == tiling::ConvElement::kBFloat16 ? ConvDtype::BF16
                                                                              : ConvDtype::FLOAT16;
  tiler.SetWeightType(TPosition::GM, ConvFormat::FRACTAL_Z_3D, dtype);
  tiler.SetGradOutputType(TPosition::GM, ConvFormat::NDC1HWC0, dtype);
  tiler.SetInputType(TPosition::CO1, ConvFormat::NDC1HWC0, dtype);
  const auto& [out_channels, in_channels, kernel] = problem.weight;
  tiler.SetWeightShape(out_channels, in_channels, kernel.depth, kernel.height, kernel.width);
  if (const auto& in = problem.input)
    tiler.SetInputShape(in->batch, in->channels, in->size.depth, in->size.height, in->size.width);
  const tiling::ConvShape& out = problem.grad_output;
  tiler.SetGradOutputShape(out.batch, out.channels, out.size.depth, out.size.height, out.size.width);
  tiler.SetPadding(problem.pad_before.depth, problem.pad_after.depth, problem.pad_before.height,
                   problem.pad_after.height, problem.pad_before.width, problem.pad_after.width);
  tiler.SetDilation(problem.dilation.depth, problem.dilation.height, problem.dilation.width);
  tiler.SetStride(problem.stride.depth, problem.stride.height, problem.stride.width);
  const tiling::ConvAxes& extra = problem.output_padding;
  if (!problem.input) tiler.SetOutputPadding(extra.depth, extra.height, extra.width);
}

}  // namespace belay::test
