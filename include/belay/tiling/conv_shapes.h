// What the three tilers of convolutions have in common. "In" and "out" are always those of the forward convolution.
#pragma once

#include <cstdint>
#include <optional>

namespace belay::tiling {

enum class ConvElement : uint8_t { kFloat16, kBFloat16, kFloat32 };

struct ConvAxes {
  int64_t depth = 0;
  int64_t height = 0;
  int64_t width = 0;
};

struct ConvShape {
  int64_t batch = 0;
  int64_t channels = 0;
  ConvAxes size;
};

struct ConvWeightShape {
  int64_t out_channels = 0;
  int64_t in_channels = 0;
  ConvAxes kernel;
};

// Members of a tiling that the caller fixes. They are honoured or refused, never changed.
struct ConvPins {
  std::optional<int64_t> base_m, base_k, base_n;
  std::optional<int64_t> step_ka, step_kb;
  std::optional<int64_t> l0a_buffers, l0b_buffers, l0c_buffers, l1a_buffers, l1b_buffers;
};

// How many shares each axis of the result is cut into. The operator loops over them, or deals them to cores.
struct ConvSplit {
  int64_t batch = 0;
  int64_t depth = 0;
  int64_t rows = 0;
  int64_t channels = 0;
};

}  // namespace belay::tiling
