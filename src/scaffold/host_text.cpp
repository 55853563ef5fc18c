// What varies in the host side of a new operator.
#include <algorithm>

#include "base/text.h"
#include "graph/utils/type_utils.h"
#include "scaffold/stand_in.h"

namespace belay::scaffold {
namespace {

using host::Parameter;
using host::Presence;

// Each in the order of its enumeration.
constexpr std::string_view kPresences[] = {"REQUIRED", "OPTIONAL", "DYNAMIC"};
constexpr std::string_view kAttributeKinds[] = {"Int",       "Float",    "Bool",       "String",     "ListInt",
                                                "ListFloat", "ListBool", "ListString", "ListListInt"};
constexpr std::string_view kAttributeCppTypes[] = {"int64_t", "float", "bool", "char"};

std::string enumerator(ge::DataType dtype) {
  // Its serial string is DT_BFLOAT16, which is no enumerator.
  return dtype == ge::DT_BF16 ? "ge::DT_BF16" : "ge::" + ge::TypeUtils::DataTypeToSerialString(dtype);
}

std::string input_call(const Prototype& op, const Parameter& input, std::string_view what) {
  const auto index = &input - op.inputs.data();
  if (input.presence == Presence::kDynamic) return fmt::format("GetDynamicInput{}({}, 0)", what, index);
  const bool keeps_its_place =
      std::ranges::count(std::span(op.inputs).first(index), Presence::kRequired, &Parameter::presence) == index;
  return fmt::format("Get{}Input{}({})", keeps_its_place ? "" : "Required", what, index);
}

void declare(std::vector<std::string>& lines, std::string_view kind, const Parameter& parameter) {
  const auto dtypes = mapped(parameter.dtypes, enumerator);
  const auto formats =
      mapped(parameter.formats, [](ge::Format each) { return fmt::format("ge::FORMAT_{}", ge::GetFormatName(each)); });
  lines.insert(lines.end(), {fmt::format("this->{}(\"{}\")", kind, parameter.name),
                             fmt::format("    .ParamType({})", kPresences[static_cast<size_t>(parameter.presence)]),
                             fmt::format("    .DataType({{{}}})", fmt::join(dtypes, ", ")),
                             fmt::format("    .Format({{{}}})", fmt::join(formats, ", ")),
                             fmt::format("    .UnknownShapeFormat({{{}}});", fmt::join(formats, ", "))});
}

// Numbers reach the kernel through the tiling data. For the others there is only the way to read them.
void add_attribute(const host::Attribute& attribute, size_t index, Fillings& fillings) {
  const host::AttrType type = attribute.value.type;
  fillings["SIGNATURE"].push_back(fmt::format(
      "this->Attr(\"{}\").AttrType({}).{}({});", attribute.name, kPresences[attribute.is_required ? 0 : 1],
      kAttributeKinds[static_cast<size_t>(type)], attribute.is_required ? "" : literal_of(attribute.value, false)));
  const std::string_view cpp_type = type == host::AttrType::kListListInt ? "gert::ContinuousVectorVector"
                                    : type >= host::AttrType::kListInt   ? "gert::ContinuousVector"
                                                                       : kAttributeCppTypes[static_cast<size_t>(type)];
  const std::string pointer = fmt::format("context->GetAttrs()->GetAttrPointer<{}>({})", cpp_type, index);
  if (type >= host::AttrType::kString)
    return fillings["SET_FIELDS"].push_back(fmt::format("// {} is {}.", attribute.name, pointer));
  fillings["FIELDS"].push_back(fmt::format("TILING_DATA_FIELD_DEF({}, {});",
                                           type == host::AttrType::kBool ? "uint8_t" : cpp_type,
                                           cpp_name(attribute.name)));
  fillings["SET_FIELDS"].push_back(fmt::format("tiling.set_{}(*{});", cpp_name(attribute.name), pointer));
}

// A dtype that follows no input is chosen by that of the first.
std::string dtype_of(const StandIn& stand_in, const Parameter& output) {
  for (const Parameter* source : stand_in.sources) {
    if (source->dtypes == output.dtypes) return "context->" + input_call(stand_in.op, *source, "DataType");
  }
  std::string choices;
  for (size_t i = 0; i < output.dtypes.size() && !stand_in.sources.empty(); ++i) {
    const Parameter& first = *stand_in.sources[0];
    if (output.dtypes[i] == output.dtypes[0] ||
        std::ranges::count(std::span(first.dtypes).first(i), first.dtypes[i]) != 0)
      continue;
    choices += fmt::format("context->{} == {} ? {} : ", input_call(stand_in.op, first, "DataType"),
                           enumerator(first.dtypes[i]), enumerator(output.dtypes[i]));
  }
  return choices + enumerator(output.dtypes[0]);
}

void add_one_length(const StandIn& stand_in, Fillings& fillings) {
  fillings["LENGTHS"] = {"const int64_t length = LengthOf(context->GetOutputShape(0));"};
  for (const Parameter* source : stand_in.sources)
    fillings["LENGTHS"].push_back(fmt::format("if (LengthOf(context->{}) != length) return ge::GRAPH_FAILED;",
                                              input_call(stand_in.op, *source, "Shape")));
}

// The cores share the longest output.
void add_own_lengths(const StandIn& stand_in, Fillings& fillings) {
  std::vector<std::string> outputs;
  std::vector<std::string> alike;
  const auto add = [&](const std::string& field, const std::string& call) {
    fillings["FIELDS"].push_back(fmt::format("TILING_DATA_FIELD_DEF(uint64_t, {});", field));
    fillings["LENGTHS"].push_back(fmt::format("tiling.set_{}(LengthOf(context->{}));", field, call));
    return fmt::format("tiling.get_{}()", field);
  };
  for (const Parameter* source : stand_in.sources) {
    const std::string getter = add(length_field(*source, false), input_call(stand_in.op, *source, "Shape"));
    if (alike.size() < stand_in.read_count) alike.push_back(getter + " == length");
  }
  outputs.reserve(stand_in.op.outputs.size());
  for (const Parameter& output : stand_in.op.outputs)
    outputs.push_back(add(length_field(output, true), fmt::format("GetOutputShape({})", outputs.size())));
  if (outputs.empty()) outputs.emplace_back("uint64_t{0}");
  fillings["FIELDS"].emplace_back("TILING_DATA_FIELD_DEF(uint8_t, isElementwise);");
  fillings["LENGTHS"].push_back(fmt::format("const uint64_t length = std::max({{{}}});", fmt::join(outputs, ", ")));
  fillings["LENGTHS"].push_back(
      fmt::format("tiling.set_isElementwise({});", alike.empty() ? "true" : fmt::to_string(fmt::join(alike, " && "))));
}

uint64_t widest_bytes(const Parameter& parameter) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < parameter.dtypes.size(); ++i) bytes = std::max(bytes, size_bytes(dtype_at(parameter, i)));
  return bytes;
}

}  // namespace

