#include "aclnn/operands.h"

#include <algorithm>
#include <bit>

namespace belay::aclnn {
namespace {

using Role = Argument::Role;

// An aclnn function takes these as ND, unless the OpDef asks for strict formats.
constexpr ge::Format kPlainFormats[] = {ge::FORMAT_ND,    ge::FORMAT_NCHW,  ge::FORMAT_NHWC,
                                        ge::FORMAT_DHWCN, ge::FORMAT_NCDHW, ge::FORMAT_NCL};

Error about(const Argument& argument, const Error& cause) { return cause.within(fmt::format("{} ", argument.name)); }

// Its type is left to the OpDef.
host::AttrValue attribute_of(const Argument& argument, const std::vector<Value>& arrays) {
  using enum Argument::Kind;
  host::AttrValue value;
  if (argument.kind == kInt) value.ints = {*static_cast<const int64_t*>(argument.value)};
  if (argument.kind == kInt32) value.ints = {*static_cast<const int32_t*>(argument.value)};
  if (argument.kind == kFloat32) value.floats = {*static_cast<const float*>(argument.value)};
  if (argument.kind == kFloat) value.floats = {static_cast<float>(*static_cast<const double*>(argument.value))};
  if (argument.kind == kBool) value.ints = {*static_cast<const bool*>(argument.value)};
  if (argument.kind == kString) value.texts = {static_cast<const char*>(argument.value)};
  for (const Value& array : arrays) {
    for (uint64_t i = 0; i < array.type.elements(); ++i) {
      const long double number = load_value(array.type.dtype, array.host_bytes.data(), i);
      is_floating(array.type.dtype) ? value.floats.push_back(number) : value.ints.push_back(number);
    }
  }
  return value;
}

Result<const host::Parameter*> declared_as(const Argument& argument, const host::OperatorDescription& op) {
  const auto& parameters = argument.role == Role::kOutput ? op.general.outputs : op.general.inputs;
  const auto found = std::ranges::find(parameters, argument.name, &host::Parameter::name);
  if (found == parameters.end()) return error("is no longer in the OpDef; run `belay aclnn` again");
  return &*found;
}

// What travels to the kernel. With IgnoreContiguous that is a view's memory as it lies, up to its last element.
Result<Value> as_passed(const Value& value, const Argument& argument, const host::Parameter& parameter) {
  if (value.strides.empty() || parameter.auto_contiguous || argument.takes_strides || value.type.elements() == 0)
    return value;
  if (!parameter.ignore_contiguous)
    return error("is not contiguous, and the OpDef does not call AutoContiguous for it");
  int64_t elements = 1;
  for (size_t axis = 0; axis < value.strides.size(); ++axis) {
    if (value.strides[axis] < 0) return error("has a negative stride, which Belay does not support here");
    elements += (value.type.shape[axis] - 1) * value.strides[axis];
  }
  return Value{.type = {value.type.dtype, {elements}}, .device = value.device};
}

// Only a warning, since the kernel may never use those bytes.
void warn_of_undefined_input(const acl::ApiCall& call, const Argument& argument, const std::string& place) {
  Finding finding =
      Finding::at(call.where, rule::kUninitializedUse, Severity::kWarning,
                  fmt::format("{} takes its input {} from {}, which are undefined", call.api, argument.name, place));
  finding.hint =
      "new device memory is not zero; look for the copy or the call that should have given the input its values";
  call->console.show(finding);
}

// A caller that has the function from dlsym may pass a float. That fills only the low half of the register.
void warn_if_float(const acl::ApiCall& call, const Argument& argument) {
  const auto bits = std::bit_cast<uint64_t>(*static_cast<const double*>(argument.value));
  if (bits == 0 || bits > UINT32_MAX) return;
  Finding finding =
      Finding::at(call.where, rule::kRuntimeMisuse, Severity::kWarning,
                  fmt::format("{} takes {} as a double, and seems to be given the float {}; the operator gets 0",
                              call.api, argument.name, std::bit_cast<float>(static_cast<uint32_t>(bits))));
  finding.hint =
      "EXEC_NPU_CMD converts no numbers; pass a double for each Float attribute, and an int64_t for each Int";
  call->console.show(finding);
}

Status add_attribute(const host::OperatorDescription& op, const Given& given, engine::Operands& operands) {
  if (given.argument.value == nullptr)
    return given.argument.is_optional ? Status() : error("is null, and is not optional");
  const auto declared = std::ranges::find(op.attributes, given.argument.name, &host::Attribute::name);
  if (declared == op.attributes.end()) return error("is no longer in the OpDef; run `belay aclnn` again");
  (operands.attributes[declared->name] = given.attribute).type = declared->value.type;
  return {};
}

Status add_tensors(const acl::ApiCall& call, const host::OperatorDescription& op, const Given& given, bool warns,
                   engine::Operands& operands) {
  const Argument& argument = given.argument;
  const host::Parameter& parameter = *BELAY_TRY(declared_as(argument, op));
  if (argument.value == nullptr && !argument.is_optional && !parameter.is_nullable)
    return error("is null, and is not optional");
  for (const Value& value : given.values) {
    const Value passed = BELAY_TRY(as_passed(value, argument, parameter));
    if (value.format && (op.matches_formats_strictly || std::ranges::count(kPlainFormats, *value.format) == 0))
      operands.formats[parameter.name] = *value.format;
    engine::Tensor& tensor = (argument.role == Role::kOutput ? operands.outputs : operands.inputs).emplace_back();
    tensor = {
        .name = parameter.name, .type = value.type, .view_bytes = passed.type == value.type ? 0 : passed.type.bytes()};
    if (argument.role == Role::kOutput) continue;
    tensor.fill = [&call, &argument, passed, warns](const engine::Tensor& input) -> Status {
      const auto undefined_place = read_value(*call, passed, input.bytes());
      if (!undefined_place) return about(argument, undefined_place.failure());
      if (warns && !undefined_place->empty()) warn_of_undefined_input(call, argument, *undefined_place);
      return {};
    };
  }
  return {};
}

}  // namespace

Result<Given> take(const acl::ApiCall& call, const Argument& argument) {
  Given given{argument};
  if (argument.value == nullptr) return given;
  if (argument.kind == Argument::Kind::kFloat) warn_if_float(call, argument);
  if (argument.kind == Argument::Kind::kString && !is_plain_pointer(*call, argument.value))
    return about(argument, error("is no string"));
  if (argument.role != Role::kAttribute || argument.kind == Argument::Kind::kArray) {
    auto values = values_of(argument);
    if (!values) return about(argument, values.failure());
    given.values = std::move(*values);
  }
  if (argument.role == Role::kAttribute) given.attribute = attribute_of(argument, std::exchange(given.values, {}));
  return given;
}

Result<engine::Operands> operands_of(const acl::ApiCall& call, const host::OperatorDescription& op,
                                     const std::vector<Given>& arguments, bool warns) {
  engine::Operands operands{.has_all_outputs = true};
  for (const Given& given : arguments) {
    const Status added = given.argument.role == Role::kAttribute ? add_attribute(op, given, operands)
                                                                 : add_tensors(call, op, given, warns, operands);
    if (!added) return about(given.argument, added.failure());
  }
  return operands;
}

Status read_outputs(const acl::Runtime& runtime, const host::OperatorDescription& op,
                    const std::vector<Given>& arguments, const engine::Graph& graph, engine::Settings& settings) {
  for (const auto& [argument, values, attribute] : arguments) {
    for (size_t i = 0; i < values.size() && argument.role == Role::kOutput; ++i) {
      const Value passed = *as_passed(values[i], argument, **declared_as(argument, op));
      if (!holds_values(runtime, passed)) continue;
      engine::Tensor& tensor = *graph.tensors.at(argument.name).at(i);
      BELAY_TRY(tensor.materialize());
      BELAY_TRY(read_value(runtime, passed, tensor.bytes()));
      settings.partial_outputs.emplace_back(argument.name);
    }
  }
  return {};
}

Status write_outputs(const acl::Runtime& runtime, const host::OperatorDescription& op,
                     const std::vector<Given>& arguments, const engine::Graph& graph) {
  // All are chosen first, since two arguments may share their memory.
  std::vector<std::tuple<const Argument*, Value, std::span<const uint8_t>>> writes;
  for (const auto& [argument, values, attribute] : arguments) {
    for (size_t i = 0; i < values.size() && graph.tensors.contains(argument.name); ++i) {
      const Value passed = *as_passed(values[i], argument, **declared_as(argument, op));
      // An output whose shape the kernel computes may be shorter than its memory.
      const std::span<const uint8_t> bytes = graph.tensors.at(argument.name).at(i)->bytes();
      // On the chip, a kernel that writes an input changes the caller's memory, unless CANN has made a packed copy.
      const bool is_callers = !passed.is_on_host() && passed.strides.empty() && bytes.size() == passed.type.bytes();
      if (argument.role != Role::kInput || (is_callers && differs(runtime, passed, bytes)))
        writes.emplace_back(&argument, passed, bytes);
    }
  }
  for (const auto& [argument, value, bytes] : writes) {
    if (const Status written = write_value(runtime, value, bytes); !written) return about(*argument, written.failure());
  }
  return {};
}

}  // namespace belay::aclnn
