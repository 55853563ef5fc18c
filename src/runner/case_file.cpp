#include "runner/case_file.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "runner/case_fields.h"
#include "runner/json_input.h"

namespace belay::runner {
namespace {

constexpr uint64_t kMaxFileBytes = uint64_t{16} << 20;

// Most fields are a list with one entry for each combination, or one value for all.
const Json& entry_of(const Json& field, size_t combination) {
  return field.is_array() && !field.empty() ? field[std::min(combination, field.size() - 1)] : field;
}

// Files are often written on another machine, with its absolute paths.
Result<fs::path> locate(std::string written, const fs::path& case_file) {
  std::ranges::replace(written, '\\', '/');
  const fs::path folder = case_file.parent_path();
  for (const fs::path& path : {folder / written, folder / fs::path(written).filename()}) {
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) return path.lexically_normal();
  }
  return error("cannot find {}, nor a file of that name beside the case", written);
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
  if (is_floating(part_type(dtype))) return range;
  const bool holds_whole = std::ceil(range.low) <= std::floor(range.high);
  const long double most = dtype == DataType::kBool ? 1 : INFINITY;
  return {"", std::min(most, as_stored(dtype, holds_whole ? std::ceil(range.low) : range.low)),
          std::min(most, as_stored(dtype, holds_whole ? std::floor(range.high) : range.high))};
}

Status read_values(const Json& value, const fs::path& case_file, TensorSpec& spec) {
  if (value.is_string()) {
    spec.file = BELAY_TRY(locate(value.get<std::string>(), case_file));
    spec.is_npy = has_npy_extension(spec.file);
    return spec.is_npy ? Status() : check_raw_size(spec.file, spec.type);
  }
  flatten(value, spec.values);
  if (spec.values.size() == part_count(spec.type.dtype, spec.type.elements()) || spec.values.size() == 1) return {};
  return error("{} is {}, and has {} values", spec.name, to_string(spec.type), spec.values.size());
}

Result<FiledCase::Tensor> read_tensor(const Json& description, size_t combination, const fs::path& case_file) {
  FiledCase::Tensor tensor{{description.value("name", "")}};
  const std::string dtype = text_of(entry_of(description.at("type"), combination));
  tensor.is_absent = upper_case(dtype) == "UNDEFINED";
  if (tensor.is_absent) return tensor;
  tensor.spec.type.dtype = BELAY_TRY(parse_data_type(dtype));
  tensor.format = upper_case(text_of(entry_of(description.value("format", Json("ND")), combination)));
  tensor.has_shape = description.contains("shape");
  Json shape = description.value("shape", Json::array());
  // A dynamic shape has -1 or -2, and is tested at its typical shape.
  if (description.contains("typical_shape") && shape.dump().find('-') != std::string::npos)
    shape = description["typical_shape"];
  if (!shape.empty() && shape.at(0).is_array()) shape = Json(entry_of(shape, combination));
  tensor.spec.type.shape = shape.get<Shape>();
  BELAY_TRY(validate(tensor.spec.type.shape));

  if (const Json ranges = description.value("value_range", Json::array()); !ranges.empty())
    tensor.range =
        range_within(ranges.at(0).is_array() ? entry_of(ranges, combination) : ranges, tensor.spec.type.dtype);
  if (const Json value = description.value("value", Json()); !value.empty() && value != Json(""))
    BELAY_TRY(read_values(value, case_file, tensor.spec));
  return tensor;
}

Status read_reference(const std::string& written, const Json& attributes, FiledCase& filed) {
  const size_t colon = written.rfind(':');
  const bool names_function = colon != std::string::npos && !written.ends_with(".py");
  Json values = Json::object();
  for (const Json& attribute : attributes)
    values[attribute.at("name").get<std::string>()] = attribute.value("value", Json());
  filed.reference = {BELAY_TRY(locate(written.substr(0, names_function ? colon : std::string::npos), filed.file)),
                     names_function ? std::string(trim(written.substr(colon + 1))) : "calc_expect_func", dump(values)};
  return {};
}

Status read_case(const Json& description, size_t combination, FiledCase& filed) {
  filed.op_type = description.at("op").get<std::string>();
  for (const Json& input : description.value("input_desc", Json::array()))
    filed.inputs.push_back(BELAY_TRY(read_tensor(input, combination, filed.file)));
  for (const Json& output : description.value("output_desc", Json::array()))
    filed.outputs.push_back(BELAY_TRY(read_tensor(output, combination, filed.file)));
  const Json attributes = description.value("attr", Json::array());
  for (const Json& attribute : attributes) {
    if (attribute.contains("value") && !attribute["value"].is_null())
      filed.attributes.push_back({attribute.at("name").get<std::string>(), text_of(attribute["value"])});
  }
  if (const Json threshold = description.value("error_threshold", Json::array()); !threshold.empty()) {
    filed.tolerance = threshold.at(0).get<double>();
    filed.mismatch_share = threshold.at(1).get<double>();
  }
  const std::string reference = description.value("calc_expect_func_file", "");
  return reference.empty() ? Status() : read_reference(reference, attributes, filed);
}

// For each combination, what tells it from the others.
std::vector<std::string> combination_names(const Json& description) {
  size_t count = 1;
  Json tensors = description.value("input_desc", Json::array());
  for (const Json& output : description.value("output_desc", Json::array())) tensors.push_back(output);
  for (const Json& tensor : tensors) {
    for (const char* field : {"type", "format"}) count = std::max(count, tensor.value(field, Json()).size());
    const Json ranges = tensor.value("value_range", Json::array());
    if (!ranges.empty() && ranges.at(0).is_array()) count = std::max(count, ranges.size());
  }
  std::vector<std::string> names(count);
  for (size_t i = 0; i < count && count > 1; ++i)
    names[i] = fmt::format("/{}-{}", i + 1, text_of(entry_of(tensors[0].at("type"), i)));
  return names;
}

// The parameter of each tensor. A dynamic parameter's tensors are numbered after it: x0, x1.
Result<std::vector<std::string>> parameters_for(const std::vector<FiledCase::Tensor>& tensors,
                                                const std::vector<host::Parameter>& parameters, std::string_view kind) {
  std::vector<std::string> declared;
  declared.reserve(parameters.size());
  for (const host::Parameter& parameter : parameters) declared.push_back(parameter.name);
  std::vector<std::string> names;
  for (const FiledCase::Tensor& tensor : tensors) {
    const std::string& name = tensor.spec.name;
    const auto listed = find_name(declared, name.substr(0, name.find_last_not_of("0123456789") + 1));
    const auto index =
        listed && parameters[*listed].presence == host::Presence::kDynamic ? listed : find_name(declared, name);
    if (index) names.push_back(declared[*index]);
  }
  if (names.size() == tensors.size()) return names;
  if (tensors.size() <= declared.size()) return declared;
  return error("the case has {} {}s, and the operator has: {}", tensors.size(), kind, list_or_none(declared));
}

// One that is too long, in UTF-16 or not to be read counts too: it is then refused by name, and not passed over.
bool may_hold_cases(const fs::path& file) {
  const auto bytes = file_bytes(file);
  if (!bytes) return false;
  std::string text(std::min(*bytes, kMaxFileBytes), '\0');
  if (!read_file_part(file, 0, {reinterpret_cast<uint8_t*>(text.data()), text.size()})) return true;
  std::erase(text, '\0');
  const auto has = [&](std::string_view key) { return text.find(key) != std::string::npos; };
  // msopst's own reports name their cases too.
  return has("\"case_name\"") && (has("\"input_desc\"") || has("\"output_desc\"")) && !has("\"report_list\"");
}

}  // namespace

