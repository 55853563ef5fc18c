// `belay c++` and `belay aclnn`: the commands that build for programs.
#pragma once

#include "runner/aclnn_package.h"
#include "toolchain/process.h"

namespace belay::app {

// Returns the exit status.
int compile(const toolchain::Command& arguments);

// `belay aclnn`.
int write_aclnn(const runner::AclnnRequest& request);

}  // namespace belay::app
