// The link from a test program to the `belay test` that has started it. Without one, nothing is sent.
#pragma once

#include "findings/finding.h"

namespace belay::acl {

// It holds the link's descriptor.
constexpr const char* kTestLinkVariable = "BELAY_TEST_LINK";

struct TestEvent {
  enum class Kind : uint8_t { kStart, kFailure, kFinding, kLaunch, kCommand, kEnd, kSkip };

  Kind kind = Kind::kStart;
  Finding finding;  // its message is a test's name, or a command
  // A command's status. At a test's end, how often it has called one of Belay's tilers.
  uint64_t number = 0;
};

void send_to_tester(const TestEvent& event);

}  // namespace belay::acl
