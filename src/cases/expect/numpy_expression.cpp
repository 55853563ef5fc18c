// Hands an expression to share/belay/evaluate.py.
#include "base/npy.h"
#include "base/text.h"
#include "cases/expect/expression.h"
#include "cases/expect/interpreter.h"
#include "report/json.h"

namespace belay::cases {
namespace {

// As the pair of words that the script reads: a kind, then JSON or the text itself.
std::array<std::string, 2> attribute_words(const host::AttrValue& value) {
  using enum host::AttrType;
  if (value.type == kString) return {"text", value.texts.empty() ? "" : value.texts[0]};
  const bool is_truth = value.type == kBool || value.type == kListBool;
  auto items =
      mapped(value.ints, [&](int64_t each) { return is_truth ? fmt::to_string(each != 0) : fmt::to_string(each); });
  for (const std::vector<int64_t>& list : value.lists) items.push_back(fmt::format("[{}]", fmt::join(list, ",")));
  for (const double number : value.floats) items.push_back(fmt::format("\"{:a}\"", number));
  return {value.type >= kListInt ? "list" : "number", fmt::format("[{}]", fmt::join(items, ","))};
}

}  // namespace

Result<Array> read_array(const fs::path& npy_file) {
  const NpyHeader header = BELAY_TRY(read_npy_header(npy_file));
  BELAY_TRY(engine::check_memory(header.type.bytes(), npy_file.string()));
  Array array{header.type, std::vector<uint8_t>(header.type.bytes())};
  BELAY_TRY(read_npy_data(npy_file, header, array.bytes));
  return array;
}

Result<Array> evaluate_with_numpy(const Expected& expected, const Scope& scope, double timeout_seconds) {
  const std::string& expression = expected.text;
  const auto call = expected.function.empty() ? parse_script_call(expression) : std::nullopt;
  if (std::error_code ignored; call && !fs::is_regular_file(call->file, ignored))
    return error("there is no file {}, for the function {}", call->file, call->function);
  PythonQuestion question(call ? "script" : "expression");
  const auto add = [&](const auto&... words) { (question.add(std::string(words)), ...); };
  if (call) {
    add(fs::absolute(call->file).native(), call->function, call->arguments,
        report::compact({scope.input_names, scope.output_name, scope.output_position, scope.member}));
  } else {
    add(expected.function, expression);
  }
  if (const auto& made = scope.made)
    add(made->seed, "made", spec_text({dtype_standing_for(made->type.dtype), made->type.shape}));
  for (const auto& [name, value] : scope.attributes) {
    const auto [kind, text] = attribute_words(value);
    add(name, kind, text);
  }
  for (const auto& [name, tensors] : scope.tensors) {
    for (const TensorPtr& tensor : tensors) {
      const bool is_used = call || expression.find(name) != std::string::npos;
      add(name, !is_used ? "unused" : tensor->index ? "member" : "array");
      if (is_used) question.add({tensor->type, tensor->bytes()});
    }
  }

  auto answer = question.ask(timeout_seconds);
  if (!answer) return error("'{}' needs {}", expression, answer.failure().message);
  if (answer->complaint.empty()) return std::move(answer->arrays.at(0));
  if (!expected.function.empty()) return error("the reference function fails: {}", answer->complaint);
  return error("cannot evaluate '{}': {}", expression, answer->complaint);
}

}  // namespace belay::cases
