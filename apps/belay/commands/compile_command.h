// `belay c++` and `belay aclnn`: the commands that build for programs.
#pragma once

#include "process/process.h"
#include "scaffold/aclnn_package.h"

namespace belay::app {

// Returns the exit status.
int compile(const toolchain::Command& arguments);

// `belay aclnn`.
int write_aclnn(const runner::AclnnRequest& request);

}  // namespace belay::app
