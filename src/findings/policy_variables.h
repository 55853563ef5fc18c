// The policy of a program, which has no options of Belay's.
#pragma once

#include "findings/policy.h"

namespace belay {

// From BELAY_IGNORE, BELAY_WARN, BELAY_ERROR, BELAY_SUPPRESSIONS, BELAY_WRITE_SUPPRESSIONS and BELAY_REASON. No file is
// read yet.
Result<Policy> policy_from_variables();

// The other way. Each variable is there, and is empty where the policy has the default.
Result<std::map<std::string, std::string>> variables_of(const Policy& policy);

}  // namespace belay
