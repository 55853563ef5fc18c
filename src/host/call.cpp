#include "host/call.h"

#include <algorithm>
#include <cstdlib>
#include <cwchar>

#include "base/text.h"
#include "host/node.h"
#include "host/platform.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace belay::host {
namespace {

constexpr size_t kMaxWorkspaces = 16;

std::vector<gert::Tensor> tensors_of(const Arguments& parameters, std::vector<gert::AnchorInstanceInfo>& instances) {
  std::vector<gert::Tensor> tensors;
  for (const std::vector<Argument>& arguments : parameters) {
    instances.emplace_back(tensors.size(), arguments.size());
    for (const Argument& argument : arguments) {
      gert::StorageShape shape;
      for (const int64_t dimension : argument.origin_shape) shape.MutableOriginShape().AppendDim(dimension);
      for (const int64_t dimension : argument.type.shape) shape.MutableStorageShape().AppendDim(dimension);
      tensors.emplace_back(shape, gert::StorageFormat(argument.origin_format, argument.format, {}),
                           argument.values == nullptr ? gert::kOnDeviceHbm : gert::kOnHost,
                           static_cast<ge::DataType>(argument.type.dtype), argument.values);
    }
  }
  return tensors;
}

// Gives an absent input an index, at which there is nothing.
void insert_vacancy(Node& node, size_t parameter) {
  const auto later = std::span(node.info.input_instances).subspan(parameter + 1);
  const auto index = static_cast<ptrdiff_t>(node.info.input_instances[parameter].GetInstanceStart());
  for (gert::AnchorInstanceInfo& each : later)
    each = gert::AnchorInstanceInfo(each.GetInstanceStart() + 1, each.GetInstanceNum());
  node.info.input_descs.emplace(node.info.input_descs.begin() + index)->SetExist(false);
  node.values.insert(node.values.begin() + index, {{nullptr}});
  ++node.input_count;
}

Node node_of(const Case& problem) {
  Node node;
  node.info.name = node.info.type = problem.op_type;
  node.deterministic_level = problem.deterministic ? 1 : 0;
  set_tensors(node, tensors_of(problem.inputs, node.info.input_instances),
              tensors_of(problem.outputs, node.info.output_instances));
  for (const size_t parameter : problem.vacancies) insert_vacancy(node, parameter);
  for (const AttrValue& value : problem.attributes) node.info.attrs.append(value);
  return node;
}

void take_data(Tiling& tiling, const gert::TilingData& buffer, const Trace& trace) {
  const auto* start = static_cast<const uint8_t*>(buffer.GetData());
  size_t saved_bytes = 0;
  SourceLocation saved_where;
  for (const Trace::Save& save : trace.saves) {
    if (save.start < start || save.start >= start + buffer.GetCapacity()) continue;
    saved_bytes = std::max<size_t>(saved_bytes, save.start - start + save.layout.bytes);
    saved_where = save.where;
    if (save.start == start) tiling.layout = save.layout;
  }
  tiling.data_place = Place::of(saved_bytes != 0 ? saved_where : buffer.size_where());
  size_t bytes = buffer.GetDataSize();
  if (buffer.size_where().line == 0 && saved_bytes != 0) {
    bytes = saved_bytes;
    trace.on_finding(Finding::at(
        saved_where, rule::kTilingSizeUnset, Severity::kWarning,
        fmt::format("the tiling function never calls SetDataSize; Belay hands the kernel the {} bytes that were saved, "
                    "and CANN may hand it none",
                    bytes)));
  }
  if (bytes > buffer.GetCapacity()) {
    tiling.is_unusable = true;
    trace.on_finding(Finding::at(
        buffer.size_where(), rule::kTilingResultInvalid, Severity::kError,
        fmt::format("the tiling data's size is set to {} bytes, and its capacity is {}", bytes, buffer.GetCapacity())));
  }
  tiling.data.assign(start, start + std::min(bytes, buffer.GetCapacity()));
}

}  // namespace

