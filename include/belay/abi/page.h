// The calls, and forms of calls, whose pages list SoCs or dtypes that no opcode's row decides.
#pragma once

#include <cstdint>

namespace belay::isa {

// Each has a row in src/isa/pages.cpp.
enum class Page : uint8_t {
  kCopyWithGlobal,
  kCopyWithinUb,
  kCopyPadded,
  kCopySlices,
  kCopyToFractalsInUb,
  kCopyFromFractals,
  kPadValue,
  kAtomicExtremes,
  kBypassCache,
  kCacheTarget,
  kAtomicCacheTarget,
  kDataBarrier,
  kDequantScale,
  kBroadcastBlocks,
  kBilinear,
  kCompareOperator,
  kCompareResult,
  kCompareIntoRegister,
  kCompareMask,
  kSelector,
  kSumRegister,
  kExtremeRegister,
  kExtremeAndIndexRegisters,
  kTransposeSquare,
  kTransposeSquareByType,
  kTransposeChannels,
  kTransposeBlocks,
  kCrossCoreFlag,
  kFlagToOneCore,
  kHardwareSyncAll,
  kSyncThroughMemory,
  kEnd,
};

}  // namespace belay::isa
