// Has CMake work out generator expressions, and the flags that a library gets from those that it links.
//
// The project itself cannot be generated: CANN's sources and libraries are missing. So a second project has an imported
// target with the same properties for each library, and writes each expression to a file.
#pragma once

#include "project/cmake/configure.h"

namespace belay::project::cmake {

using Properties = std::map<std::string, std::string>;

class Expressions {
 public:
  explicit Expressions(const Configuration& configuration);

  const std::map<std::string, Properties>& libraries() const { return libraries_; }
  // As the operator's folder left it.
  std::string variable(const std::string& name) const { return variables_.contains(name) ? variables_.at(name) : ""; }

  // These replace `list`, which must stay where it is, when `evaluate` runs.
  void ask(std::vector<std::string>& list);
  void ask_for_flags(const std::string& library, std::vector<std::string>& list);

  // A list that CMake refuses keeps its plain elements, and is an assumption.
  Status evaluate(std::vector<Assumption>& assumptions);

 private:
  fs::path folder_;
  std::map<std::string, Properties> libraries_;
  Properties variables_;
  std::string probes_;
  std::vector<std::vector<std::string>*> lists_;
};

}  // namespace belay::project::cmake
