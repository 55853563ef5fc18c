// The rules that a finding can be about.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/result.h"

// X(constant, name), in alphabetical order. Names are stable. A rule also needs its page, share/belay/rules/NAME.txt,
// or rule.cpp does not compile.
#define BELAY_RULES(X)                                \
  X(kArrayOutOfBounds, "array-out-of-bounds")         \
  X(kAutoSyncNotInline, "auto-sync-not-inline")       \
  X(kBarrierDivergence, "barrier-divergence")         \
  X(kBeyondCann, "beyond-cann")                       \
  X(kBuildAssumed, "build-assumed")                   \
  X(kCandidateRejected, "candidate-rejected")         \
  X(kChipMayDiffer, "chip-may-differ")                \
  X(kCollectiveMismatch, "collective-mismatch")       \
  X(kCopyLengthUnaligned, "copy-length-unaligned")    \
  X(kCrash, "crash")                                  \
  X(kCrossCoreDeadlock, "cross-core-deadlock")        \
  X(kCubeTilingInvalid, "cube-tiling-invalid")        \
  X(kDeviceCompiler, "device-compiler")               \
  X(kEventLimit, "event-limit")                       \
  X(kExtremeValues, "extreme-values")                 \
  X(kFlagUnpaired, "flag-unpaired")                   \
  X(kGmCoreRace, "gm-core-race")                      \
  X(kGmOutOfBounds, "gm-out-of-bounds")               \
  X(kGmScalarCacheline, "gm-scalar-cacheline")        \
  X(kHang, "hang")                                    \
  X(kInferShapeMismatch, "infer-shape-mismatch")      \
  X(kInputWritten, "input-written")                   \
  X(kKernelAssert, "kernel-assert")                   \
  X(kLaunchBounds, "launch-bounds")                   \
  X(kLibraryContract, "library-contract")             \
  X(kLooseTolerance, "loose-tolerance")               \
  X(kMemoryBarrier, "memory-barrier")                 \
  X(kModeNotRestored, "mode-not-restored")            \
  X(kNondeterministicSum, "nondeterministic-sum")     \
  X(kOffsetWraps, "offset-wraps")                     \
  X(kOutputMismatch, "output-mismatch")               \
  X(kOutputUnwritten, "output-unwritten")             \
  X(kParamRange, "param-range")                       \
  X(kPipeRace, "pipe-race")                           \
  X(kQueueExhausted, "queue-exhausted")               \
  X(kQueueLeak, "queue-leak")                         \
  X(kQueueMisuse, "queue-misuse")                     \
  X(kRuntimeMisuse, "runtime-misuse")                 \
  X(kSelectContract, "select-contract")               \
  X(kSinkNullData, "sink-null-data")                  \
  X(kSinkRegistration, "sink-registration")           \
  X(kSinkWorkspace, "sink-workspace")                 \
  X(kStateUninitialized, "state-uninitialized")       \
  X(kSyncAllBlocks, "sync-all-blocks")                \
  X(kTestFailed, "test-failed")                       \
  X(kThreadRace, "thread-race")                       \
  X(kTilingKeyUnhandled, "tiling-key-unhandled")      \
  X(kTilingNarrowing, "tiling-narrowing")             \
  X(kTilingRefused, "tiling-refused")                 \
  X(kTilingResultInvalid, "tiling-result-invalid")    \
  X(kTilingSizeUnset, "tiling-size-unset")            \
  X(kUbCapacity, "ub-capacity")                       \
  X(kUbMisaligned, "ub-misaligned")                   \
  X(kUbOutOfBounds, "ub-out-of-bounds")               \
  X(kUnalignedStoreLost, "unaligned-store-lost")      \
  X(kUnexpectedPass, "unexpected-pass")               \
  X(kUninitializedUse, "uninitialized-use")           \
  X(kUnknownRule, "unknown-rule")                     \
  X(kUnsupportedApi, "unsupported-api")               \
  X(kUnsupportedDtype, "unsupported-dtype")           \
  X(kValueOutOfRange, "value-out-of-range")           \
  X(kVectorOverlap, "vector-overlap")                 \
  X(kWorkspaceOutOfBounds, "workspace-out-of-bounds") \
  X(kWorkspaceSizeUnset, "workspace-size-unset")

namespace belay {

#define BELAY_CONSTANT(constant, name) constant,
enum class Rule : uint8_t { BELAY_RULES(BELAY_CONSTANT) };

namespace rule {
using enum Rule;
inline constexpr std::array kAll{BELAY_RULES(BELAY_CONSTANT)};
}  // namespace rule
#undef BELAY_CONSTANT

std::string_view name_of(Rule rule);

struct NearestRule {
  Rule rule;
  size_t edits;  // of one letter each, that lead to its name
};

NearestRule nearest_rule(std::string_view name);

// Takes any letter case, and underscores for hyphens. The error names the nearest rule, and lists them all.
Result<Rule> rule_named(std::string_view name);
// Each text is one rule, or several with commas between them.
Result<std::vector<Rule>> rules_named(const std::vector<std::string>& lists);

// In JSON a rule is its name.
void to_json(auto& json, Rule rule) { json = name_of(rule); }

}  // namespace belay
