#include <algorithm>

#include "findings/finding_text.h"
#include "report/json.h"
#include "report/verdict.h"

namespace belay::report {
namespace {

// XML takes no control characters, no bytes that are not UTF-8, and neither U+FFFE nor U+FFFF. Sources hold them all.
std::string escaped(const std::string& raw) {
  std::string text;
  for (const char c : Json::parse(dump(raw)).get<std::string>()) {
    const bool is_markup = std::string_view("<>&\"").find(c) != std::string_view::npos;
    const bool is_control = static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t';
    text += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, is_control ? ' ' : c);
    if (text.ends_with("\xEF\xBF\xBE") || text.ends_with("\xEF\xBF\xBF")) text.back() = '\xBD';  // U+FFFD
  }
  return text;
}

std::string case_element(const Verdict& verdict) {
  SourceLines sources(verdict.project_root);
  std::string details = verdict.remark.empty() ? "" : verdict.remark + "\n";
  for (const Finding& finding : verdict.findings) details += to_text(finding, sources) + "\n";
  details += to_text(Ledger{verdict.ledger.suppressed});
  if (!verdict.command.empty()) details += "to reproduce: " + verdict.command + "\n";

  std::string body;
  const auto first_error = std::ranges::find(verdict.findings, Severity::kError, &Finding::severity);
  if (!verdict.skipped.empty()) {
    body = fmt::format("<skipped message=\"{}\"/>", escaped(verdict.skipped));
  } else if (!verdict.error.empty()) {
    body = fmt::format("<error message=\"{}\">{}</error>", escaped(verdict.error.substr(0, verdict.error.find('\n'))),
                       escaped(verdict.error + "\n" + details));
  } else if (first_error != verdict.findings.end()) {
    body = fmt::format("<failure type=\"{}\" message=\"{}\">{}</failure>", name_of(first_error->rule),
                       escaped(to_string(*first_error)), escaped(details));
  } else if (!verdict.findings.empty() || !verdict.remark.empty() || !verdict.ledger.suppressed.empty()) {
    body = fmt::format("<system-out>{}</system-out>", escaped(details));
  }
  if (verdict.is_uncompared) body.insert(0, R"(<properties><property name="compared" value="false"/></properties>)");
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                     escaped(verdict.suite), escaped(verdict.name), verdict.seconds, body);
}

}  // namespace

std::string to_junit(const std::vector<Verdict>& verdicts) {
  size_t failures = 0;
  size_t errors = 0;
  size_t skipped = 0;
  double seconds = 0;
  std::string cases;
  for (const Verdict& verdict : verdicts) {
    errors += verdict.error.empty() ? 0 : 1;
    failures += verdict.error.empty() && has_error(verdict.findings) ? 1 : 0;
    skipped += verdict.skipped.empty() ? 0 : 1;
    seconds += verdict.seconds;
    cases += case_element(verdict);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite name=\"belay\" {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      fmt::format("tests=\"{}\" failures=\"{}\" errors=\"{}\"{} time=\"{:.3f}\"", verdicts.size(), failures, errors,
                  skipped == 0 ? "" : fmt::format(" skipped=\"{}\"", skipped), seconds),
      cases);
}

}  // namespace belay::report
