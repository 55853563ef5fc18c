// What a warm, checked launch of a small kernel costs in a long-lived process, and what one short instruction costs.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <vector>

#include "kernel/launch.h"
#include "kernel_operator.h"
#include "machine/constants.h"

namespace {

using namespace AscendC;
using namespace belay;

constexpr uint32_t kElements = 1000;

// y = x + x, `additions` times over.
void add(uint8_t* x, uint8_t* y, int additions) {
  const auto first = static_cast<uint32_t>(GetBlockIdx() * kElements / GetBlockNum());
  const auto count = static_cast<uint32_t>((GetBlockIdx() + 1) * kElements / GetBlockNum()) - first;
  const DataCopyExtParams row{1, count * static_cast<uint32_t>(sizeof(float)), 0, 0, 0};
  GlobalTensor<float> source;
  GlobalTensor<float> target;
  source.SetGlobalBuffer(reinterpret_cast<float*>(x) + first);
  target.SetGlobalBuffer(reinterpret_cast<float*>(y) + first);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, 2, row.blockLen);
  pipe.InitBuffer(out, 2, row.blockLen);
  LocalTensor<float> values = in.AllocTensor<float>();
  DataCopyPad(values, source, row, {});
  in.EnQue(values);
  values = in.DeQue<float>();
  LocalTensor<float> sums = out.AllocTensor<float>();
  for (int i = 0; i < additions; ++i) Add(sums, values, values, static_cast<int32_t>(count));
  out.EnQue(sums);
  in.FreeTensor(values);
  sums = out.DeQue<float>();
  DataCopyPad(target, sums, row);
  out.FreeTensor(sums);
}

// Of many launches, shortest first.
std::vector<double> launch_us(uint32_t blocks, int additions, int launches) {
  const auto x = *machine::DeviceBuffer::allocate("x", kElements * sizeof(float));
  const auto y = *machine::DeviceBuffer::allocate("y", kElements * sizeof(float));
  const machine::Launch launch{.soc = *arch::find_soc("Ascend910B1"),
                               .block_dim = blocks,
                               .kernel = [&](machine::CoreKind) { add(x->device(), y->device(), additions); },
                               .buffers = {{x.get(), isa::Role::kInput}, {y.get(), isa::Role::kOutput}},
                               .constants = machine::constants_beside(&kElements),
                               .jobs = additions == 1 ? 2U : 1U,
                               .on_finding = [](const Finding&) { std::abort(); }};
  std::vector<double> times;
  for (int i = 0; i < launches; ++i) {
    const auto start = std::chrono::steady_clock::now();
    if (!kernel::run(launch)) std::abort();
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace

int main() try {
  for (const uint32_t blocks : {1, 8, 48}) {
    const std::vector<double> times = launch_us(blocks, 1, 500);
    fmt::print("{:2} blocks: median {:.0f} us, best {:.0f} us\n", blocks, times[times.size() / 2], times[0]);
  }
  constexpr int kAdditions = 500;
  fmt::print("a checked Add of 125 floats: best {:.0f} ns\n",
             1e3 * launch_us(8, kAdditions, 200)[0] / (8 * kAdditions));
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
