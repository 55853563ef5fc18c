// The Conv3DBackpropInput object, which the cube core runs.
#pragma once

#include "belay/abi/kernel/conv.h"
#include "kernel_operator.h"
#include "lib/conv_backprop/conv_bp_type.h"

namespace ConvBackpropApi {

struct Conv3dConfig {};
inline constexpr Conv3dConfig CONV3D_CFG_DEFAULT{};

template <class WEIGHT_TYPE, class INPUT_TYPE, class GRAD_OUTPUT_TYPE, class GRAD_INPUT_TYPE,
          const Conv3dConfig& CONV3D_CONFIG = CONV3D_CFG_DEFAULT>
class Conv3DBackpropInput {
 public:
  using SrcT = typename GRAD_OUTPUT_TYPE::Type;
  using DstT = typename GRAD_INPUT_TYPE::Type;

  struct Context {
    bool isFirstIter_ = true;
  };

  void Init(const AscendC::tiling::TConv3DBackpropInputTiling* tiling) {
    belay::kernel::note_use<belay::kernel::Use::kCube, SrcT>();
    settings_.tiling = *tiling;
    settings_.is_initialised_again = std::exchange(settings_.has_tiling, true);
    ctx.isFirstIter_ = true;
  }

  // K is always the whole reduction.
  void SetSingleShape(uint64_t singleShapeM, uint64_t /*singleShapeK*/, uint32_t singleShapeN) {
    settings_.single_m = static_cast<int64_t>(singleShapeM);
    settings_.single_n = singleShapeN;
  }

  void SetStartPosition(uint32_t curDinStartIdx, int32_t curHoStartIdx) {
    settings_.first_depth = curDinStartIdx;
    settings_.first_row = curHoStartIdx;
    settings_.has_start = true;
  }

  void SetGradOutput(const AscendC::GlobalTensor<SrcT>& gradOutput) { settings_.grad_output = gradOutput.view(); }
  void SetWeight(const AscendC::GlobalTensor<typename WEIGHT_TYPE::Type>& weight) { settings_.weight = weight.view(); }

  template <bool sync = true>
  bool Iterate(bool enPartialSum = false, BELAY_CALLER) {
    belay::kernel::require_default({"Iterate", where}, "enPartialSum", !enPartialSum);
    return belay::kernel::conv_iterate({"Iterate", where}, settings_, std::exchange(ctx.isFirstIter_, false));
  }

  template <bool sync = true>
  void GetTensorC(const AscendC::GlobalTensor<DstT>& output, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  BELAY_CALLER) {
    belay::kernel::require_default({"GetTensorC", where}, "enAtomic", enAtomic == 0);
    belay::kernel::require_default({"GetTensorC", where}, "enSequentialWrite", !enSequentialWrite);
    belay::kernel::conv_fetch({"GetTensorC", where}, settings_, output.view());
  }

  void End() { ctx.isFirstIter_ = true; }

  Context ctx;

 private:
  belay::kernel::ConvSettings settings_;
};

}  // namespace ConvBackpropApi
