// Operators as msopgen's JSON files declare them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "belay/abi/host/operator_definition.h"
#include "graph/types.h"

namespace belay::scaffold {

// Every name is an identifier, and every parameter has one dtype and one format for each combination.
struct Prototype {
  std::string type;
  std::vector<host::Parameter> inputs;
  std::vector<host::Parameter> outputs;
  std::vector<host::Attribute> attributes;
};

Result<std::vector<Prototype>> parse_prototypes(std::string_view json);

// As the JSON files spell it, such as "list_int".
std::string_view spelling_of(host::AttrType type);

}  // namespace belay::scaffold
