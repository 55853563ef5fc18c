// The fields of the tiling structs that CANN's libraries define, in their serialised order. The host classes and the
// kernel's plain structs are both made from these lists: F(type, name), A(type, count, name), S(struct, name).
#pragma once

// clang-format off
#define BELAY_FIELDS_LogSoftMaxTiling(F, A, S) \
  F(uint32_t, srcM) F(uint32_t, srcK) F(uint32_t, srcSize) F(uint32_t, outMaxM) F(uint32_t, outMaxK) \
  F(uint32_t, outMaxSize) F(uint32_t, splitM) F(uint32_t, splitK) F(uint32_t, splitSize) F(uint32_t, reduceM) \
  F(uint32_t, reduceK) F(uint32_t, reduceSize) F(uint32_t, rangeM) F(uint32_t, tailM) F(uint32_t, tailSplitSize) \
  F(uint32_t, tailReduceSize)

#define BELAY_FIELDS_SoftMaxTiling(F, A, S) \
  F(uint32_t, srcM) F(uint32_t, srcK) F(uint32_t, srcSize) F(uint32_t, outMaxM) F(uint32_t, outMaxK) \
  F(uint32_t, outMaxSize) F(uint32_t, splitM) F(uint32_t, splitK) F(uint32_t, splitSize) F(uint32_t, reduceM) \
  F(uint32_t, reduceK) F(uint32_t, reduceSize) F(uint32_t, rangeM) F(uint32_t, tailM) F(uint32_t, tailSplitSize) \
  F(uint32_t, tailReduceSize)

#define BELAY_FIELDS_TConv3DApiTiling(F, A, S) \
  F(uint64_t, orgDo) F(uint32_t, orgCo) F(uint64_t, orgHo) F(uint64_t, orgWo) F(uint64_t, orgDi) F(uint32_t, orgCi) \
  F(uint64_t, orgHi) F(uint64_t, orgWi) F(uint32_t, kernelD) F(uint32_t, kernelH) F(uint32_t, kernelW) \
  F(uint64_t, singleCoreDo) F(uint32_t, singleCoreCo) F(uint64_t, singleCoreM) F(uint32_t, singleCoreGroupOpt) \
  F(uint32_t, groups) F(uint32_t, strideH) F(uint32_t, strideW) F(uint32_t, strideD) F(uint32_t, dilationH) \
  F(uint32_t, dilationW) F(uint32_t, dilationD) F(uint32_t, padHead) F(uint32_t, padTail) F(uint32_t, padUp) \
  F(uint32_t, padDown) F(uint32_t, padLeft) F(uint32_t, padRight) F(uint32_t, mL0) F(uint32_t, kL0) F(uint32_t, nL0) \
  F(uint32_t, kAL1) F(uint32_t, kAL1Tail) F(uint32_t, kBL1) F(uint32_t, kBL1Tail) F(uint32_t, nBL1) F(uint32_t, mAL1) \
  F(uint32_t, kBL1DivK0) F(uint32_t, kBL1TailDivK0) F(uint32_t, nBL1DivnL0) F(uint32_t, mAL1DivmL0) \
  F(uint32_t, cin1InAL1) F(uint32_t, cin1InAL1Tail) F(uint32_t, nL0xk0) F(uint64_t, kL0xorgCoAlignN0) \
  F(uint64_t, kernelHxkernelW) F(uint64_t, cin1xOriHixOriWixk0) F(uint64_t, oriHixOriWixk0) F(uint64_t, oriWixk0) \
  F(uint64_t, orgHixWi) F(uint64_t, orgHoxWo) F(uint32_t, pBufferFlag) F(uint32_t, groupOpt) F(uint32_t, cinOpt) \
  F(uint32_t, coutOpt) F(int8_t, offsetx) F(uint8_t, bl1FullLoad) F(uint8_t, al1FullLoad) F(uint8_t, bl1BypassFlag) \
  F(uint8_t, iterateMNOrder) F(uint8_t, biasFullLoadFlag) F(uint8_t, fixpParamsFullLoadFlag) F(uint8_t, hf32Enable) \
  F(uint8_t, hf32TransMode) F(uint8_t, resvered1) F(uint16_t, resvered2) F(uint32_t, resvered3)

