// The Conv3D object, which the cube core runs.
#pragma once

#include "belay/abi/kernel/conv.h"
#include "kernel_operator.h"
#include "tiling/conv_backprop/conv_common_types.h"

using ConvCommonApi::ConvFormat;

namespace ConvApi {

template <auto POSITION, ConvFormat FORMAT, typename TYPE>
struct ConvType {
  constexpr static auto pos = POSITION;
  constexpr static ConvFormat format = FORMAT;
  using T = TYPE;
};

struct ConvParam {};

}  // namespace ConvApi

namespace Conv3dApi {

struct Conv3dParam : ConvApi::ConvParam {};

template <class INPUT_TYPE, class WEIGHT_TYPE, class OUTPUT_TYPE,
          class BIAS_TYPE = ConvApi::ConvType<AscendC::TPosition::GM, ConvFormat::ND, half>,
          class CONV_CFG = Conv3dParam>
class Conv3D {
  static_assert(INPUT_TYPE::format == ConvFormat::NDC1HWC0 && OUTPUT_TYPE::format == ConvFormat::NDC1HWC0 &&
                    WEIGHT_TYPE::format == ConvFormat::FRACTAL_Z_3D && BIAS_TYPE::format == ConvFormat::ND,
                "Conv3D takes NDC1HWC0 for the input and the output, FRACTAL_Z_3D for the weights and ND for the bias");

 public:
  using InputT = typename INPUT_TYPE::T;
  using WeightT = typename WEIGHT_TYPE::T;
  using OutputT = typename OUTPUT_TYPE::T;
  using BiasT = typename BIAS_TYPE::T;
  using L0cT = float;
  using ConvParam = CONV_CFG;

  void Init(const void* cubeTiling, BELAY_CALLER) {
    belay::kernel::note_use<belay::kernel::Use::kCube, InputT>();
    belay::kernel::conv_require_pipe({"Init", where});
    __builtin_memcpy(static_cast<void*>(&settings_.tiling), cubeTiling, sizeof(settings_.tiling));
    settings_.is_initialised_again = std::exchange(settings_.has_tiling, true);
  }

  void SetInput(const AscendC::GlobalTensor<InputT>& input) { settings_.input = input.view(); }
  void SetWeight(const AscendC::GlobalTensor<WeightT>& weight) { settings_.other = weight.view(); }
  void SetBias(const AscendC::GlobalTensor<BiasT>& bias) { settings_.bias = bias.view(); }

  void SetSingleOutputShape(uint64_t singleCo, uint64_t singleDo, uint64_t singleM) {
    settings_.channels = belay::kernel::conv_size(singleCo);
    settings_.depths = belay::kernel::conv_size(singleDo);
    settings_.positions = belay::kernel::conv_size(singleM);
  }

  // The depth counts the padding before it too.
  void SetInputStartPosition(int64_t diStartPos, int64_t mStartPos) {
    settings_.first_padded_depth = diStartPos;
    settings_.first_position = mStartPos;
  }

  void IterateAll(const AscendC::GlobalTensor<OutputT>& output, bool enPartialSum = false, BELAY_CALLER) {
    belay::kernel::require_default({"IterateAll", where}, "enPartialSum", !enPartialSum);
    belay::kernel::conv_forward({"IterateAll", where}, settings_, output.view());
  }

  void End() { settings_.awaits_end = false; }

 private:
  belay::kernel::ConvForwardSettings settings_;
};

}  // namespace Conv3dApi
