// Conv3D and Conv3DBackpropFilter give the direct sum under the tilings of their tilers, inside the chip's buffers.
#include <gmock/gmock.h>

#include "support/cube_problems.h"
#include "support/random_convolutions.h"
#include "tiling/chip.h"

namespace belay::test {
namespace {

using namespace tiling;

constexpr int64_t kC0 = 16;

struct Layer {
  explicit Layer(const Convolution& convolution)
      : c(convolution),
        out(*conv_forward_shape(c)),
        type(c.element == ConvElement::kFloat16 ? DataType::kFloat16 : DataType::kBfloat16) {}

  static int64_t blocks(int64_t channels) { return (channels + kC0 - 1) / kC0; }
  static int64_t index(const ConvShape& shape, int64_t batch, int64_t depth, int64_t channel, int64_t position) {
    const int64_t plane = (batch * shape.size.depth + depth) * blocks(shape.channels) + channel / kC0;
    return (plane * shape.size.height * shape.size.width + position) * kC0 + channel % kC0;
  }
  static int64_t count(const ConvShape& shape) { return index(shape, shape.batch, 0, 0, 0); }

  int64_t positions() const { return out.size.height * out.size.width; }
  int64_t out_channels() const { return blocks(out.channels) * kC0; }
  int64_t taps() const { return c.weight.kernel.height * c.weight.kernel.width; }
  int64_t depth_columns() const { return blocks(c.input.channels) * taps() * kC0; }
  int64_t columns() const { return c.weight.kernel.depth * depth_columns(); }
  int64_t weight_index(int64_t column, int64_t channel) const {
    return (column / kC0 * out_channels() + channel) * kC0 + column % kC0;
  }
  int64_t first_input_position(int64_t position) const {
    return std::max<int64_t>(position / out.size.width * c.stride.height - c.pad_before.height, 0) * c.input.size.width;
  }

  // One element of the unfolded input.
  int64_t unfolded(const Values& input, int64_t batch, int64_t depth, int64_t position, int64_t column) const {
    const int64_t tap = column / kC0 % taps();
    const int64_t d = depth * c.stride.depth + column / depth_columns() * c.dilation.depth - c.pad_before.depth;
    const int64_t h = position / out.size.width * c.stride.height + tap / c.weight.kernel.width * c.dilation.height -
                      c.pad_before.height;
    const int64_t w = position % out.size.width * c.stride.width + tap % c.weight.kernel.width * c.dilation.width -
                      c.pad_before.width;
    const auto [depths, height, width] = c.input.size;
    if (std::min({d, h, w}) < 0 || d >= depths || h >= height || w >= width) return 0;
    return input.given(
        index(c.input, batch, d, column % depth_columns() / kC0 / taps() * kC0 + column % kC0, h * width + w));
  }

