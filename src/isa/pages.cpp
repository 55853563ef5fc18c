#include "isa/pages.h"

#include <algorithm>
#include <functional>

#include "isa/support_sets.h"

namespace belay::isa {
namespace {

using enum Standing;
using Socs = arch::PerArch<Standing>;

// In the order of Support's columns.
constexpr Socs socs(Standing on_2201, Standing on_3002, Standing on_2002, Standing on_3510) {
  return {on_2201, on_2002, on_2201, on_3002, on_3510};
}

constexpr Socs kAllSocs = socs(kListed, kListed, kListed, kListed);
constexpr Socs kNot310B = socs(kListed, kOmitted, kListed, kListed);
constexpr Socs kNot310P = socs(kListed, kListed, kOmitted, kListed);
constexpr Socs kNot310 = socs(kListed, kOmitted, kOmitted, kListed);

constexpr TypeSet kWide = kLongs | set_of(DataType::kFloat64);
constexpr TypeSet kNarrow = kBytes | kMovable;
constexpr TypeSet kHalves = kWords | set_of(DataType::kFloat16);
constexpr Support kCopied{kNarrow | kWide, kNarrow | kWide, (kNarrow | kWide) & ~kBrain};
constexpr Support kWhatever = everywhere(kAny);

constexpr std::array<FormLimits, static_cast<size_t>(Opcode::kEnd)> form_limits() {
  using enum DataType;
  using enum Opcode;
  std::array<FormLimits, static_cast<size_t>(kEnd)> table;
  const auto of = [&](Opcode opcode) -> FormLimits& { return table[static_cast<size_t>(opcode)]; };
  for (size_t i = 0; i <= static_cast<size_t>(kReduceAll); ++i) {
    table[i].count_only = only_on_3510(kBytes | kWide | kComplex | set_of(kBool));
    table[i].needs_reserved_ub = only_on_3510(kAny);
  }
  of(kMove).count_only = everywhere(0);
  for (const Opcode opcode : {kIndex, kSelect, kReduceAll}) of(opcode).needs_reserved_ub = everywhere(0);
  of(kCast).count_only = only_on_3510(kComplex | set_of(kFloat64));
  of(kGather).count_only = of(kScatter).count_only = only_on_3510(kBytes);

  of(kAbs).omitted = {0, set_of(kInt8, kInt32), 0};
  for (const Opcode opcode : {kAdd, kMul, kMax, kMin})
    of(opcode).omitted_with_scalar = only_on_3510(set_of(kUint16, kUint32));
  of(kSub).omitted_with_scalar = only_on_3510(kBytes | set_of(kUint16, kUint32));
  of(kDiv).omitted_with_scalar = only_on_3510(kIntegers);
  of(kAnd).omitted_with_scalar = of(kOr).omitted_with_scalar = only_on_3510(kBytes | set_of(kInt32, kUint32));
  return table;
}

}  // namespace

// clang-format off
constexpr std::array<PageRow, static_cast<size_t>(Page::kEnd)> kPages{{
    // page, calls, form, SoCs, dtypes, standing of other dtypes, instead
    {Page::kCopyWithGlobal, "DataCopy", "", kAllSocs, kCopied, kOmitted},
    {Page::kCopyWithinUb, "DataCopy", " from UB to UB", kNot310B, kCopied, kOmitted},
    {Page::kCopyPadded, "DataCopyPad", "", socs(kListed, kListed, kLacking, kListed),
     {kNarrow | kWide, kNarrow, 0}, kLacking, "copy whole 32-byte blocks with DataCopy"},
    {Page::kCopySlices, "DataCopy", " of slices", kNot310B, {kNarrow, kNarrow, kNarrow & ~kBrain, kWide}, kOmitted},
    {Page::kCopyToFractalsInUb, "DataCopy", " from ND to NZ in UB", kNot310B,
     {kNarrow, kNarrow, kNarrow & ~kBrain}, kOmitted},
    {Page::kCopyFromFractals, "DataCopy", " from NZ to ND", kNot310B,
     {kMovable, kMovable, kPlain, kBytes | kWide}, kOmitted},
    {Page::kPadValue, "SetPadValue", "", kNot310, kWhatever},
    {Page::kAtomicExtremes, "SetAtomicMax SetAtomicMin", "", kNot310, kWhatever},
    {Page::kBypassCache, "ReadGmByPassDCache WriteGmByPassDCache", "", kNot310, everywhere(kAllIntegers), kOmitted},
    {Page::kCacheTarget, "DataCacheCleanAndInvalid", " with a dcciDst", kNot310P, kWhatever},
    {Page::kAtomicCacheTarget, "DataCacheCleanAndInvalid", " with CACHELINE_ATOMIC",
     socs(kOmitted, kOmitted, kOmitted, kListed), kWhatever},
    {Page::kDataBarrier, "DataSyncBarrier", "", kNot310P, kWhatever},

    {Page::kDequantScale, "SetDeqScale", "", kNot310B, kWhatever},
    {Page::kBroadcastBlocks, "Brcb", "", kNot310B, kWhatever},
    {Page::kBilinear, "BilinearInterpolation", "", kNot310B, everywhere(set_of(DataType::kFloat16)), kLacking},
    {Page::kCompareOperator, "operator< operator== operator!=", " between tensors", kNot310B, kWhatever},
    {Page::kCompareResult, "Compare Compares", " into a tensor", kAllSocs, everywhere(kBytes), kOmitted},
    {Page::kCompareIntoRegister, "Compare", " into the register", kNot310B, everywhere(kFloats), kOmitted},
    {Page::kCompareMask, "GetCmpMask SetCmpMask", "", kNot310B, kWhatever},
    {Page::kSelector, "Select", " by a selMask", kAllSocs,
     everywhere(set_of(DataType::kUint8, DataType::kUint16, DataType::kUint32, DataType::kUint64)), kOmitted},
    {Page::kSumRegister, "GetReduceRepeatSumSpr", "", kNot310, everywhere(kFloats), kLacking},
    {Page::kExtremeRegister, "GetReduceRepeatMaxMinSpr", " without an index",
     socs(kOmitted, kOmitted, kListed, kOmitted), everywhere(kFloats), kLacking},
    {Page::kExtremeAndIndexRegisters, "GetReduceRepeatMaxMinSpr", " with an index",
     socs(kListed, kOmitted, kOmitted, kOmitted), everywhere(kFloats), kLacking},
    {Page::kTransposeSquare, "Transpose", "", kAllSocs, everywhere(kHalves), kLacking},
    {Page::kTransposeSquareByType, "Transpose", " with TRANSPOSE_ND2ND_B16", kAllSocs,
     everywhere(set_of(DataType::kUint16), kHalves), kOmitted},
    {Page::kTransposeChannels, "Transpose", " between NCHW and NHWC", kNot310B,
     everywhere(kBytes | kPlain, kBrain | set_of(DataType::kComplex32)), kLacking},
    {Page::kTransposeBlocks, "TransDataTo5HD", "", kAllSocs, everywhere(kBytes | kPlain, kBrain), kLacking},

    {Page::kCrossCoreFlag, "CrossCoreSetFlag CrossCoreWaitFlag", "", socs(kListed, kLacking, kLacking, kListed),
     kWhatever, kListed, "use IBSet and IBWait, or the SyncAll that takes two workspaces"},
    {Page::kFlagToOneCore, "CrossCoreSetFlag", " in mode 4", socs(kLacking, kLacking, kLacking, kListed),
     kWhatever, kListed, "use mode 2, in which both vector cores take part"},
    {Page::kHardwareSyncAll, "SyncAll", " without workspaces", socs(kListed, kOmitted, kLacking, kListed),
     kWhatever, kListed, "give it a workspace in global memory and one in UB"},
    {Page::kSyncThroughMemory, "SyncAll IBSet IBWait InitDetermineComputeWorkspace", " through a workspace", kNot310B,
     kWhatever},
}};
// clang-format on

static_assert(std::ranges::adjacent_find(kPages, std::greater_equal(), &PageRow::page) == kPages.end(),
              "the rows must be in the order of Page, one for each");

constexpr std::array<FormLimits, static_cast<size_t>(Opcode::kEnd)> kFormLimits = form_limits();

constexpr Support kReduceOrders{kAny, set_of(ReduceResult::kValueIndex, ReduceResult::kValue),
                                set_of(ReduceResult::kValueIndex, ReduceResult::kIndexValue)};

constexpr Support kMustNameRounding = only_on_3510(set_of(CastMode::kNone));

constexpr std::array<Conversion, 5> kOmittedCasts{{
    {DataType::kInt16, DataType::kFloat16, kMustNameRounding},
    {DataType::kInt32, DataType::kFloat32, kMustNameRounding},
    {DataType::kFloat16, DataType::kInt4, kMustNameRounding},
    {DataType::kFloat16, DataType::kInt8, kMustNameRounding},
    {DataType::kFloat16, DataType::kUint8, kMustNameRounding},
}};

constexpr std::array<Conversion, 2> kScalarCasts{{
    {DataType::kFloat32, DataType::kFloat16, everywhere(set_of(CastMode::kOdd))},
    {DataType::kFloat32, DataType::kInt32,
     everywhere(set_of(CastMode::kRint, CastMode::kFloor, CastMode::kCeil, CastMode::kRound))},
}};

}  // namespace belay::isa
