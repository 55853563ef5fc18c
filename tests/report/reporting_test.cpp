// Findings as text, JUnit and SARIF; and build settings.
#include "cache/cache_store.h"
#include "findings/finding_text.h"
#include "findings/ignore_comments.h"
#include "report/json.h"
#include "report/verdict.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::HasSubstr;

Finding race_at(int line) {
  return {.rule = rule::kPipeRace,
          .message = "a<b & \"c\"",
          .file = "k 核.cpp",
          .line = line,
          .core = "vector core 1",
          .core_count = 3,
          .notes = {{"the other side", "k 核.cpp", 1, "vector core 2"}},
          .hint = "wait"};
}

TEST(FindingText, ShowsBothPlacesWhateverTheLineEnds) {
  const Project project;
  project.write("k 核.cpp", "\xEF\xBB\xBF  first();\r\n\rthird();\n");
  SourceLines sources(project.root());
  EXPECT_EQ(to_text(race_at(3), sources),
            "k 核.cpp:3: error: a<b & \"c\" [pipe-race]\n     3 | third();\n       on vector core 1 and 2 more\n"
            "k 核.cpp:1: note: the other side\n     1 | first();\n       on vector core 2\n       hint: wait\n");
}

TEST(FindingText, ACommentCoversOneLineAndOnlyItsRules) {
  const Project project;
  project.write("k 核.cpp",
                "f();  // belay: ignore pipe-race\nf();\n/* Belay: ignore hang , pipe-race */\nf();\n"
                "f();  // belay: ignore hang since it is no pipe-race\nf(\"belay: ignore pipe-race\");\n");
  SourceLines sources(project.root());
  std::vector<int> ignored;
  for (const int line : {1, 2, 4, 5, 6, 7}) {
    if (comment_ignoring(race_at(line), sources)) ignored.push_back(line);
  }
  EXPECT_THAT(ignored, testing::ElementsAre(1, 4));
}

TEST(Merging, RepeatsMergeAndAnErrorReplacesItsWarning) {
  Finding warning = race_at(1);
  warning.severity = Severity::kWarning;
  std::vector<Finding> findings;
  for (const Finding& finding : {warning, race_at(1), warning, race_at(1), race_at(2)}) merge(findings, finding);
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].severity, Severity::kError);
  EXPECT_EQ(findings[0].core_count, 6U);
}

TEST(Verdicts, AreWellFormedWhateverTheSourceHolds) {
  const Project project;
  project.write("k 核.cpp", "f();  // \xB2\xE2 \x1B ]]>\n");
  const std::vector<report::Verdict> verdicts{{"Op", "bad", project.root(), {race_at(1)}},
                                              {"Op", "good \xEF\xBF\xBE\xEF\xBF\xBF"},
                                              {.suite = "Op", .error = "no\nway {0}"}};
  ASSERT_TRUE(write_file(project.scratch("junit.xml"), {to_junit(verdicts)}));
  EXPECT_EQ(process::run_program(
                {"python3", "-c",
                 "import sys, xml.etree.ElementTree as E; r = E.parse(sys.argv[1]).getroot()\n"
                 "print(r.get('tests'), r.get('failures'), r.get('errors'), r.find('.//failure').get('message')[-21:])",
                 project.scratch("junit.xml")})
                ->output,
            "3 1 1 a<b & \"c\" [pipe-race]\n");

  const report::Json run = report::Json::parse(to_sarif(verdicts))["runs"][0];
  EXPECT_EQ(run["tool"]["driver"]["rules"][0]["id"], "pipe-race");
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
  const report::Json& result = run["results"][0];
  EXPECT_EQ(run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"], "no\nway {{0}}");
  EXPECT_THAT(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].get<std::string>(),
              testing::EndsWith("/k%20%E6%A0%B8.cpp"));
  EXPECT_EQ(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 1);
}

