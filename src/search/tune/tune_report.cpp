#include "base/text.h"
#include "search/tune/tune.h"

namespace belay::search {
namespace {

using report::Json;

constexpr size_t kCandidatesShown = 10;

std::string values_text(const Candidate& candidate) {
  const auto parts =
      mapped(candidate.values, [](const auto& each) { return fmt::format("{}={}", each.first, each.second); });
  return fmt::to_string(fmt::join(parts, " "));
}

Json values_json(const Candidate& candidate) {
  Json json = Json::object();
  for (const auto& [name, value] : candidate.values) json[name] = value;
  return json;
}

std::string rejections_text(const std::vector<Candidate>& rejected) {
  std::map<std::string_view, std::vector<const Candidate*>> by_rule;
  for (const Candidate& candidate : rejected) by_rule[name_of(candidate.fault.rule)].push_back(&candidate);
  std::string text;
  for (const auto& [rule, candidates] : by_rule) {
    text += fmt::format("{} rejected for {}, such as {}: {}\n", candidates.size(), rule, values_text(*candidates[0]),
                        candidates[0]->fault.message);
  }
  return text;
}

}  // namespace

std::string to_text(const TuneReport& report, const std::string& command, Style style) {
  if (!report.baseline.passed())
    return to_text(report.baseline, command, style) +
           "nothing was searched: the tiling function's own tiling must pass first\n";
  const report::OperatorReport& own = report.baseline.operators.back();
  const double own_us = own.profile->total_us;
  std::string text = fmt::format("{} on {}; times are estimates\nits own tiling: {}, limited by {}\n", own.type,
                                 report.baseline.soc, timing::time_text(own_us), own.profile->bottleneck);
  if (own.auto_sync) text += report::to_text(*own.auto_sync);
  text += fmt::format("tried {} of {:.10g} candidates, and kept {}\n", report.kept.size() + report.rejected.size(),
                      report.space_size, report.kept.size());
  for (const Candidate& candidate : std::span(report.kept).first(std::min(kCandidatesShown, report.kept.size()))) {
    const timing::Profile& profile = *candidate.profile;
    text += fmt::format("  {:>10} {:+5.0f}%  {:8} {}\n", timing::time_text(profile.total_us),
                        100 * (profile.total_us / own_us - 1), profile.bottleneck, values_text(candidate));
  }
  text += rejections_text(report.rejected);
  if (report.kept.empty()) {
    text += fmt::format("fields that must change together can follow one another with {}\n", Option{"derive"});
  } else {
    text += report.kept[0].profile->total_us >= own_us
                ? "none is quicker than its own tiling\n"
                : fmt::format("to see the quickest: {}\n", report.kept[0].command);
  }
  text += to_text(report.baseline.ledger, style);
  return text + report::verdict_word(report.kept.empty() ? "FAILED" : "PASSED", style) + "\n";
}

Json json_of(const TuneReport& report, const std::string& command) {
  Json json = json_of(report.baseline, command);
  if (report.kept.empty()) json["status"] = "failed";
  json.update({{"space_size", report.space_size}, {"candidates", Json::array()}, {"rejected", Json::array()}});
  for (const Candidate& candidate : report.kept) {
    json["candidates"].push_back(
        {{"values", values_json(candidate)},
         {"estimate", {{"total_us", candidate.profile->total_us}, {"bottleneck", candidate.profile->bottleneck}}},
         {"command", candidate.command}});
  }
  for (const Candidate& candidate : report.rejected)
    json["rejected"].push_back({{"values", values_json(candidate)}, {"finding", report::json_of(candidate.fault)}});
  return json;
}

}  // namespace belay::search
