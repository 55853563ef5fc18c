// The C functions that CANN generates from an OpDef: aclnnOpGetWorkspaceSize and aclnnOp.
#pragma once

#include <string>

#include "base/file.h"
#include "host/description.h"

namespace belay::toolchain {

struct AclnnSource {
  std::string header_name;  // such as aclnn_add_custom.h
  std::string header;
  std::string definitions;
};

// `soc` may be empty.
Result<AclnnSource> aclnn_source(const host::OperatorDescription& op, const fs::path& project, const std::string& soc,
                                 const fs::path& third_party);

// As CANN names an operator's files. A run of capitals is one word: NLLLoss gives nll_loss.
std::string snake_case(std::string_view name);

}  // namespace belay::toolchain
