#include "tiling/conv/problem.h"

#include <algorithm>
#include <array>

#include "base/arithmetic.h"
#include "tiling/chip.h"
#include "tiling/reason.h"

namespace belay::tiling {
namespace conv {
namespace {

constexpr int64_t kMaxSize = UINT32_MAX;           // the fields have 32 bits
constexpr int64_t kMaxChannels = UINT32_MAX - 15;  // even when rounded up to whole blocks
constexpr int64_t kMaxWindowField = 255;  // the kernel's size, dilation and padding: 8 bits each in the load to L0A
constexpr int64_t kMaxL1Width = 32767;
constexpr double kMaxTensorElements = 0x1p60;  // so that offsets in bytes fit 63 bits

// Everything about one of depth, height and width.
struct Axis {
  const char* name;
  int64_t in, out, kernel, stride, dilation, pad_before, pad_after, output_padding;

  int64_t reach() const { return (kernel - 1) * dilation + 1; }
  int64_t spread_out() const { return (out - 1) * stride + 1; }  // grad_output with the stride's zeros put in
  int64_t covered() const { return spread_out() + reach() - 1 - pad_before - pad_after; }
  int64_t forward_out() const { return (in + pad_before + pad_after - reach()) / stride + 1; }
  int64_t backprop_pad_before() const { return reach() - 1 - pad_before; }
  int64_t backprop_pad_after() const { return in + pad_before - spread_out(); }
  bool leaves_gaps() const { return stride > kernel || in - covered() > pad_after; }
};

std::array<Axis, 3> axes_of(const ConvProblem& problem) {
  const auto axis = [&](const char* name, int64_t ConvAxes::*part) {
    return Axis{name,
                problem.input ? problem.input->size.*part : 0,
                problem.grad_output.size.*part,
                problem.weight.kernel.*part,
                problem.stride.*part,
                problem.dilation.*part,
                problem.pad_before.*part,
                problem.pad_after.*part,
                problem.output_padding.*part};
  };
  return {axis("depth", &ConvAxes::depth), axis("height", &ConvAxes::height), axis("width", &ConvAxes::width)};
}

bool outside(int64_t value, int64_t least, int64_t most) { return value < least || value > most; }

std::optional<Reason> check_window(const Axis& axis) {
  if (outside(axis.kernel, 1, kMaxWindowField))
    return because("the kernel's {} is {}; it must be 1 to {}", axis.name, axis.kernel, kMaxWindowField);
  if (outside(axis.stride, 1, arch::kMaxWindowStride))
    return because("the stride in {} is {}; it must be 1 to {}", axis.name, axis.stride, arch::kMaxWindowStride);
  if (outside(axis.dilation, 1, kMaxWindowField))
    return because("the dilation in {} is {}; it must be 1 to {}", axis.name, axis.dilation, kMaxWindowField);
  if (outside(axis.pad_before, 0, axis.kernel - 1) || outside(axis.pad_after, 0, axis.kernel - 1))
    return because("the padding in {} is {} and {}; each must be 0 to {}, one less than the kernel", axis.name,
                   axis.pad_before, axis.pad_after, axis.kernel - 1);
  return std::nullopt;
}

std::optional<Reason> check_input(const Axis& axis) {
  if (outside(axis.in, 1, kMaxSize))
    return because("the input's {} is {}; it must be 1 to {}", axis.name, axis.in, kMaxSize);
  if (axis.in + axis.pad_before + axis.pad_after < axis.reach())
    return because("the padded input's {} is {}, less than the {} that the kernel spans", axis.name,
                   axis.in + axis.pad_before + axis.pad_after, axis.reach());
  return std::nullopt;
}

// Derives `in` for a transposed convolution.
std::optional<Reason> resolve(Axis& axis, bool transposed) {
  if (auto reason = check_window(axis)) return reason;
  if (outside(axis.out, 1, kMaxSize))
    return because("grad_output's {} is {}; it must be 1 to {}", axis.name, axis.out, kMaxSize);
  if (outside(axis.output_padding, 0, std::max(axis.stride, axis.dilation) - 1))
    return because("the output padding in {} is {}; it must be at least 0, and below the stride ({}) or dilation ({})",
                   axis.name, axis.output_padding, axis.stride, axis.dilation);
  const int64_t derived = axis.covered() + axis.output_padding;
  if (transposed) {
    axis.in = derived;
    if (!outside(derived, 1, kMaxSize)) return std::nullopt;
    return because("the result's {} comes to {}; it must be 1 to {}", axis.name, derived, kMaxSize);
  }
  if (auto reason = check_input(axis)) return reason;
  if (axis.forward_out() != axis.out)
    return because("grad_output's {} is {}, but the convolution of an input of {} gives {}", axis.name, axis.out,
                   axis.in, axis.forward_out());
  if (axis.output_padding != 0 && derived != axis.in)
    return because("an output padding of {} gives a {} of {}, but the input's is {}; set only one of the two",
                   axis.output_padding, axis.name, derived, axis.in);
  return std::nullopt;
}

std::optional<Reason> check_channels(const ConvProblem& problem) {
  const ConvWeightShape& weight = problem.weight;
  const ConvShape& grad_output = problem.grad_output;
  if (outside(weight.out_channels, 1, kMaxChannels) || outside(weight.in_channels, 1, kMaxChannels))
    return because("the weight has {} output and {} input channels; each must be 1 to {}", weight.out_channels,
                   weight.in_channels, kMaxChannels);
  if (outside(grad_output.batch, 1, kMaxSize))
    return because("grad_output's batch is {}; it must be 1 to {}", grad_output.batch, kMaxSize);
  if (grad_output.channels != weight.out_channels)
    return because("grad_output has {} channels, but the weight has {} output channels", grad_output.channels,
                   weight.out_channels);
  if (problem.input && problem.input->batch != grad_output.batch)
    return because("the input's batch is {}, but grad_output's is {}", problem.input->batch, grad_output.batch);
  if (problem.input && problem.input->channels != weight.in_channels)
    return because("the input has {} channels, but the weight has {} input channels; groups are not supported",
                   problem.input->channels, weight.in_channels);
  return std::nullopt;
}

std::optional<Reason> check_kernel_limits(const ConvProblem& problem, const std::array<Axis, 3>& axes) {
  const auto& [depth, height, width] = axes;
  if (depth.stride > depth.kernel)
    return because("the stride in depth is {}; it must not exceed the kernel's depth, {}", depth.stride, depth.kernel);
  for (const Axis* axis : {&height, &width}) {
    if (std::max(axis->backprop_pad_before(), axis->backprop_pad_after()) > kMaxWindowField)
      return because("grad_output would need padding of {} and {} in {}; the most is {}", axis->backprop_pad_before(),
                     axis->backprop_pad_after(), axis->name, kMaxWindowField);
  }
  if (width.out * width.stride > kMaxL1Width)
    return because("grad_output's width times the stride is {}; the most is {}", width.out * width.stride, kMaxL1Width);
  const auto elements = [&](int64_t first, int64_t second, int64_t Axis::*part) {
    return static_cast<double>(first) * static_cast<double>(second) * static_cast<double>(axes[0].*part) *
           static_cast<double>(axes[1].*part) * static_cast<double>(axes[2].*part);
  };
  const ConvWeightShape& weight = problem.weight;
  const double largest = std::max({elements(problem.grad_output.batch, weight.in_channels, &Axis::in),
                                   elements(problem.grad_output.batch, weight.out_channels, &Axis::out),
                                   elements(weight.out_channels, weight.in_channels, &Axis::kernel)});
  if (largest > kMaxTensorElements) return because("a tensor has {:.3g} elements; the most is 2^60", largest);
  return std::nullopt;
}

void set_channels(const ConvProblem& problem, ConvTiling& tiling) {
  tiling.batch = problem.grad_output.batch;
  tiling.cin = problem.weight.in_channels;
  tiling.cout = problem.weight.out_channels;
  tiling.block_channels_log2 = problem.element == ConvElement::kFloat32 ? 3 : 4;
  tiling.block_channels = 1U << tiling.block_channels_log2;
  tiling.cin_blocks = tiling.group_cin_blocks = divide_up(tiling.cin, tiling.block_channels);
  tiling.cout_blocks = tiling.group_cout_blocks = divide_up(tiling.cout, tiling.block_channels);
  tiling.share_cout_blocks = tiling.cout_blocks;
  tiling.share_cout = tiling.cout_blocks * tiling.block_channels;
}

void set_axes(const std::array<Axis, 3>& axes, ConvTiling& tiling) {
  const auto& [depth, height, width] = axes;
  const auto set = [&](int64_t Axis::*part, uint32_t& of_depth, uint32_t& of_height, uint32_t& of_width) {
    of_depth = axes[0].*part;
    of_height = axes[1].*part;
    of_width = axes[2].*part;
  };
  set(&Axis::in, tiling.in_depth, tiling.in_height, tiling.in_width);
  set(&Axis::out, tiling.out_depth, tiling.out_height, tiling.out_width);
  set(&Axis::kernel, tiling.kernel_depth, tiling.kernel_height, tiling.kernel_width);
  set(&Axis::stride, tiling.stride_depth, tiling.stride_height, tiling.stride_width);
  set(&Axis::dilation, tiling.dilation_depth, tiling.dilation_height, tiling.dilation_width);
  set(&Axis::pad_before, tiling.pad_front, tiling.pad_up, tiling.pad_left);
  set(&Axis::pad_after, tiling.pad_back, tiling.pad_down, tiling.pad_right);
  tiling.backprop_pad_back = depth.backprop_pad_after();
  tiling.backprop_pad_up = height.backprop_pad_before();
  tiling.backprop_pad_down = height.backprop_pad_after();
  tiling.backprop_pad_left = width.backprop_pad_before();
  tiling.backprop_pad_right = width.backprop_pad_after();
}

}  // namespace

[[gnu::flatten]] std::optional<Reason> restate(const ConvProblem& problem, ConvTiling& tiling) {
  if (problem.element > ConvElement::kFloat32)
    return because("{} is not an element type", static_cast<int>(problem.element));
  if (auto reason = check_channels(problem)) return reason;
  std::array<Axis, 3> axes = axes_of(problem);
  for (Axis& axis : axes) {
    if (auto reason = resolve(axis, !problem.input)) return reason;
  }
  if (auto reason = check_kernel_limits(problem, axes)) return reason;

  set_channels(problem, tiling);
  set_axes(axes, tiling);
  // The kernel may skip the slices and rows that no part of grad_output reaches.
  tiling.clear_output = !problem.input || axes[0].dilation > 1 || axes[0].leaves_gaps() || axes[1].leaves_gaps();
  // A share is a whole slice, unless its positions would overflow 32 bits: cutting it only adds partial blocks.
  tiling.share_m = uint64_t{std::min(tiling.in_height, INT32_MAX / tiling.in_width)} * tiling.in_width;
  tiling.groups = tiling.share_groups = tiling.base_groups = tiling.step_groups = 1;
  tiling.share_batches = tiling.base_batches = tiling.step_batches = 1;
  tiling.share_depths = tiling.base_depths = tiling.share_out_height = 1;
  tiling.step_m = tiling.step_n = tiling.iterate_order = 1;
  return std::nullopt;
}

}  // namespace conv

Answer<ConvShape> conv_forward_shape(const ConvProblem& problem) {
  if (!problem.input) return because("there is no input shape to convolve");
  const auto axes = conv::axes_of(problem);
  for (const conv::Axis& axis : axes) {
    if (auto reason = conv::check_window(axis)) return *reason;
    if (auto reason = conv::check_input(axis)) return *reason;
  }
  return ConvShape{problem.input->batch,
                   problem.weight.out_channels,
                   {axes[0].forward_out(), axes[1].forward_out(), axes[2].forward_out()}};
}

}  // namespace belay::tiling
