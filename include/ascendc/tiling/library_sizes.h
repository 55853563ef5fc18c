// How many bytes of scratch the kernel's high-level calls need. Less than the minimum is an error there; more than the
// maximum is never used. A function without a platform answers for the SoC that `belay` was given.
#pragma once

#include <cstdint>

#include "belay/abi/kernel/library_calls.h"
#include "belay/abi/kernel/library_types.h"
#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

#define BELAY_PLATFORM const platform_ascendc::PlatformAscendC& platform
#define BELAY_SOURCE const ge::Shape &srcShape, uint32_t typeSize
#define BELAY_MAX_MIN uint32_t &maxValue, uint32_t &minValue
#define BELAY_FACTOR uint32_t &maxLiveNodeCount, uint32_t &extraBuf
#define BELAY_USUAL BELAY_SOURCE, bool isReuseSource, BELAY_MAX_MIN

#pragma GCC visibility push(default)
namespace AscendC {

#define BELAY_DECLARE(Name)                   \
  void Get##Name##MaxMinTmpSize(BELAY_USUAL); \
  void Get##Name##TmpBufferFactorSize(uint32_t typeSize, BELAY_FACTOR);
BELAY_PLAIN_SIZES(BELAY_DECLARE)
BELAY_DECLARE(Clamp)
#undef BELAY_DECLARE

#define BELAY_DECLARE(Name)                                   \
  void Get##Name##MaxMinTmpSize(BELAY_PLATFORM, BELAY_USUAL); \
  void Get##Name##TmpBufferFactorSize(BELAY_PLATFORM, uint32_t typeSize, BELAY_FACTOR);
BELAY_PLATFORM_SIZES(BELAY_DECLARE)
BELAY_DECLARE(SinCos)
#undef BELAY_DECLARE

#define BELAY_DECLARE(Name, fold)                                                                              \
  void GetReduce##Name##MaxMinTmpSize(const ge::Shape& srcShape, ge::DataType dataType, ReducePattern pattern, \
                                      bool isSrcInnerPad, bool isReuseSource, BELAY_MAX_MIN);
BELAY_REDUCTIONS(BELAY_DECLARE)
#undef BELAY_DECLARE

// ---- Other element-wise calls. A scalar operand of Power has the shape {1}.
void GetSinMaxMinTmpSize(const SinConfig& config, BELAY_USUAL);
void GetCosMaxMinTmpSize(const CosConfig& config, BELAY_USUAL);
void GetSinTmpBufferFactorSize(const SinConfig& config, uint32_t typeSize, BELAY_FACTOR);
void GetCosTmpBufferFactorSize(const CosConfig& config, uint32_t typeSize, BELAY_FACTOR);
bool GetExpMaxMinTmpSize(BELAY_USUAL);
void GetExpTmpBufferFactorSize(uint32_t typeSize, BELAY_FACTOR);
void GetPowerMaxMinTmpSize(const ge::Shape& srcShape1, const ge::Shape& srcShape2, bool typeIsInt, uint32_t typeSize,
                           bool isReuseSource, BELAY_MAX_MIN);
void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize, BELAY_FACTOR);
void GetSigmoidMaxMinTmpSize(BELAY_USUAL);
void GetReGluMaxMinTmpSize(BELAY_USUAL);
void GetSiluTmpSize(BELAY_USUAL);
void GetSwishTmpSize(BELAY_USUAL);
void GetSwiGLUMaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN, bool isReuseSource);
void GetSwiGLUTmpBufferFactorSize(uint32_t typeSize, BELAY_FACTOR);
void GetGeluMaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN);
uint32_t GetGeluMaxTmpSize(BELAY_SOURCE);
uint32_t GetGeluMinTmpSize(BELAY_SOURCE);
void GetDropOutMaxMinTmpSize(BELAY_USUAL);
uint32_t GetDropOutMaxTmpSize(BELAY_SOURCE, bool isReuseSource);
uint32_t GetDropOutMinTmpSize(BELAY_SOURCE, bool isReuseSource);
void GetArangeMaxMinTmpSize(BELAY_MAX_MIN);
void GetArithProgressionMaxMinTmpSize(BELAY_MAX_MIN);

// ---- The SoftMax family
#define BELAY_DECLARE(Bound)                                                                      \
  uint32_t GetSoftMax##Bound##TmpSize(BELAY_SOURCE, bool isReuseSource);                          \
  uint32_t GetLogSoftMax##Bound##TmpSize(BELAY_SOURCE, bool isReuseSource);                       \
  uint32_t GetSoftMaxFlash##Bound##TmpSize(BELAY_SOURCE, bool isUpdate, bool isReuseSource);      \
  uint32_t GetSoftMaxGrad##Bound##TmpSize(BELAY_SOURCE, bool isFront, bool isReuseSource);        \
  uint32_t GetSoftMaxFlashV2##Bound##TmpSize(BELAY_SOURCE, uint32_t statisticSize, bool isUpdate, \
                                             bool isBasicBlock = false, bool isFlashOutputBrc = false);
BELAY_DECLARE(Max)
BELAY_DECLARE(Min)
#undef BELAY_DECLARE
void GetSoftMaxFlashV3MaxMinTmpSize(BELAY_SOURCE, uint32_t statisticSize, BELAY_MAX_MIN, bool isUpdate,
                                    bool isBasicBlock = false);

