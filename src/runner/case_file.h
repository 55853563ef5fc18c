// msopst case files: the JSON in which operator projects keep their system tests.
#pragma once

#include "host/description.h"
#include "runner/request.h"

namespace belay::runner {

// One case of a file, at one of its dtype combinations.
struct FiledCase {
  struct Tensor {
    TensorSpec spec;  // under the file's own name for it
    bool is_absent = false;
    bool has_shape = true;
    std::string format;
    std::optional<Range> range;
  };

  fs::path file;
  std::string name;   // the case's, then its dtypes if it has several combinations
  std::string error;  // why it cannot be run
  std::string op_type;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<NamedText> attributes;
  std::optional<ReferenceFunction> reference;
  std::optional<double> tolerance;
  double mismatch_share = 0;
};

// A file that cannot be read gives one case, with the error.
std::vector<FiledCase> read_case_file(const fs::path& file);

// The file itself, or the case files anywhere under a folder, in order.
Result<std::vector<fs::path>> find_case_files(const fs::path& path);

// `base` with the case filled in. Tensors go by name if the operator has all the names, and else by position, as in
// msopst.
Result<Request> request_for(const FiledCase& filed, const host::LibraryDescription& library, Request base);

}  // namespace belay::runner
