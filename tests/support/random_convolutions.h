// Seeded convolutions, for the tests and the benchmark of their tilers.
#pragma once

#include <random>

#include "belay/tiling/conv3d.h"

namespace belay::test {

class RandomConvolutions {
 public:
  explicit RandomConvolutions(uint32_t seed) : random_(seed) {}

  int64_t up_to(int64_t most) { return 1 + static_cast<int64_t>(random_() % most); }
  int64_t one_of(std::initializer_list<int64_t> values) { return values.begin()[random_() % values.size()]; }

  // Valid, but perhaps too large for L1.
  tiling::Convolution next(int64_t most_channels = 1024, int64_t most_side = 500, int64_t most_kernel = 11) {
    using tiling::ConvAxes;
    const auto size = [&](int64_t most) { return up_to(one_of({most / 16 + 1, most / 4 + 1, most})); };
    tiling::Convolution c{.element = static_cast<tiling::ConvElement>(up_to(2) - 1),
                          .weight = {size(most_channels), size(most_channels)}};
    c.input = {up_to(3), c.weight.in_channels};
    for (const auto part : {&ConvAxes::depth, &ConvAxes::height, &ConvAxes::width}) {
      const int64_t kernel = c.weight.kernel.*part = std::min(most_kernel, one_of({1, 1, 2, 3, 3, 3, 4, 5, 7, 11}));
      c.stride.*part = one_of({1, 1, 2, 3});
      c.dilation.*part = one_of({1, 1, 1, 2, 4});
      c.pad_before.*part = up_to(kernel + 1) - 1;
      c.pad_after.*part = up_to(kernel + 1) - 1;
      const int64_t least = (kernel - 1) * c.dilation.*part + 1 - c.pad_before.*part - c.pad_after.*part;
      c.input.size.*part = std::max(least, size(part == &ConvAxes::depth ? most_side / 8 + 1 : most_side));
    }
    return c;
  }

  tiling::ConvShare share_of(const tiling::Convolution& convolution) {
    const tiling::ConvShape output = *conv_forward_shape(convolution);
    const auto part_of = [&](int64_t whole) { return one_of({0, up_to(whole)}); };
    return {part_of(output.channels / 16 + 1) * 16, part_of(output.size.depth),
            part_of(output.size.height * output.size.width)};
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace belay::test
