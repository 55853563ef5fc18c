#include "cases/request.h"

#include <cmath>

#include "base/lexer.h"
#include "base/npy.h"
#include "base/text.h"

namespace belay::cases {
namespace {

Result<TensorType> parse_type(std::string_view dtype, std::string_view shape) {
  return TensorType{BELAY_TRY(parse_data_type(dtype)), BELAY_TRY(parse_shape(shape))};
}

}  // namespace

project::Choices Request::choices() const {
  project::Choices own{compiler_flags, soc, third_party};
  if (std::error_code ignored; !fs::is_regular_file(project, ignored)) return own;
  own.direct = {operators.empty() ? "" : operators[0], input_names, output_names, threads != 0};
  add_new(own.direct.inputs, mapped(inputs, &TensorSpec::name));
  add_new(own.direct.outputs, mapped(outputs, &TensorSpec::name));
  for (const Expected& expected : expectations) {
    if (!expected.name.empty()) add_once(own.direct.outputs, expected.name);
  }
  std::ranges::sort(own.direct.inputs);
  std::ranges::sort(own.direct.outputs);
  return own;
}

bool has_npy_extension(const fs::path& path) { return lower_case(path.extension().string()) == ".npy"; }

DataType dtype_standing_for(DataType narrow) {
  using enum DataType;
  if (narrow == kBfloat16 || is_narrow_float(narrow)) return kFloat32;
  return narrow == kInt4 ? kInt8 : narrow == kComplex32 ? kComplex64 : narrow;
}

std::string spec_text(const TensorType& type) {
  return fmt::format("{}:{}", name_of(type.dtype), fmt::join(type.shape, ","));
}

Status check_raw_size(const fs::path& file, const TensorType& type) {
  const uint64_t bytes = BELAY_TRY(file_bytes(file));
  if (bytes == type.bytes()) return {};
  return error("{} is too {}: it has {} bytes, and {} takes {}", file.string(), bytes < type.bytes() ? "short" : "long",
               bytes, to_string(type), type.bytes());
}

Status take_file(TensorSpec& spec, const fs::path& file, bool converts) {
  spec.file = file;
  spec.is_npy = has_npy_extension(file);
  if (!spec.is_npy) return check_raw_size(file, spec.type);
  const TensorType stored = BELAY_TRY(read_npy_header(file)).type;
  const DataType wanted = spec.type.dtype;
  const bool dtype_serves = converts ? part_count(stored.dtype, 1) == part_count(wanted, 1)
                                     : stored.dtype == wanted || stored.dtype == dtype_standing_for(wanted);
  if (stored.elements() == spec.type.elements() && dtype_serves) return {};
  return error("{} holds {}, not {}", file.string(), to_string(stored), to_string(spec.type));
}

Result<NamedText> parse_named(std::string_view argument) {
  const size_t equals = argument.find('=');
  if (equals == std::string_view::npos || trim(argument.substr(0, equals)).empty())
    return error("'{}' is not of the form NAME=VALUE", argument);
  return NamedText{std::string(trim(argument.substr(0, equals))), std::string(trim(argument.substr(equals + 1)))};
}

Result<TensorSpec> parse_input(const NamedText& named) {
  const auto& [name, text] = named;
  const size_t colon = text.find(':');
  const bool names_dtype = colon != std::string::npos && parse_data_type(text.substr(0, colon));
  if (std::error_code ignored; !names_dtype && (has_npy_extension(text) || fs::exists(text, ignored))) {
    const NpyHeader header = BELAY_TRY(read_npy_header(text));
    return TensorSpec{name, header.type, text, true, true};
  }
  if (colon == std::string::npos)
    return error("'{0}={1}' is neither NAME=FILE.npy nor NAME=DTYPE:SHAPE[:FILE], such as {0}=float16:8,2048", name,
                 text);

  const size_t second_colon = text.find(':', colon + 1);
  TensorSpec spec{name};
  spec.type = BELAY_TRY(parse_type(text.substr(0, colon), text.substr(colon + 1, second_colon - colon - 1)));
  if (second_colon != std::string::npos) BELAY_TRY(take_file(spec, text.substr(second_colon + 1), false));
  return spec;
}

Result<TensorSpec> parse_output(const NamedText& named) {
  const auto& [name, text] = named;
  const size_t colon = text.find(':');
  if (colon == std::string::npos)
    return error("'{0}={1}' is not NAME=DTYPE:SHAPE, such as {0}=float16:8,2048", name, text);
  const TensorType type = BELAY_TRY(parse_type(text.substr(0, colon), text.substr(colon + 1)));
  return TensorSpec{name, type};
}

std::optional<ScriptCall> parse_script_call(std::string_view text) {
  text = trim(text);
  const size_t end = lower_case(text).rfind(".py:");
  if (end == std::string::npos) return std::nullopt;
  const std::string_view call = text.substr(end + 4);
  const std::string_view function = call.substr(0, call.find('('));
  if (!lexer::is_identifier(function) || (function != call && !call.ends_with(')'))) return std::nullopt;
  return ScriptCall{std::string(text.substr(0, end + 3)), std::string(function),
                    std::string(unbracketed(call.substr(function.size())))};
}

Result<Expected> parse_expected(std::string_view argument) {
  const auto call = parse_script_call(argument);
  if (std::error_code ignored; call && (!has_any(call->file, {"="}) || fs::exists(call->file, ignored)))
    return Expected{"", std::string(trim(argument))};
  const NamedText named = BELAY_TRY(parse_named(argument));
  return Expected{named.name, named.text};
}

bool uses_name(std::string_view expression, std::string_view name) {
  const auto is_apart = [&](size_t at) {
    return at >= expression.size() ||
           (std::isalnum(static_cast<unsigned char>(expression[at])) == 0 && expression[at] != '_');
  };
  for (size_t at = expression.find(name); at != std::string_view::npos; at = expression.find(name, at + 1)) {
    const std::string_view rest = trim(expression.substr(at + name.size()));
    const bool is_keyword_argument = rest.starts_with('=') && !rest.starts_with("==");
    if (is_apart(at - 1) && (at == 0 || expression[at - 1] != '.') && is_apart(at + name.size()) &&
        !is_keyword_argument && !rest.starts_with('('))
      return true;
  }
  return false;
}

Result<Range> parse_range(const NamedText& named) {
  const auto& [name, text] = named;
  const size_t dots = text.find("..");
  const auto low = parse_number<long double>(text.substr(0, dots));
  const auto high = parse_number<long double>(dots == std::string::npos ? "" : text.substr(dots + 2));
  if (!low || !high || !std::isfinite(*low) || !std::isfinite(*high) || *low > *high) {
    return error("'{0}={1}' is not NAME=LOW..HIGH with LOW at most HIGH, such as {0}=-1..1", name, text);
  }
  return Range{name, *low, *high};
}

}  // namespace belay::cases
