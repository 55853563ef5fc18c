// Fits a case of a file to its operator.
#include <algorithm>

#include "base/text.h"
#include "cases/case_file.h"

namespace belay::cases {
namespace {

// The parameter of each tensor. A dynamic parameter's tensors are numbered after it: x0, x1.
Result<std::vector<std::string>> parameters_for(const std::vector<FiledCase::Tensor>& tensors,
                                                const std::vector<host::Parameter>& parameters, std::string_view kind) {
  auto declared = mapped(parameters, &host::Parameter::name);
  std::vector<std::string> names;
  for (const FiledCase::Tensor& tensor : tensors) {
    const std::string& name = tensor.spec.name;
    const auto listed = find_name(declared, name.substr(0, name.find_last_not_of("0123456789") + 1));
    const auto index =
        listed && parameters[*listed].presence == host::Presence::kDynamic ? listed : find_name(declared, name);
    if (index) names.push_back(declared[*index]);
  }
  if (names.size() == tensors.size()) return names;
  if (tensors.size() <= declared.size()) return declared;
  return error("the case has {} {}s, and the operator has: {}", tensors.size(), kind, list_or_none(declared));
}

}  // namespace

Result<Request> request_for(const FiledCase& filed, const host::LibraryDescription& library, Request base) {
  const auto types = mapped(library.operators, &host::OperatorDescription::type);
  const auto index = find_name(types, filed.op_type);
  if (!index)
    return error("the case is for {}, and {} has: {}", filed.op_type, base.project.string(), list_or_none(types));
  const host::Signature& signature = library.operators[*index].general;
  base.operators = {types[*index]};
  base.attributes = filed.attributes;
  base.reference = filed.reference;
  base.filed_tolerance = filed.tolerance;
  base.policy.case_levels = filed.levels;
  if (base.policy.heeds_author) std::ranges::copy(filed.partial_outputs, std::back_inserter(base.partial_outputs));
  base.deterministic |= filed.deterministic;

  for (const bool is_input : {true, false}) {
    const std::vector<FiledCase::Tensor>& tensors = is_input ? filed.inputs : filed.outputs;
    const auto names = BELAY_TRY(
        parameters_for(tensors, is_input ? signature.inputs : signature.outputs, is_input ? "input" : "output"));
    for (size_t i = 0; i < tensors.size(); ++i) {
      const FiledCase::Tensor& tensor = tensors[i];
      const std::string& name = names[i];
      if (base.reference)
        base.reference->arguments.push_back({tensor.spec.name, tensor.is_absent ? "" : name, is_input, tensor.format});
      if (tensor.is_absent || (!is_input && !tensor.has_shape)) continue;
      (is_input ? base.inputs : base.outputs).emplace_back(tensor.spec).name = name;
      if (tensor.format != "ND" && std::ranges::count(base.formats, name, &NamedText::name) == 0)
        base.formats.push_back({name, tensor.format});
    }
  }
  return base;
}

}  // namespace belay::cases
