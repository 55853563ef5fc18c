// `belay tile conv3d-backprop-input`
#include "base/option.h"
#include "base/text.h"
#include "belay/tiling/conv3d_backprop_input.h"
#include "tiler_front/solve.h"
#include "tiling/conv/pins.h"

namespace belay::tiler_front {
namespace {

using tiling::ConvAxes;
using tiling::ConvProblem;
using tiling::ConvShape;
using tiling::ConvTiling;

Result<ConvShape> shape_of(const TilerRequest& request, const std::string& name) {
  const auto sizes = BELAY_TRY(request.integers(name, 5));
  return ConvShape{sizes[0], sizes[1], {sizes[2], sizes[3], sizes[4]}};
}

// Leaves `axes` alone if the option is absent.
Status read_axes(const TilerRequest& request, const std::string& name, ConvAxes& axes) {
  if (!request.has(name)) return {};
  const auto sizes = BELAY_TRY(request.integers(name, 3));
  axes = {sizes[0], sizes[1], sizes[2]};
  return {};
}

Status read_padding(const TilerRequest& request, ConvProblem& problem) {
  if (!request.has("padding")) return {};
  if (const auto both_sides = request.integers("padding", 3)) {
    problem.pad_before = problem.pad_after = {(*both_sides)[0], (*both_sides)[1], (*both_sides)[2]};
    return {};
  }
  const auto sides = BELAY_TRY(request.integers("padding", 6));
  problem.pad_before = {sides[0], sides[2], sides[4]};
  problem.pad_after = {sides[1], sides[3], sides[5]};
  return {};
}

Result<ConvProblem> problem_of(const TilerRequest& request) {
  if (!request.has("input") && !request.has("grad-output"))
    return error("give {} for a convolution's gradient, or {} alone for a transposed convolution", Option{"input"},
                 Option{"grad-output"});
  ConvProblem problem;
  // In the order of ConvElement.
  const size_t dtype =
      BELAY_TRY(request.choice("dtype", {"fp16", "bf16", "fp32", "float16", "bfloat16", "float32"}, 0));
  problem.element = static_cast<tiling::ConvElement>(dtype % 3);
  const auto weight = BELAY_TRY(request.integers("weight", 5));
  problem.weight = {weight[0], weight[1], {weight[2], weight[3], weight[4]}};
  if (request.has("input")) problem.input = BELAY_TRY(shape_of(request, "input"));
  if (request.has("grad-output")) problem.grad_output = BELAY_TRY(shape_of(request, "grad-output"));
  BELAY_TRY(read_axes(request, "stride", problem.stride));
  BELAY_TRY(read_axes(request, "dilation", problem.dilation));
  BELAY_TRY(read_axes(request, "output-padding", problem.output_padding));
  BELAY_TRY(read_padding(request, problem));
  problem.exhaustive = BELAY_TRY(request.flag("exhaustive"));
  for (const auto& field : tiling::conv::kPinnableFields) {
    if (const auto pin = request.pins.find(field.name); pin != request.pins.end())
      problem.pins.*field.pin = pin->second;
  }
  return problem;
}

NamedNumbers fields_of(const ConvTiling& tiling) {
  NamedNumbers fields;
  tiling::for_each_conv_field(
      tiling, [&](const char* name, auto value) { fields.emplace_back(name, static_cast<int64_t>(value)); });
  return fields;
}

std::string describe_conv(const ConvTiling& tiling) {
  return fmt::format("baseM={} baseK={} baseN={} stepKa={} stepKb={}", tiling.base_m, tiling.base_k, tiling.base_n,
                     tiling.step_ka, tiling.step_kb);
}

TilerReport report_conv(const tiling::ConvPlan& plan, const ConvProblem& /*problem*/) {
  const auto [batch, depth, rows, channels] = plan.split;
  return {.fields = fields_of(plan.tiling),
          .split = {{"batch", batch}, {"depth", depth}, {"rows", rows}, {"channels", channels}}};
}

Result<TilerReport> solve_conv(const TilerRequest& request) {
  ConvProblem problem = BELAY_TRY(problem_of(request));
  if (!request.has("grad-output")) {
    const auto derived = tiling::conv_forward_shape(problem);
    if (!derived) return TilerReport{.refusal = derived.reason().text};
    problem.grad_output = *derived;
  }
  return solve(problem, request, report_conv, describe_conv);
}

}  // namespace

Tiler conv3d_backprop_input_tiler() {
  return {.name = "conv3d-backprop-input",
          .help = "Tile the input gradient of a 3D convolution, or a transposed convolution, for one core",
          .struct_name = "TConv3DBackpropInputTiling",
          .options = {{"weight", "COUT,CIN,KD,KH,KW", "The weight's shape"},
                      {"input", "N,C,D,H,W", "The forward input's shape; leave it out for a transposed convolution"},
                      {"grad-output", "N,C,D,H,W", "The forward output's shape (default: derived from the input's)"},
                      {"stride", "D,H,W", "One number or three (default: 1)"},
                      {"padding", "FRONT,BACK,UP,DOWN,LEFT,RIGHT", "One number, three or six (default: 0)"},
                      {"dilation", "D,H,W", "One number or three (default: 1)"},
                      {"output-padding", "D,H,W", "Of a transposed convolution (default: 0)"},
                      {"dtype", "fp16|bf16|fp32", "Of the weight and grad_output (default: fp16)"},
                      {"exhaustive", "", "Try every tiling"}},
          .fields = mapped(fields_of({}), &NamedNumbers::value_type::first),
          .pinnable_fields =
              mapped(tiling::conv::kPinnableFields, [](const auto& field) { return std::string(field.name); }),
          .solve = solve_conv};
}

}  // namespace belay::tiler_front
