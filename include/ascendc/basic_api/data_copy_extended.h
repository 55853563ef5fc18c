// The copies that only the 950 has: of several axes at once, and in loops.
#pragma once

#include "basic_api/data_copy.h"

namespace AscendC {

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;
  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad;
  uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;
};

inline constexpr NdDmaConfig kDefaultNdDmaConfig{};

template <uint8_t dim>
struct NdDmaLoopInfo {
  static_assert(dim >= 1 && dim <= 5, "a copy has 1 to 5 axes");
  uint64_t loopSrcStride[dim] = {};
  uint32_t loopDstStride[dim] = {};
  uint32_t loopSize[dim] = {};
  uint8_t loopLpSize[dim] = {};
  uint8_t loopRpSize[dim] = {};
};

template <typename T, uint8_t dim>
struct NdDmaParams {
  NdDmaLoopInfo<dim> loopInfo;
  T constantValue;
};

// The older names.
using MultiCopyConfig = NdDmaConfig;
inline constexpr const NdDmaConfig& kDefaultMultiCopyConfig = kDefaultNdDmaConfig;
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <typename T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;

template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, dim>& params, BELAY_CALLER) {
  const NdDmaLoopInfo<dim>& loops = params.loopInfo;
  belay::kernel::CopyAxis axes[dim];
  bool pads = false;
  for (uint8_t i = 0; i < dim; ++i) {
    axes[i] = {loops.loopSrcStride[i], loops.loopDstStride[i], loops.loopSize[i],
               config.loopLpSize != NdDmaConfig::unsetPad ? config.loopLpSize : uint16_t{loops.loopLpSize[i]},
               config.loopRpSize != NdDmaConfig::unsetPad ? config.loopRpSize : uint16_t{loops.loopRpSize[i]}};
    pads |= axes[i].left_padding + axes[i].right_padding != 0;
  }
  // Kernels that do not pad leave the constant unset.
  belay::kernel::copy_axes({"DataCopy", where}, dst.view(), src.view(), axes, dim, config.isNearestValueMode,
                           pads && !config.isNearestValueMode ? belay::kernel::bits_of(params.constantValue) : 0);
}

// Belay has no model of this cache.
inline void NdDmaDci() {}

struct LoopModeParams {
  uint32_t loop1Size = 0;
  uint32_t loop2Size = 0;
  uint64_t loop1SrcStride = 0;
  uint64_t loop1DstStride = 0;
  uint64_t loop2SrcStride = 0;
  uint64_t loop2DstStride = 0;
};

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

inline void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type, BELAY_CALLER) {
  belay::kernel::set_copy_loops({"SetLoopModePara", where}, type == DataCopyMVType::OUT_TO_UB,
                                {loopParams.loop1Size, loopParams.loop1SrcStride, loopParams.loop1DstStride},
                                {loopParams.loop2Size, loopParams.loop2SrcStride, loopParams.loop2DstStride});
}

inline void ResetLoopModePara(DataCopyMVType type, BELAY_CALLER) {
  belay::kernel::set_copy_loops({"ResetLoopModePara", where}, type == DataCopyMVType::OUT_TO_UB, {}, {});
}

}  // namespace AscendC