#define BELAY_FIELDS_TConv3DBpFilterTiling(F, A, S) \
  F(uint32_t, batch) F(uint32_t, cin) F(uint32_t, cout) F(uint32_t, cin1G) F(uint32_t, cout1G) F(uint32_t, dout) \
  F(uint32_t, ho) F(uint32_t, wo) F(uint32_t, di) F(uint32_t, hi) F(uint32_t, wi) F(uint32_t, dk) F(uint32_t, hk) \
  F(uint32_t, wk) F(uint32_t, group) F(uint32_t, strideD) F(uint32_t, strideH) F(uint32_t, strideW) \
  F(uint32_t, padFront) F(uint32_t, padBack) F(uint32_t, padUp) F(uint32_t, padDown) F(uint32_t, padLeft) \
  F(uint32_t, padRight) F(uint32_t, dilationD) F(uint32_t, dilationH) F(uint32_t, dilationW) F(uint32_t, channelSize) \
  F(uint32_t, al0Pbuffer) F(uint32_t, bl0Pbuffer) F(uint32_t, cl0Pbuffer) F(uint32_t, al1Pbuffer) \
  F(uint32_t, bl1Pbuffer) F(uint32_t, baseM) F(uint32_t, baseK) F(uint32_t, baseN) F(uint32_t, m0) F(uint32_t, k0) \
  F(uint32_t, n0) F(uint32_t, stepM) F(uint32_t, stepN) F(uint32_t, stepKa) F(uint32_t, stepKb) \
  F(uint32_t, iterateOrder) F(uint32_t, bl1Bound) F(uint32_t, hf32Flag) F(uint32_t, singleCoreDk) \
  F(uint32_t, singleCoreGroup) F(uint32_t, singleCoreCout) F(uint32_t, singleCoreHo) F(uint64_t, singleCoreBatch) \
  F(uint64_t, singleCoreCin)

#define BELAY_FIELDS_Conv3DBpFilterParams(F, A, S) \
  F(uint32_t, totalL1Size)

#define BELAY_FIELDS_TConv3DBpFilterBasicBlockTiling(F, A, S) \
  F(uint32_t, singleCoreM) F(uint32_t, singleCoreN) F(uint32_t, singleCoreK)

#define BELAY_FIELDS_Conv3DBackpropFilterTilingData(F, A, S) \
  S(Conv3DBpFilterParams, params) S(TConv3DBpFilterTiling, dwTiling) \
  S(TConv3DBpFilterBasicBlockTiling, basicBlockTiling)

#define BELAY_FIELDS_TConv3DBackpropInputTiling(F, A, S) \
  F(uint32_t, batch) F(uint32_t, cin) F(uint32_t, cout) F(uint32_t, cout1) F(uint32_t, cin1) F(uint32_t, cout1G) \
  F(uint32_t, cin1G) F(uint32_t, c0) F(uint32_t, c0Bits) F(uint32_t, dout) F(uint32_t, ho) F(uint32_t, wo) \
  F(uint32_t, di) F(uint32_t, hi) F(uint32_t, wi) F(uint32_t, dk) F(uint32_t, hk) F(uint32_t, wk) F(uint32_t, group) \
  F(uint32_t, strideD) F(uint32_t, strideH) F(uint32_t, strideW) F(uint32_t, padFront) F(uint32_t, padBack) \
  F(uint32_t, padUp) F(uint32_t, padDown) F(uint32_t, padLeft) F(uint32_t, padRight) F(uint32_t, backpropPadTail) \
  F(uint32_t, backpropPadUp) F(uint32_t, backpropPadDown) F(uint32_t, backpropPadLeft) F(uint32_t, backpropPadRight) \
  F(uint32_t, dilationD) F(uint32_t, dilationH) F(uint32_t, dilationW) F(uint32_t, al0Pbuffer) \
  F(uint32_t, bl0Pbuffer) F(uint32_t, cl0Pbuffer) F(uint32_t, al1Pbuffer) F(uint32_t, bl1Pbuffer) \
  F(uint32_t, singleCoreGroup) F(uint32_t, singleCoreCout) F(uint32_t, singleCoreCout1) F(uint32_t, singleCoreCin1) \
  F(uint32_t, singleCoreDin) F(uint32_t, singleCoreHo) F(uint32_t, baseM) F(uint32_t, baseK) F(uint32_t, baseN) \
  F(uint32_t, baseD) F(uint32_t, baseBatch) F(uint32_t, baseGroup) F(uint32_t, stepM) F(uint32_t, stepN) \
  F(uint32_t, stepKa) F(uint32_t, stepKb) F(uint32_t, stepBatch) F(uint32_t, stepGroup) F(uint32_t, iterateOrder) \
  F(int32_t, hf32Flag) F(int32_t, initOutputFlag) F(int32_t, reserved) F(uint64_t, singleCoreBatch) \
  F(uint64_t, singleCoreM) F(uint64_t, singleCoreCin)

