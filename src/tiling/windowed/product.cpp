#include "tiling/windowed/product.h"

#include "arch/soc.h"
#include "tiling/reason.h"

namespace belay::tiling {
namespace windowed {
namespace {

using Fault = std::optional<Reason>;

constexpr int64_t kMaxCount = INT32_MAX - 15;  // the fields have 32 bits, even for whole blocks of channels
constexpr int64_t kMaxByteField = 255;         // the window's size, dilation and padding in the load to L0
constexpr int64_t kMaxImageWidth = 32767;
constexpr double kMaxElements = 0x1p60;  // so that offsets in bytes fit 63 bits

struct AxisLimits {
  const char* name;
  int64_t ConvAxes::*part;
  int64_t most_length;
  int64_t most_stride;
  int64_t most_window;
};

// The kernel steps through the depths by itself, so the load's limits do not bind them.
constexpr AxisLimits kAxes[] = {{"depth", &ConvAxes::depth, kMaxCount, UINT16_MAX, UINT16_MAX},
                                {"height", &ConvAxes::height, kMaxCount, arch::kMaxWindowStride, kMaxByteField},
                                {"width", &ConvAxes::width, kMaxImageWidth, arch::kMaxWindowStride, kMaxByteField}};

Fault fault_of_range(const char* what, const char* axis, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return {};
  return because("{} {} is {}; it must be {} to {}", what, axis, value, least, most);
}

Answer<int64_t> out_length(const Convolution& c, const AxisLimits& axis) {
  struct Field {
    const char* what;
    const ConvAxes& axes;
    int64_t least, most;
  };
  for (const Field& field : {Field{"the input's", c.input.size, 1, axis.most_length},
                             {"the kernel's", c.weight.kernel, 1, axis.most_window},
                             {"the stride in", c.stride, 1, axis.most_stride},
                             {"the dilation in", c.dilation, 1, axis.most_window},
                             {"the first padding in", c.pad_before, 0, axis.most_window},
                             {"the second padding in", c.pad_after, 0, axis.most_window}}) {
    if (Fault fault = fault_of_range(field.what, axis.name, field.axes.*axis.part, field.least, field.most))
      return *fault;
  }
  const int64_t padded = c.input.size.*axis.part + c.pad_before.*axis.part + c.pad_after.*axis.part;
  const int64_t reach = (c.weight.kernel.*axis.part - 1) * c.dilation.*axis.part + 1;
  if (padded < reach)
    return because("the padded input's {} is {}, less than the {} that the kernel spans", axis.name, padded, reach);
  return (padded - reach) / c.stride.*axis.part + 1;
}

double element_count(int64_t first, int64_t second, const ConvAxes& axes) {
  double count = 1;
  for (const int64_t size : {first, second, axes.depth, axes.height, axes.width}) count *= static_cast<double>(size);
  return count;
}

// All but the sizes of the product and its calls.
Product windows_of(const Convolution& c, const ConvShape& output) {
  const ConvAxes& kernel = c.weight.kernel;
  return {.window = kernel.height * kernel.width * kFractalRows,
          .in_height = c.input.size.height,
          .in_width = c.input.size.width,
          .out_height = output.size.height,
          .out_width = output.size.width,
          .stride_height = c.stride.height,
          .reach_height = (kernel.height - 1) * c.dilation.height + 1};
}

}  // namespace

Answer<Product> product_of(const ConvForwardProblem& problem) {
  const Convolution& c = problem.convolution;
  const auto output = conv_forward_shape(c);
  if (!output) return output.reason();
  const ConvShare whole{ceil_to(output->channels, kFractalRows), output->size.depth,
                        output->size.height * output->size.width};
  ConvShare share = problem.share;
  if (std::min({share.channels, share.depths, share.positions}) < 0)
    return because("a share cannot have {} channels, {} depths and {} positions", share.channels, share.depths,
                   share.positions);
  // Operators round a share up, and cut it down in the kernel.
  for (int64_t ConvShare::*axis : {&ConvShare::channels, &ConvShare::depths, &ConvShare::positions})
    share.*axis = share.*axis == 0 ? whole.*axis : std::min(share.*axis, whole.*axis);

  Product product = windows_of(c, *output);
  product.m = share.positions;
  product.n = ceil_to(share.channels, kFractalRows);
  product.k = c.weight.kernel.depth * ceil_div(c.input.channels, kFractalRows) * product.window;
  product.slices = share.depths;
  product.split = {c.input.batch, ceil_div(whole.depths, share.depths), ceil_div(whole.positions, product.m),
                   ceil_div(whole.channels, product.n)};
  return product;
}

Answer<Product> product_of(const ConvFilterProblem& problem) {
  const Convolution& c = problem.convolution;
  const auto output = conv_forward_shape(c);
  if (!output) return output.reason();
  // The kernel reads one run of planes, so it takes the depths of a dilated kernel in separate calls.
  const int64_t depths = c.dilation.depth == 1 ? c.weight.kernel.depth : 1;
  Product product = windows_of(c, *output);
  product.sums_positions = true;
  product.m = ceil_to(output->channels, kFractalRows);
  product.n = depths * ceil_div(c.input.channels, kFractalRows) * product.window;
  product.k = output->size.height * output->size.width;
  product.split = {c.input.batch, output->size.depth, 1, c.weight.kernel.depth / depths};
  return product;
}

}  // namespace windowed

Answer<ConvShape> conv_forward_shape(const Convolution& convolution) {
  using namespace windowed;
  const auto& [out_channels, in_channels, kernel] = convolution.weight;
  const ConvShape& input = convolution.input;
  if (convolution.element != ConvElement::kFloat16 && convolution.element != ConvElement::kBFloat16)
    return because("this convolution takes only float16 and bfloat16");
  if (Fault fault = fault_of_range("the input's", "batch", input.batch, 1, kMaxCount)) return *fault;
  if (Fault fault = fault_of_range("the number of", "output channels", out_channels, 1, kMaxCount)) return *fault;
  if (Fault fault = fault_of_range("the number of", "input channels", in_channels, 1, kMaxCount)) return *fault;
  if (input.channels != in_channels)
    return because("the input has {} channels, but the weight has {} input channels; groups are not supported",
                   input.channels, in_channels);
  ConvShape output{input.batch, out_channels};
  for (const AxisLimits& axis : kAxes) {
    const auto length = out_length(convolution, axis);
    if (!length) return length.reason();
    output.size.*axis.part = *length;
  }
  const double positions = element_count(1, 1, {1, output.size.height, output.size.width});
  const double columns = element_count(1, ceil_to(in_channels, kFractalRows), kernel);
  if (std::max(positions, columns) > kMaxCount)
    return because("one depth of the unfolded input has {:.0f} rows and {:.0f} columns; the most is {}", positions,
                   columns, kMaxCount);
  const double largest = std::max(element_count(input.batch, ceil_to(in_channels, kFractalRows), input.size),
                                  element_count(input.batch, ceil_to(out_channels, kFractalRows), output.size));
  if (largest > kMaxElements) return because("a tensor has {:.3g} elements; the most is 2^60", largest);
  return output;
}

}  // namespace belay::tiling
