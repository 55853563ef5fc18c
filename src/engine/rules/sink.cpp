#include "engine/rules/sink.h"

#include <algorithm>

#include "toolchain/libraries.h"

namespace belay::engine {
namespace {

using host::Parameter;
using host::ValueDependence;

bool is_dependent(const Parameter& input) { return input.dependence != ValueDependence::kNone; }

bool has_sinkable_types(const Parameter& input) {
  const auto all_are = [&](ge::DataType type) {
    return std::ranges::count(input.dtypes, type) == std::ssize(input.dtypes);
  };
  const auto is_integer = [](ge::DataType type) {
    return std::ranges::count(std::array{ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64, ge::DT_UINT8,
                                         ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64},
                              type) != 0;
  };
  return all_are(ge::DT_FLOAT) || all_are(ge::DT_BOOL) ||
         (std::ranges::all_of(input.dtypes, is_integer) && std::ranges::count(input.dtypes, ge::DT_INT64) != 0);
}

}  // namespace

bool wants_to_sink(const Session& session, const BoundOperator& bound) {
  return toolchain::find_device_tiling_source(session.project, bound.op->type) != nullptr ||
         std::ranges::count(bound.signature->inputs, ValueDependence::kTilingOnly, &Parameter::dependence) != 0;
}

bool check_sink_registration(Session& session, const BoundOperator& bound) {
  const host::OperatorDescription& op = *bound.op;
  const size_t errors_before = session.log.error_count;
  const auto fail = [&](const host::Place& place, const std::string& reason) {
    session.add(place, rule::kSinkRegistration, Severity::kError, "{} cannot sink: {}", op.type, reason);
  };

  if (!bound.soc->has(arch::kTilingSink))
    fail(op.place, fmt::format("only A2 and A3 parts can, and this is {}", bound.soc->name));
  if (std::ranges::none_of(bound.signature->inputs, is_dependent))
    fail(op.place, "no input has ValueDepend(OPTIONAL, DependScope::TILING)");
  for (const Parameter& input : bound.signature->inputs) {
    if (!is_dependent(input)) continue;
    if (input.dependence != ValueDependence::kTilingOnly)
      fail(op.place, fmt::format("{} must be ValueDepend(OPTIONAL, DependScope::TILING)", input.name));
    if (!has_sinkable_types(input))
      fail(op.place,
           fmt::format("the dtypes of {} must be all float, all bool, or integers that include int64", input.name));
  }
  if (op.placement_place.is_known() && !op.values_reach_device)
    fail(op.placement_place, "the placements leave out TILING_ON_AICPU");

  const project::SourceFile* source = toolchain::find_device_tiling_source(session.project, op.type);
  if (source == nullptr) {
    fail(op.tiling_place, fmt::format("no source in op_host has DEVICE_IMPL_OP_OPTILING({}).Tiling(...)", op.type));
  } else if (!source->calls_of("OP_ADD").empty()) {
    fail(op.place, fmt::format("its tiling function needs a source file of its own, and {} also has an OpDef",
                               session.project.display_path(source->path)));
  } else if (session.project.settings.leaves_out_device_tiling) {
    fail({(session.project.host_directory / "CMakeLists.txt").string(), 1},
         "nothing builds its tiling function into cust_opmaster");
  }
  return session.log.error_count == errors_before;
}

bool check_sink_kernel(Session& session, const BoundOperator& bound, const BuiltKernel& kernel) {
  const machine::CoreMix mix = machine::core_mix(kernel.traits.type, *bound.soc);
  if (mix.cube != 0 && mix.vector != 0) return true;
  session.add(kernel.entry, rule::kSinkRegistration, Severity::kError,
              "{} cannot sink: only a fused kernel can; declare KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2), and "
              "return at once if ASCEND_IS_AIC",
              bound.op->type);
  return false;
}

bool check_sink_workspace(Session& session, const host::Tiling& compile_time, const host::Tiling& run_time) {
  if (run_time.workspace_bytes <= compile_time.workspace_bytes) return true;
  session.add(run_time.workspace_place, rule::kSinkWorkspace, Severity::kError,
              "the run-time call asks for {} bytes of workspace, and the compile-time call fixed {}; that one must ask "
              "for the most that any values need",
              run_time.workspace_bytes, compile_time.workspace_bytes);
  return false;
}

}  // namespace belay::engine