#define BELAY_FIELDS_Conv3DBackpropInputTilingData(F, A, S) \
  S(TConv3DBackpropInputTiling, conv3DDxTiling)

#define BELAY_FIELDS_Mc2ServerCfg(F, A, S) \
  F(uint32_t, version) F(uint8_t, debugMode) F(uint8_t, sendArgIndex) F(uint8_t, recvArgIndex) \
  F(uint8_t, commOutArgIndex) A(uint8_t, 8, reserved)

#define BELAY_FIELDS_Mc2HcommCfg(F, A, S) \
  F(uint8_t, skipLocalRankCopy) F(uint8_t, skipBufferWindowCopy) F(uint8_t, stepSize) A(char, 13, reserved) \
  A(char, 128, groupName) A(char, 128, algConfig) F(uint32_t, opType) F(uint32_t, reduceType)

#define BELAY_FIELDS_Mc2InitTiling(F, A, S) \
  A(uint8_t, 64, reserved)

#define BELAY_FIELDS_Mc2CcTiling(F, A, S) \
  A(uint8_t, 512, reserved)

#define BELAY_FIELDS_TCubeTiling(F, A, S) \
  F(int32_t, usedCoreNum) F(int32_t, M) F(int32_t, N) F(int32_t, Ka) F(int32_t, Kb) F(int32_t, singleCoreM) \
  F(int32_t, singleCoreN) F(int32_t, singleCoreK) F(int32_t, baseM) F(int32_t, baseN) F(int32_t, baseK) \
  F(int32_t, depthA1) F(int32_t, depthB1) F(int32_t, stepM) F(int32_t, stepN) F(int32_t, isBias) \
  F(int32_t, transLength) F(int32_t, iterateOrder) F(int32_t, shareMode) F(int32_t, shareL1Size) \
  F(int32_t, shareL0CSize) F(int32_t, shareUbSize) F(int32_t, batchM) F(int32_t, batchN) F(int32_t, singleBatchM) \
  F(int32_t, singleBatchN) F(int32_t, stepKa) F(int32_t, stepKb) F(int32_t, depthAL1CacheUB) \
  F(int32_t, depthBL1CacheUB) F(int32_t, dbL0A) F(int32_t, dbL0B) F(int32_t, dbL0C) F(int32_t, ALayoutInfoB) \
  F(int32_t, ALayoutInfoS) F(int32_t, ALayoutInfoN) F(int32_t, ALayoutInfoG) F(int32_t, ALayoutInfoD) \
  F(int32_t, BLayoutInfoB) F(int32_t, BLayoutInfoS) F(int32_t, BLayoutInfoN) F(int32_t, BLayoutInfoG) \
  F(int32_t, BLayoutInfoD) F(int32_t, CLayoutInfoB) F(int32_t, CLayoutInfoS1) F(int32_t, CLayoutInfoN) \
  F(int32_t, CLayoutInfoG) F(int32_t, CLayoutInfoS2) F(int32_t, BatchNum) F(int32_t, mxTypePara)

#define BELAY_FIELDS_BatchNormTiling(F, A, S) \
  F(uint32_t, originalBLength) F(uint32_t, meanVarSize) F(uint32_t, meanTmpTensorPos) \
  F(uint32_t, varianceTmpTensorPos) F(uint32_t, tmpBufSize) F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos) \
  F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) F(uint32_t, loopRound) F(uint32_t, inputTailSize) \
  F(uint32_t, inputTailPos) F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos) F(uint32_t, bshCurLength) \
  F(uint32_t, shCurLength) F(float, firstDimValueBack) F(uint32_t, castHalfRepStride) \
  F(uint32_t, shCurLengthBlockNum) F(uint32_t, castHalfOutRepStride)

#define BELAY_FIELDS_DeepNormTiling(F, A, S) \
  F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength) F(uint32_t, inputXSize) \
  F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf) F(uint32_t, meanTmpTensorPos) F(uint32_t, meanTmpTensorSize) \
  F(uint32_t, varianceTmpTensorPos) F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize) \
  F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) \
  F(uint32_t, loopRound) F(uint32_t, inputRoundSize) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) \
  F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos) F(uint32_t, bshCurLength) \
  F(uint32_t, bsCurLength) F(float, lastDimValueBack)

