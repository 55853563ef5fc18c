// A fault in the author's operator, as a value.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "belay/abi/source_location.h"

namespace belay {

// Stable identifiers. docs/findings.md describes each.
namespace rule {
constexpr std::string_view kUbCapacity = "ub-capacity";
constexpr std::string_view kUbOutOfBounds = "ub-out-of-bounds";
constexpr std::string_view kUbMisaligned = "ub-misaligned";
constexpr std::string_view kVectorOverlap = "vector-overlap";
constexpr std::string_view kUninitializedUse = "uninitialized-use";
constexpr std::string_view kCopyLengthUnaligned = "copy-length-unaligned";
constexpr std::string_view kParamRange = "param-range";
constexpr std::string_view kGmOutOfBounds = "gm-out-of-bounds";
constexpr std::string_view kWorkspaceOutOfBounds = "workspace-out-of-bounds";
constexpr std::string_view kGmCoreRace = "gm-core-race";
constexpr std::string_view kGmScalarCacheline = "gm-scalar-cacheline";
constexpr std::string_view kOutputUnwritten = "output-unwritten";
constexpr std::string_view kInputWritten = "input-written";
constexpr std::string_view kPipeRace = "pipe-race";
constexpr std::string_view kFlagUnpaired = "flag-unpaired";
constexpr std::string_view kEventLimit = "event-limit";
constexpr std::string_view kQueueExhausted = "queue-exhausted";
constexpr std::string_view kQueueMisuse = "queue-misuse";
constexpr std::string_view kQueueLeak = "queue-leak";
constexpr std::string_view kModeNotRestored = "mode-not-restored";
constexpr std::string_view kSyncAllBlocks = "sync-all-blocks";
constexpr std::string_view kCrossCoreDeadlock = "cross-core-deadlock";
constexpr std::string_view kTilingNarrowing = "tiling-narrowing";
constexpr std::string_view kTilingKeyUnhandled = "tiling-key-unhandled";
constexpr std::string_view kTilingResultInvalid = "tiling-result-invalid";
constexpr std::string_view kCubeTilingInvalid = "cube-tiling-invalid";
constexpr std::string_view kSelectContract = "select-contract";
constexpr std::string_view kLibraryContract = "library-contract";
constexpr std::string_view kSinkRegistration = "sink-registration";
constexpr std::string_view kSinkNullData = "sink-null-data";
constexpr std::string_view kSinkWorkspace = "sink-workspace";
constexpr std::string_view kTilingRefused = "tiling-refused";
constexpr std::string_view kTilingSizeUnset = "tiling-size-unset";
constexpr std::string_view kUnsupportedDtype = "unsupported-dtype";
constexpr std::string_view kUnsupportedApi = "unsupported-api";
constexpr std::string_view kBuildAssumed = "build-assumed";
constexpr std::string_view kBeyondCann = "beyond-cann";
constexpr std::string_view kKernelAssert = "kernel-assert";
constexpr std::string_view kCrash = "crash";
constexpr std::string_view kHang = "hang";
constexpr std::string_view kOutputMismatch = "output-mismatch";
constexpr std::string_view kInferShapeMismatch = "infer-shape-mismatch";
constexpr std::string_view kLooseTolerance = "loose-tolerance";
constexpr std::string_view kUnexpectedPass = "unexpected-pass";
constexpr std::string_view kRuntimeMisuse = "runtime-misuse";
}  // namespace rule

enum class Severity : uint8_t { kWarning, kError };

// Another place that bears on a finding, such as the other side of a race.
struct Note {
  std::string message;
  std::string file;  // may be empty
  int line = 0;
  std::string core;  // empty on the host side, or if it is the finding's own

  static Note at(SourceLocation where, std::string message, std::string core = "");
  bool operator==(const Note&) const = default;
};

struct Finding {
  std::string rule;
  Severity severity = Severity::kError;
  std::string message;
  std::string file;  // empty when no one line is at fault
  int line = 0;
  std::string core;         // the first core that met it; empty on the host side
  uint32_t core_count = 0;  // how many did
  std::vector<Note> notes;
  std::string hint;    // the likely mend
  std::string tensor;  // as the OpDef names it, if the finding is about one output as a whole

  static Finding at(SourceLocation where, std::string_view rule, Severity severity, std::string message);
  bool operator==(const Finding&) const = default;
};

using FindingSink = std::function<void(Finding)>;

// Appends `finding`, unless another core has reported the same rule on the same line: then that one counts it.
void merge(std::vector<Finding>& findings, Finding finding);

bool has_error(const std::vector<Finding>& findings);

// "file:line: error: message [rule]"
std::string to_string(const Finding& finding);

}  // namespace belay
