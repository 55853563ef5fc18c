// Runs a lambda as a kernel, in this process, and profiles it.
#pragma once

#include "support/device.h"
#include "timing/profile.h"
#include "timing/recording.h"

namespace belay::test {

class TimedDevice : public Device {
 public:
  using Device::Device;

  // The kernel must run without any finding.
  timing::Trace trace(const std::function<void()>& kernel) {
    timing::Recording recording;
    launch.recording = &recording;
    EXPECT_EQ(run(kernel), Rules{}) << findings[0].message;
    launch.recording = nullptr;
    return std::move(*std::move(recording).finish());
  }

  timing::Profile profile(const std::function<void()>& kernel) { return timing::profile_of(trace(kernel)); }

  double us_of(double cycles) const { return cycles / launch.soc->cube_mhz; }
  const cost::Rates& rates() const { return cost::rates_of(launch.soc->arch()); }
};

inline double busy_us(const timing::Profile& profile, isa::Pipe pipe, size_t core = 0) {
  return profile.cores[core].busy_us[isa::index_of(pipe)];
}

template <typename T = float>
AscendC::LocalTensor<T> ub_at(uint32_t address, uint32_t count) {
  return {AscendC::TPosition::VECCALC, address, count};
}

// y = exp(exp(x)), a tile at a time through queues.
struct Pipeline {
  uint32_t tile = 4096;
  uint32_t tiles = 32;  // for each block
  uint32_t blocks = 1;
  uint8_t buffers = 2;
  uint32_t skipped = 0;  // elements at the start of each tensor
  bool has_barriers = false;
  unsigned jobs = 1;

  timing::Profile profile() const {
    using namespace AscendC;
    TimedDevice device;
    device.launch.block_dim = blocks;
    device.launch.jobs = jobs;
    const size_t count = size_t{tile} * tiles * blocks + skipped;
    const auto x = device.global(std::vector<float>(count));
    const auto y = device.output<float>(count);
    return device.profile([&] {
      TPipe pipe;
      TQue<TPosition::VECIN, 1> in;
      TQue<TPosition::VECOUT, 1> out;
      pipe.InitBuffer(in, buffers, tile * sizeof(float));
      pipe.InitBuffer(out, buffers, tile * sizeof(float));
      for (uint32_t i = 0; i < tiles; ++i) {
        const size_t first = skipped + (GetBlockIdx() * tiles + i) * tile;
        LocalTensor<float> source = in.AllocTensor<float>();
        DataCopy(source, x[first], tile);
        in.EnQue(source);
        source = in.DeQue<float>();
        LocalTensor<float> result = out.AllocTensor<float>();
        Exp(result, source, tile);
        Exp(result, result, tile);
        out.EnQue(result);
        in.FreeTensor(source);
        result = out.DeQue<float>();
        DataCopy(y[first], result, tile);
        out.FreeTensor(result);
        if (has_barriers) PipeBarrier<PIPE_ALL>();
      }
    });
  }
};

}  // namespace belay::test