report::Json sarif_results(const Project& project, const std::vector<Finding>& findings) {
  return report::Json::parse(report::to_sarif({{"Op", "case", project.root(), findings}}))["runs"][0]["results"];
}

TEST(Sarif, AFingerprintSurvivesMovesAndReformattingAndTellsTwinsApart) {
  const Project before;
  before.write("k 核.cpp", "f(a, b);\ng();\nf(a, b);\n");
  const Project after("", "moved");
  after.write("k 核.cpp", "// new\r\nh();\r\nf( a,  // why\r\n   b );\r\ng(); \r\n\r\nf(a,b);\r\n");
  Finding reworded = race_at(4);
  reworded.message = "at another shape";
  Finding other_rule = race_at(1);
  other_rule.rule = rule::kUbMisaligned;
  const report::Json first = sarif_results(before, {race_at(1), race_at(2), race_at(3), other_rule});
  const report::Json second = sarif_results(after, {reworded, race_at(5), race_at(7)});
  std::set<std::string> distinct;
  for (const report::Json& result : first) distinct.insert(result["partialFingerprints"]["belayFinding/v1"]);
  EXPECT_EQ(distinct.size(), 4U);
  for (size_t i = 0; i < second.size(); ++i)
    EXPECT_EQ(first[i]["partialFingerprints"], second[i]["partialFingerprints"]) << i;
  // Services compare these across versions of Belay.
  EXPECT_EQ(first[0]["partialFingerprints"]["belayFinding/v1"],
            cache::digest_of("pipe-race\n\nk 核.cpp\n f ( a , b ) ; 0"));
}

TEST(Sarif, ListsEachSuppressionOnceWithItsReason) {
  report::Verdict verdict{"Op", "case", "/project", {race_at(1)}};
  verdict.ledger.suppressed = {{race_at(2), {Excuse::Kind::kComment, "k 核.cpp", 2, "same values"}},
                               {race_at(3), {Excuse::Kind::kEntry, "/project/belay.suppressions", 4, "known"}}};
  verdict.ledger.unused = {{"/project/belay.suppressions", 9, rule::kHang, "it is gone"}};
  const report::Json run = report::Json::parse(report::to_sarif({verdict, verdict}))["runs"][0];
  const report::Json& results = run["results"];
  ASSERT_EQ(results.size(), 4U);
  EXPECT_EQ(results[0]["suppressions"], report::Json::array());
  EXPECT_EQ(results[1]["suppressions"][0]["kind"], "inSource");
  EXPECT_EQ(results[1]["suppressions"][0]["justification"], "same values");
  EXPECT_EQ(results[2]["suppressions"][0]["kind"], "external");
  EXPECT_EQ(results[2]["suppressions"][0]["justification"], "known");
  EXPECT_EQ(results[2]["suppressions"][0]["location"]["physicalLocation"]["region"]["startLine"], 4);
  EXPECT_EQ(run["invocations"][0]["toolConfigurationNotifications"].size(), 1U);
}

TEST(Debugger, StopsOnTheLineAtFault) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "op.Process();", "op.Process(); AscendC::WaitFlag<AscendC::HardEvent::V_S>(9);");
  const Command run{kBelayPath, "run", project.root(), "--input", "x=float32:8", "--input", "y=float32:8", "--debug"};
  const process::Finished alone = *process::run_program(run);
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.output, HasSubstr("FAILED"));

  Command command{"gdb", "-nx", "-batch", "-ex", "break belay_finding", "-ex", "run", "-ex", "backtrace", "--args"};
  command.insert(command.end(), run.begin(), run.end());
  const auto stopped = process::run_program(command);
  if (!stopped || stopped->output.find("ptrace") != std::string::npos) GTEST_SKIP() << "gdb cannot run here";
  EXPECT_THAT(stopped->output, testing::ContainsRegex(fmt::format(" at [^\n]*scale_add.cpp:{}",
                                                                  project.line_of(kScaleAddKernel, "WaitFlag"))));
}

}  // namespace
}  // namespace belay::test
