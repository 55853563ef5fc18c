// The Conv3DBackpropFilter object, which the cube core runs.
#pragma once

#include "belay/abi/kernel/conv.h"
#include "kernel_operator.h"
#include "lib/conv_backprop/conv_bp_type.h"

namespace ConvBackpropApi {

template <class INPUT_TYPE, class WEIGHT_TYPE, class GRAD_OUTPUT_TYPE, class GRAD_WEIGHT_TYPE>
class Conv3DBackpropFilter {
  static_assert(INPUT_TYPE::format == ConvCommonApi::ConvFormat::NDC1HWC0 &&
                    GRAD_OUTPUT_TYPE::format == ConvCommonApi::ConvFormat::NDC1HWC0 &&
                    GRAD_WEIGHT_TYPE::format == ConvCommonApi::ConvFormat::FRACTAL_Z_3D,
                "Conv3DBackpropFilter takes NDC1HWC0 for the input and grad_output, and gives FRACTAL_Z_3D");

 public:
  using SrcT = typename INPUT_TYPE::Type;
  using DstT = typename GRAD_WEIGHT_TYPE::Type;

  struct Context {
    bool isFirstIter_ = true;
  };

  void Init(const AscendC::tiling::TConv3DBpFilterTiling* tiling) {
    belay::kernel::note_use<belay::kernel::Use::kCube, SrcT>();
    settings_.tiling = *tiling;
    settings_.is_initialised_again = std::exchange(settings_.has_tiling, true);
    ctx.isFirstIter_ = true;
  }

  void SetInput(const AscendC::GlobalTensor<SrcT>& input) { settings_.input = input.view(); }
  void SetGradOutput(const AscendC::GlobalTensor<typename GRAD_OUTPUT_TYPE::Type>& gradOutput) {
    settings_.other = gradOutput.view();
  }

  void SetSingleShape(uint64_t singleCoreM, uint64_t singleCoreN, uint64_t singleCoreK) {
    settings_.single_m = belay::kernel::conv_size(singleCoreM);
    settings_.single_n = belay::kernel::conv_size(singleCoreN);
    settings_.single_k = belay::kernel::conv_size(singleCoreK);
  }

  void SetStartPosition(uint32_t hoStartIdx) { settings_.first_row = hoStartIdx; }

  template <bool sync = true>
  bool Iterate(bool enPartialSum = false, BELAY_CALLER) {
    belay::kernel::require_default({"Iterate", where}, "enPartialSum", !enPartialSum);
    return belay::kernel::conv_iterate({"Iterate", where}, settings_, std::exchange(ctx.isFirstIter_, false));
  }

  // It adds to what `output` holds, so that the batches and depths sum up there.
  template <bool sync = true>
  void GetTensorC(const AscendC::GlobalTensor<DstT>& output, uint8_t enAtomic = 1, bool enSequentialWrite = false,
                  BELAY_CALLER) {
    belay::kernel::require_default({"GetTensorC", where}, "enAtomic", enAtomic <= 1);
    belay::kernel::require_default({"GetTensorC", where}, "enSequentialWrite", !enSequentialWrite);
    belay::kernel::conv_fetch({"GetTensorC", where}, settings_, output.view(), enAtomic == 1);
  }

  void End() { ctx.isFirstIter_ = true; }

  Context ctx;

 private:
  belay::kernel::ConvFilterSettings settings_;
};

}  // namespace ConvBackpropApi