  Convolution c;
  ConvShape out;
  DataType type;
};

const arch::Soc& a2() { return **arch::find_soc("ascend910b"); }

std::string run_on_one_core(const std::function<void()>& body, std::vector<machine::Binding> buffers) {
  return run_quietly({.soc = &a2(),
                      .type = isa::KernelType::kCubeOnly,
                      .block_dim = 1,
                      .kernel = [&](machine::CoreKind) { body(); },
                      .buffers = std::move(buffers)});
}

std::string differences(const Values& result, int64_t count, auto sum_at) {
  return first_difference(count, 200, [&](uint64_t index) {
    const float expected = result.rounded(static_cast<float>(sum_at(static_cast<int64_t>(index))));
    return result.now(index) == expected ? ""
                                         : fmt::format("element {} is {}, not {}", index, result.now(index), expected);
  });
}

std::string forward_fault(const Layer& l, const ConvForwardFields& t, bool has_bias) {
  const Values input(l.type, Layer::count(l.c.input), 1);
  const Values weight(l.type, l.columns() * l.out_channels(), 2);
  const Values bias(l.type == DataType::kFloat16 ? l.type : DataType::kFloat32, l.out.channels, 3);
  const Values output(l.type, Layer::count(l.out), 4);
  const ConvShare share = restated(t).problem.share;
  const auto one_batch = [&](kernel::ConvForwardSettings& conv, int64_t batch) {
    for (int64_t depth = 0; depth < l.out.size.depth; depth += share.depths) {
      for (int64_t channel = 0; channel < l.out.channels; channel += share.channels) {
        for (int64_t position = 0; position < l.positions(); position += share.positions) {
          conv.channels = std::min(share.channels, l.out.channels - channel);
          conv.depths = std::min(share.depths, l.out.size.depth - depth);
          conv.positions = std::min(share.positions, l.positions() - position);
          conv.first_padded_depth = depth * t.strideD;
          conv.first_position = position;
          conv.input = input.from(Layer::index(l.c.input, batch, std::max<int64_t>(depth * t.strideD - t.padHead, 0), 0,
                                               l.first_input_position(position)));
          conv.other = weight.from(channel * kC0);
          if (has_bias) conv.bias = bias.from(channel);
          kernel::conv_forward({"IterateAll", {}}, conv,
                               output.from(Layer::index(l.out, batch, depth, channel, position)));
          conv.awaits_end = false;
        }
      }
    }
  };
  const std::string fault = run_on_one_core(
      [&] {
        kernel::ConvForwardSettings conv{{.has_tiling = true}};
        write_to(t, conv.tiling);
        for (int64_t batch = 0; batch < l.out.batch; ++batch) one_batch(conv, batch);
      },
      {input.as(isa::Role::kInput), weight.as(isa::Role::kInput), bias.as(isa::Role::kInput),
       output.as(isa::Role::kOutput)});
  return fault + differences(output, Layer::count(l.out), [&](int64_t index) {
           const int64_t plane = index / kC0 / l.positions();
           const int64_t slice = plane / Layer::blocks(l.out.channels);
           const int64_t channel = plane % Layer::blocks(l.out.channels) * kC0 + index % kC0;
           int64_t sum = has_bias && channel < l.out.channels ? bias.given(channel) : 0;
           for (int64_t column = 0; column < l.columns(); ++column) {
             sum += weight.given(l.weight_index(column, channel)) * l.unfolded(input, slice / l.out.size.depth,
                                                                               slice % l.out.size.depth,
                                                                               index / kC0 % l.positions(), column);
           }
           return sum;
         });
}

std::string filter_fault(const Layer& l, const ConvFilterFields& t, int64_t share_rows) {
  const Values input(l.type, Layer::count(l.c.input), 1);
  const Values grad_output(l.type, Layer::count(l.out), 2);
  const Values result(DataType::kFloat32, l.columns() * l.out_channels(), 0);
  const auto one_slice = [&](kernel::ConvFilterSettings& conv, int64_t batch, int64_t depth) {
    for (int64_t tap = 0, taps = 1; tap < t.dk; tap += taps) {
      const int64_t in_depth = depth * t.strideD + tap * t.dilationD - t.padFront;
      taps = 1;
      if (in_depth < 0 || in_depth >= t.di) continue;
      taps = std::min({int64_t{t.singleCoreDk}, t.dk - tap, t.di - in_depth});
      for (conv.first_row = 0; conv.first_row < t.ho; conv.first_row += share_rows) {
        const int64_t position = conv.first_row * t.wo;
        conv.single_n = taps * l.depth_columns();
        conv.single_k = std::min(share_rows, t.ho - conv.first_row) * t.wo;
        conv.input = input.from(Layer::index(l.c.input, batch, in_depth, 0, l.first_input_position(position)));
        conv.other = grad_output.from(Layer::index(l.out, batch, depth, 0, position));
        for (bool first = true; kernel::conv_iterate({"Iterate", {}}, conv, first); first = false)
          kernel::conv_fetch({"GetTensorC", {}}, conv, result.from(l.weight_index(tap * l.depth_columns(), 0)), true);
      }
    }
  };
  const std::string fault = run_on_one_core(
      [&] {
        kernel::ConvFilterSettings conv{{.has_tiling = true}};
        AscendC::tiling::Conv3DBackpropFilterTilingData data;
        write_to(t, data);
        conv.tiling = data.dwTiling;
        for (int64_t slice = 0; slice < int64_t{t.batch} * t.dout; ++slice)
          one_slice(conv, slice / t.dout, slice % t.dout);
      },
      {input.as(isa::Role::kInput), grad_output.as(isa::Role::kInput), result.as(isa::Role::kAllocation)});
  return fault + differences(result, l.columns() * l.out_channels(), [&](int64_t index) {
           const int64_t column = index / kC0 / l.out_channels() * kC0 + index % kC0;
           int64_t sum = 0;
           for (int64_t slice = 0; slice < int64_t{t.batch} * t.dout; ++slice) {
             for (int64_t position = 0; position < l.positions(); ++position) {
               sum += grad_output.given(Layer::index(l.out, 0, slice, index / kC0 % l.out_channels(), position)) *
                      l.unfolded(input, slice / t.dout, slice % t.dout, position, column);
             }
           }
           return sum;
         });
}

// Small buffers make small problems take every path through L1.
Chip with_room(RandomConvolutions& random) {
  Chip chip = chip_of(a2());
  chip.capacity.l1 >>= random.one_of({0, 3, 4, 5});
  for (int64_t* bytes : {&chip.capacity.l0a, &chip.capacity.l0b, &chip.capacity.l0c})
    *bytes >>= random.one_of({0, 3, 5, 7});
  return chip;
}

TEST(WindowedConvolutions, ForwardTilingsGiveTheDirectSum) {
  RandomConvolutions random(3);
  for (int solved = 0; solved < 120;) {
    const Convolution convolution = random.next(90, 30, 4);
    const ConvForwardProblem problem{convolution, random.share_of(convolution)};
    const Chip chip = with_room(random);
    const auto chosen = plan(problem, chip);
    if (!chosen) continue;
    EXPECT_EQ(forward_fault(Layer(convolution), *fields_of(chosen->tiling, problem, chip), solved % 3 != 0), "")
        << solved;
    ++solved;
  }
}

TEST(WindowedConvolutions, FilterTilingsGiveTheDirectSum) {
  RandomConvolutions random(4);
  for (int solved = 0; solved < 120;) {
    const ConvFilterProblem problem{random.next(90, 30, 4)};
    const Chip chip = with_room(random);
    const auto chosen = plan(problem, chip);
    if (!chosen) continue;
    const ConvFilterFields fields = *fields_of(chosen->tiling, problem, chip);
    EXPECT_EQ(filter_fault(Layer(problem.convolution), fields, random.one_of({fields.ho, random.up_to(fields.ho)})), "")
        << solved;
    ++solved;
  }
}

}  // namespace
}  // namespace belay::test
