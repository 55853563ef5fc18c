// Hands a case's tensors to its Python reference function.
#include "cases/expect/expression.h"
#include "cases/expect/interpreter.h"
#include "graph/utils/type_utils.h"
#include "report/json.h"

namespace belay::cases {

Result<std::vector<std::pair<TensorPtr, Array>>> call_reference(const ReferenceFunction& reference,
                                                                const std::map<std::string, TensorList>& tensors,
                                                                double timeout_seconds) {
  using report::Json;
  Json arguments = Json::array();
  TensorList inputs;
  TensorList outputs;
  std::map<std::pair<std::string, bool>, size_t> used;
  for (const ReferenceFunction::Argument& argument : reference.arguments) {
    Json& entry = arguments.emplace_back(Json{{"name", argument.name}, {"is_input", argument.is_input}});
    const auto list = tensors.find(argument.parameter);
    const size_t member = used[{argument.parameter, argument.is_input}]++;
    if (list == tensors.end() || member >= list->second.size()) continue;
    const TensorPtr& tensor = list->second[member];
    const engine::OriginalForm& original = tensor->original;
    entry["tensor"] = {{"name", argument.name},
                       {"shape", tensor->type.shape},
                       {"dtype", name_of(tensor->type.dtype)},
                       {"format", argument.format},
                       {"ori_shape", original.shape.value_or(tensor->type.shape)},
                       {"ori_format", original.format ? ge::GetFormatName(*original.format) : argument.format}};
    (argument.is_input ? inputs : outputs).push_back(tensor);
  }

  PythonQuestion question("function", reference.file);
  for (const std::string& word : {reference.function, report::compact(arguments), reference.attributes_json})
    question.add(word);
  for (const TensorPtr& input : inputs) question.add({input->type, input->bytes()});
  auto answer = question.ask(timeout_seconds);
  if (!answer) return error("{} needs {}", reference.file.string(), answer.failure().message);
  if (!answer->complaint.empty())
    return error("{} in {} fails: {}", reference.function, reference.file.string(), answer->complaint);
  std::vector<std::pair<TensorPtr, Array>> results;
  for (Array& values : answer->arrays) results.emplace_back(outputs.at(results.size()), std::move(values));
  return results;
}

}  // namespace belay::cases
