#include "cases/case_file.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "cases/case_fields.h"
#include "cases/case_search.h"
#include "cases/json_input.h"
#include "cases/random_values.h"

namespace belay::cases {
namespace {

// Files are often written on another machine, with its absolute paths.
Result<fs::path> locate(std::string written, const fs::path& case_file) {
  std::ranges::replace(written, '\\', '/');
  std::error_code ignored;
  for (const fs::path& folder : {case_file.parent_path(), fs::canonical(case_file, ignored).parent_path()}) {
    for (const fs::path& path : {folder / written, folder / fs::path(written).filename()}) {
      // A ".." after a linked folder cannot be dropped from the text.
      const fs::path plain = path.lexically_normal();
      if (fs::is_regular_file(path, ignored)) return fs::equivalent(plain, path, ignored) ? plain : path;
    }
  }
  return error("cannot find {}, nor a file of that name beside the case", written);
}

// FILE.py or FILE.py:FUNCTION
Result<std::pair<fs::path, std::string>> locate_function(std::string_view written, const char* usual_name,
                                                         const fs::path& case_file) {
  written = trim(written);
  const size_t colon = lower_case(written).ends_with(".py") ? std::string_view::npos : written.rfind(':');
  const fs::path script = BELAY_TRY(locate(std::string(trim(written.substr(0, colon))), case_file));
  return std::pair(script, std::string(colon == std::string_view::npos ? usual_name : trim(written.substr(colon + 1))));
}

void flatten(const Json& value, std::vector<long double>& numbers) {
  if (value.is_array()) {
    for (const Json& element : value) flatten(element, numbers);
  } else {
    numbers.push_back(value.is_boolean() ? value.get<bool>() : value.get<long double>());
  }
}

// Ranges such as 0.1..1 are given for every dtype alike.
Range range_within(const Json& ends, DataType dtype) {
  Range range{"", ends.at(0).get<long double>(), ends.at(1).get<long double>()};
  if (is_floating(part_type(dtype)) || !(range.low <= range.high)) return range;
  const bool holds_whole = std::ceil(range.low) <= std::floor(range.high);
  const long double most = dtype == DataType::kBool ? 1 : INFINITY;
  return {"", std::min(most, as_stored(dtype, holds_whole ? std::ceil(range.low) : range.low)),
          std::min(most, as_stored(dtype, holds_whole ? std::floor(range.high) : range.high))};
}

Status read_values(const Json& value, const fs::path& case_file, TensorSpec& spec) {
  // One file may serve all of a case's dtypes, so its values are converted.
  if (value.is_string()) return take_file(spec, BELAY_TRY(locate(text_of(value), case_file)), true);
  flatten(value, spec.values);
  if (!is_floating(part_type(spec.type.dtype)) &&
      !std::ranges::all_of(spec.values, [](long double number) { return std::isfinite(number); }))
    return error("{} is {}, which holds no NaN and no infinity", spec.name, name_of(spec.type.dtype));
  if (spec.values.size() == part_count(spec.type.dtype, spec.type.elements()) || spec.values.size() == 1) return {};
  return error("{} is {}, and has {} values", spec.name, to_string(spec.type), spec.values.size());
}

bool is_dynamic(const Shape& shape) {
  return std::ranges::any_of(shape, [](int64_t length) { return length < 0; });
}

// A dynamic shape has -1 or -2, and is tested at its typical shape.
Status read_shapes(const Json& description, const CaseCombination& combination, FiledCase::Tensor& tensor) {
  const auto shape_in = [&](const char* field) {
    const Json& value = combination.value_of(description, field);
    return value.is_null() ? std::nullopt : std::optional(value.get<Shape>());
  };
  const std::optional<Shape> written = shape_in("shape");
  tensor.has_shape = written.has_value();
  Shape& shape = tensor.spec.type.shape = written.value_or(Shape());
  if (is_dynamic(shape)) shape = shape_in("typical_shape").value_or(shape);
  if (is_dynamic(shape)) return error("the shape [{}] is dynamic, and needs a typical_shape", fmt::join(shape, ","));
  BELAY_TRY(validate(shape));

  std::optional<Shape>& original = tensor.spec.original.shape = shape_in("ori_shape");
  if (original == written) original.reset();
  if (!original) return {};
  // Only the first axis, the batch, is the same in every format.
  if (!shape.empty() && !original->empty() && (*original)[0] == -1 && (*written)[0] == -1) (*original)[0] = shape[0];
  if (is_dynamic(*original))
    return error("ori_shape [{}] is dynamic, and typical_shape does not tell its lengths; write them out",
                 fmt::join(*original, ","));
  return validate(*original);
}

Result<FiledCase::Tensor> read_tensor(const Json& description, const CaseCombination& combination,
                                      const fs::path& case_file) {
  const auto word_in = [&](const char* field, const char* otherwise) {
    const Json& value = combination.value_of(description, field);
    return value.is_null() ? otherwise : upper_case(trim(text_of(value)));
  };
  FiledCase::Tensor tensor{{description.value("name", "")}};
  TensorSpec& spec = tensor.spec;
  tensor.is_absent = word_in("type", "") == "UNDEFINED";
  if (tensor.is_absent) return tensor;
  spec.type.dtype = BELAY_TRY(parse_data_type(lower_case(word_in("type", ""))));
  tensor.format = word_in("format", "ND");
  spec.original.format = word_in("ori_format", "");
  BELAY_TRY(read_shapes(description, combination, tensor));

  if (is_given(description, "value")) {
    BELAY_TRY(read_values(description["value"], case_file, spec));
    return tensor;
  }
  if (const Json& ends = combination.value_of(description, "value_range"); !ends.is_null())
    spec.range = range_within(ends, spec.type.dtype);
  spec.distribution = BELAY_TRY(parse_distribution(lower_case(word_in("data_distribute", "uniform"))));
  return tensor;
}

Status read_attributes(const Json& attributes, FiledCase& filed) {
  for (const Json& attribute : attributes) {
    const Json& value = member_of(attribute, "value");
    if (value.is_null()) continue;
    const bool names_dtype = value.is_string() && lower_case(attribute.value("type", "")) == "data_type";
    filed.attributes.push_back(
        {attribute["name"], names_dtype ? std::to_string(static_cast<int>(BELAY_TRY(parse_data_type(text_of(value)))))
                                        : attribute_text(value, false)});
  }
  return {};
}

Status read_reference(const Json& description, FiledCase& filed) {
  if (!is_given(description, "calc_expect_func_file")) return {};
  std::vector<std::string> attributes;
  for (const Json& attribute : member_of(description, "attr"))
    attributes.push_back(attribute["name"].dump() + ":" + attribute_text(member_of(attribute, "value"), true));
  const auto [script, function] =
      BELAY_TRY(locate_function(text_of(description["calc_expect_func_file"]), "calc_expect_func", filed.file));
  filed.reference = {script, function, fmt::format("{{{}}}", fmt::join(attributes, ","))};
  return {};
}

Status read_checks(const Json& description, FiledCase& filed) {
  const auto words_in = [&](const char* key) { return mapped(member_of(description, key), text_of); };
  for (const RuleLevel level : kRuleLevels) {
    const Status chosen = choose_level(filed.levels, words_in(name_of(level)), {level, filed.file});
    if (!chosen) return chosen.failure().within(fmt::format("{}: ", name_of(level)));
  }
  filed.partial_outputs = words_in("allow_unwritten");
  return {};
}

// All the cases of one entry. The error is the entry's as a whole.
Status add_cases(const Json& description, const fs::path& file, std::vector<FiledCase>& cases) {
  BELAY_TRY(check_case_fields(description));
  const std::vector<CaseCombination> combinations = BELAY_TRY(combinations_of(description));
  const bool is_fuzzed = is_given(description, "fuzz_impl");
  const size_t calls = is_fuzzed ? description.value("fuzz_case_num", size_t{1}) : 1;
  if (cases.size() + calls * combinations.size() > kMaxFiledCases)
    return error("it takes the file past the limit of {} cases", kMaxFiledCases);
  FiledCase::Fuzz fuzz;
  if (is_fuzzed) {
    std::tie(fuzz.script, fuzz.function) =
        BELAY_TRY(locate_function(text_of(description["fuzz_impl"]), "fuzz_branch", file));
    fuzz.description = std::make_shared<const Json>(description);
  }
  for (const CaseCombination& combination : combinations) {
    fuzz.combination = combination;
    for (fuzz.number = 1; fuzz.number <= calls; ++fuzz.number) {
      FiledCase& filed = cases.emplace_back(FiledCase{file, text_of(description["case_name"]) + combination.suffix});
      if (is_fuzzed) {
        filed.name += fmt::format("/{}-fuzz", fuzz.number);
        filed.fuzz = fuzz;
      } else if (const Status read = read_case(description, combination, filed); !read) {
        filed.error = read.failure().message;
      }
    }
  }
  return {};
}

}  // namespace

Status read_case(const Json& description, const CaseCombination& combination, FiledCase& filed) {
  filed.op_type = description["op"];
  filed.should_fail = lower_case(description.value("expect", "")) == "failed";
  filed.deterministic = description.value("deterministic", false);
  for (const Json& input : member_of(description, "input_desc"))
    filed.inputs.push_back(BELAY_TRY(read_tensor(input, combination, filed.file)));
  for (const Json& output : member_of(description, "output_desc"))
    filed.outputs.push_back(BELAY_TRY(read_tensor(output, combination, filed.file)));
  BELAY_TRY(read_attributes(member_of(description, "attr"), filed));
  if (const Json& threshold = member_of(description, "error_threshold"); !threshold.empty()) {
    const double bound = threshold[0];
    filed.tolerance = {.rtol = bound, .atol = bound, .mismatch_share = threshold[1]};
  }
  BELAY_TRY(read_checks(description, filed));
  return read_reference(description, filed);
}

Result<std::string> case_file_text(const fs::path& file) {
  const auto bytes = file_bytes(file);
  return bytes && *bytes > kMaxCaseFileBytes ? error("it is past the limit of 16 MiB for a case file")
                                             : read_file(file);
}

std::vector<FiledCase> read_case_file(const fs::path& file) {
  const auto unreadable = [&](const std::string& reason) {
    return std::vector{FiledCase{.file = file, .error = reason}};
  };
  const auto text = case_file_text(file);
  if (!text) return unreadable(text.failure().message);
  Result<Json> parsed = parse_json(*text);
  if (!parsed) return unreadable(parsed.failure().message);
  if (!parsed->is_array()) *parsed = Json::array({std::move(*parsed)});
  std::vector<FiledCase> cases;
  for (const Json& description : *parsed) {
    const Status added = add_cases(description, file, cases);
    if (added) continue;
    const Json& name = member_of(description, "case_name");
    if (!name.is_string()) return unreadable("it is not an msopst case file: in a case, " + added.failure().message);
    cases.push_back({.file = file, .name = name, .error = added.failure().message});
  }
  return cases.empty() ? unreadable("it has no cases") : cases;
}

}  // namespace belay::cases
