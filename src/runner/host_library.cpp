#include "runner/host_library.h"

#include <algorithm>

#include "host/registry.h"
#include "toolchain/cache.h"
#include "toolchain/debug_info.h"
#include "toolchain/libraries.h"

namespace belay::runner {
namespace {

using host::OperatorDescription;

const host::Registry& load(const fs::path& library, const Channel& channel) {
  const auto registry = host::load_library(library);
  if (!registry) channel.refuse(registry.failure());
  return **registry;
}

std::string call_tiling_here(const fs::path& library, const OperatorDescription& op, const host::Case& problem,
                             Phase phase, const Channel& channel) {
  const host::Implementation* functions = load(library, channel).find(op.type);
  const bool on_device = phase == Phase::kDevice;
  if (on_device && (functions == nullptr || !functions->device_tiling)) {
    channel.send_finding(Finding::at(
        op.place.location(), rule::kSinkRegistration, Severity::kError,
        fmt::format("with DEVICE_OP_TILING_LIB defined, nothing calls DEVICE_IMPL_OP_OPTILING({}).Tiling", op.type)));
    return "";
  }
  host::Trace trace{[&](const Finding& finding) { channel.send_finding(finding); },
                    [&](SourceLocation where) { channel.send_null_data(where); }};
  return encode(on_device ? host::call_tiling(functions->device_tiling, problem, trace, functions->device_where)
                          : host::call_tiling(functions->tiling, problem, trace, functions->tiling_where));
}

std::string_view why_null(Phase phase) {
  return phase == Phase::kGraphCompile ? "at graph compile time an input has its shape and no data; test for null, and "
                                         "then ask for the largest workspace"
                                       : "only an input declared with ValueDepend has data in a tiling function";
}

}  // namespace

Step<HostLibrary> HostLibrary::open(Session& session) {
  fs::path path = BELAY_TRY(toolchain::build_host_library(session.project));
  Outcome outcome =
      BELAY_TRY(session.isolate([&](const Channel& channel) { return encode(load(path, channel).describe()); }));
  auto description = BELAY_TRY(
      session.accept<host::LibraryDescription>(std::move(outcome), "the host library, as it loads,", rule::kCrash, {}));
  if (!description) return {};
  return std::optional(HostLibrary(session, std::move(path), std::move(*description)));
}

Step<std::vector<Shape>> HostLibrary::infer_shapes(const OperatorDescription& op, const host::Case& problem) const {
  Outcome outcome = BELAY_TRY(session_->isolate([&](const Channel& channel) {
    return encode(host::call_infer_shape(load(path_, channel).find(op.type)->infer_shape, problem));
  }));
  return session_->accept<std::vector<Shape>>(std::move(outcome), "InferShape, which --output would make needless,",
                                              rule::kCrash, op.place);
}

Step<std::vector<ge::DataType>> HostLibrary::infer_dtypes(const OperatorDescription& op,
                                                          const host::Case& problem) const {
  Outcome outcome = BELAY_TRY(session_->isolate([&](const Channel& channel) {
    return encode(host::call_infer_dtype(load(path_, channel).find(op.type)->infer_dtype, problem));
  }));
  return session_->accept<std::vector<ge::DataType>>(std::move(outcome), "InferDataType", rule::kCrash, op.place);
}

Step<host::Tiling> HostLibrary::tile(const OperatorDescription& op, const host::Case& problem, Phase phase) const {
  const toolchain::Project& project = session_->project;
  const fs::path library =
      phase == Phase::kDevice
          ? BELAY_TRY(toolchain::build_device_tiling_library(project, *find_device_tiling_source(project, op.type)))
          : path_;
  Outcome outcome = BELAY_TRY(session_->isolate(
      [&](const Channel& channel) { return call_tiling_here(library, op, problem, phase, channel); }));

  const host::Place null_data = outcome.null_data;
  if (null_data.is_known() && outcome.is_null_dereference()) {
    Finding finding = session_->blame(outcome, "", rule::kSinkNullData, null_data);
    finding.message = fmt::format("the tiling function reads through the null pointer that GetData gave on line {}: {}",
                                  null_data.line, why_null(phase));
    session_->add(std::move(finding));
    return {};
  }
  auto tiling = BELAY_TRY(session_->accept<host::Tiling>(std::move(outcome), "the tiling function",
                                                         rule::kTilingResultInvalid, op.tiling_place));
  if (!tiling) return {};
  if (tiling->status == ge::GRAPH_SUCCESS) {
    tiling->layout = layout_of(*tiling, op.type, library);
    return tiling;
  }
  if (phase == Phase::kGraphCompile && null_data.is_known()) {
    session_->add(null_data, rule::kSinkNullData, Severity::kError,
                  "the tiling function fails after GetData gave null: {}", why_null(phase));
  } else {
    session_->add(op.tiling_place, rule::kTilingRefused, Severity::kError,
                  "the tiling function of {} refuses this case: it returns {}{}{}", op.type,
                  tiling->status == ge::GRAPH_FAILED ? "GRAPH_FAILED" : fmt::format("status {:#x}", tiling->status),
                  null_data.is_known()
                      ? fmt::format(", after GetData gave null on line {}; {}", null_data.line, why_null(phase))
                      : "",
                  tiling->tiler_refusal.empty() ? "" : "; GetTiling failed because " + tiling->tiler_refusal);
  }
  return {};
}

// The struct that was saved; else the plain one that was written in place; else the one that is registered.
host::Field HostLibrary::layout_of(const host::Tiling& tiling, const std::string& op_type,
                                   const fs::path& library) const {
  if (!tiling.layout.struct_name.empty()) return tiling.layout;
  if (!tiling.plain_struct.empty()) {
    const auto described = toolchain::cached_beside(library, tiling.plain_struct, [&]() -> Result<std::string> {
      return encode(BELAY_TRY(toolchain::plain_struct_layout(library, tiling.plain_struct, tiling.plain_struct_bytes)));
    });
    const auto layout = described ? decode<host::Field>(*described) : described.failure();
    return layout ? *layout : host::Field{.struct_name = tiling.plain_struct};
  }
  for (const std::string& name : {fmt::format("{}_{}", op_type, tiling.key), op_type}) {
    const auto registered = std::ranges::find(description_.structs, name, &host::TilingStruct::registered_as);
    if (registered != description_.structs.end()) return registered->layout;
  }
  return {};
}

}  // namespace belay::runner
