// A sweep's report as text, as JSON, and for CI services.
#include "base/text.h"
#include "findings/finding_text.h"
#include "report/json.h"
#include "report/report.h"
#include "search/sweep/sweep.h"

namespace belay::search {
namespace {

using report::Json, report::Verdict;

constexpr size_t kMaxShownRanges = 8;

std::string compared_nothing() {
  return fmt::format("no output was compared, so wrong values went unseen; see {}", Option{"expect"});
}

std::string shapes(uint64_t count) { return fmt::format("{} shape{}", count, count == 1 ? "" : "s"); }

std::string site_text(const SweepReport& report, const Site& site) {
  return Bindings(report.dimensions, site.point).to_string() +
         (report.variants.size() > 1 ? " on " + to_string(report.variants[site.variant]) : "");
}

std::string refusals_text(const SweepReport& report) {
  if (report.refused.empty()) return "";
  uint64_t count = 0;
  std::vector<std::string> shown;
  for (const ShapeRange& range : report.refused) {
    count += range.shape_count;
    if (shown.size() == kMaxShownRanges || range.first.variant != report.refused[0].first.variant) continue;
    shown.push_back(Bindings(report.dimensions, range.first.point).to_string() +
                    (range.shape_count > 1 ? fmt::format("..{}", range.last.back()) : ""));
  }
  return fmt::format(
      "refused: {} of those tiled{}: {}{}\n  at the first, {}\n", count,
      report.variants.size() > 1 ? "; on " + to_string(report.variants[report.refused[0].first.variant]) : "",
      fmt::join(shown, "; "), shown.size() < report.refused.size() ? "; and more" : "", report.refused[0].reason);
}

std::string counts_text(const SweepReport& report) {
  std::string text = fmt::format("tiled {} and ran {} in {:.1f} s, with seed {}\n", shapes(report.shapes_tiled),
                                 report.shapes_run, report.seconds, report.seed);
  if (report.shapes_past_memory != 0)
    text += fmt::format("past {}, so only tiled: {}{}\n", Option{"memory"}, shapes(report.shapes_past_memory),
                        report.shapes_for_offsets == 0
                            ? ""
                            : fmt::format("; the kernel's offsets were checked at {}", report.shapes_for_offsets));
  if (report.extreme_runs != 0)
    text += fmt::format("runs with large, tiny, infinite or NaN values: {}\n", report.extreme_runs);
  for (const std::string& omission : report.omissions) text += fmt::format("not checked: {}\n", omission);
  if (report.shapes_too_slow != 0)
    text += fmt::format("too slow to finish, so not judged: {}; raise {}\n", shapes(report.shapes_too_slow),
                        Option{"timeout"});
  if (report.shapes_run != 0 && report.shapes_compared == 0) text += compared_nothing() + "\n";
  if (report.shapes_left != 0)
    text += fmt::format("stopped early, with {} of the plan left; raise {}\n", shapes(report.shapes_left),
                        Option{"budget"});
  const auto keys =
      mapped(report.runs_by_key, [](const auto& runs) { return fmt::format("{} ({} run)", runs.first, runs.second); });
  text += fmt::format("tiling keys reached: {}\n", list_or_none(keys));
  if (!report.keys_never_reached.empty())
    text += fmt::format("tiling keys never reached: {}\n", fmt::join(report.keys_never_reached, ", "));
  return text + refusals_text(report);
}

Json point_json(const SweepReport& report, const Point& point) {
  Json json = Json::object();
  for (size_t i = 0; i < point.size(); ++i) {
    const Dimension& dimension = report.dimensions[i];
    json[dimension.name] =
        dimension.labels.empty() ? Json(point[i]) : Json::parse(lower_case(dimension.labels[point[i]]), nullptr, false);
    if (json[dimension.name].is_discarded()) json[dimension.name] = dimension.labels[point[i]];
  }
  return json;
}

Json variant_json(const Variant& variant) {
  Json dtypes = Json::object();
  for (const auto& [name, dtype] : variant.dtypes) dtypes[name] = name_of(dtype);
  return {{"soc", variant.soc}, {"dtypes", dtypes}};
}

Json site_json(const SweepReport& report, const Site& site, uint64_t shape_count) {
  Json json = variant_json(report.variants[site.variant]);
  json.update({{"shape", point_json(report, site.point)}, {"shape_count", shape_count}});
  return json;
}

Json ranges_json(const SweepReport& report, const std::vector<ShapeRange>& ranges) {
  Json list = Json::array();
  for (const ShapeRange& range : ranges) {
    list.emplace_back(site_json(report, range.first, range.shape_count))
        .update({{"last_shape", point_json(report, range.last)}, {"reason", range.reason}});
  }
  return list;
}

}  // namespace

std::string to_text(const SweepReport& report, Style style) {
  const auto dimensions = mapped(report.dimensions, [](const Dimension& dimension) { return to_string(dimension); });
  std::string text = fmt::format("{} over {}\n", report.op_type, fmt::join(dimensions, " "));
  for (size_t i = 0; i < report.variants.size(); ++i) {
    text += "  on " + to_string(report.variants[i]);
    text += report.auto_sync.contains(i) ? "; " + report::to_text(report.auto_sync.at(i)) : "\n";
  }
  text += counts_text(report) + coverage_text(report.coverage, report.project_root);

  SourceLines sources(report.project_root);
  for (const Failure& failure : report.failures) {
    text += fmt::format(
        "\n{}       smallest found: {}; seen at {}{}\n{}       to reproduce: {}\n",
        to_text(failure.finding, sources, style), site_text(report, failure.site), shapes(failure.shape_count),
        report.variants.size() > 1
            ? fmt::format(", on {} of the {} above", failure.variants.size(), report.variants.size())
            : "",
        failure.values.empty() ? "" : fmt::format("       simplest values: {}\n", failure.values), failure.command);
  }
  for (const ShapeRange& range : report.errors)
    text += fmt::format("\ncould not run {}, first {}: {}\n", shapes(range.shape_count), site_text(report, range.first),
                        range.reason);
  if (!report.failures.empty() || !report.errors.empty()) text += "\n";
  text += to_text(report.ledger, style);
  if (report.status() != "error") return text + report::summary_text(report.findings(), style);
  const std::string incomplete = report::verdict_word("INCOMPLETE", style);
  for (const Shortfall& shortfall : report.shortfalls) text += fmt::format("{}: {}\n", incomplete, shortfall.reason);
  return report.errors.empty() ? text : text + incomplete + ": some shapes could not be run\n";
}

Json json_of(const SweepReport& report, const std::string& command) {
  Json json{{"format", report::kFormatVersion}, {"status", report.status()}, {"op", report.op_type}};
  if (report.status() == "error")
    json["error"] = report.errors.empty() ? report.shortfalls[0].reason : report.errors[0].reason;
  Json shortfalls = Json::array();
  for (const Shortfall& shortfall : report.shortfalls) {
    Json& entry = shortfalls.emplace_back(Json{{"cause", shortfall.cause}, {"reason", shortfall.reason}});
    if (!shortfall.output.empty()) entry["output"] = shortfall.output;
  }
  for (const Variant& variant : report.variants) json["variants"].push_back(variant_json(variant));
  for (const auto& [variant, mode] : report.auto_sync) json["variants"][variant]["auto_sync"] = report::json_of(mode);
  Json keys = Json::array();
  for (const auto& [key, runs] : report.runs_by_key) keys.push_back({{"key", key}, {"shapes_run", runs}});
  Json findings = Json::array();
  for (const Failure& failure : report.failures) {
    Json& entry = findings.emplace_back(report::json_of(failure.finding));
    entry.update(site_json(report, failure.site, failure.shape_count));
    if (!failure.values.empty()) entry["values"] = failure.values;
    entry["command"] = failure.command;
  }
  json.update({{"seed", report.seed},
               {"shapes_tiled", report.shapes_tiled},
               {"shapes_run", report.shapes_run},
               {"shapes_compared", report.shapes_compared},
               {"outputs_compared", report.outputs_compared},
               {"shapes_past_memory", report.shapes_past_memory},
               {"shapes_for_offsets", report.shapes_for_offsets},
               {"extreme_runs", report.extreme_runs},
               {"not_checked", report.omissions},
               {"coverage", coverage_json(report.coverage)},
               {"shapes_too_slow", report.shapes_too_slow},
               {"shapes_left", report.shapes_left},
               {"complete", report.is_complete},
               {"shortfalls", shortfalls},
               {"seconds", report.seconds},
               {"run_seconds", report.run_seconds},
               {"keys_reached", keys},
               {"keys_never_reached", report.keys_never_reached},
               {"refused", ranges_json(report, report.refused)},
               {"errors", ranges_json(report, report.errors)},
               {"findings", findings},
               {"command", command}});
  report::add_ledger(json, report.ledger);
  return json;
}

std::vector<Verdict> verdicts_of(const SweepReport& report, const std::string& command) {
  std::vector<Verdict> verdicts;
  if (report.status() == "passed") {
    const bool is_uncompared = report.shapes_run != 0 && report.shapes_compared == 0;
    verdicts.push_back({.suite = report.op_type,
                        .name = "sweep",
                        .command = command,
                        .seconds = report.seconds,
                        .is_uncompared = is_uncompared,
                        .remark = is_uncompared ? compared_nothing() : ""});
  }
  for (const Shortfall& shortfall : report.shortfalls)
    verdicts.push_back(
        {.suite = report.op_type, .name = "sweep", .error = "incomplete: " + shortfall.reason, .command = command});
  for (const Failure& failure : report.failures) {
    const Finding& finding = failure.finding;
    verdicts.push_back({.suite = report.op_type,
                        .name = finding.file.empty()
                                    ? std::string(name_of(finding.rule))
                                    : fmt::format("{} at {}:{}", name_of(finding.rule), finding.file, finding.line),
                        .project_root = report.project_root,
                        .findings = {finding},
                        .command = failure.command});
  }
  for (const ShapeRange& range : report.errors)
    verdicts.push_back(
        {.suite = report.op_type, .name = site_text(report, range.first), .error = range.reason, .command = command});
  // The ledger is the whole sweep's.
  verdicts.at(0).project_root = report.project_root;
  verdicts[0].ledger = report.ledger;
  return verdicts;
}

}  // namespace belay::search
