// Sums, copies and a loop over UB, as the table of published kernel times describes them.
#pragma once

#include "kernel_operator.h"
#include "support/published/timed_launch.h"

namespace belay::test {

template <typename T>
AscendC::GlobalTensor<T> tensor_at(uint8_t* first, bool bypasses_l2 = false) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<T*>(first));
  if (bypasses_l2) tensor.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
  return tensor;
}

// z = x + y, with whole rows for each core.
struct SumKernel {
  uint64_t rows, columns, cores;
  uint32_t tile;
  int buffers = 1;
  bool bypasses_l2 = false;
  bool is_scalar = false;
  bool separates_banks = false;

  timing::Trace trace(const arch::Soc& soc) const {
    using namespace AscendC;
    TimedLaunch launch(soc, isa::KernelType::kVectorOnly, cores);
    const auto x = tensor_at<half>(launch.allocate("x", rows * columns * 2, isa::Role::kInput), bypasses_l2);
    const auto y = tensor_at<half>(launch.allocate("y", rows * columns * 2, isa::Role::kInput), bypasses_l2);
    const auto z = tensor_at<half>(launch.allocate("z", rows * columns * 2, isa::Role::kOutput));
    return launch.trace([&](machine::CoreKind) {
      const auto first_of = [&](uint64_t core) {
        return (core * (rows / cores) + std::min(core, rows % cores)) * columns;
      };
      const uint64_t end = first_of(GetBlockIdx() + 1);
      for (uint64_t at = first_of(GetBlockIdx()), turn = 0; at < end; at += tile, ++turn)
        add_tile(z[at], x[at], y[at], std::min<uint64_t>(tile, end - at), static_cast<int>(turn % buffers));
    });
  }

  void add_tile(const AscendC::GlobalTensor<half>& z, const AscendC::GlobalTensor<half>& x,
                const AscendC::GlobalTensor<half>& y, uint32_t count, int id) const {
    using namespace AscendC;
    const auto pitch_bytes = static_cast<uint32_t>(round_up(uint64_t{2} * tile, 512));
    const auto buffer = [&](uint32_t index, uint32_t less_bytes = 0) {
      return LocalTensor<half>(TPosition::VECCALC, index * pitch_bytes - less_bytes, tile);
    };
    const auto left = buffer(2 * id);
    const auto right = buffer(2 * id + 1, separates_banks ? 256 : 0);
    const auto sum = buffer(2 * buffers + id);
    WaitFlag<HardEvent::V_MTE2>(id);
    DataCopy(left, x, count);
    DataCopy(right, y, count);
    SetFlag<HardEvent::MTE2_V>(id);
    WaitFlag<HardEvent::MTE2_V>(id);
    WaitFlag<HardEvent::MTE3_V>(id);
    if (!is_scalar) Add(sum, left, right, count);
    for (uint32_t i = 0; is_scalar && i < count; ++i)
      sum.SetValue(i, float{left.GetValue(i)} + float{right.GetValue(i)});
    SetFlag<HardEvent::V_MTE2>(id);
    SetFlag<HardEvent::V_MTE3>(id);
    WaitFlag<HardEvent::V_MTE3>(id);
    DataCopy(z, sum, count);
    SetFlag<HardEvent::MTE3_V>(id);
  }
};

// Loads a matrix of halves, tile by tile, and does nothing with it.
struct LoadKernel {
  enum class Order : uint8_t { kOwnRows, kAllInStep, kAllRotated };

  uint64_t rows, columns, cores, tile_rows, tile_columns;
  bool is_to_l1 = false;
  uint64_t passes = 1;
  uint64_t strips = 1;  // of columns, each of which gets all its passes before the next
  Order order = Order::kOwnRows;

  timing::Trace trace(const arch::Soc& soc) const {
    TimedLaunch launch(soc, is_to_l1 ? isa::KernelType::kCubeOnly : isa::KernelType::kVectorOnly, cores);
    const auto x =
        tensor_at<half>(launch.allocate("x", rows * columns * 2, isa::Role::kInput), order != Order::kOwnRows);
    return launch.trace([&](machine::CoreKind) {
      const uint64_t core = AscendC::GetBlockIdx();
      for (uint64_t round = 0; round < (order == Order::kOwnRows ? strips * passes : cores); ++round) {
        const uint64_t share = order == Order::kOwnRows     ? core
                               : order == Order::kAllInStep ? round
                                                            : (core + round) % cores;
        const uint64_t strip = order == Order::kOwnRows ? round / passes : 0;
        for (uint64_t row = 0; row < rows / cores; row += tile_rows) {
          for (uint64_t column = 0; column < columns / strips; column += tile_columns)
            load(x[(share * (rows / cores) + row) * columns + strip * (columns / strips) + column],
                 std::min(tile_columns, columns - column));
        }
      }
    });
  }

  void load(const AscendC::GlobalTensor<half>& from, uint64_t width) const {
    using namespace AscendC;
    const LocalTensor<half> into(is_to_l1 ? TPosition::A1 : TPosition::VECIN, 0, tile_rows * tile_columns);
    const auto height = static_cast<uint16_t>(tile_rows);
    if (is_to_l1) return DataCopy(into, from, Nd2NzParams(1, height, width, 0, columns, height, 1, 0));
    DataCopyPad(into, from, DataCopyExtParams(height, width * 2, (columns - width) * 2, 0, 0),
                DataCopyPadExtParams<half>());
  }
};

// One Add of floats, over and over, between given addresses of UB.
struct BankKernel {
  uint32_t elements, executions, src0, src1, dst;
  uint8_t src0_block_stride = 1;
  uint8_t src0_repeat_stride = 8;

  timing::Trace trace(const arch::Soc& soc) const {
    using namespace AscendC;
    return TimedLaunch(soc, isa::KernelType::kVectorOnly, 1).trace([&](machine::CoreKind) {
      const auto at = [&](uint32_t address) { return LocalTensor<float>(TPosition::VECCALC, address, elements); };
      for (uint32_t i = 0; i < executions; ++i)
        Add(at(dst), at(src0), at(src1), uint64_t{64}, elements / 64,
            {1, src0_block_stride, 1, 8, src0_repeat_stride, 8});
    });
  }
};

}  // namespace belay::test
