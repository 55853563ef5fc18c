// msopst case files: the JSON in which operator projects keep their system tests.
#pragma once

#include <memory>

#include "cases/case_combinations.h"
#include "cases/request.h"
#include "host/description.h"

namespace belay::cases {

// One case of a file, at one of its combinations.
struct FiledCase {
  struct Tensor {
    TensorSpec spec;  // under the file's own name for it
    bool is_absent = false;
    bool has_shape = true;
    std::string format;
  };

  // The case cannot be read until a function has filled it in.
  struct Fuzz {
    fs::path script;
    std::string function;
    size_t number = 0;  // of this call, from 1
    std::shared_ptr<const Json> description;
    CaseCombination combination;
  };

  fs::path file;
  std::string name;   // the case's, then what tells its combination from the others; empty if the file is unreadable
  std::string error;  // why it cannot be run
  std::optional<Fuzz> fuzz;
  std::shared_ptr<const Json> kit_row;  // its cells by their columns, if it is a case of the test kit
  std::string op_type;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<NamedText> attributes;
  std::optional<ReferenceFunction> reference;
  std::optional<ToleranceChoice> tolerance;
  bool should_fail = false;
  RuleLevels levels;
  std::vector<std::string> partial_outputs;
  bool deterministic = false;
};

// A file that cannot be read gives one case, with the error.
std::vector<FiledCase> read_case_file(const fs::path& file);

// Fills in `filed`, which has its file already, from an entry that check_case_fields has accepted.
Status read_case(const Json& description, const CaseCombination& combination, FiledCase& filed);

// Calls the function of `filed.fuzz`, with Python's random numbers seeded, and reads the case with what it gives.
Result<FiledCase> draw_fuzzed_case(const FiledCase& filed, const Request& base);

// `base` with the case filled in. Tensors go by name if the operator has all the names, and else by position, as in
// msopst.
Result<Request> request_for(const FiledCase& filed, const host::LibraryDescription& library, Request base);

// Of a case file of either kind.
Result<std::string> case_file_text(const fs::path& file);

}  // namespace belay::cases