#define BELAY_FIELDS_GroupNormTiling(F, A, S) \
  F(uint32_t, n) F(uint32_t, c) F(uint32_t, hw) F(uint32_t, g) F(uint32_t, d) F(uint32_t, hwAlignSize) \
  F(uint32_t, dhwAlignSize) F(uint32_t, inputXSize) F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf) \
  F(uint32_t, meanTmpTensorPos) F(uint32_t, meanTmpTensorSize) F(uint32_t, varianceTmpTensorPos) \
  F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize) F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos) \
  F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) F(uint32_t, loopRound) F(uint32_t, inputRoundSize) \
  F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize) \
  F(uint32_t, meanVarTailPos) F(uint32_t, bshCurLength) F(uint32_t, bsCurLength) F(float, factor) F(bool, smallShape)

#define BELAY_FIELDS_LayerNormGradBetaTiling(F, A, S) \
  F(uint32_t, stackBufferSize) F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) \
  F(uint32_t, originalHLength) F(uint32_t, bshLength) F(uint32_t, bsLength) F(uint32_t, oneCalSize) \
  F(uint32_t, numberOfTmpBuf) F(uint32_t, loopRound) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) \
  F(uint32_t, bsTailSize) F(uint32_t, bshCurLength) F(uint32_t, bsCurLength) F(uint32_t, gammaTempTensorPos) \
  F(uint32_t, betaTempTensorPos) F(uint32_t, inputDyTmpTensorPos) F(uint32_t, resForGammaTmpTensorPos) \
  F(uint32_t, reserved)

#define BELAY_FIELDS_LayerNormGradTiling(F, A, S) \
  F(uint32_t, stackBufferSize) F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) \
  F(uint32_t, originalHLength) F(uint32_t, oneCalSize) F(uint32_t, nohCalSize) F(uint32_t, loopNum) \
  F(uint32_t, tailSize) F(uint32_t, nohTailSize) F(uint32_t, tmpTensorBSHPos) F(uint32_t, tmpTensorBSHSize) \
  F(uint32_t, pdVarTensorPos) F(uint32_t, pdVarTensorSize) F(uint32_t, pdMeanTensorPos) F(uint32_t, pdMeanTensorSize) \
  F(uint32_t, x1TensorPos) F(uint32_t, x1TensorSize) F(uint32_t, x2TensorPos) F(uint32_t, x2TensorSize) \
  F(uint32_t, x3TensorPos) F(uint32_t, x3TensorSize) F(uint32_t, tmpTensorPos) F(uint32_t, tmpTensorSize) \
  F(uint32_t, tmpTensor1Pos) F(uint32_t, tmpTensor1Size) F(uint32_t, tmpTensor2Pos) F(uint32_t, tmpTensor2Size) \
  F(uint32_t, lastDimValueBack) F(uint32_t, lastDimValueBackMulTwo)

#define BELAY_FIELDS_LayerNormTiling(F, A, S) \
  F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength) F(uint32_t, inputXSize) \
  F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf) F(uint32_t, meanTmpTensorPos) F(uint32_t, meanTmpTensorSize) \
  F(uint32_t, varianceTmpTensorPos) F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize) \
  F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) \
  F(uint32_t, loopRound) F(uint32_t, inputRoundSize) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) \
  F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos) F(uint32_t, bshCurLength) \
  F(uint32_t, bsCurLength) F(float, lastDimValueBack)

#define BELAY_FIELDS_LayerNormSeparateTiling(F, A, S) \
  F(uint32_t, aLength) F(uint32_t, rLength) F(uint32_t, halfAddRepeatTimes) F(uint32_t, rHeadLength) F(float, k2Rec) \
  F(float, k2RRec) F(uint32_t, inputXSize) F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf) \
  F(uint32_t, varianceTmpTensorPos) F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize) \
  F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) \
  F(uint32_t, loopRound) F(uint32_t, inputRoundSize) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) \
  F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos) F(uint32_t, arCurLength) \
  F(uint32_t, aCurLength) F(float, rValueBack)

#define BELAY_FIELDS_RmsNormTiling(F, A, S) \
  F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength) \
  F(float, reciprocalOfHLength) F(uint32_t, mainBshLength) F(uint32_t, mainBsLength) F(uint32_t, mainBsLengthAlign) \
  F(uint32_t, loopRound) F(uint32_t, inputTailPos) F(uint32_t, tailBshLength) F(uint32_t, tailBsLength)

#define BELAY_FIELDS_UnPadTiling(F, A, S) \
  F(uint32_t, srcHeight) F(uint32_t, srcWidth) F(uint32_t, tmpBuffer1BlockNum) F(uint32_t, tmpBuffer1RowNum) \
  F(uint32_t, tmpBuffer2Offset) F(uint32_t, widthTiling) F(uint32_t, widthFractal) F(uint32_t, widthFractalTail)

