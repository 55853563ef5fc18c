// What installing an operator package gives a program: aclnn_OP.h and libcust_opapi.so, in a folder that stands in for
// CANN's. The functions run the projects from their sources, so only a changed OpDef calls for a new package.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace belay::scaffold {

struct AclnnRequest {
  std::vector<fs::path> projects;
  fs::path home;
  std::string vendor = "customize";
  std::string soc;
  fs::path third_party;  // as in project::Choices
};

// Gives the headers.
Result<std::vector<fs::path>> write_aclnn_package(const AclnnRequest& request);

}  // namespace belay::scaffold
