#include "cases/inputs.h"

#include <algorithm>

#include "base/npy.h"
#include "base/text.h"
#include "cases/attributes.h"
#include "cases/made_values.h"
#include "cases/random_values.h"
#include "cases/value_style.h"
#include "graph/utils/type_utils.h"
#include "numeric/numeric.h"

namespace belay::cases {
namespace {

Result<ge::Format> parse_format(const std::string& text, const std::string& tensor) {
  const ge::Format format = ge::TypeUtils::SerialStringToFormat(upper_case(text));
  if (format != ge::FORMAT_RESERVED) return format;
  return error("unknown format '{}' for {}; write one as the OpDef does, such as ND, NCHW or FRACTAL_NZ", text, tensor);
}

Result<Tensor> tensor_of(const TensorSpec& spec) {
  Tensor tensor{.name = spec.name, .type = spec.type, .original = {spec.original.shape}, .is_random = spec.is_random()};
  if (!spec.original.format.empty()) tensor.original.format = BELAY_TRY(parse_format(spec.original.format, spec.name));
  return tensor;
}

// With ranks, only those of rank 0.
Result<std::vector<Tensor>> tensors_of(const std::vector<TensorSpec>& specs, uint32_t ranks) {
  std::vector<Tensor> tensors;
  for (const TensorSpec& spec : specs) {
    const auto first = ranks == 0 ? tensors.end() : std::ranges::find(tensors, spec.name, &Tensor::name);
    if (first == tensors.end()) {
      tensors.push_back(BELAY_TRY(tensor_of(spec)));
    } else if (const auto count = std::ranges::count(specs, spec.name, &TensorSpec::name); count != ranks) {
      return error("{} is given {} times; give it once, or once for each of the {} ranks", spec.name, count, ranks);
    } else if (first->type != spec.type) {
      return error("{} is {} on one rank and {} on another; the ranks share one tiling, so it must be the same",
                   spec.name, to_string(first->type), to_string(spec.type));
    }
  }
  return tensors;
}

Status read_npy_input(const Tensor& tensor, const fs::path& file) {
  const NpyHeader header = BELAY_TRY(read_npy_header(file));
  if (part_count(header.type.dtype, header.type.elements()) != part_count(tensor.type.dtype, tensor.type.elements()))
    return error("{} changed while Belay was reading it", file.string());
  if (header.type.dtype == tensor.type.dtype) return read_npy_data(file, header, tensor.bytes());
  std::vector<uint8_t> wide(header.type.bytes());
  BELAY_TRY(read_npy_data(file, header, wide));
  numeric::convert(part_type(tensor.type.dtype), tensor.bytes().data(), part_type(header.type.dtype), wide.data(),
                   part_count(tensor.type.dtype, tensor.type.elements()));
  return {};
}

}  // namespace

Status fill_input(const Tensor& input, const TensorSpec& spec, const Request& request) {
  if (const Expected* how = values_for(input.name, request); how != nullptr && !parse_style(how->text))
    return make_values(input, *how, request);
  if (spec.is_random()) return draw_values(input, spec, request);
  if (!spec.file.empty())
    return spec.is_npy ? read_npy_input(input, spec.file) : read_file_part(spec.file, 0, input.bytes());
  if (spec.bytes) std::ranges::copy(*spec.bytes, input.bytes().begin());
  for (uint64_t i = 0; !spec.values.empty() && i < part_count(input.type.dtype, input.type.elements()); ++i)
    store_value(part_type(input.type.dtype), input.bytes().data(), i, spec.values[i % spec.values.size()]);
  return {};
}

const TensorSpec& spec_of(const Tensor& input, const Request& request) {
  // One that is given once is for every rank.
  const bool is_listed = std::ranges::count(request.inputs, input.name, &TensorSpec::name) > 1;
  size_t earlier = is_listed ? input.index.value_or(0) : 0;
  return *std::ranges::find_if(request.inputs,
                               [&](const TensorSpec& spec) { return spec.name == input.name && earlier-- == 0; });
}

Result<engine::Operands> operands_of(const Request& request, const host::OperatorDescription& op) {
  engine::Operands operands{.inputs = BELAY_TRY(tensors_of(request.inputs, request.ranks)),
                            .outputs = BELAY_TRY(tensors_of(request.outputs, request.ranks)),
                            .in_place = request.in_place};
  for (Tensor& tensor : operands.inputs) {
    tensor.fill = [&](const Tensor& input) { return fill_input(input, spec_of(input, request), request); };
    // A part of such values cannot stand for the whole.
    if (const Expected* how = values_for(tensor.name, request))
      tensor.is_random = parse_style(how->text) && !parse_style(how->text)->has_order();
  }
  for (const auto& [name, text] : request.formats) operands.formats[name] = BELAY_TRY(parse_format(text, name));
  for (const auto& [name, text] : request.attributes) {
    const auto declared = std::ranges::find(op.attributes, name, &host::Attribute::name);
    if (declared != op.attributes.end()) operands.attributes[name] = BELAY_TRY(parse_attribute(*declared, text));
  }
  for (const Expected& expected : request.expectations) {
    std::optional<Shape>& shape = operands.wanted.emplace_back(engine::Operands::Wanted{expected.name}).shape;
    if (expected.values) shape = expected.values->type.shape;
    if (!op.has_infer_shape && has_npy_extension(expected.text))
      shape = BELAY_TRY(read_npy_header(expected.text)).type.shape;
  }
  return operands;
}

}  // namespace belay::cases
