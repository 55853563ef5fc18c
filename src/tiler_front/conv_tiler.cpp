// `belay tile conv3d` and the tilers of its two gradients.
#include "base/option.h"
#include "base/text.h"
#include "belay/tiling/conv3d.h"
#include "belay/tiling/conv3d_backprop_input.h"
#include "tiler_front/solve.h"
#include "tiling/conv_pins.h"
#include "tiling/windowed/product.h"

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

Status read_padding(const TilerRequest& request, auto& problem) {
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

// What a ConvProblem and a Convolution both have.
Status read_windows(const TilerRequest& request, auto& problem) {
  // In the order of ConvElement.
  const size_t dtype =
      BELAY_TRY(request.choice("dtype", {"fp16", "bf16", "fp32", "float16", "bfloat16", "float32"}, 0));
  problem.element = static_cast<tiling::ConvElement>(dtype % 3);
  const auto weight = BELAY_TRY(request.integers("weight", 5));
  problem.weight = {weight[0], weight[1], {weight[2], weight[3], weight[4]}};
  BELAY_TRY(read_axes(request, "stride", problem.stride));
  BELAY_TRY(read_axes(request, "dilation", problem.dilation));
  return read_padding(request, problem);
}

std::optional<int64_t> pin_of(const TilerRequest& request, const char* field) {
  const auto pin = request.pins.find(field);
  return pin == request.pins.end() ? std::nullopt : std::optional(pin->second);
}

tiling::ConvPins gradient_pins(const TilerRequest& request) {
  tiling::ConvPins pins;
  for (const auto& field : tiling::kPinnableFields<ConvTiling>) pins.*field.pin = pin_of(request, field.name);
  return pins;
}

Result<tiling::ConvPins> forward_pins(const TilerRequest& request) {
  tiling::ConvPins pins{pin_of(request, "mL0"), pin_of(request, "kL0"), pin_of(request, "nL0")};
  for (const auto& [name, step] : {std::pair("kAL1", &pins.step_ka), {"kBL1", &pins.step_kb}}) {
    const auto depth = pin_of(request, name);
    if (!depth) continue;
    if (pins.base_k.value_or(0) < 1 || *depth % *pins.base_k != 0)
      return error("{}: {} needs kL0 to be set too, and must be a multiple of it", Option{"set"}, name);
    *step = *depth / *pins.base_k;
  }
  if (auto flags = pin_of(request, "pBufferFlag")) {
    if (*flags < 0 || *flags > 31)
      return error("{}: pBufferFlag has five bits, and cannot be {}", Option{"set"}, *flags);
    for (auto* buffers :
         {&pins.l0a_buffers, &pins.l0b_buffers, &pins.l0c_buffers, &pins.l1a_buffers, &pins.l1b_buffers})
      *buffers = 1 + std::exchange(*flags, *flags / 2) % 2;
  }
  return pins;
}

Result<ConvProblem> problem_of(const TilerRequest& request) {
  if (!request.has("input") && !request.has("grad-output"))
    return error("give {} for a convolution's gradient, or {} alone for a transposed convolution", Option{"input"},
                 Option{"grad-output"});
  ConvProblem problem{.pins = gradient_pins(request), .exhaustive = BELAY_TRY(request.flag("exhaustive"))};
  BELAY_TRY(read_windows(request, problem));
  if (request.has("input")) problem.input = BELAY_TRY(shape_of(request, "input"));
  if (request.has("grad-output")) problem.grad_output = BELAY_TRY(shape_of(request, "grad-output"));
  BELAY_TRY(read_axes(request, "output-padding", problem.output_padding));
  return problem;
}

Result<tiling::Convolution> convolution_of(const TilerRequest& request) {
  tiling::Convolution convolution;
  BELAY_TRY(read_windows(request, convolution));
  convolution.input = BELAY_TRY(shape_of(request, "input"));
  return convolution;
}

template <typename Fields>
NamedNumbers numbers_of(const Fields& fields) {
  NamedNumbers numbers;
  const auto add = [&](const char* name, auto value) { numbers.emplace_back(name, static_cast<int64_t>(value)); };
  if constexpr (std::is_same_v<Fields, ConvTiling>) {
    tiling::for_each_conv_field(fields, add);
  } else {
    tiling::for_each_field(fields, add);
  }
  return numbers;
}

template <typename Tiling>
std::string describe_gradient(const Tiling& tiling) {
  return fmt::format("baseM={} baseK={} baseN={} stepKa={} stepKb={}", tiling.base_m, tiling.base_k, tiling.base_n,
                     tiling.step_ka, tiling.step_kb);
}

std::string describe_forward(const tiling::ConvBlocks& tiling) {
  return fmt::format("mL0={} kL0={} nL0={} kAL1={} kBL1={}", tiling.base_m, tiling.base_k, tiling.base_n,
                     tiling.step_ka * tiling.base_k, tiling.step_kb * tiling.base_k);
}

// One depth of one batch is drawn.
TilerReport report_of(const auto& plan, const auto& fields, Picture picture) {
  const auto [batch, depth, rows, channels] = plan.split;
  const auto& t = plan.tiling;
  picture.base = {t.base_m, t.base_n, t.base_k};
  picture.a_in_l1 = {t.base_m, 0, int64_t{t.step_ka} * t.base_k};
  picture.b_in_l1 = {0, t.base_n, int64_t{t.step_kb} * t.base_k};
  return {.fields = numbers_of(fields),
          .split = {{"batch", batch}, {"depth", depth}, {"rows", rows}, {"channels", channels}},
          .picture = picture};
}

TilerReport report_conv(const tiling::ConvPlan& plan, const ConvProblem& /*problem*/, const tiling::Chip& /*chip*/) {
  const ConvTiling& t = plan.tiling;
  const int64_t k = int64_t{t.share_cout} * t.kernel_height * t.kernel_width;
  return report_of(plan, t,
                   {.names = {"grad_output, unfolded", "the weights", "the input's gradient"},
                    .whole = {int64_t{t.in_height} * t.in_width, int64_t{t.cin_blocks} * t.block_channels, k},
                    .share = {static_cast<int64_t>(t.share_m), static_cast<int64_t>(t.share_cin), k}});
}

TilerReport report_forward(const tiling::ConvBlocksPlan& plan, const tiling::ConvForwardProblem& problem,
                           const tiling::Chip& chip) {
  const auto fields = *fields_of(plan.tiling, problem, chip);
  const auto product = *tiling::windowed::product_of(problem);
  return report_of(plan, fields,
                   {.names = {"the input, unfolded", "the weights", "the output"},
                    .whole = {product.out_height * product.out_width, cost::ceil_to(fields.orgCo, 16), product.k},
                    .share = {product.m, product.n, product.k}});
}

TilerReport report_filter(const tiling::ConvBlocksPlan& plan, const tiling::ConvFilterProblem& problem,
                          const tiling::Chip& chip) {
  const auto product = *tiling::windowed::product_of(problem);
  return report_of(plan, *fields_of(plan.tiling, problem, chip),
                   {.names = {"grad_output", "the input, unfolded", "the weights' gradient"},
                    .whole = {product.m, product.n * product.split.channels, product.k},
                    .share = {product.m, product.n, product.k}});
}

Result<TilerReport> solve_conv(const TilerRequest& request) {
  ConvProblem problem = BELAY_TRY(problem_of(request));
  if (!request.has("grad-output")) {
    const auto derived = tiling::conv_forward_shape(problem);
    if (!derived) return TilerReport{.refusal = derived.reason().text};
    problem.grad_output = *derived;
  }
  return solve(problem, request, report_conv, describe_gradient<ConvTiling>);
}

Result<TilerReport> solve_forward(const TilerRequest& request) {
  tiling::ConvForwardProblem problem{.convolution = BELAY_TRY(convolution_of(request)),
                                     .pins = BELAY_TRY(forward_pins(request)),
                                     .exhaustive = BELAY_TRY(request.flag("exhaustive"))};
  if (request.has("share")) {
    const auto sizes = BELAY_TRY(request.integers("share", 3));
    problem.share = {sizes[0], sizes[1], sizes[2]};
  }
  return solve(problem, request, report_forward, describe_forward);
}

Result<TilerReport> solve_filter(const TilerRequest& request) {
  const tiling::ConvFilterProblem problem{BELAY_TRY(convolution_of(request)), gradient_pins(request),
                                          BELAY_TRY(request.flag("exhaustive"))};
  return solve(problem, request, report_filter, describe_gradient<tiling::ConvBlocks>);
}

// `own` come after the weight's shape.
std::vector<TilerOption> conv_options(std::vector<TilerOption> own) {
  own.insert(own.begin(), {"weight", "COUT,CIN,KD,KH,KW", "The weight's shape"});
  own.insert(own.end(), {{"stride", "D,H,W", "One number or three (default: 1)"},
                         {"padding", "FRONT,BACK,UP,DOWN,LEFT,RIGHT", "One number, three or six (default: 0)"},
                         {"dilation", "D,H,W", "One number or three (default: 1)"},
                         {"exhaustive", "", "Try every tiling"}});
  return own;
}

std::vector<std::string> names_of(const auto& fields) {
  return mapped(numbers_of(fields), &NamedNumbers::value_type::first);
}

std::vector<std::string> pinnable_in_gradients() {
  return mapped(tiling::kPinnableFields<ConvTiling>, [](const auto& field) { return std::string(field.name); });
}

}  // namespace

