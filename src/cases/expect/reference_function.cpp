// Hands a case's tensors to its Python reference function, through files in a scratch folder.
#include "base/installation.h"
#include "base/npy.h"
#include "cases/expect/expression.h"
#include "report/json.h"

namespace belay::runner {

Result<std::vector<std::pair<TensorPtr, Array>>> call_reference(const ReferenceFunction& reference,
                                                                const std::map<std::string, TensorList>& tensors,
                                                                Interpreter& python) {
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(cache_directory()));
  const auto file_of = [&](size_t index) { return scratch.path() / fmt::format("{}.npy", index); };
  Json arguments = Json::array();
  std::vector<std::pair<TensorPtr, size_t>> outputs;
  std::map<std::pair<std::string, bool>, size_t> used;
  for (const ReferenceFunction::Argument& argument : reference.arguments) {
    const size_t index = arguments.size();
    Json& entry = arguments.emplace_back(Json{{"name", argument.name}, {"is_input", argument.is_input}});
    const auto list = tensors.find(argument.parameter);
    const size_t member = used[{argument.parameter, argument.is_input}]++;
    if (list == tensors.end() || member >= list->second.size()) continue;
    const TensorPtr& tensor = list->second[member];
    const OriginalForm& original = tensor->original;
    entry["tensor"] = {{"name", argument.name},
                       {"shape", tensor->type.shape},
                       {"dtype", name_of(tensor->type.dtype)},
                       {"format", argument.format},
                       {"ori_shape", original.shape.value_or(tensor->type.shape)},
                       {"ori_format", original.format.empty() ? argument.format : original.format}};
    if (argument.is_input) BELAY_TRY(write_npy(file_of(index), tensor->type, tensor->bytes()));
    if (!argument.is_input) outputs.emplace_back(tensor, index);
  }

  const auto complaint =
      python.ask_of(reference.file, {"function", reference.function, fs::absolute(scratch.path()).string(),
                                     dump(arguments), reference.attributes_json});
  if (!complaint) return error("{} needs {}", reference.file.string(), complaint.failure().message);
  if (!complaint->empty()) return error("{} in {} fails: {}", reference.function, reference.file.string(), *complaint);
  std::vector<std::pair<TensorPtr, Array>> results;
  results.reserve(outputs.size());
  for (const auto& [tensor, index] : outputs) results.emplace_back(tensor, BELAY_TRY(read_array(file_of(index))));
  return results;
}

}  // namespace belay::runner