Tiling call_tiling(const TilingFunction& function, const Case& problem, Trace& trace, SourceLocation registered,
                   const Implementation& functions) {
  use_soc(problem.soc);
  fe::PlatFormInfos platform(*problem.soc);
  thread_local std::vector<wchar_t> words(kTilingCapacityBytes / sizeof(wchar_t));
  std::wmemset(words.data(), static_cast<wchar_t>(problem.unset_word), words.size());
  gert::TilingData buffer;
  buffer.Init(kTilingCapacityBytes, words.data());
  const auto workspaces = gert::ContinuousVector::Create<size_t>(kMaxWorkspaces);
  Node node = node_of(problem);
  node.platform = &platform;
  node.tiling_data = &buffer;
  node.workspace_sizes = reinterpret_cast<gert::ContinuousVector*>(workspaces.get());
  node.key_where = node.block_dim_where = node.workspace_where = registered;

  for (const AsyncAnyValue& value : node.values) {
    const auto* tensor = static_cast<const gert::Tensor*>(value.data.pointer);
    if (tensor != nullptr && tensor->GetShapeSize() > INT32_MAX / int64_t{sizeof(uint64_t)})
      trace.huge_element_counts.push_back(tensor->GetShapeSize());
  }

  trace.op_type = problem.op_type;
  trace.wants_determinism = problem.deterministic;
  trace.unset_word = problem.unset_word;
  forget_returns();
  const TraceScope scope(trace);
  gert::TilingContext context(node);
  const std::shared_ptr<void> compile_info =
      functions.tiling_parse != nullptr ? functions.make_compile_info() : nullptr;
  node.compile_info = compile_info.get();
  gert::TilingParseContext parse_context(node);
  ge::graphStatus status = compile_info != nullptr ? functions.tiling_parse(&parse_context) : ge::GRAPH_SUCCESS;
  if (status == ge::GRAPH_SUCCESS) status = function(&context);
  save_resident_tilings();
  Tiling tiling{.status = status,
                .key = node.tiling_key,
                .block_dim = node.block_dim,
                .workspace_bytes =
                    context.GetWorkspaceNum() == 0 ? 0 : *static_cast<const size_t*>(node.workspace_sizes->GetData()),
                .sets_workspace = context.GetWorkspaceNum() != 0,
                .schedule_mode = node.schedule_mode,
                .needs_atomic = node.needs_atomic,
                .is_unusable = trace.is_unusable,
                .plain_struct = node.plain_struct == nullptr ? "" : demangled(node.plain_struct),
                .plain_struct_bytes = node.plain_struct_bytes,
                .tiler_calls = trace.tiler_calls,
                .cube_edits = trace.cube_edits,
                .key_place = Place::of(node.key_where),
                .block_dim_place = Place::of(node.block_dim_where),
                .workspace_place = Place::of(node.workspace_where),
                .selection = trace.selections[node.tiling_key],
                .short_arrays = trace.short_arrays,
                .field_places = trace.field_places};
  if (status != ge::GRAPH_SUCCESS) {
    tiling.returns = recent_returns();
    return tiling;
  }

  take_data(tiling, *node.tiling_data, trace);
  if (problem.max_tiling_bytes != 0 && tiling.data.size() > problem.max_tiling_bytes) {
    trace.on_finding(Finding::at(registered, rule::kTilingResultInvalid, Severity::kWarning,
                                 fmt::format("the tiling data has {} bytes, and max_tiling_data_size is {}",
                                             tiling.data.size(), problem.max_tiling_bytes)));
  }
  if (tiling.block_dim == 0 || tiling.block_dim > arch::kMaxBlockDim) {
    tiling.is_unusable = true;
    trace.on_finding(Finding::at(
        node.block_dim_where, rule::kTilingResultInvalid, Severity::kError,
        fmt::format("the block count is {}; SetBlockDim must give 1 to {}", tiling.block_dim, arch::kMaxBlockDim)));
  }
  if (tiling.key == UINT64_MAX) {
    tiling.is_unusable = true;
    trace.on_finding(Finding::at(node.key_where, rule::kTilingKeyUnhandled, Severity::kError,
                                 "the tiling key is UINT64_MAX, which no kernel can have"));
  }
  return tiling;
}

std::vector<Shape> call_infer_shape(InferShapeFunction function, const Case& problem) {
  use_soc(problem.soc);
  Node node = node_of(problem);
  gert::InferShapeContext context(node);
  if (function(&context) != ge::GRAPH_SUCCESS) return {};
  return mapped(std::span(node.values).subspan(node.input_count), [](const AsyncAnyValue& output) {
    const auto& shape = *static_cast<const gert::Shape*>(output.data.pointer);
    return Shape(&shape[0], &shape[0] + std::min(shape.GetDimNum(), kMaxRank));
  });
}

std::vector<ge::DataType> call_infer_dtype(InferDataTypeFunction function, const Case& problem) {
  Node node = node_of(problem);
  gert::InferDataTypeContext context(node);
  if (function(&context) != ge::GRAPH_SUCCESS) return {};
  return mapped(node.info.output_descs, &gert::CompileTimeTensorDesc::GetDataType);
}

}  // namespace belay::host
