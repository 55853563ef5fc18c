// What a new operator computes until its author writes the real thing, and the text that this puts into the templates.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "scaffold/prototype.h"

namespace belay::scaffold {

// Element by element, over tensors of one length. If it takes other shapes too, it gives zeros for them.
struct StandIn {
  enum class Formula : uint8_t { kSum, kCopy, kZero };

  explicit StandIn(const Prototype& prototype);

  // Such as "z = x + y".
  std::string describe() const;

  const Prototype& op;
  std::vector<const host::Parameter*> sources;  // the inputs that are never absent; the first gives the shape
  size_t read_count = 0;                        // of those, from the first
  std::vector<Formula> formulas;                // for each output
  bool takes_any_shapes = false;
};

// By the name between two @ in a template. A line that holds only such a name is repeated for each entry.
using Fillings = std::map<std::string, std::vector<std::string>>;

void add_host_fillings(const StandIn& stand_in, Fillings& fillings);
void add_kernel_fillings(const StandIn& stand_in, Fillings& fillings);
void add_test_fillings(const StandIn& stand_in, Fillings& fillings);

inline DataType dtype_at(const host::Parameter& parameter, size_t combination) {
  return static_cast<DataType>(parameter.dtypes[combination]);
}

// The tiling field that has the count of its elements.
std::string length_field(const host::Parameter& parameter, bool is_output);

// With a _ after it, if C++ or the templates have another use for the name.
std::string cpp_name(const std::string& name);

// As C++ writes it, or as JSON does; zero or empty if it has no default.
std::string literal_of(const host::AttrValue& value, bool as_json);

}  // namespace belay::scaffold
