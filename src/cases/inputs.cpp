#include "cases/inputs.h"

#include <algorithm>

#include "base/npy.h"
#include "base/text.h"
#include "cases/attributes.h"
#include "cases/random_values.h"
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
  Tensor tensor{.name = spec.name, .type = spec.type, .original = {spec.original.shape}};
  if (!spec.original.format.empty()) tensor.original.format = BELAY_TRY(parse_format(spec.original.format, spec.name));
  return tensor;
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
  if (spec.is_random()) return draw_values(input, spec, request);
  if (!spec.file.empty())
    return spec.is_npy ? read_npy_input(input, spec.file) : read_file_part(spec.file, 0, input.bytes());
  if (spec.bytes) std::ranges::copy(*spec.bytes, input.bytes().begin());
  for (uint64_t i = 0; !spec.values.empty() && i < part_count(input.type.dtype, input.type.elements()); ++i)
    store_value(part_type(input.type.dtype), input.bytes().data(), i, spec.values[i % spec.values.size()]);
  return {};
}

const TensorSpec& spec_of(const Tensor& input, const Request& request) {
  size_t earlier = input.index.value_or(0);
  return *std::ranges::find_if(request.inputs,
                               [&](const TensorSpec& spec) { return spec.name == input.name && earlier-- == 0; });
}

Result<engine::Operands> operands_of(const Request& request, const host::OperatorDescription& op) {
  engine::Operands operands{.in_place = request.in_place};
  for (const TensorSpec& spec : request.inputs) {
    operands.inputs.push_back(BELAY_TRY(tensor_of(spec)));
    operands.inputs.back().fill = [&](const Tensor& input) { return fill_input(input, spec, request); };
  }
  for (const TensorSpec& spec : request.outputs) operands.outputs.push_back(BELAY_TRY(tensor_of(spec)));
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