// ---- Normalisations
void GetLayerNormMaxMinTmpSize(BELAY_USUAL);
void GetLayerNormMaxMinTmpSize(BELAY_SOURCE, bool isReuseSource, bool isComputeRstd, bool isOnlyOutput, BELAY_MAX_MIN);
void GetLayerNormGradMaxMinTmpSize(BELAY_USUAL);
void GetLayerNormGradBetaMaxMinTmpSize(BELAY_USUAL);
void GetNormalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT, bool isReuseSource,
                               bool isComputeRstd, bool isOnlyOutput, BELAY_MAX_MIN);
bool GetRmsNormMaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN, bool isBasicBlock = false);
bool GetDeepNormMaxMinTmpSize(BELAY_SOURCE, bool isReuseSource, bool isBasicBlock, BELAY_MAX_MIN);
bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t typeSize,
                               bool isReuseSource, BELAY_MAX_MIN, bool isBasicBlock = false);
void GetGroupNormMaxMinTmpSize(BELAY_SOURCE, bool isReuseSource, uint32_t groupNum, BELAY_MAX_MIN);
void GetWelfordUpdateMaxMinTmpSize(BELAY_SOURCE, uint32_t typeSizeU, bool isReuseSource, bool isInplace, BELAY_MAX_MIN);
void GetWelfordFinalizeMaxMinTmpSize(BELAY_USUAL);

// ---- Other reductions
void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, BELAY_MAX_MIN);
void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool isReuseSource, BELAY_MAX_MIN);
void GetMeanTmpBufferFactorSize(uint32_t typeSize, BELAY_FACTOR);
void GetReduceXorSumMaxMinTmpSize(BELAY_USUAL);
void GetCumSumMaxMinTmpSize(BELAY_SOURCE, bool isLastAxis, bool isReuseSource, BELAY_MAX_MIN);

// ---- Sorting
uint32_t GetConcatTmpSize(BELAY_PLATFORM, uint32_t elemCount, uint32_t dataTypeSize);
uint32_t GetSortTmpSize(BELAY_PLATFORM, uint32_t elemCount, uint32_t dataTypeSize);
void GetSortMaxMinTmpSize(const ge::Shape& srcShape, ge::DataType valueType, ge::DataType indexType, bool isReuseSource,
                          const SortConfig& config, BELAY_MAX_MIN);
bool GetTopKMaxMinTmpSize(BELAY_PLATFORM, int32_t inner, int32_t outter, bool isReuseSource, bool isInitIndex,
                          TopKMode mode, bool isLargest, uint32_t dataTypeSize, BELAY_MAX_MIN);
bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex, TopKMode mode,
                          bool isLargest, ge::DataType dataType, const TopKConfig& config, BELAY_MAX_MIN);

// ---- Changes of shape
void GetBroadCastMaxMinTmpSize(BELAY_PLATFORM, const ge::Shape& srcShape, const ge::Shape& dstShape, uint32_t typeSize,
                               bool isReuseSource, BELAY_MAX_MIN);
void GetPadMaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN);
void GetUnPadMaxMinTmpSize(BELAY_PLATFORM, BELAY_SOURCE, BELAY_MAX_MIN);
void GetTransposeMaxMinTmpSize(BELAY_SOURCE, uint32_t transposeTypeIn, BELAY_MAX_MIN);
void GetConfusionTransposeMaxMinTmpSize(BELAY_SOURCE, uint32_t transposeTypeIn, BELAY_MAX_MIN);
bool GetTransDataMaxMinTmpSize(BELAY_PLATFORM, const ge::Shape& srcShape, const ge::Shape& dstShape,
                               ge::DataType dataType, const TransDataConfig& config, BELAY_MAX_MIN);

// ---- Quantisation
#define BELAY_DECLARE(Quant, Dequant)                            \
  void Get##Quant##MaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN);   \
  void Get##Quant##TmpBufferFactorSize(BELAY_FACTOR);            \
  void Get##Dequant##MaxMinTmpSize(BELAY_SOURCE, BELAY_MAX_MIN); \
  void Get##Dequant##TmpBufferFactorSize(const ge::Shape& srcShape, BELAY_FACTOR);
BELAY_DECLARE(AscendQuant, AscendDequant)
BELAY_DECLARE(Quantize, Dequantize)
#undef BELAY_DECLARE

#define BELAY_ANTIQUANT                                                                                 \
  const ge::Shape &srcShape, const ge::Shape &scaleShape, bool isTranspose, ge::DataType inputDataType, \
      ge::DataType outputDataType
void GetAscendAntiQuantMaxMinTmpSize(BELAY_ANTIQUANT, BELAY_MAX_MIN);
uint32_t GetAscendAntiQuantMaxTmpSize(BELAY_ANTIQUANT);
uint32_t GetAscendAntiQuantMinTmpSize(BELAY_ANTIQUANT);
void GetAscendAntiQuantTmpBufferFactorSize(BELAY_ANTIQUANT, BELAY_FACTOR);
void GetAntiQuantizeMaxMinTmpSize(BELAY_ANTIQUANT, BELAY_MAX_MIN);
void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                        ge::DataType inputDataType, ge::DataType outputDataType, BELAY_FACTOR);

}  // namespace AscendC
#pragma GCC visibility pop
