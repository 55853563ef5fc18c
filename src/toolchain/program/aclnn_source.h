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

struct AclnnOperator {
  std::string type;
  fs::path project;
  std::string soc;  // may be empty
  fs::path third_party;
};

Result<AclnnSource> aclnn_source(const host::OperatorDescription& op, const AclnnOperator& where);

// Functions that build the real ones at their first call. They need no OpDef, and have no header.
AclnnSource on_demand_source(const AclnnOperator& where);

// As CANN names an operator's files. A run of capitals is one word: NLLLoss gives nll_loss.
std::string snake_case(std::string_view name);

}  // namespace belay::toolchain
