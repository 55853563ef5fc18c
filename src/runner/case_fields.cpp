#include "runner/case_fields.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace belay::runner {
namespace {

using Test = bool (*)(const Json&);

struct FieldKind {
  const char* name;
  Test fits;
  const char* wanted;
  bool is_required = false;
};

template <Test test>
bool is_list_of(const Json& value) {
  return value.is_array() && std::all_of(value.begin(), value.end(), test);
}

// For all combinations, or for each.
template <Test test>
bool is_one_or_list_of(const Json& value) {
  return test(value) || is_list_of<test>(value);
}

// Generated files have null or [] for what is not given.
template <Test test>
bool is_empty_or(const Json& value) {
  return value.empty() || test(value);
}

bool is_text(const Json& value) { return value.is_string(); }
bool is_object(const Json& value) { return value.is_object(); }
bool is_number(const Json& value) { return value.is_number(); }
bool is_whole(const Json& value) { return value.is_number() && std::trunc(value.get<double>()) == value.get<double>(); }
bool is_pair(const Json& value) { return is_list_of<is_number>(value) && value.size() == 2; }
bool is_numbers(const Json& value) { return value.is_number() || value.is_boolean() || is_list_of<is_numbers>(value); }
bool is_values(const Json& value) { return value.is_string() || is_numbers(value); }

constexpr FieldKind kCaseFields[] = {
    {"case_name", is_text, "a string", true},
    {"op", is_text, "a string", true},
    {"input_desc", is_empty_or<is_list_of<is_object>>, "a list of objects"},
    {"output_desc", is_empty_or<is_list_of<is_object>>, "a list of objects"},
    {"attr", is_empty_or<is_list_of<is_object>>, "a list of objects"},
    {"error_threshold", is_empty_or<is_pair>, "a list of two numbers"},
    {"calc_expect_func_file", is_text, "a string"},
    {"fuzz_impl", is_text, "a string"},
};

constexpr FieldKind kTensorFields[] = {
    {"name", is_text, "a string"},
    {"type", is_one_or_list_of<is_text>, "a string or a list of strings", true},
    {"format", is_one_or_list_of<is_text>, "a string or a list of strings"},
    {"shape", is_one_or_list_of<is_list_of<is_whole>>, "a list of whole numbers"},
    {"typical_shape", is_empty_or<is_one_or_list_of<is_list_of<is_whole>>>, "a list of whole numbers"},
    {"value_range", is_empty_or<is_one_or_list_of<is_pair>>, "two numbers, or a list of such pairs"},
    {"value", is_empty_or<is_values>, "a file's name or a list of numbers"},
};

constexpr FieldKind kAttributeFields[] = {{"name", is_text, "a string", true}};

// Only its kind, if it is more than a glance can take in.
std::string shown(const Json& value) {
  const bool is_brief = value.size() <= 8 && std::all_of(value.begin(), value.end(),
                                                         [](const Json& element) { return element.is_primitive(); });
  const std::string text = is_brief ? value.dump(-1, ' ', false, Json::error_handler_t::replace) : "";
  return !text.empty() && text.size() <= 60 ? text : fmt::format("a JSON {}", value.type_name());
}

Status check_fields(const Json& object, std::span<const FieldKind> fields, const std::string& path) {
  for (const FieldKind& field : fields) {
    const auto value = object.find(field.name);
    if (value == object.end() && field.is_required) return error("{}{} is missing", path, field.name);
    if (value != object.end() && !field.fits(*value))
      return error("{}{} is {}, and must be {}", path, field.name, shown(*value), field.wanted);
  }
  return {};
}

Status check_each(const Json& description, const char* list, std::span<const FieldKind> fields) {
  const auto objects = description.find(list);
  for (size_t i = 0; objects != description.end() && i < objects->size(); ++i)
    BELAY_TRY(check_fields((*objects)[i], fields, fmt::format("{}[{}].", list, i)));
  return {};
}

}  // namespace

Status check_case_fields(const Json& description) {
  if (!description.is_object()) return error("it is {}, and must be an object", shown(description));
  BELAY_TRY(check_fields(description, kCaseFields, ""));
  // Such a case has "fuzz" in place of its shapes.
  if (!description.value("fuzz_impl", "").empty())
    return error("Belay does not support fuzz_impl; `belay sweep` chooses shapes");
  BELAY_TRY(check_each(description, "input_desc", kTensorFields));
  BELAY_TRY(check_each(description, "output_desc", kTensorFields));
  return check_each(description, "attr", kAttributeFields);
}

}  // namespace belay::runner
