#include "base/text.h"
#include "search/tune/tune.h"

namespace belay::search {
namespace {

using report::Json;

constexpr size_t kCandidatesShown = 10;

std::string values_text(const Attempt& attempt) {
  const auto parts = mapped(attempt.values, [](const auto& each) { return each.name + "=" + each.text; });
  return fmt::to_string(fmt::join(parts, " "));
}

Json values_json(const Attempt& attempt) {
  Json json = Json::object();
  for (const auto& [name, text] : attempt.values) {
    const auto number = parse_number<int64_t>(text);
    json[name] = number ? Json(*number) : Json(text);
  }
  return json;
}

Json attempt_json(const Attempt& attempt, double total_us) {
  return {{"values", values_json(attempt)},
          {"estimate", {{"total_us", total_us}, {"bottleneck", attempt.profile->bottleneck}}},
          {"command", attempt.command}};
}

double own_us_of(const TunedShape& shape) { return shape.baseline.operators.back().profile->total_us; }

// It may fail at another shape. Null if none passes at this one.
const Attempt* quickest_at(const TuneReport& report, size_t shape) {
  const Attempt* quickest = nullptr;
  for (const auto* candidates : {&report.kept, &report.rejected}) {
    for (const Candidate& candidate : *candidates) {
      const Attempt& own = candidate.attempts[shape];
      if (own.profile && (quickest == nullptr || own.profile->total_us < quickest->profile->total_us)) quickest = &own;
    }
  }
  return quickest;
}

std::string row_text(const Attempt& attempt, double us, double own_us) {
  return fmt::format("{:>10} {:+5.0f}%  {:8} {}\n", timing::time_text(us), 100 * (us / own_us - 1),
                     attempt.profile->bottleneck, values_text(attempt));
}

std::string shapes_text(const TuneReport& report) {
  std::string text = "the quickest at each shape, against its own tiling there:\n";
  for (size_t i = 0; i < report.shapes.size(); ++i) {
    const Attempt* best = quickest_at(report, i);
    text += fmt::format(
        "  {:20} {}", report.shapes[i].name,
        best == nullptr ? "none passes\n" : row_text(*best, best->profile->total_us, own_us_of(report.shapes[i])));
  }
  return text;
}

std::string rejections_text(const TuneReport& report) {
  std::map<std::string_view, std::vector<const Candidate*>> by_rule;
  for (const Candidate& candidate : report.rejected)
    by_rule[name_of(candidate.telling().fault.rule)].push_back(&candidate);
  std::string text;
  for (const auto& [rule, candidates] : by_rule) {
    const Attempt& first = candidates[0]->telling();
    const std::string& shape = report.shapes[&first - candidates[0]->attempts.data()].name;
    text += fmt::format("{} rejected for {}, such as {}{}: {}\n", candidates.size(), rule, values_text(first),
                        shape.empty() ? "" : " at " + shape, first.fault.message);
  }
  return text;
}

}  // namespace

std::string to_text(const TuneReport& report, const std::string& command, Style style) {
  const auto& [name, request, baseline] = report.telling();
  if (!baseline.passed())
    return fmt::format("{}nothing was searched: the tiling function's own tiling must pass first{}\n",
                       to_text(baseline, command, style), name.empty() ? "" : ", and it fails at " + name);

  const report::OperatorReport& own = baseline.operators.back();
  double own_us = 1;
  for (const TunedShape& shape : report.shapes)
    own_us *= std::pow(own_us_of(shape), 1.0 / static_cast<double>(report.shapes.size()));
  const bool has_shapes = report.shapes.size() > 1;
  std::string text = fmt::format("{} on {}; times are estimates\nits own tiling: {}, {}\n", own.type, baseline.soc,
                                 timing::time_text(own_us),
                                 has_shapes ? fmt::format("as the geometric mean of {} shapes", report.shapes.size())
                                            : fmt::format("limited by {}", own.profile->bottleneck));
  if (own.auto_sync) text += report::to_text(*own.auto_sync);
  text += fmt::format("tried {} of {:.10g} candidates, and kept {}\n", report.kept.size() + report.rejected.size(),
                      report.space_size, report.kept.size());
  for (const Candidate& candidate : std::span(report.kept).first(std::min(kCandidatesShown, report.kept.size())))
    text += "  " + row_text(candidate.telling(), candidate.total_us, own_us);
  text += rejections_text(report) + (has_shapes ? shapes_text(report) : "");
  if (report.kept.empty()) {
    text += fmt::format("fields that must change together can follow one another with {}\n", Option{"derive"});
  } else {
    text += report.kept[0].total_us >= own_us
                ? "none is quicker than its own tiling\n"
                : fmt::format("to see the quickest: {}\n", report.kept[0].telling().command);
  }
  text += to_text(baseline.ledger, style);
  return text + report::verdict_word(report.kept.empty() ? "FAILED" : "PASSED", style) + "\n";
}

Json json_of(const TuneReport& report, const std::string& command) {
  Json json = json_of(report.telling().baseline, command);
  if (report.kept.empty()) json["status"] = "failed";
  json.update({{"space_size", report.space_size}, {"candidates", Json::array()}, {"rejected", Json::array()}});
  for (const Candidate& candidate : report.kept)
    json["candidates"].push_back(attempt_json(candidate.telling(), candidate.total_us));
  for (const Candidate& candidate : report.rejected)
    json["rejected"].push_back(
        {{"values", values_json(candidate.telling())}, {"finding", report::json_of(candidate.telling().fault)}});
  for (size_t i = 0; i < report.shapes.size() && !report.shapes[i].name.empty() && report.shapes[i].baseline.passed();
       ++i) {
    Json& shape =
        json["shapes"].emplace_back(Json{{"shape", report.shapes[i].name}, {"own_us", own_us_of(report.shapes[i])}});
    if (const Attempt* best = quickest_at(report, i)) shape["quickest"] = attempt_json(*best, best->profile->total_us);
  }
  return json;
}

}  // namespace belay::search
