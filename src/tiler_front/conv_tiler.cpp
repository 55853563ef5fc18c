// `belay tile conv3d-backprop-input`
#include "belay/tiling/conv3d_backprop_input.h"
#include "tiler_front/tiler.h"
#include "tiling/conv/pins.h"

namespace belay::app {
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
    return error("give --input for a convolution's gradient, or --grad-output alone for a transposed convolution");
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

Result<TilerReport> solve(const TilerRequest& request) {
  ConvProblem problem = BELAY_TRY(problem_of(request));
  if (!request.has("grad-output")) {
    const auto derived = tiling::conv_forward_shape(problem);
    if (!derived) return TilerReport{.refusal = derived.reason().text};
    problem.grad_output = *derived;
  }
  const auto plan = tiling::plan(problem, request.chip);
  if (!plan) return TilerReport{.refusal = plan.reason().text};

  const tiling::ConvSplit& split = plan->split;
  TilerReport report{
      .fields = fields_of(plan->tiling),
      .split = {{"batch", split.batch}, {"depth", split.depth}, {"rows", split.rows}, {"channels", split.channels}},
      .used = *tiling::buffer_use(plan->tiling),
      .estimate = *tiling::estimate(plan->tiling, request.chip)};
  if (!request.wants_runners_up) return report;
  for (const auto& [other, estimate] : tiling::runners_up(problem, request.chip)) {
    report.runners_up.push_back(
        {.description = fmt::format("baseM={} baseK={} baseN={} stepKa={} stepKb={}", other.base_m, other.base_k,
                                    other.base_n, other.step_ka, other.step_kb),
         .estimate = estimate});
  }
  return report;
}

}  // namespace

Tiler conv3d_backprop_input_tiler() {
  Tiler tiler{
      .name = "conv3d-backprop-input",
      .help = "Tile the input gradient of a 3D convolution, or a transposed convolution, for one core",
      .struct_name = "TConv3DBackpropInputTiling",
      .options = {{"weight", "COUT,CIN,KD,KH,KW", "The weight's shape"},
                  {"input", "N,C,D,H,W", "The forward input's shape; leave it out for a transposed convolution"},
                  {"grad-output", "N,C,D,H,W", "The forward output's shape (default: derived from --input)"},
                  {"stride", "D,H,W", "One number or three (default: 1)"},
                  {"padding", "FRONT,BACK,UP,DOWN,LEFT,RIGHT", "One number, three or six (default: 0)"},
                  {"dilation", "D,H,W", "One number or three (default: 1)"},
                  {"output-padding", "D,H,W", "Of a transposed convolution (default: 0)"},
                  {"dtype", "fp16|bf16|fp32", "Of the weight and grad_output (default: fp16)"},
                  {"exhaustive", "", "Try every tiling"}},
      .solve = solve};
  for (const auto& field : fields_of({})) tiler.fields.push_back(field.first);
  for (const auto& field : tiling::conv::kPinnableFields) tiler.pinnable_fields.emplace_back(field.name);
  return tiler;
}

}  // namespace belay::app
