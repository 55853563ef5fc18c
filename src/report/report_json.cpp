#include <cmath>

#include "base/text.h"
#include "host/layout_walk.h"
#include "report/report.h"
#include "timing/profile.h"

namespace belay::report {
namespace {

Json number_json(DataType type, long double value) {
  if (type == DataType::kBool) return value != 0;
  if (!is_floating(type)) return value < 0 ? Json(static_cast<int64_t>(value)) : Json(static_cast<uint64_t>(value));
  // By way of its shortest text, so that 0.1f shows as 0.1. JSON has no number for NaN or an infinity.
  const std::string text = format_value(type, value);
  return std::isfinite(value) ? Json(parse_number<double>(text).value_or(0)) : Json(text);
}

Json fields_json(const host::Tiling& tiling) {
  Json fields;
  std::vector<Json*> enclosing;
  for (const host::PlacedField& placed : host::walk(tiling.layout, tiling.data)) {
    enclosing.resize(placed.depth);
    Json& value = *enclosing.emplace_back(placed.depth == 0 ? &fields : &(*enclosing.back())[placed.field->name]);
    if (placed.is_struct()) {
      value = Json::object();
    } else if (placed.is_stored()) {
      Json numbers = Json::array();
      for (uint64_t i = 0; i < placed.count(); ++i) numbers.push_back(number_json(placed.field->type, placed.value(i)));
      value = placed.field->is_array ? numbers : numbers[0];
    }
  }
  return fields;
}

Json tiling_json(const host::Tiling& tiling) {
  return {{"key", tiling.key},
          {"block_dim", tiling.block_dim},
          {"workspace_bytes", tiling.workspace_bytes},
          {"struct", tiling.layout.struct_name},
          {"fields", fields_json(tiling)},
          {"data", fmt::format("{:02x}", fmt::join(tiling.data, ""))}};
}

Json by_pipe(const timing::CoreTime& core, double scale) {
  Json json = Json::object();
  for (size_t pipe = 0; pipe < timing::kPipeNames.size(); ++pipe) {
    if (core.busy_us[pipe] > 0) json[std::string(timing::kPipeNames[pipe])] = scale * core.busy_us[pipe];
  }
  return json;
}

Json estimate_json(const timing::Profile& profile) {
  const double running_us = profile.total_us - profile.launch_us;
  Json json{{"total_us", profile.total_us},
            {"low_us", profile.low_us},
            {"high_us", profile.high_us},
            {"calibrated", profile.caveat.empty()},
            {"caveat", profile.caveat},
            {"launch_us", profile.launch_us},
            {"bottleneck", profile.bottleneck},
            {"balance", profile.balance},
            {"global_bytes", profile.global_bytes},
            {"hbm_bytes", std::round(profile.hbm_bytes)},
            {"hbm_share", profile.hbm_busy_us / running_us},
            {"bank_conflict_us", profile.bank_conflict_us},
            {"pipes", Json::object()},
            {"lines", Json::array()},
            {"stalls", Json::array()},
            {"advice", Json::array()},
            {"slowest_core", profile.slowest_core}};
  for (const bool is_cube : {true, false}) {
    if (const timing::CoreTime* core = profile.slowest_of(is_cube))
      json["pipes"][is_cube ? "cube_core" : "vector_core"] = by_pipe(*core, 1 / running_us);
  }
  for (const auto& [file, line, api, pipe, busy_us, executions] : profile.lines) {
    json["lines"].push_back({{"file", file},
                             {"line", line},
                             {"api", api},
                             {"pipe", pipe},
                             {"busy_us", busy_us},
                             {"executions", executions}});
  }
  for (const timing::Stall& stall : profile.stalls) {
    json["stalls"].push_back({{"file", stall.file},
                              {"line", stall.line},
                              {"pipe", stall.pipe},
                              {"awaited", stall.awaited},
                              {"message", describe(stall)},
                              {"us", stall.us}});
  }
  for (const auto& [kind, message, file, line, total_us] : profile.advice)
    json["advice"].push_back(
        {{"kind", kind}, {"message", message}, {"file", file}, {"line", line}, {"total_us", total_us}});
  for (const timing::CoreTime& core : profile.cores)
    json["cores"].push_back({{"name", core.name}, {"time_us", core.end_us}, {"busy_us", by_pipe(core, 1)}});
  return json;
}

Json operator_json(const OperatorReport& op) {
  Json json{{"op", op.type}};
  if (op.auto_sync) json["auto_sync"] = json_of(*op.auto_sync);
  if (!op.unchecked.empty()) json["not_checked"] = op.unchecked;
  if (op.compile_time_tiling) json["compile_time_tiling"] = tiling_json(*op.compile_time_tiling);
  if (op.tiling) json["tiling"] = tiling_json(*op.tiling);
  if (op.launch) json.update({{"kernel_seconds", op.launch->seconds}, {"instructions", op.launch->instructions}});
  if (op.profile) json["estimate"] = estimate_json(*op.profile);
  return json;
}

Json tensor_json(const TensorReport& tensor) {
  Json json{{"name", tensor.name}, {"dtype", name_of(tensor.type.dtype)}, {"shape", tensor.type.shape}};
  if (const auto& comparison = tensor.comparison) {
    const Tolerance& tolerance = comparison->tolerance;
    json.update({{"matches", comparison->matches},
                 {"mismatches", comparison->mismatches},
                 {"largest_error", number_json(DataType::kFloat64, comparison->largest_error)},
                 {"rtol", tolerance.rtol},
                 {"atol", tolerance.atol}});
    if (tolerance.mismatch_share != 0) json["mismatch_share"] = tolerance.mismatch_share;
    if (!tolerance.standard.empty()) json["standard"] = tolerance.standard;
    if (const auto& worst = comparison->worst) {
      json["worst"] = {{"index", worst->index}, {"actual", worst->actual}, {"expected", worst->expected}};
      json["wrong_rows"] = comparison->wrong_rows;
      for (const auto& [first, last] : comparison->first_wrong_rows)
        json["first_wrong_rows"].push_back(Json::array({first, last}));
    }
  }
  if (tensor.special_counts.total() != 0)
    json.update({{"nans", tensor.special_counts.nans}, {"infinities", tensor.special_counts.infinities}});
  if (const auto& origin = tensor.special_origin)
    json["first_special"] = {
        {"file", origin->place.file}, {"line", origin->place.line}, {"message", origin_text(*origin)}};
  if (!tensor.saved_as.empty()) json["saved_as"] = tensor.saved_as.string();
  return json;
}

}  // namespace

Json json_of(const Finding& finding) {
  Json json{{"rule", finding.rule},
            {"severity", finding.severity == Severity::kError ? "error" : "warning"},
            {"file", finding.file},
            {"line", finding.line},
            {"message", finding.message}};
  if (finding.core_count != 0) json.update({{"core", finding.core}, {"core_count", finding.core_count}});
  for (const Note& note : finding.notes) {
    Json& entry = json["notes"].emplace_back(Json{{"file", note.file}, {"line", note.line}, {"message", note.message}});
    if (!note.core.empty()) entry["core"] = note.core;
    if (note.rule) entry["rule"] = *note.rule;
  }
  if (!finding.hint.empty()) json["hint"] = finding.hint;
  if (!finding.tensor.empty()) json["tensor"] = finding.tensor;
  return json;
}

void add_ledger(Json& json, const Ledger& ledger) {
  constexpr const char* kKinds[] = {"comment", "entry", "level"};
  if (!ledger.suppressed.empty()) json["turned_off"] = ledger.suppressed.size();
  for (const auto& [finding, excuse] : ledger.suppressed) {
    json["suppressed"].emplace_back(json_of(finding))["suppression"] = {{"kind", kKinds[static_cast<int>(excuse.kind)]},
                                                                        {"origin", excuse.origin},
                                                                        {"line", excuse.line},
                                                                        {"reason", excuse.reason}};
  }
  for (const auto& [file, line, rule, cause, is_stale] : ledger.unused) {
    json["unused_suppressions"].push_back(
        {{"file", file}, {"line", line}, {"rule", rule}, {"cause", cause}, {"stale", is_stale}});
  }
}

Json json_of(const AutoSync& mode) { return {{"on", mode.is_on}, {"origin", mode.origin}}; }

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string compact(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json json_of(const Report& report, const std::string& command) {
  Json json{{"format", kFormatVersion}, {"status", report.passed() ? "passed" : "failed"}, {"soc", report.soc}};
  if (!report.operators.empty()) json.update(operator_json(report.operators.back()));
  for (size_t i = 0; i + 1 < report.operators.size(); ++i)
    json["earlier_operators"].push_back(operator_json(report.operators[i]));
  json["outputs"] = mapped(report.outputs, tensor_json);
  if (!report.inputs.empty()) json["inputs"] = mapped(report.inputs, tensor_json);
  if (!report.expected.empty()) json["expected"] = mapped(report.expected, tensor_json);
  json["findings"] = mapped(report.findings, [](const Finding& finding) { return json_of(finding); });
  if (const auto failure = report.judgement ? report.error() : std::nullopt)
    json.update({{"status", "error"}, {"error", failure->message}});
  add_judgement(json, report.judgement);
  add_ledger(json, report.ledger);
  json["command"] = command;
  return json;
}

Json json_of(const Error& failure) {
  return {{"format", kFormatVersion}, {"status", "error"}, {"error", failure.message}, {"findings", Json::array()}};
}

}  // namespace belay::report