std::vector<FiledCase> read_case_file(const fs::path& file) {
  const auto unreadable = [&](const std::string& reason) {
    return std::vector{FiledCase{.file = file, .name = file.filename().string(), .error = reason}};
  };
  const auto bytes = file_bytes(file);
  if (bytes && *bytes > kMaxFileBytes) return unreadable("it is past the limit of 16 MiB for a case file");
  const auto text = read_file(file);
  if (!text) return unreadable(text.failure().message);
  const Result<Json> parsed = parse_json(*text);
  if (!parsed) return unreadable(parsed.failure().message);
  std::vector<FiledCase> cases;
  try {
    for (const Json& description : parsed->is_array() ? *parsed : Json::array({*parsed})) {
      if (const Status fields = check_case_fields(description); !fields) {
        if (!description.contains("case_name") || !description["case_name"].is_string())
          return unreadable("it is not an msopst case file: in a case, " + fields.failure().message);
        cases.push_back({.file = file, .name = description["case_name"], .error = fields.failure().message});
        continue;
      }
      const std::vector<std::string> suffixes = combination_names(description);
      for (size_t i = 0; i < suffixes.size(); ++i) {
        FiledCase& filed =
            cases.emplace_back(FiledCase{file, description.at("case_name").get<std::string>() + suffixes[i]});
        if (const Status read = read_case(description, i, filed); !read) filed.error = read.failure().message;
      }
    }
  } catch (const Json::exception& failure) {
    return unreadable("it is not an msopst case file: " + reason_of(failure));
  }
  return cases.empty() ? unreadable("it has no cases") : cases;
}

