// What a kernel's build has turned off, of the things that matter when it runs.
#pragma once

#include <cstdint>

namespace belay {

enum BuildSwitch : uint8_t {
  kNoDebugCalls = 1,  // ASCENDC_DUMP is 0
  kNoUbForCalls = 2,  // --cce-disable-asc-reserved-ubuf
  kNoUbForStack = 4,  // --cce-disable-vf-stack-reserved-ubuf
};

}  // namespace belay

// Read from the macros where it is used, since a source may define ASCENDC_DUMP after Belay's headers have been read.
#define BELAY_BUILD_SWITCHES                                             \
  (BELAY_IS_DIGIT(ASCENDC_DUMP, '0') * ::belay::kNoDebugCalls |          \
   BELAY_IS_DIGIT(BELAY_NO_UB_FOR_CALLS, '1') * ::belay::kNoUbForCalls | \
   BELAY_IS_DIGIT(BELAY_NO_UB_FOR_STACK, '1') * ::belay::kNoUbForStack)
#define BELAY_IS_DIGIT(macro, digit) BELAY_IS_SPELT(digit, macro)
#define BELAY_IS_SPELT(digit, ...) (sizeof(#__VA_ARGS__) == 2 && #__VA_ARGS__[0] == digit)
