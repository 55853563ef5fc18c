// The tiling functions of the high-level API. Each has two forms: for the host class, and for the plain struct.
#pragma once

#include "tiling/library_sizes.h"
#include "tiling/library_tilings.h"

// X(result, name, struct, the parameters before the tiling, those after it, their names)
// clang-format off
#define BELAY_LIBRARY_TILERS(X, DEFAULT) \
  X(void, SoftMaxTilingFunc, SoftMaxTiling, (BELAY_SOURCE, uint32_t scratchBytes), (), \
    (srcShape, typeSize, scratchBytes, tiling)) \
  X(void, LogSoftMaxTilingFunc, LogSoftMaxTiling, (BELAY_SOURCE, uint32_t scratchBytes), (), \
    (srcShape, typeSize, scratchBytes, tiling)) \
  X(void, SoftMaxFlashTilingFunc, SoftMaxTiling, (BELAY_SOURCE, uint32_t scratchBytes), (, bool isUpdate DEFAULT), \
    (srcShape, typeSize, scratchBytes, tiling, isUpdate)) \
  X(void, SoftMaxGradTilingFunc, SoftMaxTiling, (BELAY_SOURCE, uint32_t scratchBytes), (, bool isFront DEFAULT), \
    (srcShape, typeSize, scratchBytes, tiling, isFront)) \
  X(void, SoftMaxFlashV2TilingFunc, SoftMaxTiling, (BELAY_SOURCE, uint32_t statisticSize, uint32_t scratchBytes), \
    (, bool isUpdate, bool isBasicBlock DEFAULT, bool isFlashOutputBrc DEFAULT), \
    (srcShape, typeSize, statisticSize, scratchBytes, tiling, isUpdate, isBasicBlock, isFlashOutputBrc)) \
  X(void, SoftMaxFlashV3TilingFunc, SoftMaxTiling, (BELAY_SOURCE, uint32_t statisticSize, uint32_t scratchBytes), \
    (, bool isUpdate, bool isBasicBlock DEFAULT), \
    (srcShape, typeSize, statisticSize, scratchBytes, tiling, isUpdate, isBasicBlock)) \
  X(void, GetLayerNormNDTilingInfo, LayerNormTiling, (BELAY_SCRATCH, bool isReuseSource), (), \
    (srcShape, scratchBytes, typeSize, isReuseSource, tiling)) \
  X(void, GetLayerNormNDTillingInfo, LayerNormTiling, (BELAY_SCRATCH, bool isReuseSource), (), \
    (srcShape, scratchBytes, typeSize, isReuseSource, tiling)) \
  X(void, GetLayerNormNDTilingInfo, LayerNormSeparateTiling, (BELAY_SCRATCH, bool isReuseSource, bool isComputeRstd), \
    (), (srcShape, scratchBytes, typeSize, isReuseSource, isComputeRstd, tiling)) \
  X(void, GetLayerNormGradNDTilingInfo, LayerNormGradTiling, (BELAY_SCRATCH, bool isReuseSource), (), \
    (srcShape, scratchBytes, typeSize, isReuseSource, tiling)) \
  X(void, GetLayerNormGradBetaNDTilingInfo, LayerNormGradBetaTiling, (BELAY_SCRATCH, bool isReuseSource), (), \
    (srcShape, scratchBytes, typeSize, isReuseSource, tiling)) \
  X(void, GetGroupNormNDTilingInfo, GroupNormTiling, (BELAY_SCRATCH, bool isReuseSource, uint32_t groupNum), (), \
    (srcShape, scratchBytes, typeSize, isReuseSource, groupNum, tiling)) \
  X(bool, GetRmsNormTilingInfo, RmsNormTiling, (BELAY_PADDED), (, bool isBasicBlock DEFAULT), \
    (srcShape, originShape, scratchBytes, typeSize, tiling, isBasicBlock)) \
  X(bool, GetDeepNormTilingInfo, DeepNormTiling, (BELAY_PADDED, bool isReuseSource, bool isBasicBlock), (), \
    (srcShape, originShape, scratchBytes, typeSize, isReuseSource, isBasicBlock, tiling)) \
  X(bool, GetBatchNormNDTilingInfo, BatchNormTiling, (BELAY_PADDED, bool isReuseSource), (, bool isBasicBlock DEFAULT), \
    (srcShape, originShape, scratchBytes, typeSize, isReuseSource, tiling, isBasicBlock)) \
  X(bool, TopKTilingFunc, TopkTiling, \
    (BELAY_PLATFORM, int32_t inner, int32_t outter, int32_t k, uint32_t typeSize, bool isInitIndex, TopKMode mode, \
     bool isLargest), (), (platform, inner, outter, k, typeSize, isInitIndex, mode, isLargest, tiling)) \
  X(void, PadTilingFunc, PadTiling, (BELAY_PADDED), (), (srcShape, originShape, scratchBytes, typeSize, tiling)) \
  X(void, UnPadTilingFunc, UnPadTiling, (BELAY_SCRATCH), (), (srcShape, scratchBytes, typeSize, tiling)) \
  X(void, GetTransposeTilingInfo, ConfusionTransposeTiling, (BELAY_SCRATCH, uint32_t transposeTypeIn), (), \
    (srcShape, scratchBytes, typeSize, transposeTypeIn, tiling)) \
  X(void, GetConfusionTransposeTilingInfo, ConfusionTransposeTiling, (BELAY_SCRATCH, uint32_t transposeTypeIn), (), \
    (srcShape, scratchBytes, typeSize, transposeTypeIn, tiling)) \
  X(void, GetConfusionTransposeOnlyTilingInfo, ConfusionTransposeTiling, (BELAY_SCRATCH), (), \
    (srcShape, scratchBytes, typeSize, tiling))
// clang-format on

#define BELAY_SCRATCH const ge::Shape &srcShape, uint32_t scratchBytes, uint32_t typeSize
#define BELAY_PADDED const ge::Shape &srcShape, const ge::Shape &originShape, uint32_t scratchBytes, uint32_t typeSize
#define BELAY_UNWRAP(...) __VA_ARGS__

#pragma GCC visibility push(default)
namespace AscendC {

#define BELAY_DECLARE(Result, Name, Tiling, Before, After, Arguments)            \
  Result Name(BELAY_UNWRAP Before, optiling::Tiling& tiling BELAY_UNWRAP After); \
  Result Name(BELAY_UNWRAP Before, AscendC::tiling::Tiling& tiling BELAY_UNWRAP After);
BELAY_LIBRARY_TILERS(BELAY_DECLARE, = false)
#undef BELAY_DECLARE

bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& tiling, uint32_t dataTypeSize = 2);
bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling, uint32_t dataTypeSize = 2);

}  // namespace AscendC
#pragma GCC visibility pop
