#include "cases/declared_names.h"

#include <algorithm>

#include "base/text.h"

namespace belay::cases {
namespace {

using host::OperatorDescription;
using host::Parameter;

template <typename Declared>
void add_names(std::vector<std::string>& names, const std::vector<Declared>& declarations) {
  for (const Declared& declared : declarations) add_once(names, declared.name);
}

enum class Repeats : uint8_t { kAllowed, kRefused };

template <typename Given>
Status respell(std::vector<Given>& given, const std::vector<std::string>& names, std::string_view kind,
               Repeats repeats) {
  for (auto item = given.begin(); item != given.end(); ++item) {
    const auto index = find_name(names, item->name);
    if (!index) return error("unknown {} '{}'; choose from: {}", kind, item->name, list_or_none(names));
    item->name = names[*index];
    if (repeats == Repeats::kRefused && std::ranges::count(given.begin(), item, item->name, &Given::name) != 0) {
      return error("the {} {} is given twice", kind, item->name);
    }
  }
  return {};
}

// Where an operator takes a dtype that NumPy lacks, and not the file's own, the file's values are rounded to it.
void adopt_stand_in(TensorSpec& input, const std::vector<const OperatorDescription*>& operators) {
  const auto is_taken = [&](DataType dtype) {
    const auto takes = [&](const host::Signature& signature) {
      const auto parameter = std::ranges::find(signature.inputs, input.name, &Parameter::name);
      return parameter != signature.inputs.end() &&
             std::ranges::count(parameter->dtypes, static_cast<ge::DataType>(dtype)) != 0;
    };
    return std::ranges::any_of(operators, [&](const OperatorDescription* op) {
      return takes(op->general) || std::ranges::any_of(op->by_soc, takes);
    });
  };
  DataType& dtype = input.type.dtype;
  if (!input.has_files_dtype || is_taken(dtype)) return;
  std::vector<DataType> meant;
  for (const DataTypeRow& row : kDataTypes) {
    if (dtype_standing_for(row.type) == dtype && is_taken(row.type)) meant.push_back(row.type);
  }
  // bfloat16 comes first, and loses the least. Between the narrower ones, only the user can choose.
  if (meant.size() == 1 || (!meant.empty() && meant[0] == DataType::kBfloat16)) dtype = meant[0];
}

// An expectation without a name is for each output that the case has.
std::vector<Expected> for_each_output(const Request& request, const OperatorDescription& op) {
  std::vector<Expected> named;
  for (const Expected& expected : request.expectations) {
    if (!expected.name.empty()) named.push_back(expected);
    for (const Parameter& output : expected.name.empty() ? op.general.outputs : std::vector<Parameter>()) {
      const auto given = std::ranges::count_if(
          request.outputs, [&](const TensorSpec& spec) { return lower_case(spec.name) == lower_case(output.name); });
      const bool is_list = output.presence == host::Presence::kDynamic;
      for (auto count = is_list ? given : output.presence == host::Presence::kRequired || given != 0; count > 0;
           --count)
        named.push_back({output.name, expected.text});
    }
  }
  return named;
}

Status check_is_random(const std::string& name, const Request& request, const char* option) {
  const auto is_drawn = [&](const TensorSpec& input) {
    return input.name == name && input.file.empty() && !input.bytes;
  };
  if (std::ranges::any_of(request.inputs, is_drawn)) return {};
  return error("{} has nothing to do for {}, which is not given as {}=DTYPE:SHAPE for random values", Option{option},
               name, name);
}

}  // namespace

Result<Request> with_declared_names(const Request& request, const std::vector<const OperatorDescription*>& operators) {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> tensors;
  std::vector<std::string> attributes;
  for (const OperatorDescription* op : operators) {
    add_names(inputs, op->general.inputs);
    add_names(outputs, op->general.outputs);
    add_names(tensors, op->general.outputs);
    add_names(tensors, op->general.inputs);
    add_names(attributes, op->attributes);
  }
  Request spelt = request;
  spelt.expectations = for_each_output(request, *operators.back());
  BELAY_TRY(respell(spelt.inputs, inputs, "input", Repeats::kAllowed));
  BELAY_TRY(respell(spelt.outputs, outputs, "output", Repeats::kAllowed));
  BELAY_TRY(respell(spelt.expectations, tensors, fmt::format("tensor in {}", Option{"expect"}), Repeats::kAllowed));
  BELAY_TRY(respell(spelt.ranges, inputs, fmt::format("input in {}", Option{"range"}), Repeats::kRefused));
  BELAY_TRY(respell(spelt.values, inputs, fmt::format("input in {}", Option{"values"}), Repeats::kRefused));
  BELAY_TRY(respell(spelt.formats, tensors, fmt::format("tensor in {}", Option{"format"}), Repeats::kRefused));
  BELAY_TRY(respell(spelt.attributes, attributes, "attribute", Repeats::kRefused));
  for (ToleranceChoice& choice : spelt.tolerances) {
    if (choice.name.empty()) continue;
    const auto index = find_name(tensors, choice.name);
    if (!index) return error("unknown output '{}' in a tolerance; choose from: {}", choice.name, list_or_none(outputs));
    if (choice.name != tensors[*index] && std::ranges::count(spelt.tolerances, tensors[*index], &ToleranceChoice::name))
      return error("the tolerances spell {} in two ways", tensors[*index]);
    choice.name = tensors[*index];
  }
  for (TensorSpec& input : spelt.inputs) adopt_stand_in(input, operators);
  for (std::string& name : spelt.partial_outputs) {
    const auto index = find_name(outputs, name);
    if (!index)
      return error("unknown output '{}' in {}; choose from: {}", name, Option{"allow-unwritten"},
                   list_or_none(outputs));
    name = outputs[*index];
  }
  for (const Range& range : spelt.ranges) BELAY_TRY(check_is_random(range.name, spelt, "range"));
  for (const Expected& values : spelt.values) BELAY_TRY(check_is_random(values.name, spelt, "values"));
  return spelt;
}

}  // namespace belay::cases
