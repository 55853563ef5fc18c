#include <algorithm>

#include "base/finding_text.h"
#include "runner/json.h"
#include "runner/verdict.h"

namespace belay::runner {
namespace {

// XML takes neither control characters nor bytes that are not UTF-8, and sources hold both.
std::string escaped(const std::string& raw) {
  std::string text;
  for (const char c : Json::parse(dump(raw)).get<std::string>()) {
    const bool is_markup = std::string_view("<>&\"").find(c) != std::string_view::npos;
    const bool is_control = static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t';
    text += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, is_control ? ' ' : c);
  }
  return text;
}

std::string case_element(const Verdict& verdict) {
  SourceLines sources(verdict.project_root);
  std::string details;
  for (const Finding& finding : verdict.findings) details += to_text(finding, sources) + "\n";
  if (!verdict.command.empty()) details += "to reproduce: " + verdict.command + "\n";

  std::string body;
  const auto first_error = std::ranges::find(verdict.findings, Severity::kError, &Finding::severity);
  if (!verdict.error.empty()) {
    body = fmt::format("<error message=\"{}\">{}</error>", escaped(verdict.error.substr(0, verdict.error.find('\n'))),
                       escaped(verdict.error + "\n" + details));
  } else if (first_error != verdict.findings.end()) {
    body = fmt::format("<failure type=\"{}\" message=\"{}\">{}</failure>", first_error->rule,
                       escaped(to_string(*first_error)), escaped(details));
  } else if (!verdict.findings.empty()) {
    body = fmt::format("<system-out>{}</system-out>", escaped(details));
  }
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                     escaped(verdict.suite), escaped(verdict.name), verdict.seconds, body);
}

}  // namespace

std::string to_junit(const std::vector<Verdict>& verdicts) {
  size_t failures = 0;
  size_t errors = 0;
  double seconds = 0;
  std::string cases;
  for (const Verdict& verdict : verdicts) {
    errors += verdict.error.empty() ? 0 : 1;
    failures += verdict.error.empty() && has_error(verdict.findings) ? 1 : 0;
    seconds += verdict.seconds;
    cases += case_element(verdict);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite name=\"belay\" {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      fmt::format("tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\"", verdicts.size(), failures, errors,
                  seconds),
      cases);
}

}  // namespace belay::runner
