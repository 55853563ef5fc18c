#include "engine/host_library.h"

#include <algorithm>

#include "host/registry.h"
#include "toolchain/cache.h"
#include "toolchain/debug_info.h"
#include "toolchain/libraries.h"

namespace belay::runner {
namespace {

using host::OperatorDescription;

Result<const host::Implementation*> load(const fs::path& library, const OperatorDescription& op) {
  return BELAY_TRY(host::load_library(library))->find(op.type);
}

Result<std::string> call_tiling_here(const Session& session, const fs::path& library, const OperatorDescription& op,
                                     const host::Case& problem, Phase phase, const Channel& channel) {
  const host::Implementation* functions = BELAY_TRY(load(library, op));
  const bool on_device = phase == Phase::kDevice;
  if (on_device && (functions == nullptr || !functions->device_tiling)) {
    channel.send_finding(Finding::at(
        op.place.location(), rule::kSinkRegistration, Severity::kError,
        fmt::format("with DEVICE_OP_TILING_LIB defined, nothing calls DEVICE_IMPL_OP_OPTILING({}).Tiling", op.type)));
    return std::string();
  }
  const auto send = [&](Finding finding) {
    // An overflow inside std::accumulate, say, belongs to the line that called it.
    if (finding.rule == rule::kTilingNarrowing && !session.is_authors(finding.file)) {
      const host::Place place = session.innermost_line(current_frames()).value_or(op.tiling_place);
      std::tie(finding.file, finding.line) = std::tie(place.file, place.line);
    }
    channel.send_finding(finding);
  };
  host::Trace trace{.on_finding = send,
                    .on_null_data = [&](SourceLocation where) { channel.send_null_data(where); },
                    .on_suspicion = [&](const Finding& finding) { channel.send_suspicion(finding); }};
  return encode(on_device ? host::call_tiling(functions->device_tiling, problem, trace, functions->device_where)
                          : host::call_tiling(functions->tiling, problem, trace, functions->tiling_where,
                                              functions->tiling_parser));
}

std::string_view why_null(Phase phase) {
  return phase == Phase::kGraphCompile ? "at graph compile time an input has its shape and no data; test for null, and "
                                         "then ask for the largest workspace"
                                       : "only an input declared with ValueDepend has data in a tiling function";
}

}  // namespace

Step<HostLibrary> HostLibrary::open(Session& session) {
  if (session.workbench.host) return std::optional(HostLibrary(session));
  fs::path path =
      BELAY_TRY(toolchain::build_host_library(session.project, session.request.isolation == Isolation::kNone));
  Outcome outcome = BELAY_TRY(session.isolate(Side::kHost, [&](const Channel&) -> Result<std::string> {
    return encode(BELAY_TRY(host::load_library(path))->describe());
  }));
  auto description = BELAY_TRY(
      session.accept<host::LibraryDescription>(std::move(outcome), "the host library, as it loads,", rule::kCrash, {}));
  if (!description) return {};
  session.workbench.host = {std::move(path), std::move(*description)};
  return std::optional(HostLibrary(session));
}

Step<std::vector<Shape>> HostLibrary::infer_shapes(const OperatorDescription& op, const host::Case& problem) const {
  Outcome outcome = BELAY_TRY(session_->isolate(Side::kHost, [&](const Channel&) -> Result<std::string> {
    return encode(host::call_infer_shape(BELAY_TRY(load(built_->library, op))->infer_shape, problem));
  }));
  return session_->accept<std::vector<Shape>>(std::move(outcome), "InferShape, which --output would make needless,",
                                              rule::kCrash, op.place);
}

Step<std::vector<ge::DataType>> HostLibrary::infer_dtypes(const OperatorDescription& op,
                                                          const host::Case& problem) const {
  Outcome outcome = BELAY_TRY(session_->isolate(Side::kHost, [&](const Channel&) -> Result<std::string> {
    return encode(host::call_infer_dtype(BELAY_TRY(load(built_->library, op))->infer_dtype, problem));
  }));
  return session_->accept<std::vector<ge::DataType>>(std::move(outcome), "InferDataType", rule::kCrash, op.place);
}

Result<fs::path> HostLibrary::library_for(const std::string& op_type, Phase phase) const {
  if (phase != Phase::kDevice) return built_->library;
  const project::Project& project = session_->project;
  fs::path& library = session_->workbench.device_tilings[op_type];
  const Stopwatch stopwatch(session_->workbench.compile_seconds);
  if (library.empty())
    library = BELAY_TRY(
        toolchain::build_device_tiling_library(project, *toolchain::find_device_tiling_source(project, op_type)));
  return library;
}

Step<host::Tiling> HostLibrary::tile(const OperatorDescription& op, const host::Case& problem, Phase phase) const {
  const fs::path library = BELAY_TRY(library_for(op.type, phase));
  Outcome outcome = BELAY_TRY(session_->isolate(Side::kHost, [&](const Channel& channel) {
    return call_tiling_here(*session_, library, op, problem, phase, channel);
  }));

  const host::Place null_data = outcome.null_data;
  if (null_data.is_known() && outcome.is_null_dereference()) {
    Finding finding = session_->blame(outcome, "", rule::kSinkNullData, null_data);
    finding.message = fmt::format("the tiling function reads through the null pointer that GetData gave on line {}: {}",
                                  null_data.line, why_null(phase));
    session_->add(std::move(finding));
    return {};
  }
  if (outcome.reply.empty())
    return session_->accept<host::Tiling>(std::move(outcome), "the tiling function", rule::kTilingResultInvalid,
                                          op.tiling_place);
  host::Tiling tiling = BELAY_TRY(decode<host::Tiling>(outcome.reply));
  if (tiling.status != ge::GRAPH_SUCCESS) {
    report_refusal(op, tiling, outcome, phase);
    return {};
  }
  for (Finding& finding : outcome.findings) session_->add(std::move(finding));
  tiling.layout = layout_of(tiling, op.type, library);
  return std::optional(std::move(tiling));
}

// What went wrong on the way to a refusal harms no kernel, so it is only noted.
void HostLibrary::report_refusal(const OperatorDescription& op, const host::Tiling& tiling, const Outcome& outcome,
                                 Phase phase) const {
  const host::Place& null_data = outcome.null_data;
  if (phase == Phase::kGraphCompile && null_data.is_known()) {
    return session_->add(null_data, rule::kSinkNullData, Severity::kError,
                         "the tiling function fails after GetData gave null: {}", why_null(phase));
  }
  Finding finding = Finding::at(
      op.tiling_place.location(), rule::kTilingRefused, Severity::kError,
      fmt::format("the tiling function of {} refuses this case: it returns {}", op.type,
                  tiling.status == ge::GRAPH_FAILED ? "GRAPH_FAILED" : fmt::format("status {:#x}", tiling.status)));
  if (null_data.is_known())
    finding.message += fmt::format(", after GetData gave null on line {}; {}", null_data.line, why_null(phase));
  if (!tiling.tiler_calls.empty() && !tiling.tiler_calls.back().refusal.empty()) {
    finding.message += "; GetTiling failed because " + tiling.tiler_calls.back().refusal;
    finding.notes.push_back(Note::at(tiling.tiler_calls.back().place.location(), "GetTiling returned -1 here"));
  }
  for (const Finding& earlier : outcome.findings)
    finding.notes.push_back({earlier.message, earlier.file, earlier.line});
  session_->add(std::move(finding));
}

// The struct that was saved; else the plain one that was written in place; else the one that is registered.
host::Field HostLibrary::layout_of(const host::Tiling& tiling, const std::string& op_type,
                                   const fs::path& library) const {
  if (!tiling.layout.struct_name.empty()) return tiling.layout;
  if (tiling.plain_struct.empty()) return registered_layout(op_type, tiling.key);
  const auto [known, is_new] = session_->workbench.plain_layouts.try_emplace(tiling.plain_struct);
  if (is_new) {
    const Stopwatch stopwatch(session_->workbench.compile_seconds);
    const auto described = toolchain::cached_beside(library, tiling.plain_struct, [&]() -> Result<std::string> {
      return encode(BELAY_TRY(toolchain::plain_struct_layout(library, tiling.plain_struct, tiling.plain_struct_bytes)));
    });
    const auto layout = described ? decode<host::Field>(*described) : described.failure();
    known->second = layout ? *layout : host::Field{.struct_name = tiling.plain_struct};
  }
  return known->second;
}

host::Field HostLibrary::registered_layout(const std::string& op_type, uint64_t key) const {
  const auto& structs = description().structs;
  for (const std::string& name : {fmt::format("{}_{}", op_type, key), op_type}) {
    const auto registered = std::ranges::find(structs, name, &host::TilingStruct::registered_as);
    if (registered != structs.end()) return registered->layout;
  }
  return {};
}

}  // namespace belay::runner
