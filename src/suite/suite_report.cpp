// A suite's verdicts as text and as JSON.
#include <algorithm>

#include "base/text.h"
#include "findings/finding_text.h"
#include "report/json.h"
#include "suite/suite.h"

namespace belay::suite {

std::string_view status_of(const Verdict& verdict) {
  if (!verdict.skipped.empty()) return "skipped";
  return !verdict.error.empty() ? "error" : has_error(verdict.findings) ? "failed" : "passed";
}

std::string_view status_of(const std::vector<Verdict>& verdicts) {
  for (const std::string_view status : {"failed", "error"}) {
    if (std::ranges::any_of(verdicts, [&](const Verdict& verdict) { return status_of(verdict) == status; }))
      return status;
  }
  const bool has_run = std::ranges::any_of(verdicts, [](const Verdict& verdict) { return verdict.skipped.empty(); });
  return has_run || verdicts.empty() ? "passed" : "error";
}

std::string to_text(const Verdict& verdict, Style style) {
  const std::string_view status = status_of(verdict);
  const std::string& remark = status == "passed" ? verdict.remark : verdict.skipped;
  std::string text = fmt::format(
      "{}{}{}: {}{}\n", report::verdict_word(status == "skipped" ? "NOT RUN" : upper_case(status), style),
      status == "error" ? "  " : " ", verdict.suite, verdict.name, remark.empty() ? "" : " (" + remark + ")");
  SourceLines sources(verdict.project_root);
  for (const Finding& finding : verdict.findings) text += to_text(finding, sources, style);
  if (!verdict.error.empty()) text += fmt::format("       {}\n", trim(verdict.error));
  return status == "failed" ? text + fmt::format("       to reproduce: {}\n", verdict.command) : text;
}

namespace {

// Of all together, where a fault of the candidate's counts most.
std::optional<report::Judgement> judgement_of(const std::vector<Verdict>& verdicts) {
  std::optional<report::Judgement> whole;
  for (const Verdict& verdict : verdicts) {
    if (verdict.judgement && (!whole || verdict.judgement->fault > whole->fault)) whole = verdict.judgement;
  }
  return whole;
}

// For a library, whose tests are too many to read.
std::string operators_text(const std::vector<Verdict>& verdicts) {
  std::map<fs::path, std::set<std::string_view>> statuses;
  for (const Verdict& verdict : verdicts) statuses[verdict.project_root].insert(status_of(verdict));
  if (statuses.size() < 2 || std::ranges::all_of(verdicts, [](const Verdict& each) { return each.kind == "cases"; }))
    return "";
  std::string text;
  for (const auto& [status, heading] : {std::pair{"failed", "have a test that failed"},
                                        {"error", "more have a test that could not be run"},
                                        {"passed", "passed"},
                                        {"skipped", "have no test that was run"}}) {
    std::vector<std::string> names;
    std::erase_if(statuses, [&, status = status](const auto& entry) {
      if (entry.second.contains(status)) names.push_back(entry.first.filename());
      return entry.second.contains(status);
    });
    if (names.empty()) continue;
    const bool is_listed = std::string_view(status) != "passed";
    text += fmt::format("operators: {} {}{}\n", names.size(), heading, is_listed ? ": " + list_or_none(names) : "");
  }
  return text;
}

}  // namespace

std::string summary_text(const std::vector<Verdict>& verdicts, Style style) {
  std::map<std::string_view, size_t> counts;
  for (const Verdict& verdict : verdicts) ++counts[status_of(verdict)];
  const auto uncompared = std::ranges::count_if(
      verdicts, [](const Verdict& verdict) { return verdict.is_uncompared && status_of(verdict) == "passed"; });
  return fmt::format(
      "\n{}{}{}: {} passed{}, {} failed, {} could not be run{}\n", operators_text(verdicts),
      to_text(ledger_of(verdicts), style) + report::to_text(judgement_of(verdicts)),
      report::verdict_word(status_of(verdicts) == "error" ? "INCOMPLETE" : upper_case(status_of(verdicts)), style),
      counts["passed"], uncompared == 0 ? "" : fmt::format(" ({} not compared, for lack of a reference)", uncompared),
      counts["failed"], counts["error"], counts["skipped"] == 0 ? "" : fmt::format(", {} not run", counts["skipped"]));
}

report::Json json_of(const std::vector<Verdict>& verdicts, const std::string& command) {
  using report::Json;
  Json json{{"format", report::kFormatVersion},
            {"status", status_of(verdicts)},
            {"cases", Json::array()},
            {"findings", Json::array()}};
  for (const Verdict& verdict : verdicts) {
    Json entry{{"file", verdict.suite},           {"name", verdict.name},       {"status", status_of(verdict)},
               {"compared", verdict.is_compared}, {"seconds", verdict.seconds}, {"findings", Json::array()},
               {"command", verdict.command}};
    entry["kind"] = verdict.kind;
    entry["project"] = verdict.project_root;
    if (!verdict.skipped.empty()) entry["reason"] = verdict.skipped;
    if (!verdict.remark.empty()) entry["remark"] = verdict.remark;
    if (!verdict.error.empty()) entry["error"] = verdict.error;
    if (!verdict.error.empty() && json["status"] == "error") json.emplace("error", verdict.error);
    for (const Finding& finding : verdict.findings)
      json["findings"].emplace_back(entry["findings"].emplace_back(report::json_of(finding)))["case"] = verdict.name;
    report::add_judgement(entry, verdict.judgement);
    report::add_ledger(entry, {verdict.ledger.suppressed});
    json["cases"].push_back(std::move(entry));
  }
  report::add_judgement(json, judgement_of(verdicts));
  report::add_ledger(json, ledger_of(verdicts));
  json["command"] = command;
  return json;
}

}  // namespace belay::suite
