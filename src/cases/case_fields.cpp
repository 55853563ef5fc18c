#include "cases/case_fields.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/text.h"
#include "cases/json_input.h"

namespace belay::cases {
namespace {

using Test = bool (*)(const Json&);

struct FieldKind {
  const char* name;
  Test fits;
  const char* wanted = "";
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
bool is_anything(const Json&) { return true; }
bool is_truth(const Json& value) { return value.is_boolean(); }
bool is_whole(const Json& value) {
  return value.is_number() && std::trunc(value.get<double>()) == value.get<double>() &&
         std::fabs(value.get<double>()) < 0x1p63;
}
bool is_share(const Json& value) { return value.is_number() && value >= 0 && value <= 1; }
bool is_call_count(const Json& value) { return is_whole(value) && value >= 1 && value <= 2000; }
bool is_outcome(const Json& value) {
  return value.is_string() && (lower_case(text_of(value)) == "success" || lower_case(text_of(value)) == "failed");
}
bool is_pair(const Json& value) { return is_list_of<is_number>(value) && value.size() == 2; }
bool is_numbers(const Json& value) { return value.is_number() || value.is_boolean() || is_list_of<is_numbers>(value); }
bool is_values(const Json& value) { return value.is_string() || is_numbers(value); }

bool is_threshold(const Json& value) { return is_pair(value) && value[0] >= 0 && is_share(value[1]); }

constexpr Test kIsWords = is_one_or_list_of<is_text>;
constexpr Test kIsShapes = is_one_or_list_of<is_list_of<is_whole>>;
constexpr Test kIsObjects = is_empty_or<is_list_of<is_object>>;
constexpr const char* kWords = "a string or a list of strings";
constexpr const char* kShapes = "a list of whole numbers, or a list of such lists";

constexpr FieldKind kCaseFields[] = {
    {"case_name", is_text, "a string", true},
    {"op", is_text, "a string", true},
    {"input_desc", kIsObjects, "a list of objects"},
    {"output_desc", kIsObjects, "a list of objects"},
    {"attr", kIsObjects, "a list of objects"},
    {"calc_expect_func_file", is_text, "a string"},
    {"error_threshold", is_empty_or<is_threshold>, "a tolerance and a share from 0 to 1, such as [0.01, 0.05]"},
    {"expect", is_outcome, R"("success" or "failed")"},
    {"deterministic", is_truth, "true or false"},  // Belay's own
    {"fuzz_impl", is_text, "a string"},
    {"fuzz_case_num", is_call_count, "a whole number from 1 to 2000"},
    // These are Belay's own.
    {"ignore", is_empty_or<kIsWords>, kWords},
    {"warn", is_empty_or<kIsWords>, kWords},
    {"error", is_empty_or<kIsWords>, kWords},
    {"allow_unwritten", is_empty_or<kIsWords>, kWords},
    // These choose the framework that calls the operator, or are notes of MindStudio's editor.
    {"st_mode", is_anything},
    {"run_torch_api", is_anything},
    {"gui_calc_expect_func_file", is_anything},
    {"user_fuzz_impl", is_anything},
};

constexpr FieldKind kTensorFields[] = {
    {"name", is_text, "a string"},
    {"type", kIsWords, kWords, true},
    {"format", kIsWords, kWords},
    {"ori_format", is_empty_or<kIsWords>, kWords},
    {"shape", kIsShapes, kShapes},
    {"ori_shape", is_empty_or<kIsShapes>, kShapes},
    {"typical_shape", is_empty_or<kIsShapes>, kShapes},
    {"data_distribute", is_empty_or<kIsWords>, kWords},
    {"value_range", is_empty_or<is_one_or_list_of<is_pair>>, "two numbers, or a list of such pairs"},
    {"value", is_empty_or<is_values>, "a file's name or a list of numbers"},
    // These shape the model that msopst compiles. The operator gets the same tensors whatever they say.
    {"shape_range", is_anything},
    {"is_const", is_truth, "true or false"},
    {"param_type", is_anything},
};

constexpr FieldKind kAttributeFields[] = {
    {"name", is_text, "a string", true}, {"type", is_text, "a string"}, {"value", is_anything}};

bool is_comment(const std::string& key) {
  return key.find_first_of("_#$/") == 0 || key == "comment" || key == "description";
}

// Only its kind, if it is more than a glance can take in.
std::string shown(const Json& value) {
  const bool is_brief = value.size() <= 8 && std::all_of(value.begin(), value.end(),
                                                         [](const Json& element) { return element.is_primitive(); });
  const std::string text = is_brief ? value.dump(-1, ' ', false, Json::error_handler_t::replace) : "";
  return !text.empty() && text.size() <= 60 ? text : fmt::format("a JSON {}", value.type_name());
}

Status check_fields(const Json& object, std::span<const FieldKind> fields, const std::string& path, bool is_fuzzed) {
  // A missing name shows best that this is some other kind of file.
  if (fields[0].is_required && !object.contains(fields[0].name)) return error("{}{} is missing", path, fields[0].name);
  for (const auto& member : object.items()) {
    if (!is_comment(member.key()) &&
        std::ranges::none_of(fields, [&](const FieldKind& field) { return member.key() == field.name; }))
      return error("unknown key {}{}; choose from: {}. A key that starts with _ is a comment", path, member.key(),
                   fmt::join(mapped(fields, &FieldKind::name), ", "));
  }
  for (const FieldKind& field : fields) {
    const auto value = object.find(field.name);
    if (value == object.end() && field.is_required) return error("{}{} is missing", path, field.name);
    if (value != object.end() && !(is_fuzzed && is_fuzz(*value)) && !field.fits(*value))
      return error("{}{} is {}, and must be {}{}", path, field.name, shown(*value), field.wanted,
                   is_fuzz(*value) ? ", unless the case has fuzz_impl" : "");
  }
  return {};
}

Status check_each(const Json& description, const char* list, std::span<const FieldKind> fields) {
  size_t index = 0;
  for (const Json& object : member_of(description, list))
    BELAY_TRY(check_fields(object, fields, fmt::format("{}[{}].", list, index++), is_given(description, "fuzz_impl")));
  return {};
}

}  // namespace

bool is_fuzz(const Json& value) {
  return value == "fuzz" || (value.is_array() && value.size() == 1 && value[0] == "fuzz");
}

Status check_case_fields(const Json& description) {
  if (!description.is_object()) return error("it is {}, and must be an object", shown(description));
  BELAY_TRY(check_fields(description, kCaseFields, "", false));
  BELAY_TRY(check_each(description, "input_desc", kTensorFields));
  BELAY_TRY(check_each(description, "output_desc", kTensorFields));
  return check_each(description, "attr", kAttributeFields);
}

}  // namespace belay::cases
