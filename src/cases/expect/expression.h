// The value of an expression for expected values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "belay/abi/host/operator_definition.h"
#include "cases/request.h"

namespace belay::cases {

// The names that an expression may use. A bfloat16 tensor counts as float32, and a dynamic input as a list.
struct Scope {
  std::map<std::string, TensorList> tensors;
  std::map<std::string, host::AttrValue> attributes;

  // For a function in a script: the order of its arguments, and which of its results is wanted.
  std::vector<std::string> input_names;
  std::string output_name;
  size_t output_position = 0;  // among all the output tensors
  size_t member = 0;           // of a dynamic output

  // If the result is to be an input's values.
  struct Made {
    TensorType type;
    std::string seed;
  };
  std::optional<Made> made;
};

// + - * / over numbers, and floating tensors of one dtype and shape, with the bits that NumPy would give. This needs no
// Python. Nothing for any other expression.
std::optional<Array> evaluate_arithmetic(std::string_view expression, const Scope& scope);

Result<Array> evaluate_with_numpy(const Expected& expected, const Scope& scope, double timeout_seconds);

// Each output with its expected values.
Result<std::vector<std::pair<TensorPtr, Array>>> call_reference(const ReferenceFunction& reference,
                                                                const std::map<std::string, TensorList>& tensors,
                                                                double timeout_seconds);

Result<Array> read_array(const fs::path& npy_file);

}  // namespace belay::cases