#define BELAY_FIELDS_PadTiling(F, A, S) \
  F(uint32_t, srcHeight) F(uint32_t, srcWidth) F(uint32_t, srcOriWidth) F(uint32_t, widthWithoutLastBlock) \
  F(uint32_t, blocksPerRow) F(uint32_t, heightTiling) F(uint32_t, heightFractal) F(uint32_t, heightFractalTail) \
  F(uint32_t, mainLoopOffset) F(uint32_t, tailBlockOffset) F(uint32_t, tmpBuffer1BlockNum) \
  F(uint32_t, tmpBuffer1RowNum) F(uint32_t, tmpBuffer2Offset) F(uint32_t, widthTiling) F(uint32_t, widthFractal) \
  F(uint32_t, widthFractalTail) F(uint32_t, widthFractalTailAlingned) F(uint32_t, brcbTiling) \
  F(uint32_t, brcbFractal) F(uint32_t, brcbFractalTail) F(uint32_t, maxRepeatTimes) \
  F(uint32_t, brcbTilingRepeatTimes) F(uint32_t, brcbTilingRepeatTimesTail) F(uint32_t, brcbFractalTailRepeatTimes) \
  F(uint32_t, brcbFractalTailRepeatTimesTail) F(uint32_t, reserved)

#define BELAY_FIELDS_TopkTiling(F, A, S) \
  F(int32_t, tmpLocalSize) F(int32_t, allDataSize) F(int32_t, innerDataSize) F(uint32_t, sortRepeat) \
  F(int32_t, mrgSortRepeat) F(int32_t, kAlignFourBytes) F(int32_t, kAlignTwoBytes) F(int32_t, maskOffset) \
  F(int32_t, maskVreducev2FourBytes) F(int32_t, maskVreducev2TwoBytes) F(int32_t, mrgSortSrc1offset) \
  F(int32_t, mrgSortSrc2offset) F(int32_t, mrgSortSrc3offset) F(int32_t, mrgSortTwoQueueSrc1Offset) \
  F(int32_t, mrgFourQueueTailPara1) F(int32_t, mrgFourQueueTailPara2) F(int32_t, srcIndexOffset) \
  F(uint32_t, copyUbToUbBlockCount) F(int32_t, topkMrgSrc1MaskSizeOffset) F(int32_t, topkNSmallSrcIndexOffset) \
  F(uint32_t, vreduceValMask0) F(uint32_t, vreduceValMask1) F(uint32_t, vreduceIdxMask0) F(uint32_t, vreduceIdxMask1) \
  F(uint16_t, vreducehalfValMask0) F(uint16_t, vreducehalfValMask1) F(uint16_t, vreducehalfValMask2) \
  F(uint16_t, vreducehalfValMask3) F(uint16_t, vreducehalfValMask4) F(uint16_t, vreducehalfValMask5) \
  F(uint16_t, vreducehalfValMask6) F(uint16_t, vreducehalfValMask7)

#define BELAY_FIELDS_ConfusionTransposeTiling(F, A, S) \
  F(uint32_t, param0) F(uint32_t, param1) F(uint32_t, param2) F(uint32_t, param3) F(uint32_t, param4) \
  F(uint32_t, param5) F(uint32_t, param6) F(uint32_t, param7) F(uint32_t, param8) F(uint32_t, param9) \
  F(uint32_t, param10) F(uint32_t, param11) F(uint32_t, param12) F(uint32_t, param13) F(uint32_t, param14) \
  F(uint32_t, param15) F(uint32_t, param16) F(uint32_t, param17)

#define BELAY_LIBRARY_TILINGS(X) \
  X(LogSoftMaxTiling) X(SoftMaxTiling) X(TConv3DApiTiling) X(TConv3DBpFilterTiling) X(Conv3DBpFilterParams) \
  X(TConv3DBpFilterBasicBlockTiling) X(Conv3DBackpropFilterTilingData) X(TConv3DBackpropInputTiling) \
  X(Conv3DBackpropInputTilingData) X(Mc2ServerCfg) X(Mc2HcommCfg) X(Mc2InitTiling) X(Mc2CcTiling) X(TCubeTiling) \
  X(BatchNormTiling) X(DeepNormTiling) X(GroupNormTiling) X(LayerNormGradBetaTiling) X(LayerNormGradTiling) \
  X(LayerNormTiling) X(LayerNormSeparateTiling) X(RmsNormTiling) X(UnPadTiling) X(PadTiling) X(TopkTiling) \
  X(ConfusionTransposeTiling)

// clang-format on
