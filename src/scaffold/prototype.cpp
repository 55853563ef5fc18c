#include "scaffold/prototype.h"

#include <algorithm>
#include <set>

#include "base/data_type.h"
#include "base/text.h"
#include "cases/attributes.h"
#include "cases/json_input.h"
#include "graph/utils/type_utils.h"
#include "project/tokens.h"

namespace belay::scaffold {
namespace {

using cases::Json, cases::is_given, cases::parse_attribute, cases::member_of, cases::parse_json, cases::text_of;
using host::AttrType;
using host::Parameter;

// In the order of AttrType.
constexpr std::string_view kAttributeTypes[] = {"int",        "float",     "bool",        "string",       "list_int",
                                                "list_float", "list_bool", "list_string", "list_list_int"};

// Null if the object has none of the keys.
Json field_of(const Json& object, std::initializer_list<std::string_view> keys) {
  for (const std::string_view wanted : keys) {
    for (const auto& [key, value] : object.items()) {
      if (letters_of(key) == letters_of(wanted) && !value.is_null()) return value;
    }
  }
  return {};
}

Json as_list(const Json& value) {
  return value.is_array() ? value : value.is_null() ? Json::array() : Json::array({value});
}

// A list, or one text with commas.
std::vector<std::string> words_of(const Json& value) {
  std::vector<std::string> words;
  for (const Json& entry : as_list(value)) {
    const std::string text = text_of(entry);
    for (const std::string_view word : split(text, ',')) words.emplace_back(trim(word));
  }
  return words;
}

Result<std::string> name_in(const Json& object, std::string_view key, std::string_view what) {
  const Json name = object.is_object() ? field_of(object, {key}) : Json();
  if (!name.is_string()) return error("{} has no \"{}\"", what, key);
  const std::string trimmed(trim(name.get_ref<const std::string&>()));
  if (project::is_identifier(trimmed) && std::ranges::all_of(trimmed, isascii) &&
      trimmed.find('$') == std::string::npos)
    return trimmed;
  return error("{} is named {}; a name is ASCII letters, digits and _, and starts with no digit", what, name.dump());
}

Result<host::Presence> presence_in(const Json& object, host::Presence otherwise) {
  const Json written = field_of(object, {"param_type"});
  if (written.is_null()) return otherwise;
  // In the order of Presence.
  const auto index = find_name({"required", "optional", "dynamic"}, trim(text_of(written)));
  if (!index) return error("param_type is {}; choose from: required, optional, dynamic", written.dump());
  return static_cast<host::Presence>(*index);
}

Status read_parameter(const Json& description, Parameter& parameter) {
  parameter.presence = BELAY_TRY(presence_in(description, host::Presence::kRequired));
  for (const std::string& word : words_of(field_of(description, {"type", "dtype"}))) {
    const DataType dtype = BELAY_TRY(parse_data_type(word));
    if (size_bits(dtype) < 8) return error("Belay has no template for {}, which is less than a byte", word);
    parameter.dtypes.push_back(static_cast<ge::DataType>(dtype));
  }
  if (parameter.dtypes.empty()) return error("it has no \"type\"");
  for (const std::string& word : words_of(field_of(description, {"format"}))) {
    parameter.formats.push_back(ge::TypeUtils::SerialStringToFormat(upper_case(word)));
    if (parameter.formats.back() == ge::FORMAT_RESERVED)
      return error("unknown format '{}'; write one such as ND, NCHW or FRACTAL_NZ", word);
  }
  if (parameter.formats.empty()) parameter.formats = {ge::FORMAT_ND};
  return {};
}

Result<AttrType> attribute_type_in(const Json& description) {
  const auto names = mapped(kAttributeTypes, letters_of);
  for (const std::string_view key : {"type", "dtype"}) {
    std::string word = letters_of(fmt::to_string(fmt::join(words_of(field_of(description, {key})), ",")));
    if (word.ends_with("32") || word.ends_with("64")) word.resize(word.size() - 2);
    if (const auto index = find_name(names, word == "str" ? "string" : word);
        index && static_cast<AttrType>(*index) != AttrType::kListString)
      return static_cast<AttrType>(*index);
  }
  return error("its type is {}; choose from: int, float, bool, string, list_int, list_float, list_bool, list_list_int",
               field_of(description, {"type", "dtype"}).dump());
}

Status read_attribute(const Json& description, host::Attribute& attribute) {
  attribute.value.type = BELAY_TRY(attribute_type_in(description));
  const Json given = field_of(description, {"default_value", "value"});
  const auto presence =
      BELAY_TRY(presence_in(description, given.is_null() ? host::Presence::kRequired : host::Presence::kOptional));
  attribute.is_required = presence == host::Presence::kRequired;
  std::string text = text_of(given);
  if (given.is_null() || (text.empty() && attribute.value.type != AttrType::kString)) return {};
  // Lists are often written as in C++.
  if (attribute.value.type >= AttrType::kListInt) {
    std::ranges::replace(text, '{', '[');
    std::ranges::replace(text, '}', ']');
  }
  attribute.value = BELAY_TRY(parse_attribute(attribute, text));
  attribute.has_default = true;
  return {};
}

template <typename T>
Result<std::vector<T>> read_all(const Json& descriptions, std::string_view kind, Status (*read)(const Json&, T&)) {
  std::vector<T> all;
  std::set<std::string> names;
  for (const Json& description : as_list(descriptions)) {
    T& item = all.emplace_back();
    item.name = BELAY_TRY(name_in(description, "name", fmt::format("{} {}", kind, all.size())));
    if (!names.insert(lower_case(item.name)).second) return error("two {}s are named {}", kind, item.name);
    if (const Status status = read(description, item); !status)
      return error("the {} {}: {}", kind, item.name, status.failure().message);
  }
  return all;
}

// A single dtype or format stands for all the combinations.
template <typename T>
Status spread(std::vector<T>& values, size_t count, const std::string& name, std::string_view kind) {
  if (values.size() == 1) values.resize(count, T{values[0]});
  if (values.size() == count) return {};
  return error("{} has {} {}s, and the longest list has {}; give one for each combination, or one for all", name,
               values.size(), kind, count);
}

Status read_operator(const Json& description, Prototype& op) {
  op.inputs = BELAY_TRY(read_all(field_of(description, {"input_desc"}), "input", read_parameter));
  op.outputs = BELAY_TRY(read_all(field_of(description, {"output_desc"}), "output", read_parameter));
  op.attributes = BELAY_TRY(read_all(field_of(description, {"attr", "attr_desc"}), "attribute", read_attribute));
  size_t count = 0;
  for (const auto* parameters : {&op.inputs, &op.outputs}) {
    for (const Parameter& each : *parameters) count = std::max({count, each.dtypes.size(), each.formats.size()});
  }
  if (count == 0) return error("it has neither an input_desc nor an output_desc");
  for (auto* parameters : {&op.inputs, &op.outputs}) {
    for (Parameter& each : *parameters) {
      BELAY_TRY(spread(each.dtypes, count, each.name, "type"));
      BELAY_TRY(spread(each.formats, count, each.name, "format"));
    }
  }
  for (const Parameter& output : op.outputs) {
    for (const Parameter& input : op.inputs) {
      if (lower_case(input.name) == lower_case(output.name) &&
          (input.name != output.name || input.dtypes != output.dtypes))
        return error("the input {} and the output {} share a DTYPE_ macro, so they need one spelling and one type",
                     input.name, output.name);
    }
  }
  return {};
}

}  // namespace

std::string_view spelling_of(AttrType type) { return kAttributeTypes[static_cast<size_t>(type)]; }

Result<std::vector<Prototype>> parse_prototypes(std::string_view json) {
  const Json parsed = BELAY_TRY(parse_json(json));
  std::vector<Prototype> operators;
  for (const Json& description : as_list(parsed)) {
    Prototype op{BELAY_TRY(name_in(description, "op", fmt::format("operator {}", operators.size() + 1)))};
    if (const Status status = read_operator(description, op); !status) return status.failure().within(op.type + ": ");
    operators.push_back(std::move(op));
  }
  if (operators.empty()) return error("it declares no operator");
  return operators;
}

}  // namespace belay::scaffold
