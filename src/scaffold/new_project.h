// Writes a project that works as it stands: an operator in CANN's layout, a case file and a pytest file.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace belay::scaffold {

struct NewProjectRequest {
  fs::path directory;       // absent or empty; by default, named after the first operator of the prototype file
  fs::path prototype_file;  // msopgen's JSON; without one, the operator adds two tensors
  std::string op_type;      // by default all of the file's; without a file, the directory's name in CamelCase
  std::string soc = "ascend910b";
  std::string kind;     // of template, in place of a prototype file: elementwise, row-wise, matmul or pytorch
  std::string example;  // one of Belay's, to copy in place of all that
};

struct NewProject {
  fs::path directory;
  std::vector<fs::path> files;        // inside it
  std::vector<std::string> formulas;  // for each operator, such as "MyAdd: z = x + y"
};

// Writes all of it or nothing, and replaces no file.
Result<NewProject> create_project(const NewProjectRequest& request);

}  // namespace belay::scaffold
