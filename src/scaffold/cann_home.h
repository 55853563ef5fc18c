// A folder that stands in for CANN's, with room for one package of operators, and the variables that lead to it.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace belay::scaffold {

struct CannHome {
  struct Variable {
    std::string name;
    std::string value;
    bool is_search_path = false;  // so the value goes before what it has
  };

  fs::path package() const { return root / "opp/vendors" / vendor / "op_api"; }
  std::vector<Variable> variables() const;

  // Only what Belay has left may be replaced, so that a project or a real installation comes to no harm.
  Status check_replacing(const std::vector<fs::path>& package_files) const;
  Status lay_out() const;

  fs::path root;  // whole
  std::string vendor;
};

}  // namespace belay::scaffold
