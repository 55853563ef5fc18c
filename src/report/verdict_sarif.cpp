#include <algorithm>
#include <cctype>

#include "belay/version.h"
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

Json result(const Verdict& verdict, const Finding& finding, size_t rule_index) {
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
  for (const Verdict& verdict : verdicts) {
    if (!verdict.error.empty()) errors.push_back({{"level", "error"}, {"message", message(verdict.error)}});
    for (const Finding& finding : verdict.findings) {
      const size_t index = std::ranges::find(ids, name_of(finding.rule)) - ids.begin();
      if (index == ids.size()) rules.push_back(rule_json(ids.emplace_back(name_of(finding.rule))));
      results.push_back(result(verdict, finding, index));
    }
  }
  const Json invocation{{"executionSuccessful", errors.empty()}, {"toolExecutionNotifications", errors}};
  const Json run{{"tool", {{"driver", {{"name", "belay"}, {"version", BELAY_VERSION}, {"rules", rules}}}}},
                 {"invocations", Json::array({invocation})},
                 {"results", results}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

}  // namespace belay::report
