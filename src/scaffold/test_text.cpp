// What varies in the case file, the reference and the pytest file of a new operator.
#include <algorithm>

#include "base/text.h"
#include "scaffold/stand_in.h"

namespace belay::scaffold {
namespace {

using host::Parameter;
using host::Presence;

// Python's own, and those that the files and Belay's calls have a use for.
constexpr std::string_view kTakenPythonNames =
    "False None True and as assert async await break class continue def del elif else except finally for from global "
    "if import in is lambda nonlocal not or pass raise return try while with yield "
    "np reference budget executor expect memory over shapes shards";

std::string python_name(const std::string& name) {
  return std::ranges::count(split(kTakenPythonNames, ' '), name) == 0 ? name : name + "_";
}

// The members of a list are numbered after it.
std::string member_name(const Parameter& parameter) {
  return parameter.name + (parameter.presence == Presence::kDynamic ? "0" : "");
}

std::string case_tensor(const Parameter& parameter, bool is_input) {
  const auto dtypes = mapped(parameter.dtypes, [](ge::DataType each) {
    return each == ge::DT_FLOAT ? "float" : name_of(static_cast<DataType>(each));
  });
  const auto formats = mapped(parameter.formats, ge::GetFormatName);
  return fmt::format(R"({{"name": "{}", "type": ["{}"], "format": ["{}"], "shape": [3, 33337]{}}})",
                     member_name(parameter), fmt::join(dtypes, "\", \""), fmt::join(formats, "\", \""),
                     is_input ? R"(, "data_distribute": ["uniform"], "value_range": [[-10, 10]])" : "");
}

void put_commas_between(std::vector<std::string>& lines) {
  for (size_t i = 0; i + 1 < lines.size(); ++i) lines[i] += ",";
}

std::string result_of(const StandIn& stand_in, size_t output) {
  const auto source = [&](size_t index) {
    const Parameter& input = *stand_in.sources[index];
    return python_name(input.name) + (input.presence == Presence::kDynamic ? "[0]" : "");
  };
  if (stand_in.formulas[output] == StandIn::Formula::kSum) return source(0) + " + " + source(1);
  if (stand_in.formulas[output] == StandIn::Formula::kCopy) return source(0);
  const DataType type = dtype_at(stand_in.op.outputs[output], 0);
  return fmt::format("np.zeros({}{})", stand_in.sources.empty() ? "()" : source(0) + ".shape",
                     part_type(type) == type ? "" : ", complex");
}

void add_reference(const StandIn& stand_in, Fillings& fillings) {
  for (const Parameter& input : stand_in.op.inputs) {
    const std::string member = python_name(member_name(input));
    fillings["INPUTS"].push_back(python_name(input.name));
    fillings["CASE_PARAMETERS"].push_back(member);
    fillings["CASE_VALUES"].push_back(
        fmt::format(fmt::runtime(input.presence == Presence::kDynamic ? "[{}[\"value\"]]" : "{}[\"value\"]"), member));
  }
  for (size_t i = 0; i < stand_in.formulas.size(); ++i) fillings["RESULTS"].push_back(result_of(stand_in, i));
  if (stand_in.formulas.empty()) fillings["RESULTS"] = {"()"};
  if (std::ranges::count(stand_in.formulas, StandIn::Formula::kZero) != 0)
    fillings["IMPORTS"] = {"import numpy as np", ""};
}

void add_dtypes(const StandIn& stand_in, Fillings& fillings) {
  std::vector<Parameter> given = stand_in.op.inputs;
  if (stand_in.sources.empty()) std::ranges::copy(stand_in.op.outputs, std::back_inserter(given));
  for (size_t i = 0; i < given[0].dtypes.size(); ++i) {
    const auto entries = mapped(given, [&](const Parameter& each) {
      return fmt::format(R"("{}": "{}")", python_name(each.name), name_of(dtype_at(each, i)));
    });
    add_once(fillings["DTYPES"], fmt::format("{{{}}},", fmt::join(entries, ", ")));
  }
}

}  // namespace

void add_test_fillings(const StandIn& stand_in, Fillings& fillings) {
  const Prototype& op = stand_in.op;
  for (const Parameter& input : op.inputs) fillings["CASE_INPUTS"].push_back(case_tensor(input, true));
  for (const Parameter& output : op.outputs) fillings["CASE_OUTPUTS"].push_back(case_tensor(output, false));
  std::string required;
  for (const host::Attribute& attribute : op.attributes) {
    const host::AttrType type = attribute.value.type;
    std::string value = literal_of(attribute.value, true);
    fillings["CASE_ATTRIBUTES"].push_back(
        fmt::format(R"({{"name": "{}", "type": "{}", "value": {}}})", attribute.name, spelling_of(type), value));
    if (type == host::AttrType::kBool || type == host::AttrType::kListBool) {
      std::ranges::replace(value, 't', 'T');
      std::ranges::replace(value, 'f', 'F');
    }
    if (attribute.is_required) required += fmt::format("{}={}, ", python_name(attribute.name), value);
  }
  fillings["ATTRIBUTES"] = {required};
  for (const char* list : {"CASE_INPUTS", "CASE_OUTPUTS", "CASE_ATTRIBUTES"}) put_commas_between(fillings[list]);
  add_reference(stand_in, fillings);
  add_dtypes(stand_in, fillings);
}

}  // namespace belay::scaffold
