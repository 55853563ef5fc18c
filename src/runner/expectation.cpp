#include "runner/expectation.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/text.h"

namespace belay::runner {
namespace {

using enum DataType;

// For float16 and float32, the bounds that CANN's samples accept. For bfloat16, one unit in the last place.
double default_tolerance(DataType type) {
  switch (type) {
    case kFloat16: return 1e-3;
    case kBfloat16: return 0x1p-7;
    case kFloat32: return 1e-4;
    case kFloat64: return 1e-9;
    default: return 0;
  }
}

Result<Array> expected_values(const std::string& text, const Tensor& tensor, const Scope& scope, Interpreter& python) {
  if (has_npy_extension(text)) return read_array(text);
  if (std::error_code ignored; lower_case(fs::path(text).extension().string()) == ".bin" ||
                               (!scope.tensors.contains(text) && fs::is_regular_file(text, ignored))) {
    TensorType type = tensor.type;
    if (tensor.shape_is_computed)
      type.shape = {
          static_cast<int64_t>(std::min(type.elements(), 8 * BELAY_TRY(file_bytes(text)) / size_bits(type.dtype)))};
    BELAY_TRY(check_raw_size(text, type));
    Array array{type, std::vector<uint8_t>(type.bytes())};
    BELAY_TRY(read_file_part(text, 0, array.bytes));
    return array;
  }
  if (auto plain = evaluate_arithmetic(text, scope)) return std::move(*plain);
  return evaluate_with_numpy(text, scope, python);
}

Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// Shapes may differ in axes of length 1, or one may be flat. A single value stands for all, unless the shape is only
// InferShape's word, which a reduction often gets wrong.
Status check_fits(const Array& values, const Tensor& tensor) {
  const Shape expected = without_ones(values.type.shape);
  const Shape actual = without_ones(tensor.type.shape);
  const bool same_size = values.type.elements() == tensor.type.elements() &&
                         (expected == actual || expected.size() == 1 || actual.size() == 1);
  const bool is_complex = part_count(tensor.type.dtype, 1) == 2;
  if (is_complex != (part_count(values.type.dtype, 1) == 2))
    return error("{} is {}, and its expected values are {}", tensor.label(), name_of(tensor.type.dtype),
                 name_of(values.type.dtype));
  if (same_size || tensor.shape_is_computed || (values.type.shape.empty() && !tensor.shape_is_inferred)) return {};
  return error(
      "{} is {}, and its expected values are {}{}", tensor.label(), to_string(tensor.type), to_string(values.type),
      tensor.shape_is_inferred
          ? fmt::format(
                "; that shape is InferShape's, often a leftover copy of input 0, and --output {}={}:{} overrides it",
                tensor.name, name_of(tensor.type.dtype), fmt::join(values.type.shape, ","))
          : "");
}

Shape index_of(uint64_t flat_index, Shape shape) {
  for (auto dimension = shape.rbegin(); dimension != shape.rend(); ++dimension) {
    const auto length = static_cast<uint64_t>(*dimension);
    *dimension = static_cast<int64_t>(flat_index % length);
    flat_index /= length;
  }
  return shape;
}

}  // namespace

Result<std::vector<Expectation>> prepare_expectations(Session& session, const std::vector<BoundOperator>& operators,
                                                      const TensorTable& tensors) {
  const Request& request = session.request;
  Scope scope;
  for (const BoundOperator& bound : operators) {
    for (size_t i = 0; i < bound.attributes.size(); ++i)
      scope.attributes[bound.op->attributes[i].name] = bound.attributes[i];
    for (const TensorList& list : bound.inputs) {
      if (!list.empty() && list[0]->source != nullptr) scope.tensors[list[0]->name] = list;
    }
  }
  std::vector<Expectation> expectations;
  std::map<std::string, size_t> used;
  for (const auto& [name, text] : request.expectations) {
    const TensorList& list = tensors.at(name);
    if (used[name] == list.size())
      return error("--expect names {} more often than the case has such tensors ({})", name, list.size());
    const TensorPtr& tensor = list[used[name]++];
    Array values = BELAY_TRY(expected_values(text, *tensor, scope, session.workbench.python));
    BELAY_TRY(check_fits(values, *tensor));
    expectations.push_back({tensor, std::move(values)});
  }
  if (!request.reference) return expectations;
  for (auto& [tensor, values] : BELAY_TRY(call_reference(*request.reference, tensors, session.workbench.python))) {
    BELAY_TRY(check_fits(values, *tensor));
    expectations.push_back({tensor, std::move(values)});
  }
  return expectations;
}

Comparison compare(const Expectation& expectation, std::optional<double> rtol, std::optional<double> atol) {
  constexpr uint64_t kChunkParts = 4096;
  const Tensor& tensor = *expectation.tensor;
  const Array& values = expectation.values;
  const DataType type = part_type(tensor.type.dtype);
  const DataType expected_type = part_type(values.type.dtype);
  const uint64_t parts = part_count(tensor.type.dtype, 1);
  const uint64_t total = tensor.type.elements() * parts;
  const uint64_t period = values.type.elements() * parts;
  Comparison result{.rtol = rtol.value_or(default_tolerance(type)), .atol = atol.value_or(default_tolerance(type))};
  if (tensor.shape_is_computed && period != total && !values.type.shape.empty()) {
    result.mismatches = std::max(period, total) / parts;
    result.first = {{}, "shaped " + to_string(tensor.type), to_string(values.type)};
    return result;
  }

  std::optional<uint64_t> last_wrong;
  for (uint64_t start = 0; start < total; start += kChunkParts) {
    const uint64_t count = std::min(kChunkParts, total - start);
    const uint64_t offset_bytes = size_bytes(type, start);
    if (type == expected_type && period == total &&
        std::memcmp(&tensor.bytes()[offset_bytes], &values.bytes[offset_bytes], size_bytes(type, count)) == 0)
      continue;
    for (uint64_t i = start; i < start + count; ++i) {
      const long double actual = load_value(type, tensor.bytes().data(), i);
      const long double given = load_value(expected_type, values.bytes.data(), i < period ? i : i % period);
      // A wider reference is first rounded to what the output can hold.
      const long double expected = is_floating(type) && type != expected_type ? as_stored(type, given) : given;
      if (actual == expected || (std::isnan(actual) && std::isnan(expected))) continue;
      const long double distance = std::fabs(actual - expected);
      if (std::isfinite(distance)) result.largest_error = std::max(result.largest_error, static_cast<double>(distance));
      if ((std::isfinite(distance) && distance <= result.atol + result.rtol * std::fabs(expected)) ||
          last_wrong == i / parts)
        continue;
      last_wrong = i / parts;
      if (result.mismatches++ == 0)
        result.first = {index_of(i / parts, tensor.type.shape), format_value(type, actual),
                        format_value(is_floating(type) ? type : expected_type, expected)};
    }
  }
  return result;
}

}  // namespace belay::runner
