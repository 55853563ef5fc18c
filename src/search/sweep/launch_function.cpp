#include "search/sweep/launch_function.h"

#include "cases/expect/expression.h"
#include "cases/json_input.h"

namespace belay::search {

Result<bool> apply_launch_function(const cases::Expected& function, const std::string& arguments, Request& request) {
  const auto answer = evaluate_with_numpy({"", arguments + "[0]", {}, function.function}, cases::Scope(),
                                          request.seconds_for_references());
  if (!answer)
    return Error{replaced(answer.failure().message, "the reference function", "the function that gives the arguments")};
  const report::Json json = BELAY_TRY(cases::parse_json(as_text(answer->bytes)));
  if (json.is_null()) return false;
  for (const bool is_input : {true, false}) {
    std::vector<cases::TensorSpec>& specs = is_input ? request.inputs : request.outputs;
    specs.clear();
    for (const report::Json& tensor : json[is_input ? "inputs" : "outputs"]) {
      const auto spec = cases::parse_output({tensor["name"], tensor["text"]});
      if (!spec) return false;
      specs.push_back(*spec);
      // The function gives an array too, so each run asks it for those values.
      if (tensor.contains("position"))
        request.values.push_back(
            {spec->name, fmt::format("{}[{}]", arguments, tensor["position"].get<int>()), {}, function.function});
    }
  }
  for (const auto& attribute : json["attributes"].items())
    request.attributes.push_back({attribute.key(), cases::attribute_text(attribute.value())});
  return true;
}

}  // namespace belay::search
