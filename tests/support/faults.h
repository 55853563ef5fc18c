// A kernel that takes a flag for its fault, held to the one finding that the fault should give.
#pragma once

#include "support/device.h"

namespace belay::test {

// `run(device, is_faulty)` runs the kernel. `rule` ends in "?" for a warning. The faulty kernel runs on `faulty_soc`.
inline void expect_fault(const std::string& rule, const std::string& message, const char* right_soc,
                         const char* faulty_soc, const std::function<Rules(Device&, bool)>& run) {
  Device right(right_soc);
  EXPECT_EQ(run(right, false), Rules{}) << message << ": " << right.findings[0].message;
  Device faulty(faulty_soc);
  const Rules rules = run(faulty, true);
  ASSERT_FALSE(rules.empty()) << message;
  EXPECT_EQ(rules[0], rule) << message;
  EXPECT_THAT(faulty.findings[0].message, testing::HasSubstr(message));
}

}  // namespace belay::test
