#include "cases/attributes.h"

#include <algorithm>

#include "base/text.h"
#include "engine/binding.h"

namespace belay::cases {
namespace {

using Type = host::AttrType;

std::optional<int64_t> parse_bool(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "true" || word == "1") return 1;
  if (word == "false" || word == "0") return 0;
  return std::nullopt;
}

template <typename T>
bool add(std::vector<T>& values, const std::optional<T>& value) {
  if (value) values.push_back(*value);
  return value.has_value();
}

bool add_element(host::AttrValue& value, std::string_view text) {
  switch (value.type) {
    case Type::kBool:
    case Type::kListBool: return add(value.ints, parse_bool(text));
    case Type::kFloat:
    case Type::kListFloat: return add(value.floats, parse_number<float>(text));
    case Type::kString:
    case Type::kListString: return add(value.texts, {std::string(text)});
    default: return add(value.ints, parse_number<int64_t>(text));
  }
}

bool add_elements(host::AttrValue& value, std::string_view list) {
  if (list.size() > 1 && list.ends_with(',')) list.remove_suffix(1);
  return std::ranges::all_of(split(list, ','), [&](std::string_view element) { return add_element(value, element); });
}

bool add_lists(host::AttrValue& value, std::string_view text) {
  const std::string flat = replaced(replaced(std::string(unbracketed(text)), " ", ""), "],[", "];[");
  for (const std::string_view list : split(flat, ';')) {
    if (!add_elements(value, unbracketed(list))) return false;
    value.lists.push_back(std::exchange(value.ints, {}));
  }
  return true;
}

}  // namespace

Result<host::AttrValue> parse_attribute(const host::Attribute& declared, std::string_view text) {
  host::AttrValue value{.type = declared.value.type};
  const bool parsed = value.type == Type::kListListInt ? add_lists(value, text)
                      : value.type >= Type::kListInt   ? add_elements(value, unbracketed(text))
                                                       : add_element(value, text);
  if (!parsed)
    return error("the attribute {} is {}, and '{}' is not", declared.name, engine::name_of(value.type), text);
  return value;
}

}  // namespace belay::cases
