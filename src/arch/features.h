// Where architectures differ. Code asks for a feature or a figure by its name, and never for an architecture:
//
//   if (!soc.has(arch::kCopyPad)) ...
//   const uint32_t bits = arch::kHf32DroppedBits[soc.arch()];
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace belay::arch {

// The value of __NPU_ARCH__.
enum class Arch : uint16_t { k1001 = 1001, k2002 = 2002, k2201 = 2201, k3002 = 3002, k3510 = 3510 };

// The columns of every PerArch. With one more, each row that lacks its value fails to compile.
constexpr std::array kArchs{Arch::k1001, Arch::k2002, Arch::k2201, Arch::k3002, Arch::k3510};

constexpr size_t column_of(Arch arch) {
  // Unrolled, because every instruction asks.
#pragma GCC unroll 8
  for (size_t column = 0; column < kArchs.size(); ++column) {
    if (kArchs[column] == arch) return column;
  }
  return kArchs.size();
}

constexpr bool is_known(Arch arch) { return column_of(arch) < kArchs.size(); }

// One value for each architecture.
template <typename T>
class PerArch {
 public:
  template <typename... Values>
  requires(sizeof...(Values) == kArchs.size()) constexpr PerArch(Values... values)
      : values_{static_cast<T>(values)...} {}

  // `arch` must be known: no architecture stands in for another.
  constexpr const T& operator[](Arch arch) const { return values_.at(column_of(arch)); }

 private:
  std::array<T, kArchs.size()> values_;
};

using Feature = PerArch<bool>;
using Figure = PerArch<uint32_t>;

// The columns are the 910A, the 310P, the 910B and A3, the 310B, and the 950 and 350.
// clang-format off
// ---- Launches
constexpr Feature kTilingData           {0, 1, 1, 1, 1};  // GET_TILING_DATA, without which no operator runs
constexpr Feature kTilingSink           {0, 0, 1, 0, 0};  // tiling functions may run on the device
constexpr Feature kHostsMemory          {0, 0, 0, 1, 0};  // it can be the host's processor, with one memory for both
constexpr Feature kTilingSeesAllInputs  {0, 0, 0, 1, 0};  // even without ValueDepend; known only from others' runs
constexpr Feature kPipeSetsFlags        {0, 0, 0, 1, 0};  // a TPipe does as it starts; elsewhere only on a cube core
constexpr Feature kSignalsOnlyWhenMixed {0, 0, 1, 0, 0};  // AIV_ONLY and AIC_ONLY turn cross-core signals off
constexpr Feature kWaitsByPipe          {0, 0, 0, 0, 1};  // a wait for other cores stops only the pipe that it names

// ---- What InitSocState and a TPipe reset, beside atomic stores
constexpr Feature kResetsMask           {0, 0, 1, 0, 1};  // and its mode
constexpr Feature kResetsLoadPadding    {0, 0, 1, 0, 1};
constexpr Feature kResetsLoadBoundary   {0, 0, 1, 0, 0};
constexpr Feature kResetsDequantScale   {0, 0, 0, 0, 1};

// ---- The device compiler
constexpr Feature kKnownScalarLimits    {0, 1, 1, 1, 0};  // it refuses double, and floating to or from unsigned
constexpr Feature kKnownAddressSpaces   {0, 1, 1, 0, 0};  // it refuses to drop __gm__; elsewhere no log shows it
constexpr Feature kRefusesScalarHalves  {0, 1, 1, 0, 0};  // in arithmetic and comparisons; no log is of the 310B
constexpr Feature kRefusesCountedTBuf   {0, 0, 1, 0, 0};  // InitBuffer(tbuf, num, len); elsewhere no log shows it
constexpr Feature kOnlyConstexprGlobals {0, 1, 0, 0, 0};  // it cannot address any other global variable

// ---- Copies
constexpr Feature kSignedCopyGaps       {0, 0, 0, 0, 1};  // DataCopyExtParams has 64-bit strides, which may step back
constexpr Feature kCopyPad              {0, 0, 1, 1, 1};
constexpr Feature kPadsWithoutCounts    {0, 0, 0, 0, 1};  // isPad fills the last block; known from shipped operators
constexpr Feature kAtomicInt32          {0, 0, 1, 1, 1};
constexpr Feature kWideCopyFields       {0, 0, 0, 0, 1};  // rows on the cube path may be over 65535 elements apart

// ---- The vector unit
constexpr Feature kExtendedCalls        {0, 0, 0, 0, 1};  // the calls and forms that CANN has for the 950 alone
constexpr Feature kVectorKeepsOrder     {0, 0, 0, 0, 1};  // so PipeBarrier<PIPE_V> is needless, even without auto-sync
constexpr Feature kRegisters            {0, 0, 0, 0, 1};  // vector functions, and the register-level API in them
constexpr Feature kThreads              {0, 0, 0, 0, 1};  // SIMT
constexpr Feature kQueuesOfMutexes      {0, 0, 0, 0, 1};  // a queue takes mutexes, not flags
constexpr Feature kRegisterRoutines     {0, 0, 0, 0, 1};  // the high-level API computes in registers, not in scratch
constexpr Feature kRoutinesUseTopUb     {0, 0, 1, 0, 0};  // some high-level calls use Select's scratch
constexpr Feature kRegionProposals      {0, 1, 0, 0, 0};  // it sorts these, and not pairs of score and index
constexpr Feature kSelectByBytes        {1, 1, 1, 0, 1};  // the high-level Select is documented
constexpr Feature kSoftmaxBasicBlocks   {1, 1, 1, 0, 1};  // elsewhere isBasicBlock is reserved
constexpr Feature kWelfordReusesSource  {1, 0, 1, 1, 1};  // elsewhere isReuseSource of WelfordUpdate is reserved
constexpr Feature kDefaultDequantScale  {0, 0, 0, 1, 0};  // int32 becomes half without SetDeqScale
constexpr Feature kBitwiseCountsHalves  {0, 0, 1, 0, 0};  // the count of And or Or is one of 16-bit lanes, for any dtype
constexpr Feature kCompareObeysMask     {0, 0, 0, 1, 1};  // elsewhere Compare takes whole repeats
constexpr Feature kCompareTakesAnyCount {0, 0, 0, 1, 1};  // although its page asks for whole repeats
constexpr Feature kCountFormsKeepMask   {1, 1, 1, 1, 0};  // with isSetMask = false; elsewhere they use their count
constexpr Feature kShiftCountKeepsMask  {1, 1, 1, 0, 0};  // the same for the shifts
constexpr Feature kSumCountKeepsMask    {0, 0, 1, 0, 0};  // and for ReduceSum
constexpr Feature kSkipsEmptyCalls      {1, 1, 1, 1, 0};  // elsewhere a count of 0 may still write
constexpr Feature kShiftsAnyDistance    {0, 0, 0, 0, 1};  // also past the width of a lane
constexpr Feature kShiftsRound          {1, 1, 1, 0, 0};  // roundEn of ShiftRight
constexpr Feature kGathersByTotalCount  {1, 1, 0, 0, 0};  // the counter of GatherMask covers all repeats, and not each
constexpr Figure  kLastGatherPattern    {6, 6, 7, 7, 7};
constexpr Feature kNarrowGatherIndices  {0, 0, 0, 1, 1};  // an offset reaches 65536 elements of 8 or 16 bits
constexpr Feature kTransposesInScratch  {1, 0, 1, 1, 1};  // between NCHW and NHWC
constexpr Feature kExtremesInScratch    {1, 1, 1, 1, 0};  // ReduceMax and ReduceMin use their work buffer
constexpr Feature kReductionsAwaitValue {0, 0, 1, 1, 0};  // a count form with no index ends with flags through pipe S
constexpr Feature kCallsStageInUb       {0, 1, 0, 0, 0};  // Brcb and the copy from ND to NZ use Select's scratch
constexpr Feature kReducesEmptyGroups   {0, 0, 0, 1, 1};  // a group with no active lane gets a result too
constexpr Figure  kSelectScratchBytes   {0, 8192, 8192, 0, 0};  // at the top of UB
constexpr Figure  kWholeFixpipeBytes    {0, 0, 7168, 7168, 16384};  // as CATLASS reserves it; scales use its start

// ---- Arithmetic
constexpr Feature kBoundaryTables       {0, 0, 1, 0, 1};  // the results for infinities and NaN are documented
constexpr Feature kEstimates            {0, 0, 1, 0, 0};  // Reciprocal and Rsqrt are known to have 8 bits
constexpr Feature kFusedMultiplyAdd     {0, 0, 0, 0, 1};  // elsewhere MulAddDst and its like round the product
constexpr Feature kFlushesSubnormals    {0, 0, 0, 0, 1};  // in Div, Exp, Ln and the roots, unless their config says no
constexpr Feature kNanIsNeverUnequal    {0, 0, 1, 0, 0};  // CMPMODE::NE is false for it
constexpr Feature kIntegerSaturationBit {0, 0, 0, 0, 1};  // elsewhere integers saturate when halves do
constexpr Feature kFiniteEmptyGroups    {0, 0, 0, 1, 0};  // the maximum of no halves is -65504
constexpr Feature kSumAccumulator       {0, 0, 1, 0, 0};  // the count form of ReduceSum adds repeats in sequence
constexpr Figure  kSumByLanesBytes      {0, 0, 0, 0, 1024};  // up to this length, it first adds them lane by lane

// ---- Into the cube
constexpr Feature kStagesInUb           {1, 1, 0, 0, 0};  // Matmul changes layouts by way of UB
constexpr Feature kL0AByColumns         {0, 0, 0, 0, 1};  // L0A has the order of L1 and L0B
constexpr Feature kGlobalToL0           {1, 1, 1, 1, 0};
constexpr Feature kL0Fills              {1, 1, 1, 1, 0};
constexpr Feature kL0Gaps               {1, 1, 1, 1, 0};  // of LoadData; the 950's page denies them, and samples use them
constexpr Feature kFillsWholeFractals   {0, 1, 0, 0, 0};  // Fill ignores blockNum and dstGap
constexpr Feature kSquaresIntoL0A       {1, 1, 1, 1, 0};  // LoadDataWithTranspose
constexpr Feature kGridLoads            {0, 0, 0, 0, 1};  // LoadData2DParamsV2
constexpr Feature kUnfoldTurnsBytes     {0, 0, 0, 0, 1};  // the 3D LoadData transposes 8-bit types
constexpr Feature kUnfoldDstStride      {0, 0, 0, 0, 1};  // it heeds the dstStride of SetLoadDataRepeat
constexpr Figure  kUnfoldStepFractals   {1, 1, 1, 2, 1};  // the unit of its repeatStride along K
constexpr Figure  kBiasTableUnitBytes   {64, 64, 64, 64, 32};  // of a copy's length; the Fixpipe buffer's is double
constexpr Feature kBfloat16Bias         {0, 0, 0, 0, 1};
constexpr Feature kColumnMajorOperands  {0, 0, 0, 0, 1};
constexpr Feature kWholeOperandsInL1    {0, 0, 0, 0, 1};  // MDL takes an operand in L1 to have its original shape

// ---- Products
constexpr Feature kNarrowFloatProducts  {0, 0, 0, 0, 1};  // 8-bit and 4-bit
constexpr Feature kOptionalGemv         {0, 0, 0, 0, 1};  // disableGemv lets a single row stay a fractal matrix
constexpr Feature kConvolutions         {0, 0, 1, 0, 0};
constexpr Feature kHccl                 {0, 0, 1, 0, 1};
constexpr Feature kHcclOnCcu            {0, 0, 0, 0, 1};
constexpr Figure  kHf32DroppedBits      {12, 12, 12, 12, 13};

// ---- Out of the cube
constexpr Feature kResultsToUb          {1, 1, 0, 1, 1};
constexpr Feature kDirectPaths          {0, 0, 0, 0, 1};  // between a cube core and the UB of its vector cores
constexpr Feature kFixpipeByRows        {0, 0, 0, 0, 1};  // its pitches count rows, and it writes any order to L1
constexpr Feature kFloatScales          {0, 0, 0, 0, 1};  // it scales into any floating type
constexpr Feature kShiftsBeforeScaling  {1, 1, 1, 1, 0};

// ---- Times
constexpr Feature kPublishedTimes       {0, 0, 1, 0, 1};
constexpr Feature kUbBankConflicts      {0, 0, 1, 0, 0};  // its banks are documented
constexpr Feature kL1Banks              {0, 0, 0, 0, 1};  // the two halves of L1 work at the same time
// clang-format on

}  // namespace belay::arch
