#include "cases/made_values.h"

#include "base/option.h"
#include "base/text.h"
#include "cases/expect/expression.h"
#include "cases/inputs.h"
#include "cases/value_style.h"

namespace belay::cases {
namespace {

// The OpDef's types are not at hand, so the text decides.
host::AttrValue attribute_from(const std::string& text) {
  using enum host::AttrType;
  if (const auto whole = parse_number<int64_t>(text)) return {.type = kInt, .ints = {*whole}};
  if (const auto real = parse_number<float>(text)) return {.type = kFloat, .floats = {*real}};
  return {.type = kString, .texts = {text}};
}

Result<Scope> scope_for(const Tensor& input, const Expected& how, const Request& request) {
  Scope scope{.made = {{input.type, fmt::format("{} {}", request.seed, input.label())}}};
  for (const auto& [name, text] : request.attributes) scope.attributes[name] = attribute_from(text);
  for (const TensorSpec& spec : request.inputs) {
    const Expected* others = values_for(spec.name, request);
    const bool is_ready = others == nullptr || others < &how || parse_style(others->text);
    if (!is_ready || scope.tensors.contains(spec.name) ||
        !(parse_script_call(how.text) || uses_name(how.text, spec.name)))
      continue;
    const auto fill = [&](const Tensor& tensor) { return fill_input(tensor, spec, request); };
    const auto tensor = std::make_shared<Tensor>(Tensor{spec.name, spec.type, fill});
    BELAY_TRY(tensor->materialize());
    scope.tensors[spec.name] = {tensor};
  }
  return scope;
}

}  // namespace

Status make_values(const Tensor& input, const Expected& how, const Request& request) {
  const Scope scope = BELAY_TRY(scope_for(input, how, request));
  const Result<Array> made = evaluate_with_numpy(how, scope, request.seconds_for_references());
  if (!made) return made.failure().within(fmt::format("{} of {}: ", Option{"values"}, input.name));
  const DataType type = part_type(input.type.dtype);
  const uint64_t count = part_count(input.type.dtype, input.type.elements());
  if (part_count(made->type.dtype, made->type.elements()) != count)
    return error("{} is {}, and {} makes {}", input.label(), to_string(input.type), Option{"values"},
                 to_string(made->type));
  for (uint64_t i = 0; i < count; ++i) {
    const long double value = load_value(part_type(made->type.dtype), made->bytes.data(), i);
    if (!is_floating(type) && as_stored(type, value) != value)
      return error("{} makes {} for {}, which is {}", Option{"values"}, static_cast<double>(value), input.label(),
                   name_of(type));
    store_value(type, input.bytes().data(), i, value);
  }
  return {};
}

}  // namespace belay::cases
