#include "engine/direct_kernel.h"

#include "base/option.h"
#include "base/text.h"
#include "host/layout_walk.h"
#include "toolchain/debug_info.h"
#include "toolchain/program/direct_library.h"

namespace belay::engine {
namespace {

using host::AttrType, host::Field;

bool is_pointer(const Field& slot) {
  return slot.struct_name.starts_with("Belay") && has_any(slot.struct_name, {"Pointer<"});
}

// Debug information has these two as structs.
void name_halves(Field& field) {
  std::ranges::for_each(field.members, name_halves);
  if (!field.struct_name.starts_with("Float16<")) return;
  field.type = has_any(field.struct_name, {"<5, 10>"}) ? DataType::kFloat16 : DataType::kBfloat16;
  field.is_array = field.bytes > size_bytes(field.type);
  field.struct_name.clear();
  field.members.clear();
}

bool is_among(const std::vector<std::string>& names, const std::string& name) {
  return find_name(names, name).has_value();
}

// The type among the kernel's `deduced_types` that a pointer has; nothing if it has none.
std::optional<size_t> deduced_type_of(const project::DirectKernel& kernel, const std::string& name) {
  const auto& words = std::ranges::find(kernel.parameters, name, &project::DirectKernel::Parameter::name)->words;
  const auto found = std::ranges::find_first_of(kernel.deduced_types, words);
  return found == kernel.deduced_types.end() ? std::nullopt
                                             : std::optional<size_t>(found - kernel.deduced_types.begin());
}

host::Parameter parameter_for(const Field& slot, const project::DirectKernel& kernel) {
  host::Parameter parameter{.name = slot.name, .formats = {ge::FORMAT_ND}};
  const DataType element = slot.members.at(0).type;
  parameter.any_dtype = element == DataType::kUint8 || deduced_type_of(kernel, slot.name);
  for (const DataTypeRow& row : kDataTypes) {
    if (parameter.any_dtype ? has_values(row.type) : row.type == element)
      parameter.dtypes.push_back(static_cast<ge::DataType>(row.type));
  }
  return parameter;
}

void add_tensors(const std::vector<Field>& pointers, const project::DirectKernel& kernel, project::DirectChoices roles,
                 host::OperatorDescription& op) {
  const auto is_workspace = [&](const Field& slot) { return has_any(letters_of(slot.name), {"workspace"}); };
  const auto last = std::find_if(pointers.rbegin(), pointers.rend(), [&](const Field& slot) {
    return !is_workspace(slot) && !has_any(letters_of(slot.name), {"tiling"}) &&
           !slot.struct_name.starts_with("BelayConst");
  });
  if (roles.outputs.empty() && last != pointers.rend() && !is_among(roles.inputs, last->name))
    roles.outputs = {last->name};
  for (const Field& slot : pointers) {
    const bool is_output = is_among(roles.outputs, slot.name);
    const bool is_input = is_among(roles.inputs, slot.name);
    if (is_output) op.general.outputs.push_back(parameter_for(slot, kernel));
    if (!is_input && !is_output && is_workspace(slot)) {
      op.attributes.push_back({slot.name, false, false, {AttrType::kInt}});
    } else if (is_input || !is_output) {
      op.general.inputs.push_back(parameter_for(slot, kernel));
    }
  }
}

// Each number with its attribute's name: its own, unless another has that too.
std::vector<std::pair<std::string, host::PlacedField>> named_numbers(const Field& layout,
                                                                     const project::DirectKernel& kernel) {
  std::vector<std::pair<std::string, host::PlacedField>> numbers;
  std::vector<std::string> taken = mapped(kernel.parameters, &project::DirectKernel::Parameter::name);
  for (const host::PlacedField& placed : host::walk(layout)) {
    if (placed.is_struct()) continue;
    numbers.emplace_back(placed.field->name, placed);
    if (placed.depth > 1) taken.push_back(placed.field->name);
  }
  for (auto& [name, placed] : numbers) {
    if (std::ranges::count(taken, name) > 1) name = replaced(placed.path, ".", "_");
  }
  return numbers;
}

AttrType attribute_type_of(const Field& field) {
  if (field.type == DataType::kBool) return field.is_array ? AttrType::kListBool : AttrType::kBool;
  if (is_floating(field.type)) return field.is_array ? AttrType::kListFloat : AttrType::kFloat;
  return field.is_array ? AttrType::kListInt : AttrType::kInt;
}

const host::AttrValue* attribute_named(const BoundOperator& bound, const std::string& name) {
  const auto found = std::ranges::find(bound.op->attributes, name, &host::Attribute::name);
  return found == bound.op->attributes.end() ? nullptr : &bound.attributes[found - bound.op->attributes.begin()];
}

std::optional<int64_t> whole_attribute(const BoundOperator& bound, const std::string& name) {
  const host::AttrValue* value = attribute_named(bound, name);
  return value == nullptr || value->ints.empty() ? std::nullopt : std::optional(value->ints[0]);
}

// A sweep lists such a shape, as one that a tiling function refuses.
Error refusal(Error reason) { return {std::move(reason.message), Error::Cause::kRefusal}; }

Status pack(const std::string& name, const host::PlacedField& placed, const host::AttrValue& given,
            std::vector<uint8_t>& data) {
  std::vector<long double> values(given.ints.begin(), given.ints.end());
  values.insert(values.end(), given.floats.begin(), given.floats.end());
  if (values.size() > placed.count())
    return error("{} has {} elements, and is given {}", name, placed.count(), values.size());
  const DataType type = placed.field->type;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!is_floating(type) && as_stored(type, values[i]) != values[i])
      return refusal(error("{} is of type {}, which cannot hold {:.0f}", name, name_of(type), values[i]));
    store_value(type, &data[placed.offset_bytes], i, values[i]);
  }
  return {};
}

}  // namespace

