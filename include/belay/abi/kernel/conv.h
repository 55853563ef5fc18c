// What the convolutions' headers call. Like device.h, it is not for authors, and may change.
//
// An object's settings are plain values that its setters write. The library reads them whenever it computes.
#pragma once

#include "belay/abi/host/plain_tilings.h"
#include "belay/abi/kernel/cube.h"

#pragma GCC visibility push(default)
namespace belay::kernel {

struct ConvSettings {
  AscendC::tiling::TConv3DBackpropInputTiling tiling;
  bool has_tiling = false;
  bool is_initialised_again = false;
  View grad_output;
  View weight;
  int64_t single_m = -1, single_n = -1;
  int64_t first_depth = 0;
  int64_t first_row = 0;
  bool has_start = false;
  Handle engine = 0;
};

bool conv_iterate(const Call& call, ConvSettings& conv, bool restarts);
void conv_fetch(const Call& call, ConvSettings& conv, const View& output);

// Of Conv3D and Conv3DBackpropFilter, which both slide the window over the input.
struct WindowedSettings {
  bool has_tiling = false;
  bool is_initialised_again = false;
  View input;
  View other;  // the weights, or grad_output
  Handle engine = 0;
};

// A size of -1 leaves the tiling's.
struct ConvForwardSettings : WindowedSettings {
  AscendC::tiling::TConv3DApiTiling tiling;
  View bias;
  int64_t channels = -1, depths = -1, positions = -1;
  int64_t first_padded_depth = 0;
  int64_t first_position = 0;
  bool awaits_end = false;
};

struct ConvFilterSettings : WindowedSettings {
  AscendC::tiling::TConv3DBpFilterTiling tiling;
  int64_t single_m = -1, single_n = -1, single_k = -1;
  int64_t first_row = 0;
};

// A size that has wrapped round must not pass for -1.
constexpr int64_t conv_size(uint64_t size) { return size > UINT32_MAX ? UINT32_MAX : static_cast<int64_t>(size); }

void conv_require_pipe(const Call& call);
void conv_forward(const Call& call, ConvForwardSettings& conv, const View& output);
bool conv_iterate(const Call& call, ConvFilterSettings& conv, bool restarts);
void conv_fetch(const Call& call, ConvFilterSettings& conv, const View& output, bool adds);

}  // namespace belay::kernel
#pragma GCC visibility pop