Result<std::vector<fs::path>> find_case_files(const fs::path& path) {
  std::error_code failure;
  if (fs::is_regular_file(path, failure)) return std::vector{path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator next(path, fs::directory_options::skip_permission_denied, failure), end;
       !failure && next != end; next.increment(failure)) {
    const fs::path& file = next->path();
    if (file.filename().string().starts_with('.')) {
      next.disable_recursion_pending();
    } else if (lower_case(file.extension().string()) == ".json" && may_hold_cases(file)) {
      files.push_back(file);
    }
  }
  if (failure) return error("cannot read {}: {}", path.string(), failure.message());
  std::ranges::sort(files);
  return files;
}

Result<Request> request_for(const FiledCase& filed, const host::LibraryDescription& library, Request base) {
  std::vector<std::string> types;
  types.reserve(library.operators.size());
  for (const host::OperatorDescription& op : library.operators) types.push_back(op.type);
  const auto index = find_name(types, filed.op_type);
  if (!index)
    return error("the case is for {}, and {} has: {}", filed.op_type, base.project.string(), list_or_none(types));
  const host::Signature& signature = library.operators[*index].general;
  base.operators = {types[*index]};
  base.attributes = filed.attributes;
  base.reference = filed.reference;
  if (!base.rtol && !base.atol) {
    base.rtol = base.atol = filed.tolerance;
    base.mismatch_share = filed.mismatch_share;
  }

  for (const bool is_input : {true, false}) {
    const std::vector<FiledCase::Tensor>& tensors = is_input ? filed.inputs : filed.outputs;
    const auto names = BELAY_TRY(
        parameters_for(tensors, is_input ? signature.inputs : signature.outputs, is_input ? "input" : "output"));
    for (size_t i = 0; i < tensors.size(); ++i) {
      const FiledCase::Tensor& tensor = tensors[i];
      const std::string& name = names[i];
      if (base.reference)
        base.reference->arguments.push_back({tensor.spec.name, tensor.is_absent ? "" : name, is_input, tensor.format});
      if (tensor.is_absent || (!is_input && !tensor.has_shape)) continue;
      (is_input ? base.inputs : base.outputs).emplace_back(tensor.spec).name = name;
      if (tensor.format != "ND" && std::ranges::count(base.formats, name, &NamedText::name) == 0)
        base.formats.push_back({name, tensor.format});
      if (is_input && tensor.range && tensor.spec.file.empty() &&
          std::ranges::count(base.ranges, name, &Range::name) == 0)
        base.ranges.push_back({name, tensor.range->low, tensor.range->high});
    }
  }
  return base;
}

}  // namespace belay::runner
