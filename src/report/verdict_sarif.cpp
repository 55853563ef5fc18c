#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"
#include "belay/version.h"
#include "cache/cache_store.h"
#include "findings/statements.h"
#include "findings/suppression_match.h"
#include "report/json.h"
#include "report/rule_book.h"
#include "report/verdict.h"

namespace belay::report {
namespace {

std::string uri_of(const fs::path& file) {
  std::error_code ignored;
  const fs::path relative = file.lexically_relative(fs::current_path(ignored));
  const bool is_inside = !relative.empty() && *relative.begin() != "..";
  std::string uri = is_inside ? "" : "file://";
  for (const char c : (is_inside ? relative : file).string()) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-_.~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json location(const fs::path& root, const std::string& file, int line) {
  Json physical{{"artifactLocation", {{"uri", uri_of(file.empty() ? root : root / file)}}}};
  if (line > 0) physical["region"] = {{"startLine", line}};
  return {{"physicalLocation", physical}};
}

// Brackets would begin a link, and a single brace a placeholder.
Json message(const std::string& raw) {
  std::string text;
  for (size_t i = 0; i < raw.size(); ++i) {
    if (raw.compare(i, 2, "](") == 0) text += '\\';
    text.append(raw[i] == '{' || raw[i] == '}' ? 2 : 1, raw[i]);
  }
  return {{"text", text}};
}

// Services keep these from one commit to the next. So a change of this function needs a new version in the key.
Json fingerprints(const Finding& finding, SourceLines& sources) {
  std::string identity = fmt::format("{}\n{}\n", name_of(finding.rule), finding.tensor);
  // The worst element of an output may come from any store.
  if (finding.rule != rule::kOutputMismatch) {
    const Statements& statements = sources.statements(finding.file);
    const std::string pattern = pattern_of(statements.at(finding.line));
    identity += fmt::format("{}\n", sources.whole_path(finding.file).lexically_relative(sources.root()).string());
    identity += pattern.empty() ? gist_of(finding.message)
                                : fmt::format("{}{}", pattern, statements.count_above(pattern, finding.line));
  }
  return {{"belayFinding/v1", cache::digest_of(identity)}};
}

Json suppression(const fs::path& root, const Excuse& excuse) {
  Json json{{"kind", excuse.kind == Excuse::Kind::kComment ? "inSource" : "external"}, {"status", "accepted"}};
  if (!excuse.reason.empty()) json["justification"] = excuse.reason;
  if (excuse.line != 0) json["location"] = location(root, excuse.origin, excuse.line);
  return json;
}

Json notification(const UnusedEntry& entry) {
  return {{"level", "note"},
          {"message", message(fmt::format("this entry for {} is unused: {}", name_of(entry.rule), entry.cause))},
          {"locations", Json::array({location({}, entry.file, entry.line)})}};
}

// SARIF wants the list of suppressions in every result or in none.
Json result(const Verdict& verdict, const Finding& finding, size_t rule_index, SourceLines& sources) {
  std::string text = finding.message;
  if (!finding.core.empty()) text += ", on " + finding.core;
  Json related = Json::array();
  for (const Note& note : finding.notes) {
    if (note.file.empty()) {
      text += "\nnote: " + note.message;
      continue;
    }
    Json place = location(verdict.project_root, note.file, note.line);
    place.update(
        {{"id", related.size()}, {"message", message(note.message + (note.core.empty() ? "" : ", on " + note.core))}});
    related.push_back(std::move(place));
  }
  if (!finding.hint.empty()) text += "\nhint: " + finding.hint;
  return {{"ruleId", finding.rule},
          {"ruleIndex", rule_index},
          {"level", finding.severity == Severity::kError ? "error" : "warning"},
          {"message", message(text)},
          {"locations", Json::array({location(verdict.project_root, finding.file, finding.line)})},
          {"relatedLocations", related},
          {"partialFingerprints", fingerprints(finding, sources)},
          {"suppressions", Json::array()},
          {"properties", {{"command", verdict.command}}}};
}

Json rule_json(const std::string& id) {
  Json rule{{"id", id}};
  if (const auto page = find_rule(id))
    rule.update({{"shortDescription", message(page->summary)}, {"help", message(to_text(*page))}});
  return rule;
}

}  // namespace

std::string to_sarif(const std::vector<Verdict>& verdicts) {
  std::vector<std::string> ids;
  Json rules = Json::array();
  Json results = Json::array();
  Json errors = Json::array();
  std::map<fs::path, SourceLines> projects;
  std::set<std::tuple<fs::path, int, Rule, std::string>> listed;  // what is suppressed stands once for all cases
  for (const Verdict& verdict : verdicts) {
    if (!verdict.error.empty()) errors.push_back({{"level", "error"}, {"message", message(verdict.error)}});
    SourceLines& sources = projects.try_emplace(verdict.project_root, verdict.project_root).first->second;
    const auto add = [&](const Finding& finding) -> Json& {
      const size_t index = std::ranges::find(ids, name_of(finding.rule)) - ids.begin();
      if (index == ids.size()) rules.push_back(rule_json(ids.emplace_back(name_of(finding.rule))));
      return results.emplace_back(result(verdict, finding, index, sources));
    };
    std::ranges::for_each(verdict.findings, add);
    for (const auto& [finding, excuse] : verdict.ledger.suppressed) {
      if (listed.emplace(sources.whole_path(finding.file), finding.line, finding.rule, finding.tensor).second)
        add(finding)["suppressions"].push_back(suppression(verdict.project_root, excuse));
    }
  }
  const Json invocation{{"executionSuccessful", errors.empty()},
                        {"toolExecutionNotifications", errors},
                        {"toolConfigurationNotifications", mapped(ledger_of(verdicts).unused, notification)}};
  const Json run{{"tool", {{"driver", {{"name", "belay"}, {"version", BELAY_VERSION}, {"rules", rules}}}}},
                 {"invocations", Json::array({invocation})},
                 {"results", results}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

}  // namespace belay::report