Tiler conv3d_tiler() {
  return {.name = "conv3d",
          .help = "Tile a 3D convolution for one core",
          .struct_name = "TConv3DApiTiling",
          .options = conv_options({{"input", "N,C,D,H,W", "The input's shape"},
                                   {"share", "COUT,DEPTHS,POSITIONS",
                                    "What one call of the kernel makes; 0 is the whole axis (default: 0)"},
                                   {"dtype", "fp16|bf16", "Of the input, the weight and the output (default: fp16)"}}),
          .fields = names_of(tiling::ConvForwardFields{}),
          .pinnable_fields = {"mL0", "kL0", "nL0", "kAL1", "kBL1", "pBufferFlag"},
          .solve = solve_forward};
}

Tiler conv3d_backprop_input_tiler() {
  return {.name = "conv3d-backprop-input",
          .help = "Tile the input gradient of a 3D convolution, or a transposed convolution, for one core",
          .struct_name = "TConv3DBackpropInputTiling",
          .options = conv_options(
              {{"input", "N,C,D,H,W", "The forward input's shape; leave it out for a transposed convolution"},
               {"grad-output", "N,C,D,H,W", "The forward output's shape (default: derived from the input's)"},
               {"output-padding", "D,H,W", "Of a transposed convolution (default: 0)"},
               {"dtype", "fp16|bf16|fp32", "Of the weight and grad_output (default: fp16)"}}),
          .fields = names_of(ConvTiling{}),
          .pinnable_fields = pinnable_in_gradients(),
          .solve = solve_conv};
}

Tiler conv3d_backprop_filter_tiler() {
  return {.name = "conv3d-backprop-filter",
          .help = "Tile the weights' gradient of a 3D convolution for one core",
          .struct_name = "Conv3DBackpropFilterTilingData",
          .options = conv_options({{"input", "N,C,D,H,W", "The forward input's shape"},
                                   {"dtype", "fp16|bf16", "Of the input and grad_output (default: fp16)"}}),
          .fields = names_of(tiling::ConvFilterFields{}),
          .pinnable_fields = pinnable_in_gradients(),
          .solve = solve_filter};
}

}  // namespace belay::tiler_front