void add_host_fillings(const StandIn& stand_in, Fillings& fillings) {
  const Prototype& op = stand_in.op;
  for (const Parameter& input : op.inputs) declare(fillings["SIGNATURE"], "Input", input);
  for (const Parameter& output : op.outputs) declare(fillings["SIGNATURE"], "Output", output);
  for (size_t i = 0; i < op.attributes.size(); ++i) add_attribute(op.attributes[i], i, fillings);

  if (stand_in.sources.empty()) {
    fillings["INFER_SHAPE"] = {"return GRAPH_FAILED;  // no input gives the shape, so the caller must"};
  } else {
    const std::string shape = input_call(op, *stand_in.sources[0], "Shape");
    fillings["INFER_SHAPE"] = {"for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {",
                               fmt::format("  *context->GetOutputShape(i) = *context->{};", shape), "}",
                               "return GRAPH_SUCCESS;"};
    if (stand_in.takes_any_shapes)
      fillings["INFER_SHAPE"].insert(fillings["INFER_SHAPE"].begin(),
                                     "// The JSON file gives no shapes. Replace this guess with each output's own; "
                                     "meanwhile --output overrides it.");
  }
  stand_in.takes_any_shapes ? add_own_lengths(stand_in, fillings) : add_one_length(stand_in, fillings);

  uint64_t bytes = 0;
  for (size_t i = 0; i < stand_in.read_count; ++i) bytes += widest_bytes(*stand_in.sources[i]);
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    bytes += widest_bytes(op.outputs[i]);
    fillings["INFER_DTYPES"].push_back(
        fmt::format("context->SetOutputDataType({}, {});", i, dtype_of(stand_in, op.outputs[i])));
  }
  fillings["UB_BYTES"] = {fmt::format("2 * {}", std::max<uint64_t>(bytes, 1))};
}

}  // namespace belay::scaffold