Result<BuiltHost> describe_direct_kernel(Session& session) {
  const project::DirectChoices& choices = *session.project.direct;
  const project::DirectKernel& kernel =
      session.workbench.direct_kernel.emplace(BELAY_TRY(find_direct_kernel(session.project)));
  const fs::path library =
      BELAY_TRY(toolchain::build_direct_library(session.project, kernel,
                                                {{}, session.settings.debug, session.workbench.is_covered}))
          .path;
  Field layout = BELAY_TRY(toolchain::plain_struct_layout(library, toolchain::kDirectValues, std::nullopt));
  name_halves(layout);
  layout.struct_name = "arguments";
  std::vector<Field> pointers;
  std::ranges::copy_if(layout.members, std::back_inserter(pointers), is_pointer);
  std::erase_if(layout.members, is_pointer);

  const host::Place place{kernel.file, kernel.line};
  host::OperatorDescription op{.type = choices.kernel.empty() ? kernel.name : choices.kernel,
                               .place = place,
                               .tiling_place = place,
                               .launches_on_empty_outputs = true};
  op.kernel_parameters = mapped(kernel.parameters, &project::DirectKernel::Parameter::name);
  add_tensors(pointers, kernel, choices, op);
  for (const auto& [name, placed] : named_numbers(layout, kernel))
    op.attributes.push_back({name, true, false, {attribute_type_of(*placed.field)}});
  if (std::ranges::count(op.attributes, kBlockDimAttribute, &host::Attribute::name) == 0)
    op.attributes.push_back({kBlockDimAttribute, false, false, {AttrType::kInt}});
  op.by_soc = {op.general};
  op.by_soc[0].soc = session.project.family;
  return BuiltHost{library, {.operators = {op}, .structs = {{op.type, layout, place}}}};
}

Result<host::Tiling> pack_direct_arguments(const Session& session, const BoundOperator& bound) {
  const project::DirectKernel& kernel = *session.workbench.direct_kernel;
  const host::Place& place = bound.op->place;
  host::Tiling tiling{.status = ge::GRAPH_SUCCESS,
                      .sets_workspace = true,
                      .schedule_mode = 1,
                      .layout = session.workbench.host->description.structs[0].layout,
                      .data_place = place,
                      .key_place = place,
                      .block_dim_place = place,
                      .workspace_place = place};
  tiling.data.resize(tiling.layout.bytes);
  for (const auto& [name, placed] : named_numbers(tiling.layout, kernel))
    BELAY_TRY(pack(name, placed, *attribute_named(bound, name), tiling.data));

  const std::optional<int64_t> given = session.settings.replay.block_dim;
  const auto blocks = given ? given : whole_attribute(bound, kBlockDimAttribute);
  if (!blocks) return error("{} needs its count of blocks: {}", kernel.name, Option{"block-dim", "", "N"});
  if (*blocks < 1 || *blocks > arch::kMaxBlockDim)
    return refusal(error("a launch has from 1 to {} blocks, not {}", arch::kMaxBlockDim, *blocks));
  tiling.block_dim = *blocks;

  for (const host::Attribute& attribute : bound.op->attributes) {
    if (attribute.is_required || attribute.name == kBlockDimAttribute) continue;
    const uint64_t system_bytes = bound.soc->core().system_workspace_bytes;
    const int64_t bytes =
        whole_attribute(bound, attribute.name).value_or(kernel.takes_system_workspace ? system_bytes : 0);
    if (bytes < 0) return refusal(error("{} is a size in bytes, and cannot be {}", attribute.name, bytes));
    // A plain workspace lies behind the system's part, so that the kernel sees only its own.
    tiling.workspace_bytes = bytes + (kernel.takes_system_workspace ? 0 : system_bytes);
  }
  return tiling;
}

Result<BuiltKernel> build_direct_kernel(const Session& session, const BoundOperator& bound,
                                        toolchain::UnsetVariables unset) {
  const project::DirectKernel& kernel = *session.workbench.direct_kernel;
  const std::vector<toolchain::KernelParameter>& tensors = bound.combination.parameters;
  std::vector<DataType> deduced(kernel.deduced_types.size(), DataType::kOther);
  for (const auto& [name, dtype, format] : tensors) {
    const auto index = deduced_type_of(kernel, name);
    if (!index) continue;
    const DataType earlier = std::exchange(deduced[*index], static_cast<DataType>(dtype));
    if (earlier != DataType::kOther && earlier != deduced[*index])
      return error("{} of {} is {} for one tensor, and {} for {}", kernel.deduced_types[*index], kernel.name,
                   name_of(earlier), name_of(deduced[*index]), name);
  }
  const bool is_first = unset == toolchain::UnsetVariables::kLoud;
  auto [library, refusals] = BELAY_TRY(toolchain::build_direct_library(
      session.project, kernel, {deduced, session.settings.debug, is_first && session.workbench.is_covered, unset}));

  DirectCall call{.value_bytes = session.workbench.host->description.structs[0].layout.bytes,
                  .takes_system_workspace = kernel.takes_system_workspace,
                  .threads = session.settings.threads};
  for (const std::string& name : bound.op->kernel_parameters)
    call.arguments.push_back(std::ranges::find(tensors, name, &toolchain::KernelParameter::name) - tensors.begin());
  return BuiltKernel{.entry = bound.op->place,
                     .sides = {.vector_side = library, .direct = call},
                     .findings = std::move(refusals),
                     .variables_in_doubt = std::vector<NamedPlace>()};
}

}  // namespace belay::engine
