// What installing an operator package gives a program: aclnn_OP.h and libcust_opapi.so, in a folder that stands in for
// CANN's. The functions run the projects from their sources, so only a changed OpDef calls for a new package.
#pragma once

#include <string>
#include <vector>

#include "scaffold/cann_home.h"

namespace belay::scaffold {

struct AclnnRequest {
  // Operators, or folders of them. Those of a large folder are built at their first call, and get no header.
  std::vector<fs::path> projects;
  fs::path home;
  std::string vendor = "customize";
  std::string soc;
  fs::path third_party;  // as in project::Choices
  // Each kernel is compiled once for each of these families that its operator registers; with none, for the first.
  std::optional<std::vector<std::string>> built_families;
};

// Gives the headers.
Result<std::vector<fs::path>> write_aclnn_package(const AclnnRequest& request);

// The same, in a folder of the cache that stays the same for the same request, since builds remember where CANN is.
// There may be no projects.
Result<CannHome> cached_home(const AclnnRequest& request);

}  // namespace belay::scaffold
